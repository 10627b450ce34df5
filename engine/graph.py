from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, Mask, entries, row_numbers, sparse
from engine.merits import Standings
from engine.numbers import Ask, Bounds
from engine.part import Part
from engine.text.texts import TextIndex
from engine.variety import AT_A_TIME

FEW = 0.05  # of the items; for more, one product with all the links is quicker than picking out theirs


@dataclass(frozen=True, eq=False)
class Graph(Part):
    """What the catalogue says of each item. With a history, it is the paper's user → item → attribute graph."""

    name = "graph"
    format: ClassVar[int] = 2

    links: csr_array  # items × attributes, of ones
    facets: Indices  # each attribute's facet
    on_offer: Mask  # items that may be recommended
    askable: Mask  # attributes that may be asked about
    variants: Mask  # attributes such as sizes, of which an item offers a choice
    opinions: Mask  # attributes on which people may differ from the catalogue
    ranges: Mask  # the attributes by which a number is asked about now; older ones have bounds but no links
    bounds: Floats  # attributes × 2; NaN for an attribute that is not about a number
    number_facets: Indices  # the facets whose values are numbers
    numbers: Floats  # those facets × items; NaN where unknown
    asks: Indices  # how each of those facets is asked about, as an Ask
    span_ends: Indices  # for each of those facets, the one that holds the upper end of its span, or -1
    merits: Indices  # for each of those facets, the Merit that it measures
    families: Indices  # for each item, a number that it shares with its near-identical variants, or 0
    texts: TextIndex = field(default_factory=TextIndex, metadata={"stored": False})  # they are a part of their own

    def __post_init__(self) -> None:
        if not self.texts.item_count:  # as when it is read from its file
            object.__setattr__(self, "texts", TextIndex(self.item_count))

    @classmethod
    def of(cls, links: csr_array, facets: Indices | None = None) -> "Graph":
        """A graph with no numbers, in which everything may be asked and recommended."""
        items, attributes = links.shape
        return cls(
            links,
            np.zeros(attributes, np.int64) if facets is None else facets,
            on_offer=np.ones(items, bool),
            askable=np.ones(attributes, bool),
            variants=np.zeros(attributes, bool),
            opinions=np.zeros(attributes, bool),
            ranges=np.zeros(attributes, bool),
            bounds=np.full((attributes, 2), np.nan),
            number_facets=np.empty(0, np.int64),
            numbers=np.empty((0, items)),
            asks=np.empty(0, np.int64),
            span_ends=np.empty(0, np.int64),
            merits=np.empty(0, np.int64),
            families=np.zeros(items, np.int64),
        )

    @classmethod
    def upgraded(cls, values: dict[str, Any], stored_format: int) -> dict[str, Any]:
        """Format 1 knew which items were in a range, but not their numbers."""
        return vars(cls.of(values["links"])) | values

    def with_ranges_linked(self) -> "Graph":
        """Links each item to the ranges that its numbers lie in, and to no other range."""
        rows, kept = row_numbers(self.links), ~self.is_bounded[self.links.indices]
        pairs = [(rows[kept], self.links.indices[kept])]
        for attribute in np.flatnonzero(self.ranges).tolist():
            items = np.flatnonzero(self.bounds_of(attribute).distances(self.numbers_of(self.facets[attribute])) == 0)
            pairs.append((items, np.full(len(items), attribute)))
        items, attributes = map(np.concatenate, zip(*pairs, strict=True))
        return replace(self, links=sparse(items, attributes, self.links.shape))

    @cached_property
    def is_bounded(self) -> Mask:
        """Which attributes are about a number."""
        return ~np.isnan(self.bounds[:, 0])

    def bounds_of(self, attribute: int) -> Bounds:
        return Bounds(*self.bounds[attribute].tolist())

    def numbers_of(self, facet: int) -> Floats:
        """Each item's number, which is NaN where it is unknown."""
        rows = np.flatnonzero(self.number_facets == facet)
        numbers: Floats = self.numbers[rows[0]] if len(rows) else np.full(self.item_count, np.nan)
        return numbers

    def span_of(self, facet: int) -> tuple[Floats, Floats]:
        """The lower and upper ends of each item's span. An item with only one of them has no limit on that side."""
        ends = self.span_ends[self.number_facets == facet]
        lows, highs = self.numbers_of(facet), self.numbers_of(ends[0] if len(ends) else -1)
        unknown = np.where(np.isnan(lows) & np.isnan(highs), np.nan, np.inf)
        return np.where(np.isnan(lows), -unknown, lows), np.where(np.isnan(highs), unknown, highs)

    @cached_property
    def limits(self) -> dict[int, Ask]:
        """The facets that are asked about as limits, rather than by their ranges."""
        return {int(facet): Ask(ask) for facet, ask in zip(self.number_facets, self.asks, strict=True) if ask}

    @cached_property
    def asked_as_limits(self) -> Mask:
        """The ranges of those facets, and of the upper ends of spans."""
        return np.isin(self.facets, [*self.limits, *self.span_ends])

    @cached_property
    def spreads(self) -> dict[int, float]:
        """For each facet of numbers, how much two items typically differ in it."""
        known = (numbers[~np.isnan(numbers)] for numbers in self.numbers)
        spreads = (float(np.ptp(np.quantile(row, [0.1, 0.9])) / 2 or row.std()) if len(row) else 0 for row in known)
        return {facet: spread or 1.0 for facet, spread in zip(self.number_facets.tolist(), spreads, strict=True)}

    @cached_property
    def has_families(self) -> bool:
        """Whether a family has more members than a list should."""
        return bool(np.unique(self.families[self.families != 0], return_counts=True)[1].max(initial=0) > AT_A_TIME)

    @cached_property
    def standings(self) -> Standings:
        """How popular, how good and how promoted the catalogue says that each item is."""
        return Standings.of(self.numbers, self.merits)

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
        return self.value_counts(self.facets[attribute])[self.items_with(attribute)].astype(np.float32)

    def value_counts(self, facet: int) -> NDArray[np.uint16]:
        """How many values of the facet each item has."""
        if facet not in self._value_counts:
            self._value_counts[facet] = (self.links @ (self.facets == facet).astype(np.float32)).astype(np.uint16)
        return self._value_counts[facet]

    @cached_property
    def _value_counts(self) -> dict[int, NDArray[np.uint16]]:
        return {}

    def overlap(self, first: int, second: int) -> bool:
        """Whether some item on offer has both attributes."""
        both = np.intersect1d(self.items_with(first), self.items_with(second), assume_unique=True)
        return bool(self.on_offer[both].any())

    def totals(self, item_weights: Floats) -> Floats:
        """The weight of each attribute's items, for one row of weights or for many."""
        totals: Floats = (self.by_attribute @ item_weights.T).T
        return totals

    def links_of(self, items: Indices) -> tuple[Indices, Indices]:
        """For each link of these few items, its item's place among them and its attribute."""
        starts = self.links.indptr[items]
        counts = self.links.indptr[items + 1] - starts
        places = np.arange(len(items)).repeat(counts)
        return places, self.links.indices[np.arange(len(places)) + (starts - counts.cumsum() + counts)[places]]

    def path_counts(self, items: Indices) -> Floats:
        """How many of these items have each attribute. For a user who rated them, it is the paper's d."""
        return np.bincount(self.links_of(items)[1], minlength=self.attribute_count).astype(np.float32)

    def support_among(self, offered: Mask) -> Floats:
        """The `support` among some of the items on offer. If they are few, or nearly all, few links need be read."""
        count = np.count_nonzero(offered)
        if count <= FEW * self.item_count:
            return self.path_counts(np.flatnonzero(offered))
        if self.offer_count - count <= FEW * self.item_count:
            return self.support - self.path_counts(np.flatnonzero(self.on_offer ^ offered))
        return self.totals(offered.astype(np.float32))
