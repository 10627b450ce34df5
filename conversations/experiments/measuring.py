"""Trains one strategy on a split and simulates a plan's conversations, for the command and for jobs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from django.conf import settings as site

from conversations.common.errors import RefusedError
from conversations.experiments.plan import Plan, Protocol
from conversations.experiments.second_opinion import SecondOpinion, made_up
from engine.arrays import Indices
from engine.conversation import Style
from engine.evaluation import protocols
from engine.evaluation.metrics import estimate
from engine.evaluation.needs import draw_needs, simulate_needs
from engine.evaluation.split import Split, sample_pairs, subset
from engine.registry import strategy_named
from engine.settings import Settings
from engine.training import pipeline
from engine.training.config import Step, TrainingConfig
from engine.training.tensors import giving_back_gpu_memory

TRAINED = 0.3  # of the progress bar
FEWEST_PEOPLE = 10  # intervals count people
SHOPPERS = 1000  # unless a sample is given


@giving_back_gpu_memory()
def measure(
    split: Split,
    name: str,
    plan: Plan,
    settings: Settings,
    config: TrainingConfig,
    report: Callable[[float, str], None],
    second_opinion: SecondOpinion | None = None,
) -> list[dict[str, Any]]:
    """One result for each of the plan's cells. Each metric is a mean and the margin of its 95% interval."""
    split, cells, shoppers = split.for_tuning(plan.seed) if plan.sweep else split, plan.cells(), []
    if plan.protocol == Protocol.SECOND_OPINION:
        second_opinion = second_opinion or made_up(split.train.graph, plan.seed)
    if plan.protocol == Protocol.NEEDS:
        shoppers = draw_needs(split.train.graph, plan.sample or SHOPPERS, plan.seed)
        people = np.arange(len(shoppers))
    else:
        pairs = _pairs(split, plan, second_opinion)
        people = pairs[:, 0]

    def on_step(step: Step) -> None:
        report(TRAINED * step.number / step.total, f"Training {step.part}")

    run = pipeline.start(split.train, split.validation, replace(config, seed=plan.seed), site.RFCR_DEVICE, on_step)
    model, results, hits = pipeline.model_for(run, [name]), list[dict[str, Any]](), []

    def on_progress(done: int) -> None:
        report(TRAINED + (1 - TRAINED) * (len(results) + done / len(people)) / len(cells), f"Simulating {name}")

    for cell in cells:
        varied = {key: value for key, value in cell.items() if key != "noise"}
        strategy, its_settings = strategy_named(name), replace(settings, style=Style(plan.style), **varied)
        if shoppers:
            outcomes = simulate_needs(strategy, model, its_settings, shoppers, on_progress=on_progress)
        else:
            protocol = protocols.Protocol(Protocol.FIXED if second_opinion else plan.protocol)
            truth = second_opinion.truth if second_opinion else None
            simulation = protocols.Simulation(
                split.train.ratings, split.test, pairs, protocol, cell["noise"], plan.seed, truth=truth
            )
            outcomes = simulation.run(strategy, model, its_settings, on_progress)
        metrics = {metric: estimate(values, people) for metric, values in outcomes.items()}
        origin = {"second_opinion": second_opinion.origin} if second_opinion else {}
        results.append({"strategy": name, **cell, "conversations": len(people), **origin, "metrics": metrics})
        hits.append(outcomes[plan.headline])
    if plan.sweep and (best := clearly_best(np.array(hits), people)) is not None:
        results[best]["clearly_best"] = True
    return results


def _pairs(split: Split, plan: Plan, second_opinion: SecondOpinion | None) -> Indices:
    targets = subset(split.test, second_opinion.covered[split.test.indices]) if second_opinion else split.test
    if (people := len(np.unique(sample_pairs(targets)[:, 0]))) < FEWEST_PEOPLE:
        raise RefusedError(
            f"The catalogue has too few ratings to evaluate. Those held out must come from at least {FEWEST_PEOPLE} "
            f"people, and come from {people}."
        )
    return sample_pairs(targets, plan.sample, plan.seed)


def clearly_best(hits: np.ndarray, users: Indices) -> int | None:
    """The row that beats all others on the same conversations. A tie has no best."""
    best = int(hits.mean(axis=1).argmax())
    leads = [estimate(hits[best] - other, users) for other in np.delete(hits, best, axis=0)]
    return best if leads and all(lead.mean > lead.margin for lead in leads) else None
