"""What one conversation adds to the dashboard's counts, and how counts are stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from conversations.dialogue.lessons import has_own_limit
from conversations.dialogue.models import Conversation
from conversations.dialogue.transcript import State, Transcript, Turn
from conversations.dialogue.wishes import (
    AlternativesWish,
    AttributeWish,
    LikenessWish,
    LimitWish,
    RefusalWish,
    WordsWish,
)

MILLI = 1000  # information is counted in thousandths of a bit
AT_A_LIST = 0
_ID_BITS = 48
LIMITS = 1 << 47  # a question's id is its attribute's, or for limits on a number this plus their facet's
OWN = 1 << 46  # or for one of the owner's questions, this plus its own


class Measure(IntEnum):
    """Each is counted by an id: of an item, question, gap or topic, or a number of turns. The values are stored."""

    STARTED = 0
    COMPLETED = 1  # reached a list
    SUCCEEDED = 2  # by turns
    LEFT = 3  # by the question's position, or AT_A_LIST
    RECOMMENDED = 4
    CHOSEN = 5
    ASKED = 6
    YES = 7
    NO = 8
    UNSURE = 9
    GAINED = 10
    QUIT = 11
    UNMET = 12
    REQUESTED = 13  # and understood
    REQUEST_SUCCEEDED = 14
    NOT_UNDERSTOOD = 15
    REQUEST_UNMET = 16

    def key(self, number: int = 0) -> int:
        return self << _ID_BITS | number

    @staticmethod
    def of(key: int) -> int:
        return key >> _ID_BITS

    @staticmethod
    def id_of(key: int) -> int:
        return key % (1 << _ID_BITS)


# With the words that describe their conversations.
ABOUT_REQUESTS = {
    Measure.REQUESTED: "that asked for",
    Measure.REQUEST_SUCCEEDED: "that ended in a find after asking for",
    Measure.NOT_UNDERSTOOD: "in which nothing was understood of",
    Measure.REQUEST_UNMET: "in which no item fitted after asking for",
}


class Unmet(NamedTuple):
    """It outlasts its conversations, so it has only the catalogue's words, and none that were typed."""

    wanted: tuple[int, ...]
    refused: tuple[int, ...]
    limits: tuple[str, ...] = ()  # in words
    alternatives: tuple[tuple[int, ...], ...] = ()
    others: tuple[str, ...] = ()  # in words


def facts_of(conversation: Conversation, transcript: Transcript) -> Counter[int]:
    turns = transcript.turns
    facts = Counter([Measure.STARTED.key()] + [Measure.COMPLETED.key()] * conversation.listed)
    if conversation.found_after is not None and conversation.found_id:
        facts.update([Measure.SUCCEEDED.key(conversation.found_after), Measure.CHOSEN.key(conversation.found_id)])
    facts.update({Measure.RECOMMENDED.key(item) for turn in turns for item in turn.shown})
    facts.update(Measure.ASKED.key(question) for turn in turns for question in _questions(turn))
    for turn, following in pairwise(turns):
        typed = has_own_limit(transcript, turn)
        if (typed or turn.state == State.ANSWERED) and (questions := _questions(turn)):
            gain = round(MILLI * (turn.belief.entropy - following.belief.entropy) / len(questions))
            for question in questions:
                said = Measure.YES if typed else _said(turn, question)
                facts.update({said.key(question): 1, Measure.GAINED.key(question): gain})
    if conversation.was_left:
        last = turns[-1]
        facts[Measure.LEFT.key(AT_A_LIST if last.is_list else conversation.turns_taken + 1)] += 1
        facts.update(Measure.QUIT.key(question) for question in _questions(last))
    return facts


def _questions(turn: Turn) -> list[int]:
    if turn.own_question:
        return [OWN + turn.own_question]
    return [LIMITS + turn.number_facet] if turn.number_facet else turn.attributes


def _said(turn: Turn, question: int) -> Measure:
    """Choosing any limit, or any of the owner's answers, counts as a yes."""
    if turn.chosen is None:
        return Measure.UNSURE
    return Measure.YES if question in turn.chosen or (turn.chosen and not turn.attributes) else Measure.NO


def unmet_demand(transcript: Transcript) -> Unmet | None:
    """What the person had said when, for the first time, no item fitted it all."""
    if not (first := next((turn for turn in transcript.turns if not turn.belief.fitting), None)):
        return None
    said = transcript.before(first)
    wanted = [attribute for turn in said.answered if turn.attributes for attribute in turn.chosen or ()]
    refused = [attribute for turn in said.answered if turn.chosen == [] for attribute in turn.attributes]
    limits = {
        option.label
        for turn in said.answered
        for option in turn.options
        if turn.number_facet and option.id in (turn.chosen or ())
    }
    own = (turn for turn in said.answered if turn.own_question)
    alternatives, others = set(), {one.label for turn in own for one in turn.options if one.id in (turn.chosen or ())}
    for wish in said.standing_wishes:
        match wish:
            case AttributeWish():
                (wanted if wish.wanted else refused).append(wish.attribute)
            case LimitWish():
                limits.add(wish.label)
            case AlternativesWish():
                alternatives.add(tuple(sorted(wish.attributes)))
            case RefusalWish() if wish.attributes:
                refused += wish.attributes
            case RefusalWish():
                others.add("a typed refusal")
            case WordsWish() if wish.must:  # as a preference, words rule nothing out
                others.add("typed words as a must")
            case LikenessWish():
                others.add(wish.label)
    unmet = Unmet._make(tuple(sorted(set(part))) for part in (wanted, refused, limits, alternatives, others))
    return unmet if any(unmet) else None


def packed(counts: Mapping[int, int]) -> bytes:
    return np.array(sorted(pair for pair in counts.items() if pair[1]), "<i8").tobytes()


def unpacked(content: bytes | memoryview) -> Counter[int]:
    return Counter(dict(_pairs(content).tolist()))


class Totals:
    """The sum of some buckets."""

    def __init__(self, contents: Iterable[bytes | memoryview]) -> None:
        self._buckets = list(map(_pairs, contents))
        starts = [measure.key() for measure in Measure] + [len(Measure) << _ID_BITS]
        self._starts = [np.searchsorted(bucket[:, 0], starts) for bucket in self._buckets]

    def by_id(self, measure: Measure, most: int | None = None) -> dict[int, int]:
        """Largest first."""
        pairs = np.concatenate([np.empty((0, 2), np.int64), *self._parts(measure)])
        places, ids = pd.factorize(pairs[:, 0] - measure.key(), sort=True)
        sums = np.bincount(places, pairs[:, 1]).astype(np.int64)
        present = np.flatnonzero(sums)
        largest = present[np.argsort(-sums[present], kind="stable")[:most]]
        return dict(zip(ids[largest].tolist(), sums[largest].tolist(), strict=True))

    def by_bucket(self, measure: Measure) -> list[int]:
        return [int(part[:, 1].sum()) for part in self._parts(measure)]

    def _parts(self, measure: Measure) -> list[np.ndarray]:
        return [bucket[at[measure] : at[measure + 1]] for bucket, at in zip(self._buckets, self._starts, strict=True)]


def _pairs(content: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(content, "<i8").reshape(-1, 2)
