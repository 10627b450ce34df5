"""Between the database's ids and the engine's rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Indices, Mask
from engine.part import Part
from engine.scale import Scale


class RowFinder:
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
        if (span := self._sorted[-1] - self._sorted[0] + 1) < len(wanted):  # so many that a table pays
            table = np.full(span + 2, -1)
            table[self.ids - self._sorted[0] + 1] = np.arange(len(self.ids))
            rows: Indices = table.take(wanted - (self._sorted[0] - 1), mode="clip")
            return rows
        found = np.minimum(np.searchsorted(self._sorted, wanted), len(self.ids) - 1)
        return np.where(self._sorted[found] == wanted, self._order[found], -1)

    def known_rows(self, ids: ArrayLike) -> Indices:
        rows = self.rows(ids)
        return rows[rows >= 0]

    def extended(self, ids: ArrayLike) -> "RowFinder":
        """With the unknown ids added at the end in the order given, so that every row keeps its meaning."""
        unknown = np.asarray(ids, np.int64)[self.rows(ids) < 0]
        new = unknown[np.sort(np.unique(unknown, return_index=True)[1])]
        return RowFinder(np.concatenate([self.ids, new])) if len(new) else self


@dataclass(frozen=True, eq=False)
class IdIndex(Part):
    """Which item, attribute and profile each of a model's rows is, and what else the site keeps with a model."""

    name = "layout"
    format: ClassVar[int] = 2

    item_ids: Indices
    attribute_ids: Indices
    profile_ids: Indices
    shown: Mask  # by each item's listing; an admin's hiding comes on top
    popularity: Indices
    scale: list[float]  # the fields of a Scale

    @classmethod
    def upgraded(cls, values: dict[str, Any], stored_format: int) -> dict[str, Any]:
        """Format 1 did not say whether the ratings were grades, so its scale counts as unknown."""
        return values | {"scale": list(Scale())}

    @cached_property
    def items(self) -> RowFinder:
        return RowFinder(self.item_ids)

    @cached_property
    def attributes(self) -> RowFinder:
        return RowFinder(self.attribute_ids)

    @cached_property
    def profiles(self) -> RowFinder:
        return RowFinder(self.profile_ids)
