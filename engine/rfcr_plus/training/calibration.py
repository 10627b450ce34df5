"""Fits the prior's blend by maximum likelihood on held-out ratings.

The prior says that a person with a given history wants item i with probability exp f(i) / Z, where f is the blend of
the item's features and Z sums exp f over all items. The blend is fitted so that the items which people went on to like
are as likely as can be: it maximises the sum of f(target) − log Z, less a penalty for leaving the default weights.

Z would take users × items terms at every step. So each person gets a fixed sample of rivals, drawn with known chances
q, and Z is estimated, up to a constant, as the sum of exp f(rival) / q(rival). The sample leans towards items that
the default blend likes, which are the ones that make up most of Z. The result is smooth and small, so L-BFGS suits it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.arrays import Floats, Indices, softmax
from engine.data import LOW_GRADE, Dataset, History, history_of
from engine.rfcr_plus.prior import Prior, Priors
from engine.rfcr_plus.taste import DEFAULT_WEIGHTS, HISTORY_LENGTHS, MERIT_WEIGHTS, TEXT_WEIGHTS, Blend, Taste

MOST_USERS, FEWEST_USERS, WORK_BUDGET = 900, 60, 10_000_000  # the budget is in users × items
# Each softmax runs over a sample of items with importance weights, so no users × items array is needed.
SAMPLED_ITEMS = 256
SHRINKAGE = 10.0  # towards the default weights, which so decide while held-out interactions are few
HIDDEN_UNITS, TARGETS_PER_UNIT = 12, 400
ITERATIONS = 100
FEWEST_TARGETS = 50  # a blend that is fitted to fewer follows their accidents, and may even favour the unpopular
SHORT_HISTORY_EVERY = 4  # every fourth user also stands in for a guest, and for someone with a few favourites


class _Case(NamedTuple):
    """One person: the features of what they went on to like, and of a sample of the other items."""

    mixture: Floats
    rivals: Floats  # features × sampled items
    log_importance: Floats  # −log q of each sampled item
    targets: Floats  # held-out items × features


def calibrated(taste: Taste, train: Dataset, held_out: csr_array, seed: int) -> Taste:
    """`taste`, whose factors must not have seen `held_out`, with its blend fitted to those ratings."""
    if np.count_nonzero(held_out.data > LOW_GRADE) < FEWEST_TARGETS:
        return taste
    random, priors = np.random.default_rng(seed), Priors(taste, train.graph)
    cases = [
        _case(priors, history, targets, random) for history, targets in _people(train, held_out, random) if len(targets)
    ]
    return replace(taste, **vars(_fitted(cases, random))) if cases else taste


def _fitted(cases: list[_Case], random: np.random.Generator) -> Blend:
    mixtures, rivals, log_importances = (
        torch.from_numpy(np.array(column)) for column in list(zip(*cases, strict=True))[:3]
    )
    targets = torch.from_numpy(np.concatenate([case.targets for case in cases]))[..., None]
    counts = torch.tensor([len(case.targets) for case in cases])
    target_mixtures = mixtures.repeat_interleave(counts, dim=0)
    # The search is quicker over standardised features. A floor keeps a constant one from being blown up.
    means, spreads = rivals.mean(dim=(0, 2)), rivals.std(dim=(0, 2)).clamp(min=0.05)
    units = min(HIDDEN_UNITS, len(targets) // TARGETS_PER_UNIT)
    knots, features = len(HISTORY_LENGTHS), len(DEFAULT_WEIGHTS)
    nonlinear = torch.eye(features)[[name not in MERIT_WEIGHTS | TEXT_WEIGHTS for name in DEFAULT_WEIGHTS]]
    starts = (
        np.zeros((knots, features)),
        random.normal(0, 0.3, (units, len(nonlinear))),
        random.normal(0, 0.3, (knots, units)),
        np.zeros(units),
    )
    parameters = [torch.tensor(start, dtype=torch.float32, requires_grad=True) for start in starts]
    defaults = torch.from_numpy(Blend.default().weights)

    def blend() -> Blend:
        offsets, hidden, bias, output = parameters
        hidden = hidden @ nonlinear / spreads
        return Blend(defaults + offsets / spreads, hidden, bias - hidden @ means, output)

    def negative_log_posterior() -> Tensor:
        search.zero_grad()
        now = blend()
        log_totals = (now.logits(rivals, mixtures) + log_importances).logsumexp(dim=1)
        penalty = SHRINKAGE / 2 * sum(parameter.square().sum() for parameter in parameters)
        log_likelihood = now.logits(targets, target_mixtures).sum() - (counts * log_totals).sum()
        loss: Tensor = (penalty - log_likelihood) / len(targets)
        loss.backward()
        return loss

    search = torch.optim.LBFGS(parameters, max_iter=ITERATIONS, history_size=20, line_search_fn="strong_wolfe")
    search.step(negative_log_posterior)
    return Blend(*(tensor.detach().numpy() for tensor in vars(blend()).values()))


def _people(train: Dataset, held_out: csr_array, random: np.random.Generator) -> Iterator[tuple[History, Indices]]:
    """Histories, each with the held-out items that its owner liked."""
    count = np.clip(WORK_BUDGET // train.graph.item_count, FEWEST_USERS, MOST_USERS)
    for number, user in enumerate(random.permutation(np.flatnonzero(np.diff(held_out.indptr)))[:count]):
        history, targets = history_of(train.ratings, user), history_of(held_out, user).liked.items
        yield history, targets
        if number % SHORT_HISTORY_EVERY == 0:
            favourites = np.argsort(random.random(len(history)) / 10 - history.likings)
            # Heavy users would otherwise speak for every newcomer.
            some_targets = random.permutation(targets)[:10]
            for length in (0, random.integers(1, 2 * HISTORY_LENGTHS[1])):
                yield history.subset(favourites[:length]), some_targets


def _case(priors: Priors, history: History, targets: Indices, random: np.random.Generator) -> _Case:
    prior = Prior(priors, history)
    features, others = prior.features(), np.ones(priors.graph.item_count, bool)
    others[history.items] = others[targets] = False
    logits = np.where(others, Blend.default().logits(features, prior.mixture), -np.inf)
    proposal = 0.6 * softmax(logits) + 0.4 * others / max(others.sum(), 1)
    # Targets are drawn often too, or a flexible blend would learn to favour whatever the sample happens to lack.
    proposal[targets] = 0.15 / len(targets)
    cumulative = np.cumsum(proposal / proposal.sum())
    drawn = np.searchsorted(cumulative, (np.arange(SAMPLED_ITEMS) + random.random()) / SAMPLED_ITEMS * cumulative[-1])
    return _Case(prior.mixture, features[:, drawn], -np.log(proposal[drawn]).astype(np.float32), features[:, targets].T)
