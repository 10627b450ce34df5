import json
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from conversations.catalog.models import Catalog, QuestionStyle
from conversations.common.commands import SiteCommand, progress_bar
from conversations.common.errors import RefusedError
from conversations.training import data
from conversations.training.conversing import settings_of
from conversations.training.models import TrainingSettings
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.split import random_split, sample_pairs
from engine.registry import strategy_named


class Command(SiteCommand):
    help = (
        "Splits a catalogue's ratings 7:2:1, trains on the first part and simulates a conversation for each test pair."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--strategy", help="by default, the catalogue's")
        parser.add_argument("--protocol", choices=list(map(str, Protocol)), default=Protocol.FIXED)
        parser.add_argument("--questions", type=int, help="before the list, in the fixed protocol")
        parser.add_argument("--style", choices=QuestionStyle.values)
        parser.add_argument("--noise", type=float, default=0, help="the share of answers that are wrong")
        parser.add_argument("--sample", type=int, help="simulate this many test pairs instead of all")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, slug: str, **given: Any) -> None:
        from engine.training import pipeline  # torch is slow to import

        for name, low, high in (("questions", 0, 30), ("noise", 0, 0.5), ("sample", 1, 10**9), ("seed", 0, 2**31)):
            if given[name] is not None and not low <= given[name] <= high:
                raise RefusedError(f"--{name} must be between {low} and {high:,}.")
        catalog = Catalog.named(slug)
        strategy = strategy_named(given["strategy"] or catalog.strategy)
        split = random_split(data.read(catalog).dataset(), given["seed"])
        pairs = sample_pairs(split.test, given["sample"], given["seed"])
        if not len(pairs):
            raise RefusedError(f"{catalog} has too few ratings to evaluate.")
        with progress_bar() as show:
            show(0, "Training")
            run = pipeline.start(
                split.train, split.validation, TrainingSettings.of(catalog).config(), settings.RFCR_DEVICE
            )
            simulation = Simulation(
                split.train.ratings, split.test, pairs, Protocol(given["protocol"]), given["noise"], given["seed"]
            )
            outcomes = simulation.run(
                strategy,
                pipeline.model_for(run, [strategy.name]),
                settings_of(catalog, questions=given["questions"], style=given["style"]),
                lambda done: show(done / len(pairs), "Simulating"),
            )
        results = simulation.summarise(outcomes)
        if given["json"]:
            about = {"strategy": strategy.name, "protocol": given["protocol"], "conversations": len(pairs)}
            margins = {name: result.margin for name, result in results.items()}
            self.stdout.write(
                json.dumps(about | {name: result.mean for name, result in results.items()} | {"margins": margins})
            )
        else:
            self.stdout.write(f"{strategy.name}, {given['protocol']} protocol, {len(pairs):,} conversations")
            for name, result in results.items():
                self.stdout.write(f"  {name:<14}{result}")
