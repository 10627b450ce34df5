import secrets
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import connection

from conversations.accounts.models import Role, User
from conversations.catalog.models import Catalog
from conversations.common.commands import SiteCommand, alone
from conversations.common.errors import RefusedError
from conversations.operations.processes import (
    ProcessGroup,
    celery_command,
    health_status,
    service_environment,
    web_command,
    worker_command,
)
from conversations.operations.upkeep import start_dropping_copies

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1", "localhost": "127.0.0.1"}


class Command(SiteCommand):
    help = "Sets the site up if it is new, and runs web and worker until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--web-only", action="store_true", help="when workers and beat run elsewhere")

    def handle(self, *args: Any, host: str, port: int, web_only: bool, **options: Any) -> None:
        _on_stop_signals(signal.default_int_handler)
        host, reachable = "127.0.0.1" if host == "localhost" else host, EVERYWHERE.get(host, host)
        _check_free(host, port)
        with alone("sample"):
            self.load_sample_if_new()

        name = f"[{reachable}]" if ":" in reachable else reachable
        environment = {"ALLOWED_HOSTS": ",".join([*settings.ALLOWED_HOSTS, name])} | service_environment()
        # From here on a signal is only noted. An exception could be lost in a finalizer, or orphan a starting process.
        stops: list[int] = []
        _on_stop_signals(lambda number, _: stops.append(number))
        with TemporaryDirectory() as metrics, ProcessGroup(env=environment) as group:
            group.start("web", web_command(host, port), env=environment | {"PROMETHEUS_MULTIPROC_DIR": metrics})
            # Any answer will do: if the models are lost, it takes a worker and an admin to replace them.
            while not health_status(reachable, port):
                if stops:
                    return
                self.supervise(group)
            if not web_only:
                group.start("worker", worker_command())
                group.start("beat", celery_command("beat"))
            with alone("admin"):
                self.welcome(f"http://{name}:{port}/")
            connection.close()
            start_dropping_copies()
            while not stops:
                self.supervise(group)

    def load_sample_if_new(self) -> None:
        # Once somebody has signed in, having no catalogue may be their choice.
        if not Catalog.objects.exists() and not User.objects.filter(last_login__isnull=False).exists():
            self.say("Loading and training the sample…")
            # In a process of its own, which takes torch's memory with it when it ends.
            if subprocess.run([sys.executable, "-m", "rfcr_site", "load_sample"], stdout=subprocess.DEVNULL).returncode:
                raise RefusedError("The sample could not be loaded.")

    def supervise(self, group: ProcessGroup) -> None:
        time.sleep(0.1)
        for name in group.ended():
            if name == "web":
                raise RefusedError("The web server stopped. Its last lines, above, say why.")
            self.say(f"The {name} stopped, and is being started again.")
            time.sleep(2)
            group.start(name)

    def welcome(self, address: str) -> None:
        self.say(f"RFCR is running at {address}")
        if not User.objects.filter(role=Role.ADMIN).exists():
            password, taken = secrets.token_urlsafe(12), User.objects.filter(username__iexact="admin").exists()
            admin = User.objects.create_superuser(f"admin-{secrets.token_hex(2)}" if taken else "admin", password)
            self.say(
                f"Sign in as the first admin. This is shown only once.\n  Username: {admin}\n  Password: {password}"
            )
        self.say("Ctrl-C stops it.")

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _on_stop_signals(handler: Callable[[int, Any], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def _check_free(host: str, port: int) -> None:
    """The web server shares its port between processes, and would share it with another site without a word."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise RefusedError(
            f"Can't listen on {host}, port {port}: {error}. Choose another with --host or --port."
        ) from error
