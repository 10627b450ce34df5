"""Implicit-feedback ALS, by preconditioned descent in the basis that makes the Gram matrix diagonal."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.arrays import Floats
from engine.parts.taste import observations
from engine.training.config import TasteConfig
from engine.training.tensors import Pattern, random_normal


class _Side:
    """The ratings as seen from the users, or from the items."""

    def __init__(self, ratings: csr_array, config: TasteConfig, device: torch.device) -> None:
        self.pattern = Pattern.of(ratings, device)
        targets, extra_weights = observations(ratings.data, config.observed_weight)
        self.extra_weights = torch.from_numpy(extra_weights).to(device)
        self.pulls = torch.from_numpy((1 + extra_weights) * targets).to(device)
        self.loss_at_zero = float((1 + extra_weights) @ targets.astype(np.float64) ** 2)

    def improve(self, own: Tensor, other: Tensor, regularisation: float) -> tuple[Tensor, Tensor, Tensor]:
        """One step on every row's ridge problem. Returns both factors, rotated alike, and the new loss."""
        eigenvalues, basis = torch.linalg.eigh(other.T @ other)
        own, other, diagonal = own @ basis, other @ basis, eigenvalues + regularisation
        predictions = self.pattern.dots(own, other)
        residual = self.pattern.sums(self.pulls - self.extra_weights * predictions, other).addcmul_(
            own, diagonal, value=-1
        )
        direction = residual / self.pattern.sums(self.extra_weights, other * other).add_(diagonal)
        change = self.pattern.dots(direction, other)
        ones = torch.ones(len(other), 1, device=other.device)
        curvature = (direction * direction) @ diagonal + self.pattern.sums(self.extra_weights * change**2, ones)[:, 0]
        slope = torch.linalg.vecdot(residual, direction)
        step = slope / curvature.clamp_min(1e-20)
        loss_before = (
            (predictions * (self.extra_weights * predictions - 2 * self.pulls)).sum()
            + ((own * own) @ diagonal).sum()
            + regularisation * eigenvalues.sum()
        )
        return own.addcmul_(direction, step[:, None]), other, self.loss_at_zero + loss_before - step @ slope


class Als:
    """Minimises Σ c (t − u·v)² + λ (‖U‖² + ‖V‖²) over all pairs, where unobserved ones have t = 0 and c = 1."""

    def __init__(self, ratings: csr_array, config: TasteConfig, seed: int, device: torch.device) -> None:
        self._regularisation, self._rating_count = config.regularisation, ratings.nnz
        random = np.random.default_rng(seed)
        self.users = torch.zeros(ratings.shape[0], config.dimensions, device=device)
        self.items = random_normal(ratings.shape[1], config.dimensions, 0.1, random, device)
        self.items[torch.from_numpy(np.bincount(ratings.indices, minlength=ratings.shape[1]) == 0)] = 0
        self._by_user, self._by_item = _Side(ratings, config, device), _Side(ratings.T.tocsr(), config, device)

    def sweep(self) -> float:
        """Improves the users, then the items. Returns the loss per rating."""
        self.users, self.items, _ = self._by_user.improve(self.users, self.items, self._regularisation)
        self.items, self.users, loss = self._by_item.improve(self.items, self.users, self._regularisation)
        return float(loss / self._rating_count)

    def item_factors(self) -> Floats:
        return self.items.cpu().numpy()
