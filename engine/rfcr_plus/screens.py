"""Choice screens: the few attributes of one facet whose joint answer tells most."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, Mask, binary_entropy, top
from engine.belief import Belief
from engine.conversation import Kind, Move, Stage
from engine.rfcr_plus.views import Views

SHORTLIST = 48  # the facets of so many attributes are considered
FACETS_TRIED = 3
FACET_SHORTLIST = 20
MOST_FACTS = 8  # on a screen. People pick one brand, but several genres, so each further genre still tells much.
KNOWN_AT_MOST = 4  # options
NEGLIGIBLE_BITS = 0.02
LOOKED_FOR = 0.05  # of the belief


class _Screen(NamedTuple):
    options: list[tuple[int, float]]  # each with the bits that it adds to those before it

    @property
    def bits(self) -> float:
        return sum(bits for _, bits in self.options)


def best_screen(
    views: Views, belief: Belief, worth: Floats, discounts: Floats, unasked: Mask, stage: Stage, size: int
) -> Move | None:
    """`worth` is what each attribute is worth alone, or minus infinity for one that may not be asked.

    `discounts` holds the share of each attribute's information that counts.
    """
    graph, pool = views.graph, top(worth, SHORTLIST)
    if not len(pool):
        return None
    items, weights = belief.particles
    facets = sorted(set(graph.facets[pool].tolist()))
    pools = [top(np.where(graph.facets == facet, worth, -np.inf), FACET_SHORTLIST) for facet in facets]
    promising = sorted(pools, key=lambda pool: -worth[pool[:size]].sum())[:FACETS_TRIED]

    def room(attribute: int) -> int:
        return size if graph.opinions[attribute] else min(size, MOST_FACTS)

    screens = (_greedy_screen(one, views.among(one, items), weights, discounts[one], room(one[0])) for one in promising)
    screen = max(screens, key=lambda candidate: candidate.bits)
    attributes = tuple(attribute for attribute, _ in screen.options)
    size = room(attributes[0])
    if len(attributes) < size:
        # The last of three brands tells nothing more, and a rare range little. But whoever wants one looks for it.
        others = np.flatnonzero(unasked & (graph.facets == graph.facets[attributes[0]]))
        if not graph.ranges[attributes[0]]:
            others = others[np.isfinite(worth[others])][:FACET_SHORTLIST]
            others = others[views.among(others, items) @ weights >= LOOKED_FOR]
        attributes = tuple(dict.fromkeys([*attributes, *others.tolist()]))[:size]
    kind = Kind.CHOICE if len(attributes) > 1 else Kind.YES_NO
    reason = "Each option was added, in this order, for the bits that it adds to those before it."
    return Move(kind, stage, attributes, contenders=tuple(screen.options), reason=reason)


def _greedy_screen(attributes: Indices, chances: Floats, weights: Floats, discounts: Floats, most: int) -> _Screen:
    """Adds, each time, the attribute whose answer tells most once the answers to those before it are known.

    `chances` is attributes × items, of a tick. `joint` has a row for each way to tick the options so far, which holds
    the chance of that way and each item together. An option tells the doubt about its tick within each way, less the
    doubt that would remain if the item were known. The ways double with each option, so later options are valued
    beside the first few alone.
    """
    options: list[tuple[int, float]] = []
    joint, doubts, left = weights[None], binary_entropy(chances) @ weights, list(range(len(attributes)))
    for place in range(min(most, len(attributes))):
        if place <= KNOWN_AT_MOST:
            masses = joint.sum(axis=1)
            ticks = joint @ chances.T / np.maximum(masses, 1e-12)[:, None]
            gains = ((masses @ binary_entropy(ticks) - doubts) * discounts).tolist()
        best = max(left, key=gains.__getitem__)
        if options and gains[best] < NEGLIGIBLE_BITS:
            break
        options.append((int(attributes[best]), gains[best]))
        left.remove(best)
        if place < KNOWN_AT_MOST:
            joint = np.concatenate([joint * (1 - chances[best]), joint * chances[best]])
    return _Screen(options)
