"""Implicit-feedback ALS, by one preconditioned step a side in the basis that makes the Gram matrix diagonal."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.arrays import Floats, row_numbers
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.taste import observations
from engine.training.tensors import Pattern, random_normal, transposition

OVERSHOOT = 1.3  # each side steps this far past its own minimum, anticipating the other side's next move
START_ITERATIONS = 2


def _principal_axes(factors: Tensor) -> tuple[Tensor, Tensor]:
    """The eigenvalues and eigenvectors of the Gram matrix.

    With few ratings most dimensions shrink towards zero, and single precision then underflows inside the solver.
    """
    eigenvalues, basis = torch.linalg.eigh((factors.T @ factors).double())
    return eigenvalues.clamp_min(0).float(), basis.float()


class _Side:
    """The ratings as the users see them, or the items. For each pair, `pulls` is c t and `extra_weights` is c − 1."""

    def __init__(self, pairs: csr_array, pulls: Tensor, extra_weights: Tensor) -> None:
        self.pattern, self.pulls, self.extra_weights = Pattern.of(pairs, pulls.device), pulls, extra_weights
        self._rows = torch.from_numpy(row_numbers(pairs)).to(pulls.device)
        self._ones = torch.ones(pairs.shape[1], device=pulls.device)

    def improve(
        self, moving: Tensor, fixed: Tensor, predictions: Tensor, regularisation: float
    ) -> tuple[Tensor, Tensor]:
        """One step on every row's ridge problem. Returns both factors, rotated alike, and updates the predictions.

        With V `fixed`, a row u of `moving` minimises uᵀAu / 2 − uᵀb, where

            A = VᵀV + λI + Σ (c − 1) v vᵀ   and   b = Σ c t v,

        with the sums over the row's observed pairs. Solving that exactly takes D³ steps for every row. Instead:

        1. Both sides are rotated so that VᵀV + λI, which all rows share, is diagonal. No prediction changes.
        2. The residual r = b − Au takes one sparse product, since the predictions u·v are kept up to date.
        3. The direction d is r divided by an estimate of A's diagonal.
        4. The best step along d is rᵀd / dᵀAd, exactly, and each row takes its own.
        """
        eigenvalues, basis = _principal_axes(fixed)
        moving, fixed, diagonal = moving @ basis, fixed @ basis, eigenvalues + regularisation
        residual = self.pattern.sums(torch.addcmul(self.pulls, self.extra_weights, predictions, value=-1), fixed)
        residual.addcmul_(moving, diagonal, value=-1)
        # A row's observed items are taken to spread over the dimensions as all items do, which saves a sparse product.
        lengths = self.pattern.sums(self.extra_weights, torch.linalg.vecdot(fixed, fixed))
        direction = torch.addr(diagonal, lengths, eigenvalues / eigenvalues.sum().clamp_min(1e-20))
        torch.div(residual, direction, out=direction)
        change = self.pattern.dots(direction, fixed)
        slope = torch.linalg.vecdot(residual, direction)
        curvature = torch.mul(direction, direction, out=residual) @ diagonal
        curvature += self.pattern.sums(self.extra_weights * change * change, self._ones)
        step = OVERSHOOT * slope / curvature.clamp_min(1e-20)
        predictions.addcmul_(change, step.index_select(0, self._rows))
        return moving.addcmul_(direction, step[:, None]), fixed


class Als:
    """Minimises Σ c (t − u·v)² + λ (‖U‖² + ‖V‖²) over all pairs, where unobserved ones have t = 0 and c = 1."""

    def __init__(self, ratings: csr_array, config: TasteConfig, seed: int, device: torch.device) -> None:
        self._regularisation, self._rated = config.regularisation, np.unique(ratings.indices)
        self._item_count, ratings = ratings.shape[1], ratings[:, self._rated]  # an unrated item's vector is zero
        targets, extra_weights = (
            torch.from_numpy(array).to(device) for array in observations(ratings.data, config.observed_weight)
        )
        pulls = (1 + extra_weights) * targets
        self._loss_at_zero = float(pulls.double() @ targets.double())
        transposed, self._item_order = transposition(ratings, device)
        self._by_user = _Side(ratings, pulls, extra_weights)
        self._by_item = _Side(transposed, pulls[self._item_order], extra_weights[self._item_order])

        self.users, self._items = self._truncated_svd(config, np.random.default_rng(seed))
        self._predictions = self._by_user.pattern.dots(self.users, self._items)

    def sweep(self) -> float:
        """Improves the users, then the items. Returns the loss per rating."""
        self.users, self._items = self._by_user.improve(
            self.users, self._items, self._predictions, self._regularisation
        )
        predictions = self._predictions.index_select(0, self._item_order)
        self._items, self.users = self._by_item.improve(self._items, self.users, predictions, self._regularisation)
        self._predictions.index_copy_(0, self._item_order, predictions)

        users, items, side = self.users.T @ self.users, self._items.T @ self._items, self._by_item
        observed = (predictions * (side.extra_weights * predictions - 2 * side.pulls)).sum()
        everywhere = (users * items).sum() + self._regularisation * (users.trace() + items.trace())
        return (self._loss_at_zero + float(observed + everywhere)) / len(predictions)

    def item_factors(self) -> Floats:
        factors = np.zeros((self._item_count, self._items.shape[1]), np.float32)
        factors[self._rated] = self._items.cpu().numpy()
        return factors

    def _truncated_svd(self, config: TasteConfig, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """A rough one, shrunk as λ would shrink it. It costs a sweep and saves about four."""
        by_user, by_item = self._by_user, self._by_item
        users = random_normal(by_user.pattern.shape[0], config.dimensions, 1, random, by_user.pulls.device)
        for _ in range(START_ITERATIONS):
            users = by_user.pattern.sums(by_user.pulls, by_item.pattern.sums(by_item.pulls, users))
            squares, basis = _principal_axes(users)
            users = users @ (basis * squares.clamp_min(1e-6 * squares.max()).rsqrt())
        items = by_item.pattern.sums(by_item.pulls, users)
        squares, basis = _principal_axes(items)
        singular = squares.clamp_min(1e-9).sqrt()
        scales = ((singular - config.regularisation).clamp_min(0.1 * singular) / config.observed_weight).sqrt()
        return users @ (basis * scales), items @ (basis * scales / singular)
