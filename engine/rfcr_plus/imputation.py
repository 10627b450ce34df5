"""For catalogues that lack some of their items' attributes: guesses which items have an attribute all the same."""

import numpy as np
from scipy.sparse import csr_array, hstack

from engine.answering import AnswerModel
from engine.arrays import Floats, Indices, Mask, padded, top
from engine.graph import Graph
from engine.rfcr_plus.taste import Taste

PREDICTORS = 30  # the commonest attributes help to predict the others
RIDGE = 10.0
BLOCK = 50_000


class Imputation:
    """A ridge regression of each attribute on the direction of an item's factors and on its other attributes."""

    def __init__(self, taste: Taste, graph: Graph) -> None:
        self.graph, self._factors = graph, taste.factors
        # A much-rated item's factors say more about it, and it counts for more.
        self._weights = np.sqrt(padded(taste.popularity, graph.item_count) + 1)
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", taste.factors, taste.factors)), 1e-6)
        self._scales = 3 * np.sqrt(taste.popularity / (taste.popularity + 5)) / lengths
        self._common = top(graph.support, PREDICTORS)
        constant = csr_array(np.full((graph.item_count, 1), 10, np.float32))  # large, so that the ridge spares it
        self._known: csr_array = hstack([graph.links[:, self._common], constant], format="csr")
        blocks = (np.arange(start, min(start + BLOCK, len(lengths))) for start in range(0, len(lengths), BLOCK))
        self._gram = RIDGE * np.eye(self._known.shape[1] + taste.factors.shape[1])
        for items in blocks:
            design = self._design(items)
            self._gram += design.T * self._weights[items] @ design

    def chances(self, attribute: int, missing_rate: float) -> Floats:
        """That an item has the attribute, given that the catalogue doesn't say so."""
        items = self.graph.items_with(attribute)
        items = items[items < len(self._factors)]
        used = np.ones(len(self._gram), bool)
        used[np.flatnonzero(self._common == attribute)] = False
        coefficients = np.zeros(len(used), np.float32)
        coefficients[used] = np.linalg.solve(
            self._gram[used][:, used], (self._weights[items] @ self._design(items))[used]
        )
        by_attributes, by_factors = np.split(coefficients, [self._known.shape[1]])
        listed = self._known @ by_attributes + padded(self._factors @ by_factors * self._scales, self.graph.item_count)
        listed = np.clip(listed, 0.01 * len(items) / len(listed), 0.95 * (1 - missing_rate))
        chances: Floats = listed * missing_rate / (1 - missing_rate) / (1 - listed)
        return chances.astype(np.float32)

    def _design(self, items: Indices) -> Floats:
        return np.hstack([self._known[items].toarray(), self._factors[items] * self._scales[items, None]])


class PatchyAnswers(AnswerModel):
    """A yes counts less against an item that probably has the attribute anyway, and a no counts against it a little."""

    def __init__(self, imputation: Imputation, error_rate: float, missing_rate: float) -> None:
        super().__init__(imputation.graph, error_rate)
        self._imputation, self._missing_rate = imputation, missing_rate

    def log_chances(self, attributes: tuple[int, ...], wanted: bool, violators: Mask) -> Floats:
        chances = [self._imputation.chances(attribute, self._missing_rate) for attribute in attributes]
        unlisted = np.minimum(np.sum(chances, axis=0), 1 - self.error_rate)
        if wanted:
            return np.where(violators, np.log(np.maximum(unlisted, self.error_rate) / (1 - self.error_rate)), 0)
        return np.where(violators, self.log_odds_of_a_slip, np.log1p(-unlisted))
