import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engine.data import LOW_GRADE
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.taste import Blend, Taste
from engine.rfcr_plus.training.als import Als, Factors
from engine.rfcr_plus.training.calibration import calibrated
from engine.training.run import Run

# λ suits ratings as dense as MovieLens's. It would shrink a sparser or smaller set's factors to nothing, so it is
# capped at this share of the value at which that happens.
REGULARISATION_CAP = 0.2
REFIT_SHARE = 1 / 3  # of the sweeps, which then reach the loss that all of them do from nothing


def train_taste(run: Run) -> Taste:
    taste = _taste(run, run.train.ratings, _first_factors(run))
    return calibrated(taste, run.train, run.validation, run.config.seed, run.batches) if taste.is_finite() else taste


def refit_taste(run: Run, ratings: csr_array) -> Taste:
    """The factors go on from those that were fitted while some ratings were held out, and the blend is kept."""
    first = run.part(Taste)
    start = _first_factors(run) if run.train.ratings.nnz and np.isfinite(first.gram).all() else None
    return replace(_taste(run, ratings, _factorised(run, ratings, start)), **vars(first.blend))


def _first_factors(run: Run) -> Factors:
    return run.shared("taste factors", lambda: _factorised(run, run.train.ratings))


def _factorised(run: Run, ratings: csr_array, start: Factors | None = None) -> Factors:
    config = _suited(run.config.taste, ratings)
    if not ratings.nnz:
        return Factors(*(np.zeros((count, config.dimensions), np.float32) for count in ratings.shape))
    als = Als(ratings, config, run.config.seed, run.device, start)
    run.repeat(Taste, als.sweep, math.ceil(config.sweeps * (REFIT_SHARE if start else 1)))
    return als.factors()


def _taste(run: Run, ratings: csr_array, factors: Factors) -> Taste:
    """With the default blend."""
    config, items = _suited(run.config.taste, ratings), factors.items
    gram = items.T @ items + config.regularisation * np.eye(config.dimensions, dtype=np.float32)
    liked = (ratings > LOW_GRADE).astype(np.float32)
    return Taste(items, gram, liked, liked.sum(axis=0), config.observed_weight, **vars(Blend.default()))


def _suited(config: TasteConfig, ratings: csr_array) -> TasteConfig:
    if not ratings.nnz:
        return replace(config, dimensions=1)
    cap = REGULARISATION_CAP * config.observed_weight * _largest_singular_value(ratings)
    return replace(
        config, dimensions=min(config.dimensions, *ratings.shape), regularisation=min(config.regularisation, cap)
    )


def _largest_singular_value(ratings: csr_array) -> float:
    """Of the matrix of ones at observed pairs, roughly, by power iteration."""
    observed = csr_array((np.ones(ratings.nnz, np.float32), ratings.indices, ratings.indptr), shape=ratings.shape)
    vector = np.ones(ratings.shape[1], np.float32)
    for _ in range(3):
        vector = observed @ (vector / np.linalg.norm(vector)) @ observed
    return float(np.sqrt(np.linalg.norm(vector)))
