"""Methods that ask nothing."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from engine.arrays import Floats, padded
from engine.collaborative import embeddings
from engine.conversation import Move
from engine.rfcr.online import OnlineFactors
from engine.rfcr.qmf import Qmf
from engine.strategy import Strategy


class Silent(Strategy):
    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        return [None] * len(rows)


class Popular(Silent):
    name = "popular"
    needs = (embeddings.Popularity,)

    def scores(self, row: int) -> Floats:
        scores: Floats = np.log1p(padded(self.model[embeddings.Popularity].counts, self.graph.item_count))
        return scores


class OfflineQmf(Silent):
    name = "qmf"
    needs = (Qmf,)

    def scores(self, row: int) -> Floats:
        qmf = self.model[Qmf]
        factors = OnlineFactors(qmf, self.openings[row], self.graph.item_count)
        return factors.items_times(qmf.p * factors.user)


class _Embedded(Silent):
    needs: ClassVar[tuple[type[embeddings.Embeddings]]]

    def scores(self, row: int) -> Floats:
        vectors = self.model[self.needs[0]]
        return vectors.item_scores(vectors.user_vector(self.openings[row]), self.graph.item_count)


class Ncf(_Embedded):
    name = "ncf"
    needs = (embeddings.NcfVectors,)


class Ngcf(_Embedded):
    name = "ngcf"
    needs = (embeddings.NgcfVectors,)


class LightGcn(_Embedded):
    name = "lightgcn"
    needs = (embeddings.LightGcnVectors,)
