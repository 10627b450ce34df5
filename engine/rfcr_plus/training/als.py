"""Implicit-feedback ALS, by one preconditioned step a side in the basis that makes both Gram matrices diagonal."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.arrays import Floats
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.taste import observations
from engine.training.tensors import Pattern, inverse_of, random_normal, transposition

OVERSHOOT = 1.3  # each side steps this far past its own minimum, anticipating the other side's next move
START_ITERATIONS = 4  # each costs a fifth of a sweep
NEARLY_ALL = 0.95


class Factors(NamedTuple):
    users: Floats
    items: Floats


class _Side:
    """The users' factors or the items', with the ratings as they see them.

    For each pair, `pulls` is c t and `extra_weights` is c − 1.
    """

    factors: Tensor
    gram: Tensor

    def __init__(self, pattern: Pattern, pulls: Tensor, extra_weights: Tensor) -> None:
        self.pattern, self.pulls, self.extra_weights = pattern, pulls, extra_weights
        self._blocks = [(*block, block.pattern.starts.diff()) for block in pattern.blocks()]

    def start_from(self, factors: Tensor) -> None:
        self.factors, self.gram = factors, factors.T @ factors

    def rebase(self, basis: Tensor) -> None:
        """In place."""
        for rows, *_ in self._blocks:
            self.factors[rows] = self.factors[rows] @ basis
        self.gram = basis.T @ self.gram @ basis

    def improve(self, other: "_Side", predictions: Tensor, regularisation: float) -> None:
        """One step on every row's ridge problem, with the other side's V fixed. It updates the predictions too.

        A row u minimises uᵀAu / 2 − uᵀb, where

            A = VᵀV + λI + Σ (c − 1) v vᵀ   and   b = Σ c t v,

        with the sums over the row's observed pairs. Solving that exactly takes D³ steps for every row. Instead:

        1. Both sides change basis so that VᵀV + λI, which all rows share, is diagonal. No prediction changes.
        2. The residual r = b − Au takes one sparse product, since the predictions u·v are kept up to date.
        3. The direction d is r divided by an estimate of A's diagonal.
        4. The best step along d is rᵀd / dᵀAd, exactly, and each row takes its own.
        """
        own_basis, other_basis, eigenvalues = _balanced_bases(self.gram.diagonal(), other.gram)
        other.rebase(other_basis)
        fixed, diagonal, self.gram = other.factors, eigenvalues + regularisation, torch.zeros_like(self.gram)
        # A row's observed items are taken to spread over the dimensions as all items do, which saves a sparse product.
        lengths = self.pattern.sums(self.extra_weights, torch.linalg.vector_norm(fixed, dim=1).square_())
        shares = eigenvalues / eigenvalues.sum().clamp_min(1e-20)
        for rows, pairs, pattern, counts in self._blocks:
            moving, extra_weights = self.factors[rows] @ own_basis, self.extra_weights[pairs]
            residual = pattern.sums(
                torch.addcmul(self.pulls[pairs], extra_weights, predictions[pairs], value=-1), fixed
            )
            residual.addcmul_(moving, diagonal, value=-1)
            direction = torch.addr(diagonal, lengths[rows], shares)
            torch.div(residual, direction, out=direction)
            change, slope = pattern.dots(direction, fixed), residual.mul_(direction).sum(dim=1)
            curvature = torch.mul(direction, direction, out=residual) @ diagonal
            curvature += pattern.totals(change.square().mul_(extra_weights))
            step = OVERSHOOT * slope / curvature.clamp_min(1e-20)
            predictions[pairs].addcmul_(change, step.repeat_interleave(counts, output_size=len(change)))
            moved = torch.addcmul(moving, direction, step[:, None], out=self.factors[rows])
            self.gram.addmm_(moved.T, moved)


class Als:
    """Minimises Σ c (t − u·v)² + λ (‖U‖² + ‖V‖²) over all pairs, where unobserved ones have t = 0 and c = 1."""

    def __init__(
        self, ratings: csr_array, config: TasteConfig, seed: int, device: torch.device, start: Factors | None = None
    ) -> None:
        self._regularisation, rated = config.regularisation, np.zeros(ratings.shape[1], bool)
        rated[ratings.indices] = True
        # An unrated item's vector is zero. Leaving a few of them out would cost more, in copies, than it saves.
        self._fitted = rated | (rated.mean() > NEARLY_ALL)
        if not self._fitted.all():
            ratings = ratings[:, self._fitted]
        targets, extra_weights = (
            torch.from_numpy(array).to(device) for array in observations(ratings.data, config.observed_weight)
        )
        pulls = (1 + extra_weights) * targets
        self._loss_at_zero = float((pulls * targets).sum())
        transposed, self._item_order = transposition(ratings, device)
        self._user_order = inverse_of(self._item_order)
        self._users = _Side(Pattern.of(ratings, device), pulls, extra_weights)
        self._items = _Side(
            transposed, *(values.index_select(0, self._item_order) for values in (pulls, extra_weights))
        )

        if start:
            self._users.start_from(torch.tensor(start.users, device=device))
            self._items.start_from(torch.from_numpy(start.items[self._fitted]).to(device))
        else:
            self._start_from_an_svd(config, np.random.default_rng(seed))
        self._predictions = self._users.pattern.dots(self._users.factors, self._items.factors)

    def sweep(self) -> float:
        """Improves the users, then the items. Returns the loss per rating."""
        users, items = self._users, self._items
        users.improve(items, self._predictions, self._regularisation)
        predictions = self._predictions.index_select(0, self._item_order)
        items.improve(users, predictions, self._regularisation)
        torch.index_select(predictions, 0, self._user_order, out=self._predictions)

        observed = (items.extra_weights * predictions).sub_(items.pulls, alpha=2).mul_(predictions).sum()
        everywhere = (users.gram * items.gram).sum() + self._regularisation * (users.gram.trace() + items.gram.trace())
        return (self._loss_at_zero + float(observed + everywhere)) / len(predictions)

    def factors(self) -> Factors:
        items = fitted = self._items.factors.cpu().numpy()
        if not self._fitted.all():
            items = np.zeros((len(self._fitted), fitted.shape[1]), np.float32)
            items[self._fitted] = fitted
        return Factors(self._users.factors.cpu().numpy(), items)

    def _start_from_an_svd(self, config: TasteConfig, random: np.random.Generator) -> None:
        """A rough one, by subspace iteration, and shrunk as λ would shrink it. It saves about five sweeps."""
        users, items = self._users, self._items
        users.factors = random_normal(users.pattern.shape[0], config.dimensions, 1, random, users.pulls.device)
        for _ in range(START_ITERATIONS):
            users.start_from(users.pattern.sums(users.pulls, items.pattern.sums(items.pulls, users.factors)))
            squares, basis = _principal_axes(users.gram)
            users.rebase(basis * squares.rsqrt())
        items.start_from(items.pattern.sums(items.pulls, users.factors))
        squares, basis = _principal_axes(items.gram)
        singular = squares.sqrt()
        scales = ((singular - config.regularisation).clamp_min(0.1 * singular) / config.observed_weight).sqrt()
        users.rebase(basis * scales)
        items.rebase(basis * scales / singular)


def _balanced_bases(moving_squares: Tensor, fixed_gram: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Bases A and B with ABᵀ = I, so that UA and VB predict what U and V do; and the diagonal that VB's Gram matrix is.

    Of all such pairs, the penalty is least where the two Gram matrices are equal, which ALS alone is slow to reach.
    UᵀU is diagonal from the step before, say L². If L VᵀV L = Q S² Qᵀ, then A = L⁻¹Q√S and B = LQ/√S make both S.
    """
    lengths = _floored(moving_squares.double()).sqrt()[:, None]
    squares, axes = torch.linalg.eigh(lengths * fixed_gram.double() * lengths.T)
    scales = _floored(squares.clamp_min(0).sqrt()).sqrt()
    eigenvalues = squares.clamp_min(0) / scales**2
    return (axes * scales / lengths).float(), (axes * lengths / scales).float(), eigenvalues.float()


def _principal_axes(gram: Tensor) -> tuple[Tensor, Tensor]:
    squares, axes = torch.linalg.eigh(gram.double())
    return _floored(squares, 1e-6).float(), axes.float()


def _floored(values: Tensor, share: float = 1e-3) -> Tensor:
    """With few ratings most dimensions shrink towards zero, and dividing by them would blow rounding errors up."""
    return values.clamp_min(share * values.max() + 1e-12)
