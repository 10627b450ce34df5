"""Numbers stay numbers. A range is one way to ask about them, and is known by its bounds."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats

MOST_RANGES = 6
WORTH_CUTTING_ANEW = 0.3  # the drop in the largest range's share of the items
_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 10)


class Ask(IntEnum):
    """How a facet's numbers are asked about. The values are stored."""

    RANGES = 0  # as with a year; also for a facet that is never asked, whose ranges are not askable
    AT_MOST = 1
    AT_LEAST = 2
    BUDGET = 3  # at most, and early
    SPAN = 4  # it is the lower end of a span, such as the fewest players, and a number is to lie within that


class Bounds(NamedTuple):
    """Both ends are included. An open end is infinite."""

    at_least: float = -math.inf
    at_most: float = math.inf

    @classmethod
    def of(cls, at_least: float | None, at_most: float | None) -> "Bounds":
        return cls(-math.inf if at_least is None else at_least, math.inf if at_most is None else at_most)

    def ends(self) -> list[float | None]:
        """As `of` takes them, with None for an open end."""
        return [end if math.isfinite(end) else None for end in self]

    def distances(self, numbers: Floats, up_to: Floats | None = None) -> Floats:
        """How far each number, or each span from it `up_to` another, lies outside. It is NaN where unknown."""
        highest = numbers if up_to is None else up_to
        outside: Floats = np.maximum(np.maximum(self.at_least - highest, numbers - self.at_most), 0)
        return outside


def are_years(numbers: Floats) -> bool:
    """Whether nearly all of them could be years."""
    return bool(len(numbers) and np.mean((numbers == numbers.round()) & (numbers >= 1000) & (numbers <= 2100)) >= 0.9)


def edges_for(numbers: Floats, years: bool = False, kept: Sequence[float] = ()) -> list[float]:
    """Where ranges meet: round numbers near the quantiles, so that the ranges hold similar shares of the items.

    Edges that are in use are `kept` while they serve nearly as well, since analysts follow a range over time.
    """
    if len(np.unique(numbers)) < 2:
        return []
    new = _round_quantiles(numbers, int(np.clip(math.sqrt(len(numbers)), 2, MOST_RANGES)), years)

    def largest_share(edges: Sequence[float]) -> float:
        return float(np.bincount(np.searchsorted(edges, numbers, side="right")).max() / len(numbers))

    nearly_as_good = kept and largest_share(kept) < largest_share(new) + WORTH_CUTTING_ANEW
    return list(kept) if nearly_as_good and len(kept) >= len(new) - 1 else new


def ranges_between(edges: Sequence[float], whole: bool) -> list[Bounds]:
    """Ranges of `whole` numbers don't meet, as in 2 to 3 and 4 to 5. Others share their edge, and so leave no gap."""
    return [Bounds(low, high - whole) for low, high in pairwise([-math.inf, *edges, math.inf])] if edges else []


def _round_quantiles(numbers: Floats, parts: int, years: bool) -> list[float]:
    quantiles = np.quantile(numbers, np.arange(1, parts) / parts).tolist()
    low, high = np.quantile(numbers, [0.1, 0.9]).tolist()
    if years:
        step = 10.0 if high - low >= 30 else 5.0 if high - low >= 10 else 1.0
    else:
        step = round_number(((high - low) or float(np.ptp(numbers))) / parts, (1, 2, 5, 10))
    if not years and low > 0 and high / low >= 4:
        edges = [round_number(edge) for edge in quantiles]
    else:
        edges = [float(f"{round(edge / step) * step:.12g}") for edge in quantiles]
    if (numbers == numbers.round()).all():
        edges = [float(math.ceil(edge)) for edge in edges]
    return sorted({edge for edge in edges if numbers.min() < edge <= numbers.max()}) or [float(numbers.max())]


def round_number(number: float, choices: Sequence[float] = _ROUND_NUMBERS) -> float:
    number = max(number, 1e-300)
    power = 10.0 ** math.floor(math.log10(number))
    return float(f"{min(choices, key=lambda choice: abs(math.log(choice * power / number))) * power:.12g}")
