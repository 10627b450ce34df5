import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from conversations.catalog.models import Catalog, QuestionStyle
from conversations.common.commands import SiteCommand, progress_bar
from conversations.common.errors import RefusedError
from conversations.experiments import second_opinion
from conversations.experiments.plan import Plan, Protocol, usual_protocol, usual_style
from conversations.training import data
from conversations.training.conversation_settings import settings_of
from conversations.training.models import TrainingSettings
from engine.evaluation.split import random_split


class Command(SiteCommand):
    help = (
        "Splits a catalogue's ratings 7:2:1, trains on the first part and simulates a conversation for each test pair."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--strategy", help="by default, the catalogue's")
        parser.add_argument("--protocol", choices=Protocol.values, help="by default fixed, or needs without ratings")
        parser.add_argument(
            "--second-opinion", type=Path, metavar="FILE", help="an items file with the labels that people answer by"
        )
        parser.add_argument("--questions", type=int, help="before the list, unless it is multi-round")
        parser.add_argument("--style", choices=QuestionStyle.values)
        parser.add_argument("--noise", type=float, default=0, help="the share of answers that are wrong")
        parser.add_argument("--sample", type=int, help="simulate this many test pairs instead of all")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, slug: str, **given: Any) -> None:
        catalog = Catalog.named(slug)
        name = given["strategy"] or catalog.strategy
        file = given["second_opinion"]
        protocol = given["protocol"] or (Protocol.SECOND_OPINION.value if file else usual_protocol(catalog))
        if file and protocol != Protocol.SECOND_OPINION:
            raise RefusedError(f"--second-opinion can't be used with the {protocol} protocol.")
        if file and not file.is_file():
            raise RefusedError(f"There is no file {file}.")
        plan = Plan(
            [name],
            [catalog.questions if given["questions"] is None else given["questions"]],
            [given["noise"]],
            protocol,
            given["style"] or usual_style(catalog, [name], protocol),
            given["sample"],
            given["seed"],
        )
        from conversations.experiments.measuring import measure  # torch takes seconds to import

        source, config = data.read(catalog), TrainingSettings.of(catalog).config()
        labels = second_opinion.from_file(file, catalog, source.id_index, source.graph) if file else None
        split = random_split(source.dataset(), plan.seed)
        with progress_bar() as show:
            [result] = measure(split, name, plan, settings_of(catalog), config, show, labels)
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
            if origin := result.get("second_opinion"):
                self.stdout.write(origin)
            for key, estimate in metrics.items():
                self.stdout.write(f"  {key:<14}{estimate}")
