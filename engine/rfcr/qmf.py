"""The paper's QMF: the offline factors of Eq. 3, and the fixed products that make Eq. 5 cheap."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, padded
from engine.data import LOWEST_LIKING, History
from engine.part import Part

GAMMA = 1.0  # γ, the weight of answers beside ratings; q is all ones
BLOCK = 1024  # items at a time, so that V needs no copy in double precision


def as_ratings(likings: Floats) -> Floats:
    """The paper knows no dislikes, so they become the lowest rating."""
    return np.maximum(likings, LOWEST_LIKING)


@dataclass(frozen=True, eq=False)
class Qmf(Part):
    name = "qmf"

    users: Floats  # U
    items: Floats  # V
    p: Floats
    ratings: csr_array  # R, as trained on
    regularisation: float  # λ

    @cached_property
    def fixed(self) -> "FixedProducts":
        return FixedProducts(self)

    def folded_in(self, history: History) -> Floats:
        """The vector that Eq. 3 gives someone who was not trained with this history.

        Eq. 5 would not do: it reads every missing rating as 0, and so rules out all that the person might like.
        """
        trained = history.items < len(self.items)
        rated = self.items[history.items[trained]].astype(np.float64) * self.p
        system = rated.T @ rated + self.regularisation * np.eye(len(self.p))
        user: Floats = np.linalg.solve(system, as_ratings(history.likings[trained]) @ rated)
        return user

    @cached_property
    def rating_counts(self) -> Floats:
        return np.bincount(self.ratings.indices, minlength=len(self.items)).astype(np.float64)

    @cached_property
    def rating_moments(self) -> tuple[Floats, Floats, float, float]:
        """Each item's mean and deviation, then the catalogue's, which an unrated item takes."""
        values = self.ratings.data.astype(np.float64)
        mean, deviation = (float(values.mean()), float(values.std())) if len(values) else (0.0, 1.0)
        counts, rated = np.maximum(self.rating_counts, 1), self.rating_counts > 0
        means = np.bincount(self.ratings.indices, values, len(counts)) / counts
        squares = np.bincount(self.ratings.indices, (values - means[self.ratings.indices]) ** 2, len(counts))
        return np.where(rated, means, mean), np.where(rated, np.sqrt(squares / counts), deviation), mean, deviation


class FixedProducts:
    """Everything in Eq. 5 that no conversation changes, in double precision.

    G = RᵀU diag(p) is items × D, but is never formed: products with it go through the sparse R.
    """

    def __init__(self, qmf: Qmf) -> None:
        self.users, self.items, self.p = qmf.users.astype(np.float64), qmf.items, qmf.p.astype(np.float64)
        self.ratings = qmf.ratings.astype(np.float64)
        self._by_item = self.ratings.T.tocsr()
        self.ridge = qmf.regularisation * np.eye(len(self.p))
        # diag(p) A diag(p) + γ A, for any A, is this matrix times A element by element.
        self.weighting = np.outer(self.p, self.p) + GAMMA
        self._blocks = [slice(start, start + BLOCK) for start in range(0, len(self.items), BLOCK)]
        self.item_gram = _gram(self.items[block].astype(np.float64) for block in self._blocks)
        self.inverse = np.linalg.inv(self.weighting * (self.users.T @ self.users) + self.ridge)  # S₀
        swept_users = self.users * self.p @ self.inverse
        self.swept_gram = _gram(self._by_item[block] @ swept_users for block in self._blocks)  # (G S₀)ᵀ(G S₀)

    def v_transposed_times(self, item_weights: Floats) -> Floats:
        """For each row of weights. With so few rows, `vecmat` takes a third of a matrix product's time."""
        trained = item_weights[:, : len(self.items)]
        product: Floats = np.sum([np.vecmat(trained[:, block], self.items[block]) for block in self._blocks], axis=0)
        return product

    def g_times(self, vector: Floats, item_count: int) -> Floats:
        return padded(self._by_item @ (self.users @ (self.p * vector)), item_count)

    def g_transposed_times(self, item_weights: Floats) -> Floats:
        product: Floats = self.p * (self.ratings @ item_weights[: len(self.items)] @ self.users)
        return product


def _gram(blocks: Iterable[Floats]) -> Floats:
    return np.asarray(sum(block.T @ block for block in blocks))
