"""Fifty visitors during an import, a training, erasures and a backup, then while processes and servers are killed.

On loopback only.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.audit import Stored, answers_kept, erased_stay_gone, files_applied, ratings_kept
from benchmarks.crowd import CATALOG, PATIENCE_SECONDS, VISITORS, Crowd, Pair, Said
from benchmarks.generated import write_catalog
from benchmarks.report import Figure
from benchmarks.services import Services, running_services
from benchmarks.site import Client, Site, temporary_site
from conversations.operations.processes import worker_command

CONVERSATIONS = 2000
ITEMS, RATINGS = 5000, 200_000
ERASABLE = [str(user) for user in range(100, 300)]  # each has ratings in every file

_QUEUE_IMPORT = """
from dataclasses import asdict
from conversations.catalog.importing.options import Options
from conversations.catalog.models import Catalog
from conversations.catalog.tasks import IMPORT
from conversations.jobs.queue import enqueue
catalog = Catalog.named("shop")
enqueue(IMPORT, catalog.subject, catalog=catalog.pk, paths={{"ratings": {path!r}}}, options=asdict(Options()))
"""

# The first job of each kind prepared the site. A new process would start too late to catch the second.
_BACK_UP_DURING = """
import time
from django.core.management import call_command
from conversations.jobs.models import Job
deadline = time.monotonic() + {patience}
while Job.objects.filter(kind={kind!r}).exclude(status="queued").count() < 2 and time.monotonic() < deadline:
    time.sleep(0.05)
began = time.time()
call_command("backup", {path!r})
print(began)
"""


def run() -> Iterator[Figure]:
    yield from _trial("SQLite", None)
    with running_services() as services:
        yield from _trial("PostgreSQL and Redis", services)


def _trial(name: str, services: Services | None) -> Iterator[Figure]:
    servers = (services.postgres, f"{services.redis}/0") if services else ("", "")
    with temporary_site(*servers, RFCR_HEARTBEAT_SECONDS="1") as site, (site.home / "log").open("w") as log:
        arguments = write_catalog(site.home, ITEMS, RATINGS)
        files = _split_ratings(site.home)
        site.run("import_catalog", "shop", *arguments[:2], "--ratings", site.home / "0.csv")
        site.run("train", "shop")
        key = site.run("create_api_key", "shop")
        site.group.options["stderr"] = log
        site.serve()
        site.group.start("worker", worker_command())
        crowd, admin = Crowd(site, key), Crowd(site, key)
        backups_began: dict[str, float] = {}  # by the kind of job

        def queue_import(part: int) -> None:
            site.python(_QUEUE_IMPORT.format(path=str(site.home / f"{part}.csv")))

        def queue_training() -> None:
            admin.call(Client(site, key), "POST", f"{CATALOG}/training-jobs/", {"force": True})

        def back_up_during(kind: str) -> None:
            code = _BACK_UP_DURING.format(kind=kind, path=str(site.home / f"{kind}.zip"), patience=PATIENCE_SECONDS)
            backups_began[kind] = float(site.python(code))

        def calmly() -> None:
            with ThreadPoolExecutor(3) as pool:
                backups = [pool.submit(back_up_during, kind) for kind in ("import", "train")]
                queue_import(1)
                queue_training()
                jobs = pool.submit(_wait_for_jobs, site)
                crowd.erase(ERASABLE, until=jobs.done)
            for work in (*backups, jobs):
                work.result()

        def start_last_jobs() -> None:
            queue_import(2)
            queue_training()

        # The crowd rates pairs that the file being imported has too.
        held = crowd.visit_during(calmly, CONVERSATIONS, _staying(files[1]))
        stored, title = Stored.read(site, ERASABLE), f"{name}, load"
        median, slow = 1000 * np.percentile(crowd.waits, [50, 99])
        beside = f"{held:,} conversations; median {median:.0f} ms, 99% within {slow:.0f} ms"
        yield Figure(f"{title}: failed requests", len(crowd.failures) + len(admin.failures), beside, at_most=0)
        yield answers_kept(title, crowd, stored)
        yield ratings_kept(title, crowd, stored)
        yield erased_stay_gone(title, crowd, stored)
        in_place = [pair for pair in files[0] + files[1] if pair[0] not in crowd.erased]
        yield files_applied(title, stored, in_place, rounds=2)
        for kind, began in backups_began.items():
            earlier = {pair: said for pair, said in crowd.ratings.items() if crowd.rated_at[pair] < began}
            yield _backup_restores(f"{title}, {kind}", site.home / f"{kind}.zip", servers[0], key, earlier)

        if services:
            services.crash_redis()
            crowd.visit_during(start_last_jobs, 4 * VISITORS, _staying(files[2]))
            yield Figure(f"{name}, broker down: failed requests", len(crowd.failures) + len(admin.failures), at_most=0)
            services.start_redis()
        else:
            start_last_jobs()
        crowd.visit_during(lambda: _wreak_havoc(site, services), VISITORS, _staying(files[2]))
        stored, title = Stored.read(site, ERASABLE), f"{name}, faults"
        yield Figure(f"{title}: requests repeated", len(crowd.failures), f"after {dict(Counter(crowd.failures))}")
        yield answers_kept(title, crowd, stored)
        yield ratings_kept(title, crowd, stored)
        yield files_applied(title, stored, in_place + files[2], rounds=3)


def _split_ratings(home: Path) -> list[list[Pair]]:
    """Writes the generated ratings as three files, and returns the pairs of each."""
    ratings = pd.read_csv(home / "ratings.csv", dtype=str)
    parts = [ratings[number::3] for number in range(3)]
    for number, part in enumerate(parts):
        part.to_csv(home / f"{number}.csv", index=False)
    return [list(zip(part["user"], part["item"], strict=True)) for part in parts]


def _staying(pairs: list[Pair]) -> list[Pair]:
    erasable = set(ERASABLE)
    return [pair for pair in pairs if pair[0] not in erasable]


def _backup_restores(title: str, backup: Path, postgres: str, key: str, acknowledged: dict[Pair, Said]) -> Figure:
    """Into a new site, which must have the ratings from before the backup began, and hold a conversation."""
    with temporary_site(postgres) as site, (site.home / "log").open("w") as log:
        site.run("restore", backup)
        stored = Stored.read(site, ERASABLE)
        site.group.options["stderr"] = log
        site.serve(processes=1)
        status, _ = Client(site, key).api("POST", f"{CATALOG}/conversations/", {"user": "0"})
    under_way = ", ".join(f"{job.kind} {job.status}" for job in stored.jobs if not job.finished) or "no job under way"
    beside = f"of {len(acknowledged):,} earlier ratings and a new conversation; taken with {under_way}"
    missing = stored.lacks(acknowledged) + (status != 201)
    return Figure(f"{title}: missing from the restored backup", missing, beside, at_most=0)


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
