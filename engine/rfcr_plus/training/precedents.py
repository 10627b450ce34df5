"""Keeps past requests as vectors, and fits the signs' weights to what was found after them.

The belief gives item i the chance exp f(i) / Z, where f is a guest's prior, plus the evidence of the named attributes,
plus the weighted signs. The weights make the found items as likely as can be, less a penalty for leaving the defaults.
Each request is weighed with itself left out of the precedents, or it would foretell its own item. As in calibration.py,
Z is estimated from a sample of rivals, drawn with known chances q, as the sum of exp f(rival) / q(rival).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import logsumexp

from engine.arrays import Floats, softmax, sparse
from engine.conversation import naming
from engine.data import Dataset, PastRequest, Request
from engine.replies import evidence_of
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.prior import Priors
from engine.rfcr_plus.requests import DEFAULT_WEIGHTS, share_of
from engine.rfcr_plus.signs import Signs
from engine.rfcr_plus.soft_answers import SoftAnswers
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.views import Views
from engine.settings import Settings
from engine.text.words import stems_in
from engine.training.run import Run

MOST_KEPT = 5000  # requests; the newest
MOST_FITTED, FEWEST_FITTED, WORK_BUDGET = 1500, 50, 20_000_000  # the budget is in requests × items
RIVALS = 400
SHRINKAGE = 30.0  # towards the default weights, which so decide while requests are few


class _Case(NamedTuple):
    """One request. The item that was found comes first, and then its rivals."""

    signs: Floats  # items × signs
    logits: Floats  # by the default weights
    log_importance: Floats  # −log q


def train_precedents(run: Run) -> Precedents:
    return fit_precedents(run.train, run.part(Taste), run.part(Opinions), run.config.seed)


def fit_precedents(dataset: Dataset, taste: Taste, opinions: Opinions, seed: int = 0) -> Precedents:
    graph, past = dataset.graph, dataset.heard.requests[-MOST_KEPT:]
    if not past or not taste.is_finite():
        return Precedents.absent()
    priors, random = Priors(taste, graph), np.random.default_rng(seed)
    signs, requests = Signs(priors), list(map(_request, past))
    precedents = _kept(signs, requests, [one.found for one in past])
    if len(past) < FEWEST_FITTED:
        return precedents
    answers, guest = SoftAnswers(Views(opinions, graph), Settings.error_rate), priors.guest.logits

    def case(row: int) -> _Case:
        request, values = requests[row], np.zeros((len(DEFAULT_WEIGHTS), graph.item_count), np.float32)
        for name, sign in signs.of(request, precedents, left_out=row).items():
            values[list(DEFAULT_WEIGHTS).index(name)] = sign
        logits = guest + np.array(list(DEFAULT_WEIGHTS.values()), np.float32) @ values
        for evidence in evidence_of(naming(request.attributes), graph):
            share = share_of(evidence, request, graph)
            logits += share * evidence.log_likelihood(answers, evidence.violators(graph))
        others = np.ones(graph.item_count, bool)
        others[[past[row].found, *request.liked]] = False
        proposal = 0.7 * softmax(np.where(others, logits, -np.inf)) + 0.3 * others / max(others.sum(), 1) + 1e-30
        items = np.append(past[row].found, random.choice(len(proposal), RIVALS, p=proposal / proposal.sum()))
        return _Case(values[:, items].T, logits[items], np.append(0, -np.log(RIVALS * proposal[items[1:]])))

    count = np.clip(WORK_BUDGET // graph.item_count, FEWEST_FITTED, MOST_FITTED)
    return replace(precedents, weights=_fitted([case(row) for row in range(len(past))[-count:]]))


def _request(past: PastRequest) -> Request:
    return Request(past.text, tuple(stems_in(past.text)), liked=past.items, attributes=past.attributes)


def _kept(signs: Signs, requests: list[Request], found: list[int]) -> Precedents:
    keys = ((meaning, csr_array(attributes[None])) for meaning, attributes in map(signs.key, requests))
    meanings, attributes = zip(*keys, strict=True)
    pairs = [(row, item) for row, request in enumerate(requests) for item in set(request.liked)]
    rows, items = np.array(pairs, np.int64).reshape(-1, 2).T
    named = sparse(rows, items, (len(requests), signs.graph.item_count))
    return Precedents(np.array(meanings), vstack(attributes, format="csr"), named, np.array(found, np.int64), {})


def _fitted(cases: list[_Case]) -> dict[str, float]:
    """A sign that no past request has, such as a refusal, keeps its default weight."""
    signs, logits, log_importance = map(np.array, zip(*cases, strict=True))

    def loss(moved: Floats) -> tuple[float, Floats]:
        weighted = logits + log_importance + signs @ moved.astype(np.float32)
        value = (logsumexp(weighted, axis=1) - weighted[:, 0]).sum() + SHRINKAGE / 2 * moved @ moved
        expected = np.tensordot(softmax(weighted).astype(np.float32), signs, 2)
        return float(value), expected - signs[:, 0].sum(axis=0) + SHRINKAGE * moved

    moved = minimize(loss, np.zeros(len(DEFAULT_WEIGHTS)), jac=True, method="L-BFGS-B").x
    return {name: weight + float(step) for (name, weight), step in zip(DEFAULT_WEIGHTS.items(), moved, strict=True)}
