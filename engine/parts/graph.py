from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, Mask, entries, row_numbers
from engine.parts.base import Part


@dataclass(frozen=True, eq=False)
class Graph(Part):
    """Which item has which attribute: with a history, the paper's user → item → attribute graph."""

    name = "graph"

    links: csr_array  # items × attributes, of ones
    facets: Indices  # each attribute's facet
    on_offer: Mask  # items that may be recommended
    askable: Mask  # attributes that may be asked about
    variants: Mask  # attributes such as sizes, of which an item offers a choice
    ranges: Mask  # attributes that are ranges of a number

    @classmethod
    def of(cls, links: csr_array, facets: Indices | None = None) -> "Graph":
        """A graph in which everything may be asked and recommended."""
        items, attributes = links.shape
        facets = np.zeros(attributes, np.int64) if facets is None else facets
        return cls(links, facets, np.ones(items, bool), np.ones(attributes, bool), *np.zeros((2, attributes), bool))

    @property
    def item_count(self) -> int:
        return len(self.on_offer)

    @property
    def attribute_count(self) -> int:
        return len(self.askable)

    @cached_property
    def offer_count(self) -> int:
        return int(self.on_offer.sum())

    @cached_property
    def by_attribute(self) -> csr_array:
        """Attributes × items."""
        return self.links.T.tocsr()

    @cached_property
    def support(self) -> Floats:
        """How many items on offer have each attribute."""
        return self.totals(self.on_offer.astype(np.float32))

    @cached_property
    def profiles(self) -> csr_array:
        """Items × attributes, idf-weighted and of unit length, so that products are cosines."""
        idf = np.log((1 + self.item_count) / (1 + np.diff(self.by_attribute.indptr))).astype(np.float32)
        lengths = np.maximum(np.sqrt(self.links @ idf**2), 1e-9)
        weights = idf[self.links.indices] / lengths[row_numbers(self.links)]
        return csr_array((weights, self.links.indices, self.links.indptr), shape=self.links.shape)

    def attributes_of(self, item: int) -> Indices:
        return entries(self.links, item)

    def items_with(self, attribute: int) -> Indices:
        return entries(self.by_attribute, attribute)

    def bound_to(self, attribute: int) -> Indices:
        """Items that can't be had without the attribute. A coat that also comes in red is not bound to black."""
        items = self.items_with(attribute)
        return items[self.facet_sizes(attribute) == 1] if self.variants[attribute] else items

    def facet_sizes(self, attribute: int) -> Floats:
        """For each item with the attribute, how many values of that facet it has."""
        same_facet = (self.facets == self.facets[attribute]).astype(np.float32)
        sizes: Floats = self.links[self.items_with(attribute)] @ same_facet
        return sizes

    def overlap(self, first: int, second: int) -> bool:
        """Whether some item on offer has both attributes."""
        both = np.intersect1d(self.items_with(first), self.items_with(second), assume_unique=True)
        return bool(self.on_offer[both].any())

    def totals(self, item_weights: Floats) -> Floats:
        """The weight of each attribute's items, for one row of weights or for many."""
        totals: Floats = (self.by_attribute @ item_weights.T).T
        return totals

    def path_counts(self, items: Indices) -> Floats:
        """The paper's d: paths to each attribute from a user who rated `items`."""
        rated = np.zeros(self.item_count, np.float32)
        rated[items] = 1
        return self.totals(rated)
