"""Trains one strategy on a split and simulates a plan's conversations, for the command and for jobs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from django.conf import settings as site

from conversations.common.errors import RefusedError
from conversations.experiments.plan import Plan
from engine.arrays import Indices
from engine.conversation import Style
from engine.evaluation.metrics import estimate
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.split import Split, sample_pairs
from engine.registry import strategy_named
from engine.settings import Settings
from engine.training import pipeline
from engine.training.config import Step, TrainingConfig

TRAINED = 0.3  # of the progress bar
FEWEST_PEOPLE = 10  # intervals count people


def measure(
    split: Split,
    name: str,
    plan: Plan,
    settings: Settings,
    config: TrainingConfig,
    report: Callable[[float, str], None],
) -> list[dict[str, Any]]:
    """One result for each of the plan's cells. Each metric is a mean and the margin of its 95% interval."""
    split = split.for_tuning(plan.seed) if plan.sweep else split
    held_out = split.test
    if (people := len(np.unique(sample_pairs(held_out)[:, 0]))) < FEWEST_PEOPLE:
        raise RefusedError(
            f"The catalogue has too few ratings to evaluate. Those held out must come from at least {FEWEST_PEOPLE} "
            f"people, and come from {people}."
        )
    pairs, cells = sample_pairs(held_out, plan.sample, plan.seed), plan.cells()

    def on_step(step: Step) -> None:
        report(TRAINED * step.number / step.total, f"Training {step.part}")

    run = pipeline.start(split.train, split.validation, replace(config, seed=plan.seed), site.RFCR_DEVICE, on_step)
    model, results, hits = pipeline.model_for(run, [name]), list[dict[str, Any]](), []

    def on_progress(done: int) -> None:
        report(TRAINED + (1 - TRAINED) * (len(results) + done / len(pairs)) / len(cells), f"Simulating {name}")

    for cell in cells:
        simulation = Simulation(split.train.ratings, held_out, pairs, Protocol(plan.protocol), cell["noise"], plan.seed)
        varied = {key: value for key, value in cell.items() if key != "noise"}
        outcomes = simulation.run(
            strategy_named(name), model, replace(settings, style=Style(plan.style), **varied), on_progress
        )
        results.append(
            {"strategy": name, **cell, "conversations": len(pairs), "metrics": simulation.summarise(outcomes)}
        )
        hits.append(outcomes[plan.headline])
    if plan.sweep and (best := clearly_best(np.array(hits), pairs[:, 0])) is not None:
        results[best]["clearly_best"] = True
    return results


def clearly_best(hits: np.ndarray, users: Indices) -> int | None:
    """The row that beats all others on the same conversations. A tie has no best."""
    best = int(hits.mean(axis=1).argmax())
    leads = [estimate(hits[best] - other, users) for other in np.delete(hits, best, axis=0)]
    return best if leads and all(lead.mean > lead.margin for lead in leads) else None
