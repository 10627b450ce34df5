import json
from argparse import ArgumentParser
from typing import Any

from conversations.catalog.models import Catalog, QuestionStyle
from conversations.common.commands import SiteCommand, progress_bar
from conversations.experiments.plan import Plan
from conversations.training import data
from conversations.training.conversation_settings import settings_of, style_to_evaluate
from conversations.training.models import TrainingSettings
from engine.evaluation.protocols import Protocol
from engine.evaluation.split import random_split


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
        catalog = Catalog.named(slug)
        name = given["strategy"] or catalog.strategy
        plan = Plan(
            [name],
            [catalog.questions if given["questions"] is None else given["questions"]],
            [given["noise"]],
            given["protocol"],
            given["style"] or style_to_evaluate(catalog, name),
            given["sample"],
            given["seed"],
        )
        from conversations.experiments.measuring import measure  # torch takes seconds to import

        split = random_split(data.read(catalog).dataset(), plan.seed)
        with progress_bar() as show:
            [result] = measure(split, name, plan, settings_of(catalog), TrainingSettings.of(catalog).config(), show)
        if catalog.simulated:
            self.stderr.write("This catalogue's ratings are simulated, so these figures say nothing about quality.")
        metrics = result.pop("metrics")
        if given["json"]:
            means, margins = ({key: estimate[at] for key, estimate in metrics.items()} for at in range(2))
            self.stdout.write(json.dumps(result | {"protocol": plan.protocol, **means, "margins": margins}))
        else:
            self.stdout.write(
                f"{name}, {plan.protocol} protocol, {result['conversations']:,} conversations, 95% intervals"
            )
            for key, estimate in metrics.items():
                self.stdout.write(f"  {key:<14}{estimate}")
