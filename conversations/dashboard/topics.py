"""Groups typed requests into topics: those that were understood alike, however they were spelled.

Buckets count topics by a random number. Only wordings say what a topic is about, so when its last conversation is
erased or expires, nothing is left from which its words could be read or guessed.
"""

import hashlib
import secrets
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Max

from conversations.catalog.models import Catalog
from conversations.catalog.text import search_key, words_of
from conversations.common.bulk import chunks
from conversations.dashboard.facts import Measure
from conversations.dashboard.models import Wording
from conversations.dialogue import events
from conversations.dialogue.lessons import moment_of_finding
from conversations.dialogue.transcript import Transcript
from conversations.dialogue.wishes import AnyWish, LimitWish, RefusalWish, WordsWish
from engine.text.words import stems_in

TOPIC_BITS = 47


class _Request(NamedTuple):
    typed: events.Typed
    digest: str
    measures: list[Measure]


def record(catalog: Catalog, transcripts: Mapping[UUID, Transcript]) -> dict[UUID, Counter[int]]:
    """Stores the conversations' wordings anew, and returns what each adds to the counts: a topic once at most."""
    requests = {key: list(_requests_in(transcript, catalog)) for key, transcript in transcripts.items()}
    topics: dict[str, int] = {}
    for digests in chunks({request.digest for its in requests.values() for request in its}):
        topics.update(Wording.objects.filter(digest__in=digests).values_list("digest", "topic").distinct())
    wordings, facts = [], {key: Counter[int]() for key in requests}
    for key, its in requests.items():
        for typed, digest, measures in its:
            topic = topics.setdefault(digest, secrets.randbits(TOPIC_BITS))
            facts[key] |= Counter(measure.key(topic) for measure in measures)
            wordings.append(
                Wording(
                    conversation_id=key,
                    digest=digest,
                    topic=topic,
                    text=typed.text,
                    understood=", ".join(typed.understood),
                    search_key=search_key(typed.text),
                )
            )
    Wording.objects.filter(conversation__in=list(transcripts)).delete()
    Wording.objects.bulk_create(wordings)
    return facts


def examples(catalog: Catalog, topics: Collection[int]) -> dict[int, Wording]:
    """A recent wording of each topic that still has one."""
    found: dict[int, Wording] = {}
    for some in chunks(topics):
        latest = Wording.objects.filter(topic__in=some).values("topic").annotate(last=Max("pk")).values("last")
        wordings = Wording.objects.filter(pk__in=latest).annotate(catalog_id=F("conversation__catalog"))
        found |= {wording.topic: wording for wording in wordings if wording.catalog_id == catalog.pk}
    return found


def _requests_in(transcript: Transcript, catalog: Catalog) -> Iterator[_Request]:
    wishes: dict[str, AnyWish] = {}  # by label
    happened, found_at = transcript.events, moment_of_finding(transcript)
    for at, (event, following) in enumerate(zip(happened, [*happened[1:], None], strict=True)):
        new = following.wishes if isinstance(following, events.Wished) else []
        wishes |= {wish.label: wish for wish in new}
        if not isinstance(event, events.Typed):
            continue
        if event.understood:
            gist = {_gist(wishes[label]) for label in event.understood if label in wishes}
            measures = [Measure.REQUESTED]
            measures += [Measure.REQUEST_SUCCEEDED] * (at < found_at)
            measures += [Measure.REQUEST_UNMET] * (bool(new) and _left_nothing(transcript, at))
        else:
            gist = set(stems_in(event.text) or words_of(event.text) or [event.text])
            measures = [Measure.NOT_UNDERSTOOD]
        digest = hashlib.sha256(repr((catalog.pk, measures[0].value, sorted(gist))).encode()).hexdigest()
        yield _Request(event, digest, measures)


def _gist(wish: AnyWish) -> str:
    """The same for wishes that mean the same."""
    subject = wish.subject
    match wish:
        case WordsWish():
            subject = sorted(set(wish.stems))
        case RefusalWish() if len(wish.attributes) != 1:
            subject = sorted(set(stems_in(wish.text)))
        case LimitWish():
            subject = subject, wish.at_least, wish.at_most
    return repr((subject, wish.wanted))


def _left_nothing(transcript: Transcript, moment: int) -> bool:
    """Whether items fitted until this event, and none did at the next turn."""
    before = [turn for turn in transcript.turns if turn.events_before <= moment]
    after = transcript.turns[len(before) :]
    return bool(after and not after[0].belief.fitting and (not before or before[-1].belief.fitting))
