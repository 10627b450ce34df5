"""An answer over HTTP on MovieLens, beside a bare Django POST on the same server."""

import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.site import Client, Site, temporary_site

ROUNDS = 200
CLIENTS = 8
CONVERSATIONS_EACH = 50

Step = Callable[[], bool]  # makes one request, and says whether another follows


def run() -> Iterator[Figure]:
    """Means over whole conversations, so the last answer, which also builds the list, counts in full."""
    archive = datasets.locate("ml-latest-small.zip")
    with temporary_site(DJANGO_SETTINGS_MODULE="benchmarks.bare.settings") as site:
        site.run("import_catalog", "movies", archive, "--publish")
        site.run("train", "movies")
        site.run("migrate", "--run-syncdb")
        site.python("from benchmarks.bare.models import Counter; Counter().save()")
        key = site.run("create_api_key", "movies")
        site.serve()
        yield from _latency(site, key)
        yield from _throughput(site, key)


def _latency(site: Site, key: str) -> Iterator[Figure]:
    kinds = {"bare": _bare, "API": _api_conversation, "page": _page_conversation}
    times: dict[str, list[float]] = {name: [] for name in kinds}
    clients, chance = {name: Client(site, key) for name in kinds}, random.Random(0)
    # The kinds take turns, so that all see the same machine. The first rounds warm the caches.
    for round_number in range(-ROUNDS // 10, ROUNDS):
        for name, begin in kinds.items():
            step, more = begin(clients[name], chance), True
            while more:
                started = time.perf_counter()
                more = step()
                times[name] += [time.perf_counter() - started] * (round_number >= 0)
    bare = 1000 * fmean(times.pop("bare"))
    for name, ours in times.items():
        beside = f"{1000 * fmean(ours):.2f} ms against {bare:.2f} ms"
        yield Figure(f"An answer by {name}, in bare POSTs", 1000 * fmean(ours) / bare, beside, at_most=3)


def _throughput(site: Site, key: str) -> Iterator[Figure]:
    def hold(steps: list[Step]) -> int:
        return sum(1 + sum(iter(step, False)) for step in steps)

    def rate(begin: Callable[[Client, random.Random], Step]) -> float:
        clients, chance = [Client(site, key) for _ in range(CLIENTS)], random.Random(1)
        work = [[begin(client, chance) for _ in range(CONVERSATIONS_EACH)] for client in clients]
        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            return sum(pool.map(hold, work)) / (time.perf_counter() - started)

    bare, ours = (
        fmean(rates) for rates in zip(*((rate(_bare), rate(_api_conversation)) for _ in range(3)), strict=True)
    )
    yield Figure(
        f"Answers a second at {CLIENTS} clients, as a share of bare POSTs",
        ours / bare,
        f"{ours:.0f} against {bare:.0f}",
        1 / 3,
    )


def _bare(client: Client, chance: random.Random) -> Step:
    left = iter(range(4, -1, -1))

    def step() -> bool:
        status, _ = client.api("POST", "/bare/", {"turn": 1, "answer": "yes"})
        assert status == 200
        return next(left) > 0

    return step


def _api_conversation(client: Client, chance: random.Random) -> Step:
    _, conversation = client.api(
        "POST", "/api/v1/catalogs/movies/conversations/", {"user": str(chance.randint(1, 610))}
    )

    def step() -> bool:
        turn = conversation["turn"]
        reply = {"turn": turn["number"], "chosen": chance.choice([[], [chance.choice(turn["attributes"])["id"]]])}
        status, updated = client.api("POST", f"/api/v1/conversations/{conversation['id']}/answers/", reply)
        assert status == 200
        conversation.update(updated)
        return bool(conversation["turn"]["kind"] != "list")

    return step


def _page_conversation(client: Client, chance: random.Random) -> Step:
    """As a guest's browser does it, with htmx."""
    client.cookies.clear()
    client.send("GET", "/c/movies/")
    url, turns = client.form("/c/movies/")[0].headers["Location"], iter(range(1, 100))
    page = client.send("GET", url)[1]

    def step() -> bool:
        nonlocal page
        ticks = [f"chosen={option}" for option in re.findall(r'name="chosen" value="(\d+)"', page.decode())]
        fields = f"turn={next(turns)}&{chance.choice(['answer=none', chance.choice(ticks or ['answer=yes'])])}"
        response, page = client.form(f"{url}answer/", fields, HX_Request="true")
        assert response.status == 200
        return b'class="results"' not in page

    return step
