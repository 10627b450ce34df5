"""Eq. 3 by full-batch Adam. The gradients are written out, since autograd would gather a row for every rating."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.optim.adam import adam

from engine.rfcr.config import QmfConfig
from engine.rfcr.qmf import Qmf, as_ratings
from engine.training.run import Run
from engine.training.tensors import Pattern, inverse_of, random_normal, transposition

# The paper's hundred steps suit the paper's catalogues. At a million items they would take minutes, and Adam's moments
# twice the memory of V. So past this many ratings and items, there are fewer and longer steps that go as far in all.
WORK_BUDGET = 500_000
LONGEST_STEP = 0.0125  # an eighth of the spread that the factors start with
_ADAM = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0, "amsgrad": False}


def train_qmf(run: Run) -> Qmf:
    return fit_qmf(run, run.train.ratings)


def fit_qmf(run: Run, likings: csr_array) -> Qmf:
    config, device = _hurried(run.config.qmf, likings.nnz + likings.shape[1]), run.device
    descent = _Adam if config == run.config.qmf else _SignDescent
    ratings = csr_array((as_ratings(likings.data), likings.indices, likings.indptr), shape=likings.shape)
    random = np.random.default_rng(run.config.seed)
    users, items = (random_normal(count, config.dimensions, 0.1, random, device) for count in ratings.shape)
    p = torch.ones(config.dimensions, device=device)

    by_user, (by_item, item_order) = Pattern.of(ratings, device), transposition(ratings, device)
    values, user_order = torch.from_numpy(ratings.data).to(device)[item_order], inverse_of(item_order)
    user_descent, p_descent, blocks = descent(users, config), descent(p, config), by_item.blocks()
    item_descents = [descent(items[block.rows], config) for block in blocks]

    def iterate() -> float:
        weighted_users = users * p
        errors = by_item.dots(items, weighted_users).sub_(values)
        pulls = by_user.sums(errors.index_select(0, user_order), items)
        p_gradient = (pulls * users).sum(dim=0)
        penalty = user_descent.step(pulls.mul_(p)) + p_descent.step(p_gradient)
        for block, item_descent in zip(blocks, item_descents, strict=True):
            penalty += item_descent.step(block.pattern.sums(errors[block.pairs], weighted_users))
        return float((errors @ errors + config.regularisation * penalty) / 2 / ratings.nnz)

    if ratings.nnz:
        run.repeat(Qmf, iterate, config.iterations)
    return Qmf(users.cpu().numpy(), items.cpu().numpy(), p.cpu().numpy(), ratings, config.regularisation)


def _hurried(config: QmfConfig, size: int) -> QmfConfig:
    reach = config.iterations * config.learning_rate  # Adam moves each value by about its learning rate
    if size <= WORK_BUDGET or (steps := math.ceil(reach / LONGEST_STEP)) >= config.iterations:
        return config
    return replace(config, iterations=steps, learning_rate=reach / steps)


class _Descent(ABC):
    """On one tensor, in place."""

    def __init__(self, tensor: Tensor, config: QmfConfig) -> None:
        self._tensor, self._config = tensor, config

    def step(self, gradient: Tensor) -> Tensor:
        """It adds the gradient of Eq. 3's penalty. Returns the squared norm from before the step."""
        squared_norm = torch.dot(self._tensor.view(-1), self._tensor.view(-1))
        self._follow(gradient.add_(self._tensor, alpha=self._config.regularisation))
        return squared_norm

    @abstractmethod
    def _follow(self, gradient: Tensor) -> None: ...


class _Adam(_Descent):
    """torch's Adam class would take a second to load its compiler, which the function does not."""

    def __init__(self, tensor: Tensor, config: QmfConfig) -> None:
        super().__init__(tensor, config)
        self._means, self._squares, self._steps = (
            torch.zeros_like(tensor),
            torch.zeros_like(tensor),
            tensor.new_zeros(()),
        )

    def _follow(self, gradient: Tensor) -> None:
        options: dict[str, Any] = _ADAM | {"lr": self._config.learning_rate, "fused": True, "maximize": False}
        adam([self._tensor], [gradient], [self._means], [self._squares], [], [self._steps], **options)


class _SignDescent(_Descent):
    """Adam's first step, every time. Over a few long steps, its moments would only lag behind."""

    def _follow(self, gradient: Tensor) -> None:
        self._tensor.sub_(gradient.sign_(), alpha=self._config.learning_rate)
