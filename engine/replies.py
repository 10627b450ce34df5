"""Reads a reply as evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.conversation import Exchange, Kind
from engine.evidence import AttributeEvidence, Evidence, LimitEvidence
from engine.graph import Graph
from engine.numbers import Ask

# Picking something out is rarely a slip, and must outweigh everything that was passed over.
TICK_WEIGHT = 2
OTHER_FACET_WEIGHT = 0.5
PASSED_OPINION_WEIGHT = 0.5


def evidence_of(exchange: Exchange, graph: Graph) -> list[Evidence]:
    move, chosen = exchange
    if chosen is None:
        return []
    if move.limits:
        return _about_limits(move.limits, chosen, graph)
    if move.kind == Kind.YES_NO or (move.kind == Kind.CHOICE and not chosen):
        found = [about([attribute], graph, wanted=attribute in chosen) for attribute in move.attributes]
    else:
        groups = _alternatives(sorted(chosen), graph, across_facets=move.kind == Kind.CHOICE)
        found = [about(group, graph, weight=TICK_WEIGHT, named=move.kind == Kind.NAMED) for group in groups]
        if move.kind == Kind.CHOICE:
            found += _passed_over(move.attributes, found, graph)
    # An import may have taken an attribute off every item since it was asked.
    return [
        evidence
        for evidence in found
        if any(graph.is_bounded[one] or len(graph.items_with(one)) for one in evidence.attributes)
    ] + list(move.volunteered)


def about(attributes: Sequence[int], graph: Graph, named: bool = False, **how: Any) -> Evidence:
    """Evidence about one of these attributes. Ranges become limits, which hold however the numbers are cut later."""
    if len(attributes) and graph.is_bounded[list(attributes)].all():
        facet, bounds = int(graph.facets[attributes[0]]), tuple(map(graph.bounds_of, attributes))
        return LimitEvidence(attributes=tuple(attributes), facet=facet, bounds=bounds, **how)
    return AttributeEvidence(attributes=tuple(attributes), named=named, **how)


def _about_limits(options: tuple[LimitEvidence, ...], chosen: tuple[int, ...], graph: Graph) -> list[Evidence]:
    """Not needing 16 GB says nothing against having it. But whoever would spend more has dearer things in mind."""
    if chosen:
        return [replace(options[chosen[0]], weight=TICK_WEIGHT)]
    if graph.limits.get(options[-1].facet) == Ask.BUDGET:
        return [replace(options[-1], wanted=False, weight=OTHER_FACET_WEIGHT, spoken=False)]
    return []


def _passed_over(options: tuple[int, ...], ticks: list[Evidence], graph: Graph) -> list[Evidence]:
    """Unticked options count against an item once at most, and less if nothing of their facet was ticked.

    One that the ticks imply doesn't count: ticking only "T-shirts" says nothing against "Clothing". Nor does a range,
    since the ticked ones have said it all. Opinions count one by one, as each is only weak evidence.
    """
    ticked = {attribute for evidence in ticks for attribute in evidence.attributes}
    fitting = graph.on_offer & ~np.any([evidence.violators(graph) for evidence in ticks], axis=0)
    facets, count = {graph.facets[attribute] for attribute in ticked}, np.count_nonzero(fitting)
    others = [
        option
        for option in options
        if not (option in ticked or graph.is_bounded[option])
        and np.count_nonzero(fitting[graph.items_with(option)]) < count
    ]
    if graph.opinions[others].all():
        weight = PASSED_OPINION_WEIGHT
        return [AttributeEvidence(attributes=(one,), wanted=False, weight=weight, spoken=False) for one in others]
    return [
        AttributeEvidence(
            attributes=tuple(option for option in others if (graph.facets[option] in facets) == beside_a_tick),
            wanted=False,
            weight=weight,
            spoken=False,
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
    one_facet = graph.facets[first] == graph.facets[second]
    if graph.is_bounded[first] or graph.is_bounded[second]:
        return bool(one_facet and graph.is_bounded[first] and graph.is_bounded[second])
    return bool(one_facet and graph.variants[first]) or not graph.overlap(first, second)
