"""Turns a catalogue's own ratings, whatever their scale, into likings."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.data import DISLIKE, LOWEST_LIKING, PLAIN_LIKING, TOP_LIKING

NEUTRAL_LIKING = TOP_LIKING / 2
# The best grade of a usual scale, by the least that its highest given grade would be.
_BEST_GRADES = {5: 4.5, 10: 8, 20: 19, 100: 85}


class Scale(NamedTuple):
    """The ends of some ratings, and whether they are counts, such as plays, rather than grades."""

    low: float = 0.0
    high: float = 0.0
    counts: bool = False

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        """The ends are percentiles, so that a typing error or one huge count doesn't flatten everything else."""
        given = values[~np.isnan(values)]
        if not len(given):
            return cls()
        low, high = np.percentile(given, [0.5, 99.5], method="nearest").tolist()
        return cls(low, high, low >= 0 and high > 1 and low < high and _are_counts(given, low, high))

    @property
    def is_known(self) -> bool:
        return self.low < self.high

    def likings(self, values: Floats) -> Floats:
        """A negative rating is a dislike, as is the 0 of a 0/1 scale. NaN is a plain event, such as a purchase."""
        disliked = (values < 0) | ((values == 0) & ((self.low, self.high) == (0, 1)))
        likings = np.where(disliked, DISLIKE, self._degrees(np.clip(values, 0, max(self.high, 0))))
        return np.where(np.isnan(values), PLAIN_LIKING, likings).astype(np.float32)

    def _degrees(self, values: Floats) -> Floats | float:
        if not self.is_known or self.high <= 0:
            return PLAIN_LIKING
        # Few plays are still plays, and where ratings can be negative, 0 is neutral. Neither is a low grade.
        if self.counts or self.low < 0:
            shares: Floats = np.log1p(values) / np.log1p(self.high) if self.counts else values / self.high
            return NEUTRAL_LIKING * (1 + shares)
        return np.maximum(TOP_LIKING * (values / (_best_grade(self.high) or self.high)), LOWEST_LIKING)


def _best_grade(high: float) -> int | None:
    return next((best for best, least in _BEST_GRADES.items() if least <= high <= best), None)


def _are_counts(values: Floats, low: float, high: float) -> bool:
    """Grades end at a usual best, and most are not near the worst. Counts end anywhere, and thin out upwards."""
    if high > 10 and not _best_grade(high):
        return True
    bottom, middle, top = np.histogram(np.clip(values, low, high), 3, (low, high))[0]
    loved_or_hated = high in _BEST_GRADES and top > middle
    return bool(bottom > middle + top and not loved_or_hated)
