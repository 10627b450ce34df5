"""Finds the blend under which people's targets are likeliest. calibration.py explains the loss, and makes the cases.

The gradient is written out, which takes a fifth of autograd's time. Each logit f enters the loss with a slope g: −1 for
a target, and for a rival its share of the person's estimated Z, times the number of their targets. So the gradient is
the sum of g ∂f, where f = (mixture · weights) · x + output · units and units = max(0, hidden x + mixture · bias).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from engine.arrays import Floats
from engine.devices import Array, Device
from engine.rfcr_plus.taste import DEFAULT_WEIGHTS, HISTORY_LENGTHS, MERIT_WEIGHTS, TEXT_WEIGHTS, Blend

SHRINKAGE = 10.0  # towards the default weights, which so decide while held-out interactions are few
HIDDEN_UNITS, TARGETS_PER_UNIT = 12, 400
ITERATIONS = 50
TARGETS_IN_A_ROW = 16  # people have from one to hundreds, so they are laid out in short rows and padded
NONLINEAR = np.array([name not in MERIT_WEIGHTS | TEXT_WEIGHTS for name in DEFAULT_WEIGHTS])


class Case(NamedTuple):
    """One person: the features of a sample of items, and of those that they went on to like."""

    mixture: Floats
    rivals: Floats  # features × sampled items
    log_importance: Floats  # −log q of each sampled item
    targets: Floats  # features × held-out items


def fitted_blend(cases: Sequence[Case], random: np.random.Generator, device: Device) -> Blend:
    target_count = sum(case.targets.shape[1] for case in cases)
    space = _SearchSpace(
        np.hstack([case.rivals for case in cases]), min(HIDDEN_UNITS, target_count // TARGETS_PER_UNIT)
    )
    size = device.batch_cells // (8 * len(cases[0].log_importance))
    batches = [_Batch(cases[start : start + size], device) for start in range(0, len(cases), size)]

    def negative_log_posterior(point: Floats) -> tuple[float, Floats]:
        blend = space.blend_at(point).to(device)
        losses, gradients = zip(*device.map(lambda batch: batch.loss(blend), batches), strict=True)
        gradient = space.gradient(Blend(*(device.get(sum(parts)) for parts in zip(*gradients, strict=True))))
        loss = float(sum(losses)) + SHRINKAGE / 2 * float(point @ point)
        return loss / target_count, (gradient + SHRINKAGE * point) / target_count

    options = {"maxiter": ITERATIONS, "maxcor": 20}
    return space.blend_at(
        minimize(negative_log_posterior, space.start(random), jac=True, method="L-BFGS-B", options=options).x
    )


class _SearchSpace:
    """Blends as flat vectors, over standardised features, where the search is quicker. Zeros are the default blend."""

    def __init__(self, sample: Floats, units: int) -> None:
        # A floor keeps a constant feature from being blown up.
        self._means, self._spreads = sample.mean(axis=1), np.maximum(sample.std(axis=1), 0.05)
        knots, features = len(HISTORY_LENGTHS), len(DEFAULT_WEIGHTS)
        self._shapes = (knots, features), (units, features), (knots, units), (units,)

    def start(self, random: np.random.Generator) -> Floats:
        weights, hidden, bias, output = self._shapes
        return _flat(
            np.zeros(weights), random.normal(0, 0.3, hidden) * NONLINEAR, random.normal(0, 0.3, bias), np.zeros(output)
        )

    def blend_at(self, point: Floats) -> Blend:
        pieces = np.split(point.astype(np.float32), np.cumsum(list(map(np.prod, self._shapes[:-1]))))
        offsets, hidden, bias, output = map(np.reshape, pieces, self._shapes)
        hidden = hidden / self._spreads
        return Blend(Blend.default().weights + offsets / self._spreads, hidden, bias - hidden @ self._means, output)

    def gradient(self, by_blend: Blend) -> Floats:
        """The chain rule, back through `blend_at`."""
        hidden = (by_blend.hidden - np.outer(by_blend.hidden_bias.sum(axis=0), self._means)) / self._spreads
        return _flat(by_blend.weights / self._spreads, hidden * NONLINEAR, by_blend.hidden_bias, by_blend.output)


def _flat(*arrays: Floats) -> Floats:
    return np.concatenate(arrays, axis=None, dtype=float)


class _Batch:
    """Some of the cases, on the device."""

    def __init__(self, cases: Sequence[Case], device: Device) -> None:
        self._library = device.library
        mixtures, rivals, log_importances = (np.array(column) for column in list(zip(*cases, strict=True))[:3])
        counts = np.array([case.targets.shape[1] for case in cases])
        rows = -(-counts // TARGETS_IN_A_ROW)
        filled = np.concatenate(
            [np.arange(TARGETS_IN_A_ROW * its_rows) < count for its_rows, count in zip(rows, counts, strict=True)]
        )
        filled = filled.reshape(-1, TARGETS_IN_A_ROW)
        targets = np.zeros((*filled.shape, len(DEFAULT_WEIGHTS)), np.float32)
        targets[filled] = np.hstack([case.targets for case in cases]).T

        self._rivals = device.put(rivals), device.put(mixtures)
        self._targets = device.put(targets.mT.copy()), device.put(mixtures.repeat(rows, axis=0))
        self._log_importances, self._counts = device.put(log_importances), device.put(counts.astype(np.float32))
        self._target_slopes = device.put(-filled.astype(np.float32))

    def loss(self, blend: Blend) -> tuple[Array, list[Array]]:
        """With its gradient by each field of the blend."""
        library, rival_units, target_units = self._library, blend.units(*self._rivals), blend.units(*self._targets)
        logits = blend.logits(*self._rivals, rival_units) + self._log_importances
        peaks = library.amax(logits, axis=1)
        shares = library.exp(logits - peaks[:, None])
        totals = shares.sum(axis=1)
        loss = (
            self._counts @ (peaks + library.log(totals))
            + (self._target_slopes * blend.logits(*self._targets, target_units)).sum()
        )
        by_rivals = _gradient(blend, *self._rivals, rival_units, shares * (self._counts / totals)[:, None])
        by_targets = _gradient(blend, *self._targets, target_units, self._target_slopes)
        return loss, [first + second for first, second in zip(by_rivals, by_targets, strict=True)]


def _gradient(blend: Blend, features: Array, mixtures: Array, units: Array, slopes: Array) -> list[Array]:
    """Of the sum of slope × logit, over people × items."""
    through_units = (units > 0) * slopes[:, None]
    return [
        mixtures.T @ (features @ slopes[..., None])[..., 0],
        (through_units @ features.mT).sum(axis=0) * blend.output[:, None],
        mixtures.T @ through_units.sum(axis=2) * blend.output,
        (units @ slopes[..., None]).sum(axis=0)[:, 0],
    ]
