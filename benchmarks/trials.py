"""Training on a split and simulating its test pairs, as several benchmarks do."""

from typing import Any

from engine.evaluation.metrics import Estimate
from engine.evaluation.protocols import Simulation
from engine.evaluation.split import Split, sample_pairs
from engine.model import Model
from engine.settings import Settings
from engine.strategy import Strategy
from engine.training import pipeline

NEAR_ZERO = 1e-4  # ε, for a simulated user who never errs


def trained(split: Split, *strategies: str) -> Model:
    return pipeline.model_for(pipeline.start(split.train, split.validation), strategies)


def simulated(
    split: Split, strategy: type[Strategy], model: Model, settings: Settings, sample: int | None = None, **options: Any
) -> dict[str, Estimate]:
    simulation = Simulation(split.train.ratings, split.test, sample_pairs(split.test, sample), **options)
    return simulation.summarise(simulation.run(strategy, model, settings))
