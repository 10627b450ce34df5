"""Between the database's ids and ratings, and the engine's rows and likings."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from conversations.catalog.models import Reaction
from engine.arrays import Floats, Indices, Mask
from engine.data import DISLIKE, TOP_LIKING
from engine.parts.base import Part
from engine.scale import NEUTRAL_LIKING, Scale

REACTION_LIKINGS: dict[str, float] = {
    Reaction.CHOSEN: TOP_LIKING,
    Reaction.LIKE: TOP_LIKING,
    Reaction.SEEN: NEUTRAL_LIKING,
    Reaction.DISLIKE: DISLIKE,
}


class Index:
    """Finds the rows of ids."""

    def __init__(self, ids: Indices) -> None:
        self.ids = ids
        self._order = np.argsort(ids, kind="stable")
        self._sorted = ids[self._order]

    def rows(self, ids: ArrayLike) -> Indices:
        """-1 for an unknown id."""
        wanted = np.asarray(ids, np.int64)
        if not len(self.ids):
            return np.full(len(wanted), -1)
        found = np.minimum(np.searchsorted(self._sorted, wanted), len(self.ids) - 1)
        return np.where(self._sorted[found] == wanted, self._order[found], -1)

    def known_rows(self, ids: ArrayLike) -> Indices:
        rows = self.rows(ids)
        return rows[rows >= 0]

    def extended(self, ids: ArrayLike) -> "Index":
        """With the unknown ids added at the end, so that every row keeps its meaning."""
        new = np.unique(np.asarray(ids, np.int64)[self.rows(ids) < 0])
        return Index(np.concatenate([self.ids, new])) if len(new) else self


@dataclass(frozen=True, eq=False)
class Layout(Part):
    name = "layout"

    item_ids: Indices
    attribute_ids: Indices
    profile_ids: Indices
    shown: Mask  # by each item's listing; an admin's hiding comes on top
    popularity: Indices
    scale: list[float]  # the fields of a Scale

    @cached_property
    def items(self) -> Index:
        return Index(self.item_ids)

    @cached_property
    def attributes(self) -> Index:
        return Index(self.attribute_ids)

    @cached_property
    def profiles(self) -> Index:
        return Index(self.profile_ids)


def reaction_likings(reactions: Iterable[str]) -> Floats:
    """NaN where there was no reaction."""
    return np.fromiter((REACTION_LIKINGS.get(reaction, np.nan) for reaction in reactions), np.float32)


def likings_of(values: Floats, reacted: Floats, scale: Scale) -> Floats:
    """A reaction counts before a rating's value."""
    return np.where(np.isnan(reacted), scale.likings(values), reacted)
