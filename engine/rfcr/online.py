"""Eq. 5, the online update, without touching every item's vector.

Only the active user's row of R and Y differs from training, so after a sweep

    V' = (G + L Cᵀ) S,   L = [r₀, r, y],   C = [−p⊙u₀, p⊙u, γu],

where r₀ and u₀ are the user's ratings and vector at training. S differs from the model's S₀ by four outer
products, so by Woodbury's identity S = S₀ J with J = I − Z K Eᵀ and E = S₀ Z. V' is kept in that form.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from engine.arrays import Floats, Mask, padded
from engine.conversation import Opening
from engine.data import history_of
from engine.rfcr.qmf import GAMMA, Qmf, as_ratings

# The user's old vector leaves UᵀU and the new one enters, each weighted by p and by q.
_INVERSE_SIGNS = np.diag([-1, -1 / GAMMA, 1, 1 / GAMMA])


class OnlineFactors:
    """One sub-session's own U and V."""

    def __init__(self, qmf: Qmf, opening: Opening, item_count: int) -> None:
        self._fixed = fixed = qmf.fixed
        self._columns = np.zeros((3, item_count))  # Lᵀ
        self._trained_user = np.zeros(len(fixed.p))
        if opening.user is not None:
            trained = history_of(fixed.ratings, opening.user)
            self._columns[0, trained.items] = trained.likings
            self._trained_user = fixed.users[opening.user]
        self._columns[1, opening.history.items] = as_ratings(opening.history.likings)
        self._g_columns = np.zeros((3, len(fixed.p)))  # LᵀG
        self._g_columns[:2] = [fixed.g_transposed_times(column) for column in self._columns[:2]]
        self._sweep: _Sweep | None = None
        is_as_trained = np.array_equal(*self._columns[:2])
        self.user: Floats = self._trained_user if is_as_trained else qmf.folded_in(opening.history)

    @property
    def feedback(self) -> Floats:
        """The user's row of Y: how many answers each item agrees with (Eq. 2)."""
        feedback: Floats = self._columns[2]
        return feedback

    def update(self, agreeing: Mask) -> None:
        """One sweep after an answer: the active user, then every item."""
        self._columns[2] += agreeing
        self._g_columns[2] = self._fixed.g_transposed_times(self.feedback)
        self.user = self._solve_user()
        self._sweep = _Sweep(self)

    def items_times(self, vector: Floats) -> Floats:
        """V times a user's vector."""
        item_count = self._columns.shape[1]
        if self._sweep is None:
            return padded(self._fixed.items @ vector.astype(self._fixed.items.dtype), item_count)
        solved = self._sweep.s_times(vector)
        scores: Floats = self._fixed.g_times(solved, item_count) + self._sweep.c @ solved @ self._sweep.columns
        return scores

    def _solve_user(self) -> Floats:
        fixed, sweep = self._fixed, self._sweep
        gram: Floats
        products: Floats
        if sweep is None:
            gram, products = fixed.item_gram, fixed.v_transposed_times(self._columns[1:])
        else:
            gram = sweep.item_gram()
            products = sweep.s_times((self._g_columns[1:] + self._columns[1:] @ sweep.columns.T @ sweep.c).T).T
        system = fixed.weighting * gram
        system += fixed.ridge
        # The transpose of a symmetric matrix is itself, in the order that LAPACK takes without a copy.
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        user: Floats = cho_solve(factor, fixed.p * products[0] + GAMMA * products[1], check_finite=False)
        return user


class _Sweep:
    """V' after one item update, as its low-rank differences from the model. Vectors are rows here."""

    def __init__(self, factors: OnlineFactors) -> None:
        self._fixed = fixed = factors._fixed
        old, new = factors._trained_user, factors.user
        self.columns, self._g_columns = factors._columns.copy(), factors._g_columns.copy()
        self.c = np.array([-fixed.p * old, fixed.p * new, GAMMA * new])
        self._z = np.array([fixed.p * old, old, fixed.p * new, new])
        self._e = self._z @ fixed.inverse
        self._ke = np.linalg.solve(_INVERSE_SIGNS + self._e @ self._z.T, self._e)

    def s_times(self, vectors: Floats) -> Floats:
        product: Floats = self._fixed.inverse @ vectors - self._e.T @ (self._ke @ vectors)
        return product

    def item_gram(self) -> Floats:
        """V'ᵀV' = Jᵀ T J, where T is the Gram matrix of (G + L Cᵀ) S₀. Each step adds XᵀY + YᵀX."""
        fixed = self._fixed
        swept_c = self.c @ fixed.inverse
        swept_l = self._g_columns @ fixed.inverse + (self.columns @ self.columns.T) @ swept_c / 2
        zt = self._z @ fixed.swept_gram + self._z @ swept_c.T @ swept_l + self._z @ swept_l.T @ swept_c
        correction = (zt @ self._z.T) @ self._ke / 2 - zt
        left, right = np.vstack([swept_c, self._ke]), np.vstack([swept_l, correction])
        gram: Floats = np.vstack([left, right]).T @ np.vstack([right, left])
        gram += fixed.swept_gram
        return gram
