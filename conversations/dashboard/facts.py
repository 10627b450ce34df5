"""What one conversation adds to the dashboard's counts, and how counts are stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conversations.dialogue.models import Conversation
from conversations.dialogue.transcript import State, Transcript
from conversations.dialogue.wishes import AttributeWish

MILLI = 1000  # information is counted in thousandths of a bit
AT_A_LIST = 0
_ID_BITS = 48


class Measure(IntEnum):
    """Each is counted by an id: of an item, attribute or gap, or a number of turns. The values are stored."""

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

    def key(self, number: int = 0) -> int:
        return self << _ID_BITS | number

    @staticmethod
    def of(key: int) -> int:
        return key >> _ID_BITS

    @staticmethod
    def id_of(key: int) -> int:
        return key % (1 << _ID_BITS)


class Unmet(NamedTuple):
    wanted: tuple[int, ...]
    refused: tuple[int, ...]


def facts_of(conversation: Conversation, transcript: Transcript) -> Counter[int]:
    turns = transcript.turns
    facts = Counter([Measure.STARTED.key()] + [Measure.COMPLETED.key()] * conversation.listed)
    if conversation.found_after is not None and conversation.found_id:
        facts.update([Measure.SUCCEEDED.key(conversation.found_after), Measure.CHOSEN.key(conversation.found_id)])
    facts.update({Measure.RECOMMENDED.key(item) for turn in turns for item in turn.shown})
    facts.update(Measure.ASKED.key(attribute) for turn in turns for attribute in turn.attributes)
    for turn, following in pairwise(turns):
        if turn.state == State.ANSWERED and turn.attributes:
            gain = round(MILLI * (turn.belief.entropy - following.belief.entropy) / len(turn.attributes))
            for attribute in turn.attributes:
                said = (
                    Measure.UNSURE if turn.chosen is None else Measure.YES if attribute in turn.chosen else Measure.NO
                )
                facts.update({said.key(attribute): 1, Measure.GAINED.key(attribute): gain})
    if conversation.was_left:
        last = turns[-1]
        facts[Measure.LEFT.key(AT_A_LIST if last.is_list else conversation.turns_taken + 1)] += 1
        facts.update(Measure.QUIT.key(attribute) for attribute in last.attributes)
    return facts


def unmet_demand(transcript: Transcript) -> Unmet | None:
    """What the person had said when, for the first time, no item fitted it all."""
    if not (first := next((turn for turn in transcript.turns if not turn.belief.fitting), None)):
        return None
    said = transcript.before(first)
    wanted = [attribute for turn in said.answered if turn.attributes for attribute in turn.chosen or ()]
    refused = [attribute for turn in said.answered if turn.chosen == [] for attribute in turn.attributes]
    for wish in said.standing_wishes:
        if isinstance(wish, AttributeWish):
            (wanted if wish.wanted else refused).append(wish.attribute)
    return Unmet(tuple(sorted(wanted)), tuple(sorted(refused))) if wanted or refused else None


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
        ids = pairs[:, 0] - measure.key()
        lowest = ids.min(initial=2**_ID_BITS)
        sums = np.bincount(ids - lowest, pairs[:, 1]).astype(np.int64)
        present = np.flatnonzero(sums)
        largest = present[np.argsort(-sums[present], kind="stable")[:most]]
        return dict(zip((largest + lowest).tolist(), sums[largest].tolist(), strict=True))

    def by_bucket(self, measure: Measure) -> list[int]:
        return [int(part[:, 1].sum()) for part in self._parts(measure)]

    def _parts(self, measure: Measure) -> list[np.ndarray]:
        return [bucket[at[measure] : at[measure + 1]] for bucket, at in zip(self._buckets, self._starts, strict=True)]


def _pairs(content: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(content, "<i8").reshape(-1, 2)
