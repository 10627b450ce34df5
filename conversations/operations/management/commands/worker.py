from argparse import ArgumentParser
from typing import Any

from conversations.common.commands import SiteCommand
from conversations.operations.processes import become, worker_command


class Command(SiteCommand):
    help = "Runs a worker alone. `serve` starts one itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default="default,training", help="`training` alone suits a machine with a GPU")

    def handle(self, *args: Any, queues: str, **options: Any) -> None:
        become(worker_command(queues))
