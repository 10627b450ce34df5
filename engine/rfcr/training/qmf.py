"""Eq. 3 by full-batch Adam. The gradients are written out, since autograd would gather a row for every rating."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.rfcr.config import QmfConfig
from engine.rfcr.qmf import Qmf, as_ratings
from engine.training.run import Run
from engine.training.tensors import Pattern, random_normal, transposition

BLOCK = 4096  # items a step, so that their gradient stays in the cache and is never as large as V


def train_qmf(run: Run) -> Qmf:
    return fit_qmf(run, run.train.ratings)


def fit_qmf(run: Run, likings: csr_array) -> Qmf:
    config, device = run.config.qmf, run.device
    ratings = csr_array((as_ratings(likings.data), likings.indices, likings.indptr), shape=likings.shape)
    random = np.random.default_rng(run.config.seed)
    users, items = (random_normal(count, config.dimensions, 0.1, random, device) for count in ratings.shape)
    p = torch.ones(config.dimensions, device=device)

    by_user, values = Pattern.of(ratings, device), torch.from_numpy(ratings.data).to(device)
    transposed, item_order = transposition(ratings, device)
    by_block = [Pattern.of(transposed[start : start + BLOCK], device) for start in range(0, len(items), BLOCK)]
    orders = item_order.split([len(pattern.columns) for pattern in by_block])
    user_descent, p_descent, *item_descents = (_Descent(factors, config) for factors in (users, p, *items.split(BLOCK)))

    def iterate() -> float:
        weighted_users = users * p
        errors = by_user.dots(weighted_users, items) - values
        pulls = by_user.sums(errors, items)
        p_gradient = (pulls * users).sum(dim=0)
        penalty = user_descent.step(pulls * p) + p_descent.step(p_gradient)
        for descent, pattern, order in zip(item_descents, by_block, orders, strict=True):
            penalty += descent.step(pattern.sums(errors[order], weighted_users))
        return float((errors @ errors + config.regularisation * penalty) / 2 / ratings.nnz)

    if ratings.nnz:
        run.repeat(Qmf, iterate, config.iterations)
    return Qmf(users.cpu().numpy(), items.cpu().numpy(), p.cpu().numpy(), ratings, config.regularisation)


class _Descent:
    """Adam on one tensor, in place. Its weight decay is the gradient of Eq. 3's penalty."""

    def __init__(self, tensor: Tensor, config: QmfConfig) -> None:
        self._tensor = tensor
        self._adam = torch.optim.Adam([tensor], config.learning_rate, weight_decay=config.regularisation, fused=True)

    def step(self, gradient: Tensor) -> Tensor:
        """Returns the squared norm from before the step."""
        squared_norm = torch.dot(self._tensor.view(-1), self._tensor.view(-1))
        self._tensor.grad = gradient
        self._adam.step()
        self._tensor.grad = None
        return squared_norm
