"""What a catalogue's own numbers say of its items before anyone has rated them.

Sales, votes, stars and ranks come on any scale, so each is reduced to the share of items that an item is ahead of.
No outlier can then swamp the rest, and several columns of one kind can be averaged.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from engine.arrays import Floats, Indices

UNKNOWN_FAME = 0.1  # an item with no count is taken to be little known, but not the least
# The share of items at the top whose popularity is about equal. It keeps the best known within 21 times the least
# known, which is less than one answer counts for, so that fame doesn't put a misfit before an item that fits.
PLATEAU = 0.05


class Merit(IntEnum):
    """What a facet's numbers measure. The values are stored, and negated where lower is better, as with a rank."""

    NONE = 0
    POPULARITY = 1
    QUALITY = 2
    BOOST = 3


class Standings(NamedTuple):
    """For each item. Each is 0 for all of them where the catalogue has no such numbers."""

    fame: Floats  # the share of items that are less popular, so it is below 1
    popularity: Floats  # the log of how often it is wanted, beside the middle item
    quality: Floats  # in standard deviations
    boost: Floats  # from −1 to 1

    @classmethod
    def of(cls, numbers: Floats, merits: Indices) -> "Standings":
        """`numbers` is facets × items, and `merits` has a Merit for each facet."""

        def columns(merit: Merit) -> list[Floats]:
            rows = np.flatnonzero(np.abs(merits) == merit)
            return [np.sign(merits[row]) * numbers[row] for row in rows if not np.isnan(numbers[row]).all()]

        fame = popularity = quality = boost = np.zeros(numbers.shape[1], np.float32)
        if counts := columns(Merit.POPULARITY):
            fame = _mean_share(counts, UNKNOWN_FAME)
            popularity = np.log((0.5 + PLATEAU) / (1 - fame + PLATEAU))  # Zipf's law: demand falls as 1 / rank
        if grades := columns(Merit.QUALITY):
            # A grade from few people is mostly chance, so it counts only as far as the item is known.
            quality = ndtri(_mean_share(grades, 0.5)).clip(-2, 2) * (fame if counts else 0.5)
        if boosts := columns(Merit.BOOST):
            # An owner means the sizes of boosts, and not only their order. A blank is no boost.
            boost = np.mean([np.nan_to_num(one / (np.nanmax(np.abs(one)) or 1)) for one in boosts], axis=0)
        return cls(*(values.astype(np.float32, copy=False) for values in (fame, popularity, quality, boost)))


def _mean_share(columns: list[Floats], unknown: float) -> Floats:
    shares = np.array([_shares_behind(column) for column in columns])
    known = np.count_nonzero(~np.isnan(shares), axis=0)
    return np.where(known, np.nansum(shares, axis=0) / np.maximum(known, 1), unknown)


def _shares_behind(numbers: Floats) -> Floats:
    """The share of the known numbers that are lower, counting equal ones by half. It is NaN where unknown."""
    known, shares = ~np.isnan(numbers), np.full(len(numbers), np.nan)
    _, places, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    shares[known] = (np.cumsum(counts) - counts / 2)[places] / known.sum()
    return shares
