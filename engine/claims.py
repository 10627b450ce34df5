"""Turns replies into statements that an item either fits or misses."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Mask
from engine.conversation import Exchange, Kind
from engine.parts.graph import Graph

# Picking something out is rarely a slip, and must outweigh everything that was passed over.
TICK_WEIGHT = 2
OTHER_FACET_WEIGHT = 0.5


class Claim(NamedTuple):
    """The wanted item has one of these attributes or, if not `wanted`, none of them."""

    attributes: tuple[int, ...]
    wanted: bool
    weight: float = 1  # missing it counts as missing so many yes/no answers
    spoken: bool = True  # False for options that were merely left unticked

    def missed_by(self, graph: Graph) -> Mask:
        """Over all items."""
        missed = np.full(graph.item_count, self.wanted)
        for attribute in self.attributes:
            missed[graph.items_with(attribute) if self.wanted else graph.bound_to(attribute)] = not self.wanted
        return missed


def claims_of(exchange: Exchange, graph: Graph) -> list[Claim]:
    move, chosen = exchange
    if chosen is None:
        return []
    if move.kind == Kind.YES_NO or (move.kind == Kind.CHOICE and not chosen):
        claims = [Claim((attribute,), attribute in chosen) for attribute in move.attributes]
    else:
        groups = _alternatives(sorted(chosen), graph, across_facets=move.kind == Kind.CHOICE)
        claims = [Claim(group, True, TICK_WEIGHT) for group in groups]
        if move.kind == Kind.CHOICE:
            claims += _passed_over(move.attributes, claims, graph)
    # An import may have emptied an attribute since it was asked, as when price ranges are cut anew.
    return [claim for claim in claims if any(len(graph.items_with(attribute)) for attribute in claim.attributes)]


def _passed_over(options: tuple[int, ...], ticks: list[Claim], graph: Graph) -> list[Claim]:
    """Unticked options count against an item once at most, and less if nothing of their facet was ticked.

    One that the ticks imply doesn't count: ticking only "T-shirts" says nothing against "Clothing".
    """
    ticked = {attribute for claim in ticks for attribute in claim.attributes}
    fitting = graph.on_offer & ~np.any([claim.missed_by(graph) for claim in ticks], axis=0)
    facets, count = {graph.facets[attribute] for attribute in ticked}, np.count_nonzero(fitting)
    others = [one for one in options if one not in ticked and np.count_nonzero(fitting[graph.items_with(one)]) < count]
    return [
        Claim(
            tuple(one for one in others if (graph.facets[one] in facets) == beside_a_tick), False, weight, spoken=False
        )
        for beside_a_tick, weight in ((True, 1), (False, OTHER_FACET_WEIGHT))
    ]


def _alternatives(chosen: list[int], graph: Graph, across_facets: bool) -> list[tuple[int, ...]]:
    """Groups attributes that no item has together: ticking two brands means either.

    A screen offers its options as alternatives, but whoever names a genre and a director wants both.
    """
    groups: list[list[int]] = []
    for attribute in chosen:
        rivals = [group for group in groups if all(_exclusive(attribute, other, graph) for other in group)]
        of_its_facet = [group for group in rivals if graph.facets[group[0]] == graph.facets[attribute]]
        if of_its_facet or (rivals and across_facets):
            (of_its_facet or rivals)[0].append(attribute)
        else:
            groups.append([attribute])
    return [tuple(group) for group in groups]


def _exclusive(first: int, second: int, graph: Graph) -> bool:
    two_variants = graph.variants[first] and graph.facets[first] == graph.facets[second]
    return bool(two_variants) or not graph.overlap(first, second)
