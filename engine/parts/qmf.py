"""The paper's QMF: the offline factors of Eq. 3, and the fixed products that make Eq. 5 cheap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, padded
from engine.data import LOWEST_LIKING
from engine.parts.base import Part

GAMMA = 1.0  # γ, the weight of answers beside ratings; q is all ones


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
        self.users, self.items, self.p = (array.astype(np.float64) for array in (qmf.users, qmf.items, qmf.p))
        self.ratings = qmf.ratings.astype(np.float64)
        self._by_item = self.ratings.T
        self.ridge = qmf.regularisation * np.eye(len(self.p))
        # diag(p) A diag(p) + γ A, for any A, is this matrix times A element by element.
        self.weighting = np.outer(self.p, self.p) + GAMMA
        self.item_gram = self.items.T @ self.items
        self.inverse = np.linalg.inv(self.weighting * (self.users.T @ self.users) + self.ridge)  # S₀
        swept = self._by_item @ (self.users * self.p) @ self.inverse
        self.swept_gram = swept.T @ swept  # (G S₀)ᵀ(G S₀)

    def g_times(self, vector: Floats, item_count: int) -> Floats:
        return padded(self._by_item @ (self.users @ (self.p * vector)), item_count)

    def g_transposed_times(self, item_weights: Floats) -> Floats:
        product: Floats = self.p * (self.ratings @ item_weights[: len(self.items)] @ self.users)
        return product
