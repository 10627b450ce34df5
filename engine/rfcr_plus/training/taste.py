from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engine.data import LOW_GRADE
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.taste import Blend, Taste
from engine.rfcr_plus.training.als import Als
from engine.rfcr_plus.training.calibration import calibrated
from engine.training.run import Run

# λ suits ratings as dense as MovieLens's. It would shrink a sparser or smaller set's factors to nothing, so it is
# capped at this share of the value at which that happens.
REGULARISATION_CAP = 0.2


def train_taste(run: Run) -> Taste:
    taste = factorise(run, run.train.ratings)
    return calibrated(taste, run.train, run.validation, run.config.seed) if taste.is_finite() else taste


def refit_taste(run: Run, ratings: csr_array) -> Taste:
    """The prior keeps the blend that was fitted while some ratings were held out."""
    blend = run.part(Taste).blend
    return replace(factorise(run, ratings), **vars(blend))


def factorise(run: Run, ratings: csr_array) -> Taste:
    """Taste with the default blend."""
    config = _suited(run.config.taste, ratings)
    factors = np.zeros((ratings.shape[1], config.dimensions), np.float32)
    if ratings.nnz:
        als = Als(ratings, config, run.config.seed, run.device)
        run.repeat(Taste, als.sweep, config.sweeps)
        factors = als.item_factors()
    gram = factors.T @ factors + config.regularisation * np.eye(config.dimensions, dtype=np.float32)
    liked = (ratings > LOW_GRADE).astype(np.float32)
    return Taste(factors, gram, liked, liked.sum(axis=0), config.observed_weight, **vars(Blend.default()))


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
