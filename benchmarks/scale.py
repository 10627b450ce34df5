"""Ten times the data: 100,000 items with a million ratings, and a million items with ten million."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.generated import write_catalog
from benchmarks.report import Figure
from benchmarks.site import Client, Site, temporary_site

SIZES = ((100_000, 1_000_000), (1_000_000, 10_000_000))
ATTRIBUTES = 50_000

Measures = dict[str, float]


def run() -> Iterator[Figure]:
    small, large = (_measure(items, ratings) for items, ratings in SIZES)
    for name in ("Import, s", "Import, MB", "Training, s", "Training, MB", "A turn, ms"):
        yield Figure(
            f"{name}: growth", large[name] / small[name], f"{large[name]:.4g} against {small[name]:.4g}", at_most=12
        )
    turn, product = large["A turn, ms"], large["A product, ms"]
    yield Figure(
        "A turn at a million items, in products of the factors with a vector",
        turn / product,
        f"{turn:.1f} ms against {product:.1f} ms",
        at_most=1,
    )
    if "Copies" in large:
        yield Figure("Copies of the taste factors in two web processes", large["Copies"], at_most=1.05)
    for name in (name for name in large if name.startswith(("/", "POST", "First"))):
        yield Figure(f"{name}, ms", large[name], f"{small[name]:.0f} with a tenth of the data")


def _measure(items: int, ratings: int) -> Measures:
    found: Measures = {}
    with temporary_site(ALLOWED_HOSTS="testserver,127.0.0.1") as site:
        arguments = write_catalog(site.home, items, ratings, tags=ATTRIBUTES)
        found["Import, s"], found["Import, MB"] = site.measure("import_catalog", "big", *arguments, "--publish")
        found["Training, s"], found["Training, MB"] = site.measure("train", "big")
        found |= json.loads(site.python("from benchmarks.interfaces import measure_big; measure_big()"))
        if sys.platform == "linux":
            found["Copies"] = _copies(site)
    return found


def _copies(site: Site) -> float:
    """Proportional set size splits each page of memory between the processes that share it."""
    key, mapped = site.run("create_api_key", "big"), list[list[int]]()
    path = next(site.home.rglob("taste.safetensors"))
    site.serve(processes=2)
    for _ in range(40):
        Client(site, key).api("POST", "/api/v1/catalogs/big/conversations/", {"user": "1"})
        web = site.group.processes["web"].pid
        children = Path(f"/proc/{web}/task/{web}/children").read_text().split()
        pattern = rf"{re.escape(str(path))}\n(?:.*\n)*?Rss: +(\d+) kB\nPss: +(\d+) kB"
        mapped = [
            list(map(int, sizes))
            for child in children
            for sizes in re.findall(pattern, Path(f"/proc/{child}/smaps").read_text())
        ]
        if len(mapped) == 2:
            return sum(share for _, share in mapped) / max(resident for resident, _ in mapped)
    return 2
