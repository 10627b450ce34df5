"""Trains each method on one data set, with a small grid on validation, and keeps every result on disk."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.trials import NEAR_ZERO
from engine.arrays import Indices
from engine.collaborative.embeddings import LightGcnVectors, NcfVectors, NgcfVectors
from engine.collaborative.training import models
from engine.collaborative.training.ranking import Ranker
from engine.ear.acting import Acting
from engine.ear.embeddings import EarFm, FpanVectors, PlainFm
from engine.ear.policies import Policy
from engine.ear.training import estimators
from engine.evaluation.metrics import Estimate
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.split import Split, sample_pairs
from engine.model import Model
from engine.part import Part
from engine.rfcr.qmf import Qmf
from engine.rfcr.strategy import Rfcr
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings
from engine.strategy import Strategy
from engine.training import pipeline
from engine.training.config import TrainingConfig
from engine.training.run import Run

RESULTS = Path("bench-results").resolve()
CONVERSATIONS = 1000
L2_GRID = (0.0002, 0.002, 0.02)
POLICY_RATES = (0.0003, 0.001, 0.003)
QMF_RATES = (0.001, 0.01, 0.1)
RANKERS: dict[type[Part], type[Ranker[Any]]] = {
    NcfVectors: models.NcfTrainer,
    NgcfVectors: models.NgcfTrainer,
    LightGcnVectors: models.LightGcnTrainer,
    PlainFm: estimators.FmTrainer,
    EarFm: estimators.MultiTaskFmTrainer,
    FpanVectors: estimators.FpanTrainer,
}

Results = dict[str, Estimate]
Fit = Callable[[float], tuple[Part, Callable[[], float]]]  # from a value of the grid to a part and its validation


class Lab:
    """`rfcr-plus` is always trained and measured afresh. Delete bench-results/ after changing any other method."""

    def __init__(self, name: str, split: Split, protocol: Protocol) -> None:
        self.name, self.split, self.protocol = name, split, protocol
        self.choices: dict[str, dict[str, float]] = {}  # by part: the grid's best value, and its seconds to train
        self._folder = RESULTS / "cache" / name
        self._folder.mkdir(parents=True, exist_ok=True)
        self._parts: dict[type[Part], Part] = {}

    def test(
        self, strategy: type[Strategy], pairs: Indices | None = None, model: Model | None = None, **settings: Any
    ) -> Results:
        pairs = sample_pairs(self.split.test, CONVERSATIONS) if pairs is None else pairs
        simulation = Simulation(self.split.train.ratings, self.split.test, pairs, self.protocol)
        path = (
            self._folder
            / f"{strategy.name}-{len(pairs)}{''.join(f'-{key}={value}' for key, value in settings.items())}.json"
        )
        if strategy is RfcrPlus or not path.exists():
            if self.protocol == Protocol.MULTI_ROUND:
                settings["error_rate"] = NEAR_ZERO
            outcomes = simulation.run(strategy, model or self.model(strategy), Settings(**settings))
            path.write_text(json.dumps(simulation.summarise(outcomes)))
        return {metric: Estimate(*values) for metric, values in json.loads(path.read_text()).items()}

    def validate(self, strategy: type[Strategy], model: Model, protocol: Protocol) -> Results:
        split = self.split
        simulation = Simulation(split.train.ratings, split.validation, sample_pairs(split.validation, 500), protocol)
        return simulation.summarise(simulation.run(strategy, model, Settings()))

    def model(self, strategy: type[Strategy]) -> Model:
        """With the parts that yes/no questions need."""
        kinds = strategy.needs[:2] if issubclass(strategy, Acting) else strategy.needs
        for kind in kinds:
            if kind not in self._parts:
                self._parts[kind] = self._trained(kind, strategy)
        return Model(self.split.train.graph, (self._parts[kind] for kind in kinds))

    def seconds(self, strategy: type[Strategy]) -> float:
        return sum(self.choices[kind.name]["seconds"] for kind in self.model(strategy).parts)

    def ranker(self, ranker: type[Ranker[Any]], name: str) -> Any:
        def fit(l2: float) -> tuple[Part, Callable[[], float]]:
            part, score = ranker(self.run(ranker=replace(TrainingConfig().ranker, regularisation=l2))).fit()
            return part, lambda: score

        return self.best(name, ranker.kind, L2_GRID, fit)

    def policy(
        self, strategy: type[Strategy], name: str, train: Callable[[Run], Part], rates: tuple[float, ...]
    ) -> Part:
        def fit(rate: float) -> tuple[Part, Callable[[], float]]:
            part = train(self.run(policy=replace(TrainingConfig().policy, learning_rate=rate)))
            model = Model(self.split.train.graph, [self._parts[strategy.needs[0]], part])
            return part, lambda: self.validate(strategy, model, Protocol.MULTI_ROUND)["sr@15"].mean

        return self.best(name, strategy.needs[1], rates, fit)

    def best(self, name: str, kind: type[Part], grid: tuple[float, ...], fit: Fit) -> Part:
        path, note = self._folder / f"{name}.safetensors", self._folder / f"{name}.choice"
        if kind in RfcrPlus.needs or not note.exists():
            trials = []
            for value in grid:
                started = time.perf_counter()
                trials.append((*fit(value), {"value": value, "seconds": time.perf_counter() - started}))
            part, _, choice = max(trials, key=lambda trial: trial[1]()) if len(grid) > 1 else trials[0]
            path.write_bytes(part.to_bytes())
            note.write_text(json.dumps(choice))
        self.choices[name] = json.loads(note.read_text())
        return kind.load(path)

    def run(self, **config: Any) -> Run:
        """It reuses the parts that are already trained."""
        run = pipeline.start(self.split.train, self.split.validation, TrainingConfig(**config))
        run.trainers = run.trainers | {kind: partial(lambda part, _: part, part) for kind, part in self._parts.items()}
        return run

    def _trained(self, kind: type[Part], strategy: type[Strategy]) -> Part:
        if kind in RANKERS:
            part: Part = self.ranker(RANKERS[kind], kind.name)
            return part
        if issubclass(kind, Policy):
            # The fixed protocol leaves a policy nothing to choose but the order of its questions.
            rates = POLICY_RATES if self.protocol == Protocol.MULTI_ROUND else POLICY_RATES[1:2]
            return self.policy(strategy, kind.name, pipeline.TRAINERS[kind], rates)
        if kind is Qmf:
            return self.best(kind.name, kind, QMF_RATES, self._fit_qmf)
        return self.best(kind.name, kind, (0,), lambda _: (self.run().part(kind), float))

    def _fit_qmf(self, rate: float) -> tuple[Part, Callable[[], float]]:
        qmf = self.run(qmf=replace(TrainingConfig().qmf, learning_rate=rate)).part(Qmf)
        return qmf, lambda: self.validate(Rfcr, Model(self.split.train.graph, [qmf]), Protocol.FIXED)["ndcg@10"].mean
