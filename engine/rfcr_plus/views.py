"""How people see each item now: the trained opinions, laid over the catalogue as it has changed since."""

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

    def of_attribute(self, attribute: int) -> Floats:
        """Over all the items."""
        chances: Floats = self._table[self._rows[attribute]] if self.detailed[attribute] else self._usual(attribute)
        return chances

    def among(self, attributes: Indices, items: Indices) -> Floats:
        """Attributes × items, for a few of each. It takes no longer in a larger catalogue."""
        chances, detailed = np.empty((len(attributes), len(items)), np.float32), self.detailed[attributes]
        if detailed.any():
            chances[detailed] = self._table.take(self._rows[attributes[detailed], None] * self.graph.item_count + items)
        for row in np.flatnonzero(~detailed).tolist():
            attribute = attributes[row]
            having = self.graph.items_with(attribute)
            places = having.searchsorted(items.astype(having.dtype))
            has = len(having) and having.take(places, mode="clip") == items
            chances[row] = np.where(has, self.with_[attribute], self.without[attribute])
        return chances

    def _usual(self, attribute: int) -> Floats:
        chances = np.full(self.graph.item_count, self.without[attribute], np.float32)
        chances[self.graph.items_with(attribute)] = self.with_[attribute]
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
