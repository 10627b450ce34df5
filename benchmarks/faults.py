"""Fifty visitors during an import and a training, then while processes and servers are killed. On loopback only."""

import json
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import Any

import numpy as np

from benchmarks.generated import write_catalog
from benchmarks.report import Figure
from benchmarks.services import Services, running_services
from benchmarks.site import Client, Site, temporary_site
from conversations.operations.processes import worker_command

VISITORS, CONVERSATIONS = 50, 2000
ITEMS, RATINGS = 5000, 200_000
PATIENCE_SECONDS = 240
CATALOG = "/api/v1/catalogs/shop"

_QUEUE_IMPORT = """
from dataclasses import asdict
from conversations.catalog.importing.options import Options
from conversations.catalog.models import Catalog
from conversations.catalog.tasks import IMPORT
from conversations.jobs.queue import enqueue
catalog = Catalog.named("shop")
enqueue(IMPORT, catalog.subject, catalog=catalog.pk, paths={{"ratings": {path!r}}}, options=asdict(Options()))
"""
_STORED = """
import json
from conversations.catalog.models import Catalog, Rating
from conversations.dialogue.models import Turn
from conversations.jobs.models import Job
catalog = Catalog.named("shop")
print(json.dumps({
    "answers": [[str(t.conversation_id), t.number, t.answer] for t in Turn.objects.filter(state="answered")],
    "jobs": list(Job.objects.values_list("kind", "status", "attempt")),
    "versions": catalog.versions.count(),
    "generation": catalog.generation,
    "ratings": Rating.objects.current(catalog).count(),
}))
"""


class Crowd:
    """Visitors who note every answer that the site acknowledges, and try again when it fails them."""

    def __init__(self, site: Site, key: str) -> None:
        self._site, self._key = site, key
        self.acknowledged: list[tuple[str, int, str]] = []
        self.failures: list[str] = []
        self.waits: list[float] = []

    def visit_during(self, events: Callable[[], None], conversations: int) -> int:
        """Holds at least so many conversations, and goes on until the events are over. Returns how many it held."""
        with ThreadPoolExecutor(VISITORS + 1) as pool:
            happening = pool.submit(events)

            def visitor(number: int) -> int:
                client, chance, held = Client(self._site, self._key), random.Random(number), 0
                while held < conversations / VISITORS or not happening.done():
                    self._converse(client, chance)
                    held += 1
                return held

            held = sum(pool.map(visitor, range(VISITORS)))
            happening.result()
        return held

    def call(self, client: Client, path: str, body: object) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (started := time.monotonic()) < deadline:
            try:
                status, content = client.api("POST", path, body)
            except (OSError, HTTPException) as error:
                client.connection.close()
                status, content = 0, type(error).__name__
            if 200 <= status < 300:
                self.waits.append(time.monotonic() - started)
                return content
            self.failures.append(str(status or content))
            time.sleep(0.5)
        raise RuntimeError(f"{path} kept failing: {self.failures[-1]}")

    def _converse(self, client: Client, chance: random.Random) -> None:
        conversation = self.call(client, f"{CATALOG}/conversations/", {"user": str(chance.randrange(3000))})
        while (turn := conversation["turn"])["kind"] != "list":
            answer = chance.choice(["yes", "no", "unsure"])
            conversation = self.call(
                client,
                f"/api/v1/conversations/{conversation['id']}/answers/",
                {"turn": turn["number"], "answer": answer},
            )
            self.acknowledged.append((conversation["id"], turn["number"], answer))
            time.sleep(chance.random() / 2)  # far quicker than people, but it leaves the worker a share of two cores


def run() -> Iterator[Figure]:
    yield from _trial("SQLite", None)
    with running_services() as services:
        yield from _trial("PostgreSQL and Redis", services)


def _trial(name: str, services: Services | None) -> Iterator[Figure]:
    servers = (services.postgres, f"{services.redis}/0") if services else ("", "")
    with temporary_site(*servers, RFCR_HEARTBEAT_SECONDS="1") as site, (site.home / "log").open("w") as log:
        arguments = write_catalog(site.home, ITEMS, RATINGS)
        header, *rows = (site.home / "ratings.csv").read_text().splitlines(keepends=True)
        for part in range(3):
            (site.home / f"{part}.csv").write_text(header + "".join(rows[part::3]))
        site.run("import_catalog", "shop", *arguments[:2], "--ratings", site.home / "0.csv")
        site.run("train", "shop")
        key = site.run("create_api_key", "shop")
        site.group.options["stderr"] = log
        site.serve()
        site.group.start("worker", worker_command())
        crowd, admin = Crowd(site, key), Crowd(site, key)

        def start_jobs(part: int) -> None:
            site.python(_QUEUE_IMPORT.format(path=str(site.home / f"{part}.csv")))
            admin.call(Client(site, key), f"{CATALOG}/training-jobs/", {"force": True})

        def calmly() -> None:
            start_jobs(1)
            _wait_for_jobs(site)

        held = crowd.visit_during(calmly, CONVERSATIONS)
        median, slow = 1000 * np.percentile(crowd.waits, [50, 99])
        yield Figure(
            f"{name}, load: failed requests",
            len(crowd.failures),
            f"{held:,} conversations; median {median:.0f} ms, 99% within {slow:.0f} ms",
            at_most=0,
        )
        yield _answers_kept(f"{name}, load", crowd, _stored(site))

        if services:
            services.crash_redis()
            crowd.visit_during(lambda: start_jobs(2), 4 * VISITORS)
            yield Figure(f"{name}, broker down: failed requests", len(crowd.failures) + len(admin.failures), at_most=0)
            services.start_redis()
        else:
            start_jobs(2)
        crowd.visit_during(lambda: _wreak_havoc(site, services), VISITORS)
        stored = _stored(site)
        yield _answers_kept(f"{name}, faults", crowd, stored)
        done = Counter(kind for kind, status, _ in stored["jobs"] if status == "done")
        wrong = [
            done != {"import": 3, "train": 3},
            stored["versions"] != 3,
            stored["generation"] != 3,
            stored["ratings"] != RATINGS,
        ]
        retries = sum(attempt - 1 for _, _, attempt in stored["jobs"])
        beside = f"jobs restarted {retries} times; requests repeated after {dict(Counter(crowd.failures))}"
        yield Figure(f"{name}, faults: signs of a job stuck or applied twice", sum(wrong), beside, at_most=0)


def _wreak_havoc(site: Site, services: Services | None) -> None:
    _wait_until(lambda: "running" in _statuses(site))
    site.group.kill("worker")
    site.group.start("worker")
    for round_number in range(3):
        time.sleep(4)
        site.group.kill("web")
        time.sleep(0.5)
        site.serve()
        if services and round_number:
            time.sleep(4)
            crash, start = (
                (services.crash_redis, services.start_redis)
                if round_number == 1
                else (services.crash_postgres, services.start_postgres)
            )
            crash()
            time.sleep(2)
            start()
    _wait_for_jobs(site)


def _statuses(site: Site) -> str:
    return site.python(
        "from conversations.jobs.models import Job; print(*Job.objects.values_list('status', flat=True))"
    )


def _wait_for_jobs(site: Site) -> None:
    _wait_until(lambda: not {"queued", "running"} & set(_statuses(site).split()))


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(1)


def _stored(site: Site) -> Any:
    return json.loads(site.python(_STORED))


def _answers_kept(title: str, crowd: Crowd, stored: Any) -> Figure:
    given, found = Counter(crowd.acknowledged), Counter(map(tuple, stored["answers"]))
    wrong = ((given - found) + (found - given)).total()
    return Figure(f"{title}: answers lost, doubled or changed", wrong, f"of {given.total():,} acknowledged", at_most=0)
