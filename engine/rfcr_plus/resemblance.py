"""How much every item resembles a few others: in who likes it, and in kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, padded, thinned, unit_length
from engine.graph import Graph
from engine.products import products
from engine.rfcr_plus.taste import Taste

COMMON_SHARE = 0.005  # of the items; a rarer attribute is a detail, and no kind of item
EXEMPLARS = 256  # items that stand for all those with an attribute


class Group(NamedTuple):
    items: Indices
    weights: Floats

    @classmethod
    def of(cls, items: Sequence[int]) -> "Group":
        return cls(np.array(items, np.int64), np.full(len(items), 1 / max(len(items), 1), np.float32))

    def thinned(self) -> "Group":
        """A few of the items, whose weights add up to 1."""
        places, weights = thinned(self.weights, EXEMPLARS)
        return Group(self.items[places], weights)


class Resemblance:
    def __init__(self, taste: Taste, graph: Graph) -> None:
        self._taste, self._graph = taste, graph
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", taste.factors, taste.factors)), 1e-6)
        self._scales = padded(taste.trust / lengths, graph.item_count)
        self.usual_taste: Floats = self._scales[: len(lengths)] @ taste.factors / max(graph.item_count, 1)
        shares = np.diff(graph.by_attribute.indptr) / max(graph.item_count, 1)
        common = (shares > COMMON_SHARE) & (shares < 1)
        # Two films of one genre are of a kind, and two of one decade are not.
        kinds = common & graph.opinions if (common & graph.opinions).any() else common
        self._rarities = -np.log(np.where(kinds, shares, 1), dtype=np.float32)
        self._lengths = np.sqrt(1 + graph.links @ self._rarities)

    def taste_of(self, group: Group) -> Floats:
        taste: Floats = (group.weights * self._scales[group.items]) @ self._taste.factors_of(group.items)
        return taste

    def kind_of(self, group: Group) -> Floats:
        """A weight for each attribute."""
        kind: Floats = group.weights @ self._graph.links[group.items] * self._rarities
        return kind

    def in_taste(self, tastes: Floats) -> Floats:
        """Tastes × items."""
        cosines = products(unit_length(tastes), self._taste.factors, self._graph.item_count)
        cosines *= self._scales
        return cosines

    def in_kind(self, group: Group) -> Floats:
        likeness: Floats = self._graph.links @ self.kind_of(group) / self._lengths
        return likeness
