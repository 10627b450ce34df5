"""Reads from finished conversations what training may learn. It runs when training asks, never during an answer."""

from typing import Any
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from conversations.catalog.models import Catalog, Reaction
from conversations.common.bulk import chunks, taking_turns
from conversations.dialogue import events
from conversations.dialogue.models import IDLE, Conversation, Origin
from conversations.dialogue.storage import transcripts_of
from conversations.dialogue.transcript import State, Transcript, Turn
from conversations.dialogue.wishes import (
    AlternativesWish,
    AnyWish,
    AttributeWish,
    LikenessWish,
    LimitWish,
    RefusalWish,
    WordsWish,
)
from conversations.training.lessons import Content, Wanted
from conversations.training.models import Lesson

BATCH = 250


def gather(catalog: Catalog, **_: Any) -> None:
    """Afterwards, each finished real conversation has a lesson that is up to date, and no other has one."""
    Lesson.objects.filter(catalog=catalog).exclude(step=F("conversation__step")).delete()
    for ids in chunks(list(_unread(catalog).values_list("pk", flat=True)), BATCH):
        # Waiting for one conversation while holding others could deadlock, so the busy ones are taken singly.
        for busy in set(ids) - _read(catalog, ids, wait=False):
            _read(catalog, [busy], wait=True)


def content_of(transcript: Transcript) -> Content:
    content = Content(followed=list(transcript.followed))
    for turn in transcript.turns:
        questions = content.limit_questions if turn.number_facet else content.attribute_questions
        subjects = [turn.number_facet] if turn.number_facet else turn.attributes
        if has_own_limit(transcript, turn):
            questions.answered.extend(subjects)
        elif turn.state == State.ANSWERED:
            (questions.unsure if turn.chosen is None else questions.answered).extend(subjects)
        elif turn.state == State.OPEN and not transcript.is_found:
            questions.left_at.extend(subjects)
    if (success := transcript.success) and transcript.reactions.get(success.item) != Reaction.DISLIKE:
        content.found = success.item
        # Whatever was first brought up after the find is about something else.
        found_at = moment_of_finding(transcript)
        wishes_made = Transcript(transcript.events[:found_at]).wishes_made
        wishes = [wish for wish in transcript.standing_wishes if wish.id <= wishes_made]
        said = _answered_before(transcript, found_at) | _wished(wishes)
        content.any_of = [wish.attributes for wish in wishes if isinstance(wish, AlternativesWish)]
        content.request = _request_of(wishes)
        content.yes, content.no, content.unticked = (
            [attribute for attribute, answer in said.items() if answer is kind] for kind in (True, False, None)
        )
    return content


def has_own_limit(transcript: Transcript, turn: Turn) -> bool:
    """Whether the person typed a number in place of the turn's options, which is as good as choosing one."""
    wishes = transcript.standing_wishes
    return not turn.chosen and any(isinstance(wish, LimitWish) and wish.facet == turn.number_facet for wish in wishes)


def moment_of_finding(transcript: Transcript) -> int:
    """The number of events before the find, or 0 if there was none."""
    happened = list(enumerate(transcript.events))
    if transcript.chosen:  # one item at a time is "it", so the last choice is the one that stands
        return max(at for at, one in happened if isinstance(one, events.Reacted) and one.reaction == Reaction.CHOSEN)
    return next((at for at, one in happened if isinstance(one, events.Followed)), 0)


def _answered_before(transcript: Transcript, moment: int) -> dict[int, bool | None]:
    """By attribute, with None for unticked."""
    said: dict[int, bool | None] = {}
    for turn in transcript.answered:
        if turn.events_before < moment and turn.chosen is not None:
            said |= dict.fromkeys(turn.attributes, None if turn.chosen else False)
            said |= {attribute: True for attribute in turn.attributes if attribute in turn.chosen}
    return said


def _wished(wishes: list[AnyWish]) -> dict[int, bool]:
    refused = {pk: False for wish in wishes if isinstance(wish, RefusalWish) for pk in wish.attributes}
    return refused | {wish.attribute: wish.wanted for wish in wishes if isinstance(wish, AttributeWish)}


def _request_of(wishes: list[AnyWish]) -> Wanted:
    return Wanted(
        " ".join(wish.text for wish in wishes if isinstance(wish, WordsWish)),
        tuple(wish.item for wish in wishes if isinstance(wish, LikenessWish) and wish.wanted),
        tuple(wish.attribute for wish in wishes if isinstance(wish, AttributeWish) and wish.wanted),
    )


def _unread(catalog: Catalog) -> QuerySet[Conversation]:
    finished = Q(found__isnull=False) | Q(updated_at__lte=timezone.now() - IDLE)
    return catalog.conversations.filter(finished, origin=Origin.REAL, profile__isnull=False, lesson=None).order_by()


def _read(catalog: Catalog, ids: list[UUID], wait: bool) -> set[UUID]:
    """Returns those that it read. The lock keeps each from changing or being erased meanwhile."""
    with taking_turns(transaction.atomic):
        locked = _unread(catalog).filter(pk__in=ids).select_for_update(skip_locked=not wait, no_key=True, of=["self"])
        conversations = list(locked.only("step", "profile", "catalog"))
        transcripts = transcripts_of(conversations)
        lessons = (
            Lesson(
                catalog=catalog,
                conversation=one,
                step=one.step,
                profile_id=one.profile_id or 0,
                content=msgspec.to_builtins(content_of(transcripts[one.pk])),
            )
            for one in conversations
            if one.pk in transcripts
        )
        Lesson.objects.bulk_create(lessons, ignore_conflicts=True)  # another process may have read one just now
    return set(transcripts)
