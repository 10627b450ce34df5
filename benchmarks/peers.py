"""`implicit`'s ALS, the best-known peer, behind the conversation interface."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from engine.answering import information
from engine.arrays import Floats, normalised
from engine.conversation import Move, Stage
from engine.data import Dataset
from engine.model import Model
from engine.part import Part
from engine.questions import best_question, undecided
from engine.rfcr_plus.config import TasteConfig
from engine.strategy import Strategy


@dataclass(frozen=True, eq=False)
class PeerFactors(Part):
    name = "implicit"

    users: Floats
    items: Floats


def peer_als(config: TasteConfig, sweeps: int) -> AlternatingLeastSquares:
    with threadpool_limits(1, "blas"):
        return AlternatingLeastSquares(config.dimensions, config.regularisation, iterations=sweeps, random_state=0)


def peer_model(train: Dataset) -> Model:
    config, confidence = TasteConfig(regularisation=30, observed_weight=5), csr_matrix(train.ratings, copy=True)
    confidence.data[:] = config.observed_weight
    als = peer_als(config, sweeps=15)
    with threadpool_limits(1, "blas"):
        als.fit(confidence, show_progress=False)
    return Model(train.graph, [PeerFactors(als.user_factors, als.item_factors)])


class FilteredAls(Strategy):
    """Max Entropy questions filter the items, and `implicit` ranks those that are left."""

    name = "implicit"
    needs = (PeerFactors,)

    def belief(self, row: int) -> Floats:
        return normalised((self._eligible[row] & (self._violations[row] == 0)).astype(np.float32))

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        bits = information(self.graph.totals(np.array([self.belief(row) for row in rows])), 0)
        worth = np.where(self._unasked[rows] & undecided(self.graph, self._best_fitting(rows)), bits, -np.inf)
        return [best_question(worths, Stage.GQS, "It split the remaining items most evenly.") for worths in worth]

    def scores(self, row: int) -> Floats:
        factors = self.model[PeerFactors]
        scores: Floats = factors.items @ factors.users[self.openings[row].user] - 100 * self._violations[row]
        return scores
