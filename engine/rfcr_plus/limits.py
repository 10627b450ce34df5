"""Questions about a number that ask for a limit, such as "up to €800", with cuts that split the present belief."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, entropy
from engine.evidence import LimitEvidence
from engine.graph import Graph
from engine.numbers import Ask, Bounds, round_number

SHARES_KEPT = (0.12, 0.3, 0.5, 0.75)  # of the belief, by each cut: whoever sets a limit rules out a good deal
MOST_CUTS = len(SHARES_KEPT)
MOST_POINTS = 6  # in a span
FEW_VALUES = 16  # a facet with no more, such as memory, is cut at values that occur
LEAST_SHARE = 0.04  # of the belief, that a cut must have on either side


class LimitQuestion(NamedTuple):
    options: tuple[LimitEvidence, ...]  # from low to high
    bits: float  # the entropy of the reply, if people's limits lie where the belief's numbers do
    ratio: float  # of a high number to a low one


def limit_question(graph: Graph, facet: int, items: Indices, weights: Floats, single: bool) -> LimitQuestion | None:
    """`items` and their `weights` stand for the belief. A `single` option makes a yes/no question."""
    ask = graph.limits[facet]
    lows, highs = (ends[items] for ends in (graph.span_of(facet) if ask == Ask.SPAN else [graph.numbers_of(facet)] * 2))
    known = ~np.isnan(lows)
    if not known.any():
        return None
    lows, highs, known_share = lows[known], highs[known], float(weights[known].sum())
    weights = weights[known] / known_share
    if ask == Ask.SPAN:
        candidates = [Bounds(point, point) for point in _points(lows, highs, weights)]
    else:
        cuts = _cuts(lows, weights, single, upper=ask != Ask.AT_LEAST)
        candidates = [Bounds(at_least=cut) if ask == Ask.AT_LEAST else Bounds(at_most=cut) for cut in cuts]
    shares = {bounds: float(weights @ (bounds.distances(lows, highs) == 0)) for bounds in candidates}
    splitting = [bounds for bounds in shares if LEAST_SHARE <= shares[bounds] <= 1 - LEAST_SHARE]
    if not splitting:
        return None
    if single:
        splitting = [min(splitting, key=lambda bounds: abs(shares[bounds] - 0.5))]
    if ask == Ask.SPAN and not single:
        # Whoever needs a number that every item allows still looks for it.
        options, bits = candidates, float(np.log2(1 + len(splitting)))
    else:
        options, bits = splitting, entropy(np.diff([0, *sorted(shares[bounds] for bounds in splitting), 1]))
    low, high = _quantiles(lows, weights, np.array([0.1, 0.9]))
    limits = tuple(LimitEvidence(facet=facet, bounds=(bounds,), of_span=ask == Ask.SPAN) for bounds in options)
    return LimitQuestion(limits, known_share * bits, float(high / low) if low > 0 else np.inf)


def _cuts(numbers: Floats, weights: Floats, single: bool, upper: bool) -> list[float]:
    """`upper` says that they are upper limits."""
    values, places = np.unique(numbers, return_inverse=True)
    if len(values) <= FEW_VALUES and (values == values.round(1)).all():
        # The loosest value would be no limit at all. Of the others, the commonest are the ones that people know.
        masses = np.bincount(places, weights)
        masses[-1 if upper else 0] = 0
        commonest = np.argsort(-masses, kind="stable")[:MOST_CUTS]
        return sorted(float(values[place]) for place in commonest if masses[place] >= LEAST_SHARE)
    shares = np.array([0.5] if single else SHARES_KEPT)
    quantiles = _quantiles(numbers, weights, shares if upper else 1 - shares)
    gap = float(np.ptp(_quantiles(numbers, weights, np.array([0.1, 0.9])))) / (len(shares) + 1)
    whole = bool((numbers == numbers.round()).all())
    return sorted({_round_near(float(cut), gap, whole) for cut in quantiles})


def _round_near(number: float, gap: float, whole: bool) -> float:
    """A round number that is near, both for its own size and beside the `gap` between two cuts."""
    if not (scale := min(gap, abs(number)) or gap or abs(number)):
        return number
    step = max(round_number(scale / 3, (1, 5, 10)), whole)
    return float(f"{round(number / step) * step:.12g}")


def _points(lows: Floats, highs: Floats, weights: Floats) -> list[float]:
    """Numbers that people might want to lie within a span, such as 1 to 6 players."""
    ends = np.where(np.isfinite(lows), lows, highs), np.where(np.isfinite(highs), highs, lows)
    [first], [last] = _quantiles(ends[0], weights, np.array([0.05])), _quantiles(ends[1], weights, np.array([0.85]))
    gap, whole = float(last - first) / (MOST_POINTS - 1), bool((ends[0] == ends[0].round()).all())
    return sorted({_round_near(point, gap, whole) for point in np.linspace(first, last, MOST_POINTS).tolist()})


def _quantiles(numbers: Floats, weights: Floats, shares: Floats) -> Floats:
    found: Floats = np.quantile(numbers, shares, weights=weights, method="inverted_cdf")
    return found
