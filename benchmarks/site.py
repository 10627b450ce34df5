"""A throw-away site on loopback, driven as its users drive it: by commands and over HTTP."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.services import free_port, new_database
from conversations.operations.processes import GRACE_SECONDS, ProcessGroup, is_healthy, web_command

ROOT = Path(__file__).parent.parent


class Site:
    def __init__(self, home: Path, **environment: str) -> None:
        """A PYTHONPATH among the variables chooses other code than this."""
        self.home, self.port = home, free_port()
        isolated = {"RFCR_HOME": str(home), "DATABASE_URL": "", "CELERY_BROKER_URL": "", "STORAGE_URL": ""}
        isolated |= {"RFCR_TEXT_MODEL": "none", "PYTHONPATH": str(ROOT)}
        unlimited = {"RFCR_START_RATE": "1000000", "RFCR_API_RATE": "10000000"}
        self.environment = (
            os.environ | isolated | unlimited | {"DJANGO_SETTINGS_MODULE": "rfcr_site.settings"} | environment
        )
        self.group = ProcessGroup(2 * GRACE_SECONDS, env=self.environment)  # `serve` has its own group to stop

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, "-P", "-m", "rfcr_site", *map(str, arguments)]

    def run(self, *arguments: object) -> str:
        """The command's last line."""
        done = subprocess.run(self.command(*arguments), env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.strip().rpartition("\n")[2]

    def measure(self, *arguments: object) -> tuple[float, float]:
        """The command's seconds, and its peak memory in MB."""
        started = time.perf_counter()
        process = subprocess.Popen(self.command(*arguments), env=self.environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments[0]} failed")
        return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    def python(self, code: str) -> str:
        return self.run("shell", "--verbosity=0", "--command", code)

    def serve(self, processes: int = 2) -> None:
        self.group.start("web", web_command("127.0.0.1", self.port, processes))
        deadline = time.monotonic() + 60
        while not is_healthy("127.0.0.1", self.port):
            if time.monotonic() > deadline:
                raise RuntimeError("The web server did not start.")
            time.sleep(0.1)


class Client:
    """One kept-alive connection."""

    def __init__(self, site: Site, key: str = "") -> None:
        self.connection = HTTPConnection("127.0.0.1", site.port, timeout=90)
        self.cookies: dict[str, str] = {}
        self._key = key

    def send(self, method: str, path: str, body: str | None = None, **headers: str) -> tuple[HTTPResponse, bytes]:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        # The server closes a connection that has been idle for 30 seconds, which makes it readable.
        if self.connection.sock and select([self.connection.sock], [], [], 0)[0]:
            self.connection.close()
        self.connection.request(method, path, body and body.encode(), headers)
        response = self.connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie") or ():
            name, _, value = cookie.split(";")[0].strip().partition("=")
            self.cookies[name] = value
        return response, response.read()

    def api(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        headers = {"Authorization": f"Api-Key {self._key}", "Content_Type": "application/json"}
        response, content = self.send(method, path, None if body is None else json.dumps(body), **headers)
        return response.status, json.loads(content) if "json" in response.headers.get("Content-Type", "") else None

    def form(self, path: str, fields: str = "", **headers: str) -> tuple[HTTPResponse, bytes]:
        body = f"csrfmiddlewaretoken={self.cookies['csrftoken']}&{fields}"
        return self.send("POST", path, body, Content_Type="application/x-www-form-urlencoded", **headers)


@contextmanager
def temporary_site(postgres: str = "", redis: str = "", **environment: str) -> Iterator[Site]:
    """On SQLite, or in a new database of the PostgreSQL server at that address. `redis` is a broker's address."""
    with TemporaryDirectory(prefix="rfcr-bench-") as home, new_database(postgres) as database:
        site = Site(Path(home), DATABASE_URL=database, CELERY_BROKER_URL=redis, **environment)
        with site.group:
            yield site
