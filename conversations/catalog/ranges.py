"""Cuts a facet's numbers into a few ranges that make sensible questions."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from conversations.catalog.text import words_of

MOST_RANGES = 6
SMALLEST_NUMBER = 1e-90  # but for 0; nearer to it, steps between ranges underflow
WORTH_CUTTING_ANEW = 0.3  # the drop in the largest range's share of the items
RANGES_SUFFIX = " (ranges)"  # marks such a facet's column in an export, where its name alone might mean something else
_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 10)


def is_year(facet: str) -> bool:
    return not {"year", "published", "released"}.isdisjoint(words_of(facet))


def edges_for(facet: str, numbers: Sequence[float]) -> list[float]:
    """Round numbers near the quantiles, so that the ranges hold similar shares of the items."""
    values = np.where(np.abs(numbers) < SMALLEST_NUMBER, 0.0, numbers)
    if len(np.unique(values)) < 2:
        return []
    count = int(np.clip(math.sqrt(len(values)), 2, MOST_RANGES))
    quantiles = np.quantile(values, np.arange(1, count) / count).tolist()
    low, high = np.quantile(values, [0.1, 0.9]).tolist()
    if is_year(facet):
        step = 10 if high - low >= 30 else 5 if high - low >= 10 else 1
        edges = [float(round(edge / step) * step) for edge in quantiles]
    elif low > 0 and high / low >= 4:
        edges = [_round_number(edge) for edge in quantiles]
    else:
        step_size = _round_number(((high - low) or float(np.ptp(values))) / count, (1, 2, 5, 10))
        edges = [float(f"{round(edge / step_size) * step_size:.12g}") for edge in quantiles]
    if (values == values.round()).all():
        edges = [float(math.ceil(edge)) for edge in edges]
    return sorted({edge for edge in edges if values.min() < edge <= values.max()}) or [float(values.max())]


def edges_kept_or_cut(facet: str, numbers: Sequence[float], old: list[float]) -> list[float]:
    """Open conversations have answered about the old ranges, so those stay unless new ones are much better."""

    def largest_share(edges: list[float]) -> float:
        return float(
            np.bincount(np.searchsorted(edges, numbers, side="right"), minlength=1).max() / max(len(numbers), 1)
        )

    new = edges_for(facet, numbers)
    return old if old and largest_share(old) < largest_share(new) + WORTH_CUTTING_ANEW else new


def range_of(facet: str, number: float, edges: Sequence[float]) -> str:
    """Each range holds its lower edge and not its upper one."""
    position = bisect_right(edges, number)
    low, high = edges[max(position - 1, 0)], edges[min(position, len(edges) - 1)]
    if not is_year(facet):
        if position == 0:
            return f"under {high:,.12g}"
        return f"{low:,.12g} or more" if position == len(edges) else f"{low:,.12g} to {high:,.12g}"
    if position in (0, len(edges)):
        return f"before {high:.0f}" if position == 0 else f"{low:.0f} or later"
    if high - low == 10 and low % 10 == 0:
        return f"{low:.0f}s"
    return f"{low:.0f}" if high - low == 1 else f"{low:.0f} to {high - 1:.0f}"


def _round_number(number: float, choices: Sequence[float] = _ROUND_NUMBERS) -> float:
    power = 10.0 ** math.floor(math.log10(number))
    return float(f"{min(choices, key=lambda choice: abs(math.log(choice * power / number))) * power:.12g}")
