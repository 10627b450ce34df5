"""Time to the same loss on the CPU, beside `implicit`'s ALS with the same D, objective and threads."""

import os
import time
from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.generated import generated_dataset
from benchmarks.peers import peer_als
from benchmarks.report import Figure, seconds
from engine.arrays import Floats, row_numbers, sparse
from engine.data import PLAIN_LIKING
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.training.als import Als
from engine.training.tensors import Pattern

PEER_SWEEPS = 8
MOST_SWEEPS = 60
REPEATS = 3
CONFIG = TasteConfig()
CPU = torch.device("cpu")


def run() -> Iterator[Figure]:
    """The loss to reach is the peer's after eight sweeps. Times include setting up, and are the best of three."""
    torch.set_num_threads(os.cpu_count() or 1)
    threadpool_limits(1, "blas")  # as `implicit` asks; both sides have their own threads
    for name, ratings in (
        ("MovieLens", datasets.movielens().ratings),
        ("All of Anime", datasets.anime(users=None).ratings),
        ("2 million generated ratings", generated_dataset(2_000_000, 20_000, 20_000).ratings),
    ):
        plain = sparse(row_numbers(ratings), ratings.indices, ratings.shape, PLAIN_LIKING)
        peer_seconds, target = min(_peer(plain) for _ in range(REPEATS))
        own_seconds, sweeps = min(_ours(plain, target) for _ in range(REPEATS))
        beside = f"{own_seconds:.2f} s in {sweeps} sweeps against {peer_seconds:.2f} s"
        yield Figure(f"{name}: times faster than implicit", peer_seconds / own_seconds, beside, 5)


def _peer(ratings: csr_array) -> tuple[float, float]:
    confidence, als = csr_matrix(ratings / PLAIN_LIKING * CONFIG.observed_weight), peer_als(CONFIG, PEER_SWEEPS)
    elapsed = seconds(lambda: als.fit(confidence, show_progress=False))
    return elapsed, _loss(ratings, als.user_factors, als.item_factors)


def _ours(ratings: csr_array, target: float) -> tuple[float, int]:
    started = time.perf_counter()
    als = Als(ratings, CONFIG, 0, CPU)
    sweeps = next(number for number in range(1, MOST_SWEEPS) if als.sweep() <= target)
    elapsed = time.perf_counter() - started
    assert _loss(ratings, *als.factors()) <= target * (1 + 1e-5)
    return elapsed, sweeps


def _loss(ratings: csr_array, users: Floats, items: Floats) -> float:
    """Per rating, worked out in the same way for both."""
    observed = Pattern.of(ratings, CPU).dots(torch.from_numpy(users), torch.from_numpy(items)).double().numpy()
    user_gram, item_gram = (factors.T.astype(float) @ factors for factors in (users, items))
    errors = np.sum(user_gram * item_gram) + np.sum(CONFIG.observed_weight * (1 - observed) ** 2 - observed**2)
    return float((errors + CONFIG.regularisation * (user_gram.trace() + item_gram.trace())) / ratings.nnz)
