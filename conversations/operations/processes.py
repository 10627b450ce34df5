"""The commands that start web and worker processes, and a group of them that stops as one."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Any, Self

GRACE_SECONDS = 4


def web_command(
    host: str, port: int, processes: int | None = None, application: str = "rfcr_site.wsgi:application"
) -> list[str]:
    processes = processes or int(os.environ.get("RFCR_WEB_PROCESSES") or min(os.cpu_count() or 1, 4))
    options = {"interface": "wsgi", "host": host, "port": port, "workers": processes, "blocking-threads": 4}
    flags = ["--no-ws", "--respawn-failed-workers", "--log-level=warning", "--workers-kill-timeout=3"]
    return [
        sys.executable,
        "-m",
        "granian",
        *(f"--{name}={value}" for name, value in options.items()),
        *flags,
        application,
    ]


def celery_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "celery", "--quiet", "--app=rfcr_site.celery", *arguments]


def worker_command(queues: str = "default,training") -> list[str]:
    return celery_command("worker", f"--queues={queues}", "--without-gossip", "--without-mingle", "--without-heartbeat")


def service_environment() -> dict[str, str]:
    """Long-running processes log what they do. Commands have their own output instead."""
    return dict(os.environ) | {"RFCR_LOG_LEVEL": os.environ.get("RFCR_LOG_LEVEL") or "INFO"}


def become(command: list[str]) -> None:
    os.execve(command[0], command, service_environment())


def is_healthy(host: str, port: int) -> bool:
    return health_status(host, port) == 200


def health_status(host: str, port: int) -> int | None:
    """The status with which /healthz answers, if it does."""
    client = HTTPConnection(host, port, timeout=10)
    try:
        client.request("GET", "/healthz")
        return client.getresponse().status
    except (OSError, HTTPException):
        return None
    finally:
        client.close()


class ProcessGroup:
    def __init__(self, grace: float = GRACE_SECONDS, **popen_options: Any) -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._commands: dict[str, Sequence[str]] = {}
        self._grace, self.options = grace, popen_options

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in self.processes:
            self._signal(name, signal.SIGTERM)
        deadline = time.monotonic() + self._grace
        for name, process in self.processes.items():
            # A worker would finish its job first. Cut short, the job is retried at the next start.
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(max(deadline - time.monotonic(), 0))
            self.kill(name)

    def start(self, name: str, command: Sequence[str] | None = None, **popen_options: Any) -> None:
        """With no command, starts it again."""
        self._commands[name] = command or self._commands[name]
        # In a process group of its own, so that its children can be stopped with it.
        self.processes[name] = subprocess.Popen(
            self._commands[name], stdin=subprocess.DEVNULL, process_group=0, **self.options | popen_options
        )

    def kill(self, name: str) -> None:
        self._signal(name, signal.SIGKILL)
        self.processes[name].wait()

    def ended(self) -> list[str]:
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def _signal(self, name: str, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.processes[name].pid, number)
