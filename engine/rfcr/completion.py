"""Section 4.4.1: completing a user's ratings, whose ranks are the Dirichlet prior."""

import numpy as np

from engine.arrays import Floats, padded, ranks
from engine.conversation import Opening
from engine.rfcr.qmf import Qmf, as_ratings


def completed_ratings(qmf: Qmf, opening: Opening, item_count: int) -> Floats:
    """R*: each missing rating is a blend of one draw like the user's ratings and one like the item's."""
    random = np.random.default_rng(opening.seed)
    means, deviations, catalog_mean, catalog_deviation = qmf.rating_moments
    completed = random.normal(
        padded(means, item_count, catalog_mean), padded(deviations, item_count, catalog_deviation)
    )
    if len(opening.history):
        given = as_ratings(opening.history.likings).astype(np.float64)
        user_share = len(given) / item_count
        item_shares = padded(qmf.rating_counts, item_count) / max(len(qmf.users), 1)
        beta = user_share / (user_share + item_shares)
        completed = beta * random.normal(given.mean(), given.std(), item_count) + (1 - beta) * completed
        completed[opening.history.items] = given
    return completed


def dirichlet_prior(scores: Floats) -> Floats:
    """α of Eq. 6."""
    return 1 / ranks(scores)
