"""What the engine learns from."""

import operator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, Mask, entries
from engine.graph import Graph

# Every rating reaches the engine as a liking in (0, 5], or as DISLIKE.
TOP_LIKING = 5.0
LOWEST_LIKING = 0.25
LOW_GRADE = 2.0  # a liking up to this says that the person tried the item and did not care for it
WARM_LIKING = 3.0  # from this liking on, an item may be named as one that the person liked
PLAIN_LIKING = 4.0  # a purchase, a play: interest with no grade
DISLIKE = -1.0


def _no_rows() -> Indices:
    return np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class History:
    """One person's likings."""

    items: Indices = field(default_factory=_no_rows)
    likings: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    def __len__(self) -> int:
        return len(self.items)

    @property
    def positive_items(self) -> Indices:
        return self.items[self.likings > 0]

    @property
    def liked(self) -> "History":
        return self.subset(np.flatnonzero(self.likings > LOW_GRADE))

    @property
    def disliked(self) -> "History":
        """Dislikes and low grades."""
        return self.subset(np.flatnonzero(self.likings <= LOW_GRADE))

    def subset(self, positions: Indices) -> "History":
        return History(self.items[positions], self.likings[positions])


@dataclass(frozen=True, eq=False)
class Tally:
    """How often questions were asked, and how often people then said "not sure" or left. No subject is there twice."""

    subjects: Indices = field(default_factory=_no_rows)
    asked: Indices = field(default_factory=_no_rows)
    unanswered: Indices = field(default_factory=_no_rows)


class Request(NamedTuple):
    """What someone has said unasked of the kind of item that they want. Limits and facts are evidence enough alone."""

    text: str = ""
    stems: tuple[str, ...] = ()
    liked: tuple[int, ...] = ()
    disliked: tuple[int, ...] = ()
    attributes: tuple[int, ...] = ()  # those that are wanted
    refused: tuple[str, ...] = ()
    unwelcome: tuple[str, ...] = ()  # refused as a preference

    def joined(self, later: "Request") -> "Request":
        lists: list[Any] = list(map(operator.add, self[1:], later[1:]))
        return Request(", ".join(filter(None, (self.text, later.text))), *lists)


class PastRequest(NamedTuple):
    """What someone asked for in their own words, and the item that they went on to find."""

    text: str  # that of its WordsEvidence, or empty. Training turns it into a vector, and no model keeps it.
    items: tuple[int, ...]  # those that it named as liked
    attributes: tuple[int, ...]  # those that it named as wanted
    found: int


@dataclass(frozen=True, eq=False)
class Heard:
    """What finished conversations taught.

    The first three fields are columns, with a row for each thing that someone said of the item that they went on to
    find. Each option of a screen is one such row, a yes if it was ticked.
    """

    items: Indices = field(default_factory=_no_rows)
    attributes: Indices = field(default_factory=_no_rows)
    yeses: Mask = field(default_factory=lambda: np.empty(0, bool))
    attribute_questions: Tally = field(default_factory=Tally)  # its subjects are attributes' rows
    limit_questions: Tally = field(default_factory=Tally)  # its subjects are facets, as in Graph.number_facets
    requests: tuple[PastRequest, ...] = ()  # oldest first

    def __len__(self) -> int:
        return len(self.items)

    def subset(self, keep: Mask) -> "Heard":
        """Some of the answers, with the same tallies."""
        return replace(self, items=self.items[keep], attributes=self.attributes[keep], yeses=self.yeses[keep])


@dataclass(frozen=True, eq=False)
class Dataset:
    graph: Graph
    ratings: csr_array  # users × items, of likings
    heard: Heard = field(default_factory=Heard)


def history_of(ratings: csr_array, user: int) -> History:
    return History(entries(ratings, user), ratings.data[ratings.indptr[user] : ratings.indptr[user + 1]])
