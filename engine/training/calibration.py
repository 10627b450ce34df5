"""Fits the prior's weights by maximum likelihood on held-out interactions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, softmax
from engine.data import Dataset, History, history_of
from engine.parts.graph import Graph
from engine.parts.taste import HISTORY_LENGTHS, Prior, Taste, default_weights, length_mixture

USERS = 500
# Each softmax runs over a sample of items with importance weights, so no users × items array is needed.
SAMPLED_ITEMS = 512
SHRINKAGE = 20.0  # towards the default weights, which so decide while held-out interactions are few
SHORT_HISTORY_EVERY = 3  # every third user also stands in for a guest, and for someone with a few favourites


def calibrated(taste: Taste, train: Dataset, held_out: csr_array, seed: int) -> Taste:
    random = np.random.default_rng(seed)
    cases = [
        _case(taste, train.graph, history, targets, random) for history, targets in _people(train, held_out, random)
    ]
    if not cases:
        return taste
    mixtures, samples, log_importances, target_sums, target_counts = (
        np.array(column) for column in zip(*cases, strict=True)
    )
    defaults = default_weights()

    def negative_log_posterior(flat: Floats) -> tuple[float, Floats]:
        offsets = flat.reshape(defaults.shape)
        weights = (mixtures @ (defaults + offsets)).astype(np.float32)
        logits = (weights[:, None, :] @ samples)[:, 0] + log_importances
        shares = softmax(logits)
        log_totals = logits.max(axis=1) - np.log(shares.max(axis=1))
        loss = target_counts @ log_totals - np.sum(weights * target_sums) + SHRINKAGE / 2 * flat @ flat
        gradient = mixtures.T @ (target_counts[:, None] * (samples @ shares[:, :, None])[..., 0] - target_sums)
        return loss / target_counts.sum(), (gradient + SHRINKAGE * offsets).ravel() / target_counts.sum()

    fit = minimize(
        negative_log_posterior, np.zeros(defaults.size), jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    return replace(taste, weights=(defaults + fit.x.reshape(defaults.shape)).astype(np.float32))


def _people(train: Dataset, held_out: csr_array, random: np.random.Generator) -> Iterator[tuple[History, Indices]]:
    users = random.permutation(np.flatnonzero(np.diff(held_out.indptr)))[:USERS]
    for number, user in enumerate(users):
        history, targets = history_of(train.ratings, user), history_of(held_out, user).positive_items
        yield history, targets
        if number % SHORT_HISTORY_EVERY == 0:
            favourites = np.argsort(random.random(len(history)) / 10 - history.likings)
            # Heavy users would otherwise speak for every newcomer.
            some_targets = random.permutation(targets)[:10]
            for length in (0, random.integers(1, 2 * HISTORY_LENGTHS[1])):
                yield history.subset(favourites[:length]), some_targets


def _case(
    taste: Taste, graph: Graph, history: History, targets: Indices, random: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats, float]:
    features, mixture = Prior(taste, graph, history).features(), length_mixture(len(history))
    logits = mixture @ default_weights() @ features
    logits[history.items] = -np.inf if len(history) < graph.item_count else 0
    proposal = 0.7 * softmax(logits) + 0.3 * softmax(np.where(logits > -np.inf, 0.0, -np.inf))
    cumulative = np.cumsum(proposal)
    drawn = np.searchsorted(cumulative, (np.arange(SAMPLED_ITEMS) + random.random()) / SAMPLED_ITEMS * cumulative[-1])
    log_importance = -np.log(proposal[drawn]).astype(np.float32)
    return mixture, features[:, drawn], log_importance, features[:, targets].sum(axis=1), float(len(targets))
