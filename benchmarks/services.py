"""Throw-away PostgreSQL and Redis servers on loopback, from the programs installed on this machine.

`python -m benchmarks.services COMMAND…` runs a command with both, and with the variables that point the tests at them.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.datasets import MissingDataError
from conversations.operations.processes import ProcessGroup


class Services:
    def __init__(self, folder: Path, group: ProcessGroup) -> None:
        programs = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), *filter(None, [shutil.which("pg_ctl")])]
        if not programs or not shutil.which("redis-server"):
            raise MissingDataError("Install PostgreSQL and Redis (on Debian: postgresql and redis-server).")
        self._pg_ctl, self._data, self._group = str(programs[-1]), folder / "data", group
        self._ports, password = (free_port(), free_port()), secrets.token_hex(12)
        self.postgres = f"postgres://rfcr:{password}@127.0.0.1:{self._ports[0]}/postgres"
        self.redis = f"redis://127.0.0.1:{self._ports[1]}"
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        (folder / "password").write_text(password)
        self._control(
            "init",
            "-o",
            f"--username=rfcr --pwfile={folder / 'password'} --auth=scram-sha-256 --encoding=UTF8 --no-sync",
        )

    def start_postgres(self) -> None:
        options = f"-p {self._ports[0]} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._control("start", "-l", str(self._data / "log"), "-o", options)

    def crash_postgres(self) -> None:
        """With no checkpoint, so that it must recover from its log."""
        self._control("stop", "--mode=immediate")

    def start_redis(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self._ports[1]), "--save", ""]
        self._group.start("redis", command, stdout=subprocess.DEVNULL)
        time.sleep(0.3)

    def crash_redis(self) -> None:
        self._group.kill("redis")

    def _control(self, *arguments: str) -> None:
        subprocess.run([self._pg_ctl, *arguments, "--silent", "-D", self._data], user=self._user, cwd="/", check=True)


@contextmanager
def running_services() -> Iterator[Services]:
    with TemporaryDirectory(prefix="rfcr-services-") as folder, ProcessGroup() as group:
        services = Services(Path(folder), group)
        services.start_postgres()
        try:
            services.start_redis()
            yield services
        finally:
            with suppress(subprocess.CalledProcessError):
                services.crash_postgres()


@contextmanager
def new_database(server: str) -> Iterator[str]:
    """Its address; or nothing, if no server is named."""
    if not server:
        yield ""
        return
    name = f"rfcr_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{server.rpartition('/')[0]}/{name}"
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


if __name__ == "__main__":
    with running_services() as running:
        addresses = {"RFCR_TEST_DATABASE_URL": running.postgres, "RFCR_TEST_BROKER_URL": running.redis}
        status = subprocess.run(sys.argv[1:], env=os.environ | addresses).returncode
    sys.exit(status)
