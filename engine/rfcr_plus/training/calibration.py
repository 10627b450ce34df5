"""Fits the prior's blend by maximum likelihood on held-out ratings.

The prior says that a person with a given history wants item i with probability exp f(i) / Z, where f is the blend of
the item's features and Z sums exp f over all items. The blend is fitted so that the items which people went on to like
are as likely as can be: it maximises the sum of f(target) − log Z, less a penalty for leaving the default weights.

Z would take users × items terms at every step. So each person gets a fixed sample of rivals, drawn with known chances
q, and Z is estimated, up to a constant, as the sum of exp f(rival) / q(rival). The sample leans towards items that
the default blend likes, which are the ones that make up most of Z. The result is smooth and small, so L-BFGS suits it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, softmax
from engine.data import LOW_GRADE, Dataset, History, history_of
from engine.devices import Device
from engine.rfcr_plus.features import Background, Features
from engine.rfcr_plus.taste import HISTORY_LENGTHS, Blend, Taste
from engine.rfcr_plus.training.blending import Case, fitted_blend

MOST_USERS, FEWEST_USERS, WORK_BUDGET = 900, 60, 10_000_000  # the budget is in users × items
# Each softmax runs over a sample of items with importance weights, so no users × items array is needed.
SAMPLED_ITEMS = 256
FEWEST_TARGETS = 50  # a blend that is fitted to fewer follows their accidents, and may even favour the unpopular
SHORT_HISTORY_EVERY = 4  # every fourth user also stands in for a guest, and for someone with a few favourites


class _Person(NamedTuple):
    history: History
    targets: Indices  # the held-out items that they liked
    offset: float  # from 0 to 1, where their sample of rivals begins


def calibrated(taste: Taste, train: Dataset, held_out: csr_array, seed: int, device: Device) -> Taste:
    """`taste`, whose factors must not have seen `held_out`, with its blend fitted to those ratings."""
    if np.count_nonzero(held_out.data > LOW_GRADE) < FEWEST_TARGETS:
        return taste
    random, background = np.random.default_rng(seed), Background(taste, train.graph, device)
    people = [_Person(*pair, random.random()) for pair in _people(train, held_out, random) if len(pair[1])]
    batches = background.batches([person.history for person in people])
    cases = device.map(lambda batch: _cases(background, [people[place] for place in batch]), batches)
    return replace(taste, **vars(fitted_blend([*chain(*cases)], random, device))) if cases else taste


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


def _cases(background: Background, people: Sequence[_Person]) -> list[Case]:
    features, cases = Features(background, [person.history for person in people]), []
    for row, logits in enumerate(background.device.get(features.logits(Blend.default()))):
        rivals, chances = _rivals(people[row], logits)
        values = features.among(row, np.append(rivals, people[row].targets))
        cases.append(Case(features.mixtures[row], values[:, : len(rivals)], -np.log(chances), values[:, len(rivals) :]))
    return cases


def _rivals(person: _Person, logits: Floats) -> tuple[Indices, Floats]:
    """A systematic sample of the items, with the chance of each."""
    others = np.ones(len(logits), bool)
    others[person.history.items] = others[person.targets] = False
    proposal = 0.6 * softmax(np.where(others, logits, -np.inf)) + np.float32(0.4 / max(others.sum(), 1)) * others
    # Targets are drawn often too, or a flexible blend would learn to favour whatever the sample happens to lack.
    proposal[person.targets] = 0.15 / len(person.targets)
    cumulative = np.cumsum(proposal, dtype=float)
    drawn = np.searchsorted(cumulative, (np.arange(SAMPLED_ITEMS) + person.offset) / SAMPLED_ITEMS * cumulative[-1])
    return drawn, proposal[drawn]
