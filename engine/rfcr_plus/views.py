"""How people see each item now: the trained opinions, laid over the catalogue as it has changed since."""

from collections.abc import Callable
from typing import cast

import numpy as np

from engine.arrays import Floats, Indices, padded
from engine.graph import Graph
from engine.rfcr_plus.opinions import Opinions


class Views:
    """The chance that someone who wants an item sees an attribute in it. For a fact, that is its label: 0 or 1.

    An item that has been added or relabelled since training has the usual chance for its present label. An attribute
    that is newer than the training, or is no longer an opinion, is as the catalogue says.
    """

    def __init__(self, opinions: Opinions, graph: Graph) -> None:
        self.graph = graph
        without, with_ = (padded(opinions.usual[:, label], graph.attribute_count, label) for label in (0, 1))
        self.soft = graph.opinions & ((without > 0) | (with_ < 1))
        self.without, self.with_ = np.where(self.soft, without, 0), np.where(self.soft, with_, 1)
        self._rows = np.full(graph.attribute_count, -1)  # of the table
        self._rows[opinions.detailed] = np.arange(len(opinions.detailed))
        self.detailed = self.soft & (self._rows >= 0)
        self._table = self._brought_up_to_date(opinions) if self.detailed.any() else opinions.chances

    def of_attribute(self, attribute: int, function: Callable[[Floats], Floats] = np.asarray) -> Floats:
        """Over all the items. A `function` of them is worked out only twice where there are only two chances."""
        if self.detailed[attribute]:
            return function(self._table[self._rows[attribute]])
        return self._usual(attribute, function)

    def among(self, attributes: Indices, items: Indices) -> Floats:
        """Attributes × items, for a few of each. It takes no longer in a larger catalogue."""
        rows, detailed = self._rows[attributes, None], self.detailed[attributes]
        if len(attributes) and detailed.all():
            return cast(Floats, self._table.take(rows * self.graph.item_count + items))
        places, linked = self.graph.links_of(items)
        row_of = np.full(self.graph.attribute_count, len(attributes))  # a spare row takes all the other links
        row_of[attributes] = np.arange(len(attributes))
        has = np.zeros((len(attributes) + 1, len(items)), bool)
        has[row_of[linked], places] = True
        chances: Floats = np.where(has[:-1], self.with_[attributes, None], self.without[attributes, None])
        chances[detailed] = self._table.take(rows[detailed] * self.graph.item_count + items)
        return chances

    def _usual(self, attribute: int, function: Callable[[Floats], Floats] = np.asarray) -> Floats:
        without, with_ = function(np.array([self.without[attribute], self.with_[attribute]], np.float32))
        chances = np.full(self.graph.item_count, without, np.float32)
        chances[self.graph.items_with(attribute)] = with_
        return chances

    def _brought_up_to_date(self, opinions: Opinions) -> Floats:
        """Until something changes, it is the stored table itself, which a machine's processes share."""
        trained = opinions.chances.shape[1]
        relabelled = self.graph.by_attribute[opinions.detailed][:, :trained] != opinions.labels
        if trained == self.graph.item_count and not relabelled.nnz:
            return opinions.chances
        table = np.array([self._usual(attribute) for attribute in opinions.detailed])
        np.copyto(table[:, :trained], opinions.chances, where=~relabelled.toarray())
        return table
