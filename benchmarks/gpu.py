"""Training on CUDA beside the same machine's CPU: its quality, its speed, and the memory that a worker keeps.

The data is generated, so that it needs only the GPU.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
import torch

from benchmarks.datasets import MissingDataError
from benchmarks.generated import generated_dataset, write_catalog
from benchmarks.report import Figure, seconds
from benchmarks.site import Site, temporary_site
from conversations.operations.processes import worker_command
from engine.conversation import Style
from engine.ear.config import PolicyConfig
from engine.evaluation.metrics import estimate
from engine.evaluation.protocols import Simulation
from engine.evaluation.split import random_split, sample_pairs
from engine.registry import STRATEGIES
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.training.als import Als
from engine.settings import Settings
from engine.training import pipeline
from engine.training.config import TrainingConfig
from engine.training.tensors import describe

# Ratings, users and items.
Size = tuple[int, int, int]
SMALL: Size = 60_000, 1000, 2000
MOVIELENS_20M: Size = 21_000_000, 138_493, 26_744
LARGE: Size = 10_000_000, 100_000, 1_000_000

BRIEF_POLICIES = TrainingConfig(policy=PolicyConfig(500, 2000, bandit_episodes=100))
CONVERSATIONS = 1000
DEFAULT_STRATEGIES = ["rfcr-plus", "rfcr"]
CONTEXT_MB = 1500  # what CUDA itself keeps for a process, with its libraries' kernels


def run() -> Iterator[Figure]:
    if not torch.cuda.is_available():
        raise MissingDataError("torch finds no GPU here, so training on one stays unmeasured.")
    yield from agreement("cuda", SMALL, BRIEF_POLICIES, CONVERSATIONS)
    yield sweep("cuda", MOVIELENS_20M)
    yield whole_training("cuda", LARGE)
    torch.cuda.empty_cache()
    yield from worker("cuda", (2_000_000, 20_000, 200_000), free_mb=lambda: torch.cuda.mem_get_info()[0] / 2**20)


def agreement(device: str, size: Size, config: TrainingConfig, conversations: int) -> Iterator[Figure]:
    """Every strategy has the same conversations with each device's parts. Rounding alone must explain any change."""
    split = random_split(generated_dataset(*size))
    models = [
        pipeline.model_for(pipeline.start(split.train, split.validation, config, on), STRATEGIES)
        for on in ("cpu", device)
    ]
    simulation = Simulation(split.train.ratings, split.test, sample_pairs(split.test, conversations))
    for name, strategy in STRATEGIES.items():
        here, there = (
            np.array(simulation.run(strategy, model, Settings(style=Style.YES_NO))["hit@10"]) for model in models
        )
        change = estimate(there - here, simulation.pairs[:, 0])
        beside = f"{there.mean():.3f} against {here.mean():.3f} on the CPU"
        # With so many strategies, one would pass its 95% interval by chance.
        yield Figure(f"{name}: difference in hit@10", abs(change.mean), beside, at_most=max(1.6 * change.margin, 0.01))


def sweep(device: str, size: Size) -> Figure:
    """Reading its loss waits for the GPU to finish."""
    als = Als(generated_dataset(*size).ratings, TasteConfig(dimensions=256), 0, torch.device(device))
    best = min(seconds(als.sweep) for _ in range(10))
    return Figure(
        f"A sweep of {size[0]:,} ratings, D = 256, seconds", best, describe(torch.device(device)), at_most=0.03
    )


def whole_training(device: str, size: Size) -> Figure:
    """All that a job does between reading the catalogue and saving the model."""
    dataset = generated_dataset(*size)
    split = random_split(dataset)
    simulation = Simulation(split.train.ratings, split.test, sample_pairs(split.test, 200))

    def train(on: str) -> None:
        training = pipeline.start(replace(split.train, graph=replace(dataset.graph)), split.validation, device=on)
        simulation.run(STRATEGIES["rfcr-plus"], pipeline.model_for(training, ["rfcr-plus"]), Settings(questions=2))
        pipeline.model_to_serve(training, DEFAULT_STRATEGIES, dataset.ratings)

    there, here = seconds(lambda: train(device)), seconds(lambda: train("cpu"))
    return Figure(
        f"A whole training of {size[2]:,} items, times faster", here / there, f"{there:.1f} s against {here:.1f} s", 10
    )


def worker(device: str, size: Size, free_mb: Callable[[], float]) -> Iterator[Figure]:
    """The GPU's free memory is the whole machine's, so nothing else should be using it."""
    with temporary_site(RFCR_DEVICE=device) as site:
        site.run("import_catalog", "big", *write_catalog(site.home, size[2], size[0]), "--publish")
        free = [free_mb()]
        site.group.start("worker", worker_command())
        for _ in range(2):
            site.run("train", "big", "--queue")
            _wait_for_training(site)
            free.append(free_mb())
    yield Figure("GPU memory that a worker keeps after a training, MB", free[0] - free[1], at_most=CONTEXT_MB)
    yield Figure("More after a second one, MB", free[1] - free[2], at_most=64)


def _wait_for_training(site: Site) -> None:
    status = "queued"
    with closing(sqlite3.connect(site.home / "rfcr.sqlite3")) as database:
        while status in ("queued", "running") and not site.group.ended():
            time.sleep(0.2)
            [(status, error)] = database.execute(
                "SELECT status, error FROM jobs_job WHERE kind = 'train' ORDER BY id DESC LIMIT 1"
            )
    if status != "done":
        raise RuntimeError(f"The training is {status}. {error}")
    time.sleep(2)  # a job is done a moment before it has given its memory back
