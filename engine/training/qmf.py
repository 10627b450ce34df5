"""Eq. 3 by full-batch Adam. The gradients are written out, since autograd would gather a row for every rating."""

import numpy as np
import torch
from scipy.sparse import csr_array

from engine.parts.qmf import Qmf, as_ratings
from engine.training.run import Run
from engine.training.tensors import Pattern, random_normal, transposition


def train_qmf(run: Run) -> Qmf:
    return fit_qmf(run, run.train.ratings)


def fit_qmf(run: Run, likings: csr_array) -> Qmf:
    config, device = run.config.qmf, run.device
    ratings = csr_array((as_ratings(likings.data), likings.indices, likings.indptr), shape=likings.shape)
    random = np.random.default_rng(run.config.seed)
    users, items = (random_normal(count, config.dimensions, 0.1, random, device) for count in ratings.shape)
    p = torch.ones(config.dimensions, device=device)

    transposed, item_order = transposition(ratings, device)
    by_user, by_item = Pattern.of(ratings, device), Pattern.of(transposed, device)
    values = torch.from_numpy(ratings.data).to(device)
    # Adam's weight decay is the gradient of Eq. 3's penalties.
    adam = torch.optim.Adam([users, items, p], config.learning_rate, weight_decay=config.regularisation, fused=True)

    def iterate() -> float:
        weighted_users = users * p
        errors = by_user.dots(weighted_users, items) - values
        pulls = by_user.sums(errors, items)
        users.grad, p.grad = pulls * p, (pulls * users).sum(dim=0)
        items.grad = by_item.sums(errors[item_order], weighted_users)
        penalty = sum(torch.dot(tensor.view(-1), tensor.view(-1)) for tensor in (users, items, p))
        adam.step()
        return float((errors @ errors + config.regularisation * penalty) / 2 / ratings.nnz)

    if ratings.nnz:
        run.repeat(Qmf, iterate, config.iterations)
    return Qmf(users.cpu().numpy(), items.cpu().numpy(), p.cpu().numpy(), ratings, config.regularisation)
