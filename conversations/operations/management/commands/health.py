import socket
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from conversations.common.commands import SiteCommand
from conversations.common.errors import RefusedError
from conversations.jobs.models import Worker, presumed_dead_before
from conversations.operations.processes import is_healthy
from conversations.operations.upkeep import beat_lives
from conversations.text import status


class Command(SiteCommand):
    help = "Exits with 0 if this machine's web server or worker, or the site's beat, is alive."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", nargs="?", choices=["web", "worker", "beat"], help="by default, all three")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, process: str | None, port: int, **options: Any) -> None:
        workers = Worker.objects.filter(
            name__startswith=f"{socket.gethostname()}:", seen_at__gte=presumed_dead_before()
        )
        checks: dict[str, Callable[[], bool]] = {
            "web": lambda: is_healthy("127.0.0.1", port),
            "worker": workers.exists,
            "beat": beat_lives,
        }
        if silent := [name for name, lives in checks.items() if process in (None, name) and not lives()]:
            raise RefusedError(" ".join(f"The {name} gives no sign of life." for name in silent))
        if not process:
            self.stdout.write("The web server, the worker and the beat are alive.")
        if problem := status.problem():
            self.stderr.write(problem)  # the site works without it, so this is no reason to restart anything
