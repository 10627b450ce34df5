"""Turns replies into statements that an item either fits or misses."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Mask
from engine.conversation import Exchange, Kind
from engine.parts.graph import Graph


class Claim(NamedTuple):
    """The wanted item has one of these attributes or, if not `wanted`, none of them."""

    attributes: tuple[int, ...]
    wanted: bool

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
    wanted = [Claim(group, True) for group in _alternatives(sorted(chosen), graph)]
    if move.kind == Kind.NAMED:
        return wanted  # taking back a wish is not refusing it
    return wanted + [Claim((attribute,), False) for attribute in move.attributes if attribute not in chosen]


def _alternatives(chosen: list[int], graph: Graph) -> list[tuple[int, ...]]:
    """Groups attributes that no item has together: ticking two brands means either."""
    groups: list[list[int]] = []
    for attribute in chosen:
        rivals = [group for group in groups if all(_exclusive(attribute, other, graph) for other in group)]
        if rivals:
            max(rivals, key=lambda group: graph.facets[group[0]] == graph.facets[attribute]).append(attribute)
        else:
            groups.append([attribute])
    return [tuple(group) for group in groups]


def _exclusive(first: int, second: int, graph: Graph) -> bool:
    two_variants = graph.variants[first] and graph.facets[first] == graph.facets[second]
    return bool(two_variants) or not graph.overlap(first, second)
