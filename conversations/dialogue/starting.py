"""Begins a conversation: who it is with, which model and strategy hold it, and what is known already."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from conversations.accounts.models import User, new_visitor
from conversations.catalog import locks, ratings
from conversations.catalog.models import Catalog, Profile, Reaction
from conversations.common.errors import ConflictError
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import IDLE, Conversation, Origin
from conversations.dialogue.people import hold_account
from conversations.dialogue.ratings import stored_likings
from conversations.dialogue.requests import Request
from conversations.dialogue.storage import StoredConversation, transcripts_of
from conversations.dialogue.transcript import Transcript
from conversations.experiments.arms import arm_for
from conversations.serving.served import ServedModel, served_model
from conversations.training import versions
from conversations.training.conversation_settings import settings_of, style_for
from conversations.training.likings import REACTION_LIKINGS
from engine.conversation import Style
from engine.data import WARM_LIKING
from engine.registry import strategy_named

MOST_WANTED = 20
MOST_FAVOURITES = 100
CONVERSATIONS_IN_A_VISIT = 10  # that are looked at for lists that were turned down
UNNAMED_SOURCE = "unnamed"  # of API calls with no user, who can't be told apart


def start(
    catalog: Catalog,
    *,
    person: str | None = None,
    visitor: str = "",
    source: str = "",
    origin: Origin = Origin.REAL,
    strategy: str | None = None,
    questions: int | None = None,
    style: str | None = None,
    request: Request | None = None,
    favourites: Sequence[int] = (),
    excluded: Sequence[int] = (),
    seed: int | None = None,
) -> Dialogue:
    """`person` is a profile's external id; an unknown one is a newcomer, from `source` unless the owner named them.

    The sequences hold items' primary keys.
    """
    profile = Profile.objects.current(catalog).filter(external_id=person).first() if person else None
    if not person:
        person, source = new_visitor(), source or UNNAMED_SOURCE
    is_member = bool(visitor) and User.objects.filter(visitor=visitor).exists()
    arm = arm_for(catalog, person, profile, style) if origin == Origin.REAL and not strategy else None
    version = arm.version if arm else versions.active(catalog)
    method = strategy_named(arm.strategy if arm else strategy or versions.default_strategy(catalog, version))
    style = style or style_for(catalog, method.name)
    method.check_style(Style(style))
    served = served_model(catalog, method, version)
    if arm and served.version != version:
        arm = None  # its model turned out to be damaged

    likings = stored_likings(served, profile.pk) if profile else {}
    new_favourites = [item for item in favourites if likings.get(item, 0) < WARM_LIKING]
    likings |= dict.fromkeys(favourites, REACTION_LIKINGS[Reaction.LIKE])
    conversation = Conversation(
        catalog=catalog,
        version=served.version,
        profile_id=profile.pk if profile else None,
        visitor=visitor,
        origin=origin,
        arm=arm,
        strategy=method.name,
        settings=asdict(settings_of(catalog, questions=questions, style=style)),
        seed=secrets.randbits(31) if seed is None else seed,
    )
    dialogue = Dialogue(StoredConversation(conversation, Transcript(history=likings)), served)
    dialogue.begin(request or Request(), excluded, _turned_down_lately(conversation, served, {*likings, *excluded}))
    with transaction.atomic():
        if (is_member and not hold_account(visitor)) or (profile and not locks.hold_profile(catalog, profile.pk)):
            raise ConflictError(
                gettext("The history that this conversation began from has just been deleted. Start again.")
            )
        if origin == Origin.REAL:
            conversation.profile_id = profile.pk if profile else ratings.profiles_for(catalog, [person], source)[person]
            if new_favourites:
                ratings.rate(
                    catalog, person, [ratings.Verdict(item, reaction=Reaction.LIKE) for item in new_favourites]
                )
        dialogue.stored.create(likings)
    return dialogue


def _turned_down_lately(new: Conversation, served: ServedModel, barred: set[int]) -> list[int]:
    """Whoever starts again is not shown what they have just turned down, unless nothing else is left."""
    if new.origin == Origin.SIMULATED or not (new.profile_id or (new.visitor and new.origin == Origin.TRIAL)):
        return []
    theirs = Conversation.objects.filter(catalog=new.catalog, origin=new.origin, profile=new.profile_id)
    if new.origin == Origin.TRIAL:  # staff compare strategies on one person
        theirs = theirs.filter(visitor=new.visitor, strategy=new.strategy)
    visit = list(theirs.filter(listed=True, updated_at__gt=timezone.now() - IDLE)[:CONVERSATIONS_IN_A_VISIT])
    if not visit:
        return []
    turns = (turn for transcript in transcripts_of(visit).values() for turn in transcript.answered)
    items = {item for turn in turns if not turn.kept_looking for item in turn.items} - barred
    return list(items) if len(served.on_offer([*items, *barred])) < served.graph.offer_count else []
