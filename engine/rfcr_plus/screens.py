"""Choice screens: the few attributes whose joint answer tells most."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, Mask, binary_entropy, thinned, top
from engine.conversation import Kind, Move, Stage
from engine.graph import Graph
from engine.questions import VARIANT_SHARE

SHORTLIST = 48  # attributes considered for a mixed screen
FACETS_TRIED = 3
FACET_SHORTLIST = 16
ONE_FACET_SHARE = 0.85  # a screen keeps to one facet if that keeps this share of the information
NEGLIGIBLE_BITS = 1e-4


class _Screen(NamedTuple):
    options: list[tuple[int, float]]  # each with the bits that it adds to those before it

    @property
    def bits(self) -> float:
        return sum(bits for _, bits in self.options)


def best_screen(graph: Graph, belief: Floats, worth: Floats, unasked: Mask, stage: Stage, size: int) -> Move | None:
    """`worth` is each attribute's information alone, or minus infinity for one that may not be asked."""
    pool = top(worth, SHORTLIST)
    if not len(pool):
        return None
    items, weights = thinned(belief)  # so that the catalogue's size doesn't matter
    links = graph.links[items]

    def screen_from(attributes: Indices) -> _Screen:
        discounts = np.where(graph.variants[attributes], VARIANT_SHARE, 1)
        return _greedy_screen(attributes, links[:, attributes].toarray(), weights, discounts, size)

    facets = np.unique(graph.facets[pool])
    pools = [top(np.where(graph.facets == facet, worth, -np.inf), FACET_SHORTLIST) for facet in facets]
    promising = sorted(pools, key=lambda pool: -worth[pool[:size]].sum())[:FACETS_TRIED]
    screen = max(map(screen_from, promising), key=lambda candidate: candidate.bits)
    # Sizes and prices are never mixed in: passing over a stray "100 to 200" would read as a verdict on it.
    mixed = screen_from(pool[~(graph.variants | graph.ranges)[pool]])
    if screen.bits < ONE_FACET_SHARE * mixed.bits:
        screen = mixed
    attributes = tuple(attribute for attribute, _ in screen.options)
    if graph.ranges[attributes[0]]:
        # A range that would tell little is still offered, since whoever wants it looks for it.
        ranges = np.flatnonzero(graph.ranges & unasked & (graph.facets == graph.facets[attributes[0]]))
        attributes = tuple(dict.fromkeys([*attributes, *ranges.tolist()]))[:size]
    kind = Kind.CHOICE if len(attributes) > 1 else Kind.YES_NO
    reason = "Each option was added, in this order, for the bits that it adds to those before it."
    return Move(kind, stage, attributes, contenders=tuple(screen.options), reason=reason)


def _greedy_screen(attributes: Indices, has: Floats, weights: Floats, discounts: Floats, most: int) -> _Screen:
    """Adds, each time, the attribute that best splits the groups of items that the screen can't yet tell apart."""
    options: list[tuple[int, float]] = []
    groups = np.zeros(len(weights), np.int64)
    for size in range(min(most, len(attributes))):
        membership = np.zeros((2**size, len(weights)), np.float32)
        membership[groups, np.arange(len(weights))] = weights
        masses = membership.sum(axis=1)
        gains = masses @ binary_entropy(membership @ has / np.maximum(masses, 1e-12)[:, None]) * discounts
        best = int(gains.argmax())
        if options and gains[best] < NEGLIGIBLE_BITS:
            break
        options.append((int(attributes[best]), float(gains[best])))
        groups = 2 * groups + (has[:, best] > 0)
    return _Screen(options)
