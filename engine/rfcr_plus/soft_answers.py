"""How people answer when they may see an item otherwise than the catalogue does."""

import numpy as np

from engine.arrays import Floats, Indices, padded
from engine.data import Heard
from engine.graph import Graph
from engine.model import Model
from engine.rfcr_plus.opinions import Opinions
from engine.settings import Settings


class Views:
    """The trained opinions, laid over the catalogue as it is now.

    An item that has been added or relabelled since training has the usual chance for its present label. An attribute
    that is newer than the training, or is no longer an opinion, is as the catalogue says.
    """

    def __init__(self, opinions: Opinions, graph: Graph) -> None:
        self.graph, self._chances = graph, opinions.chances
        without, with_ = (padded(opinions.usual[:, label], graph.attribute_count, label) for label in (0, 1))
        self.soft = graph.opinions & ((without > 0) | (with_ < 1))
        self.without, self.with_ = np.where(self.soft, without, 0), np.where(self.soft, with_, 1)
        detailed = opinions.detailed.tolist()
        self._rows = {attribute: row for row, attribute in enumerate(detailed) if self.soft[attribute]}
        self._relabelled: dict[int, Indices] = {}
        if self._rows:
            changes = graph.by_attribute[opinions.detailed][:, : opinions.labels.shape[1]] != opinions.labels
            self._relabelled = dict(zip(detailed, np.split(changes.indices, changes.indptr[1:-1]), strict=True))

    def of_attribute(self, attribute: int) -> Floats:
        """Each item's chance of a yes."""
        chances = np.full(self.graph.item_count, self.without[attribute], np.float32)
        chances[self.graph.items_with(attribute)] = self.with_[attribute]
        if attribute in self._rows:
            relabelled = self._relabelled[attribute]
            usual = chances[relabelled]
            chances[: self._chances.shape[1]] = self._chances[self._rows[attribute]]
            chances[relabelled] = usual
        return chances


def log_loss(model: Model, heard: Heard) -> Floats:
    """For each answer, minus the log of the chance that the model gives it. Lower is better.

    Models are compared by the mean, on answers that neither was trained on.
    """
    views, chances = model.derived(Views, Opinions), np.empty(len(heard))
    for attribute in np.unique(heard.attributes).tolist():
        about = heard.attributes == attribute
        chances[about] = views.of_attribute(attribute)[heard.items[about]]
    chances = Settings.error_rate + (1 - 2 * Settings.error_rate) * chances
    losses: Floats = -np.log(np.where(heard.yeses, chances, 1 - chances))
    return losses
