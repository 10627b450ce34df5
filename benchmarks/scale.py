"""A million items with ten million ratings, beside a tenth of that and beside the last release."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.generated import write_catalog
from benchmarks.released import RELEASE, released_site
from benchmarks.report import Figure, growth
from benchmarks.site import Client, Site, temporary_site

SIZES = ((100_000, 1_000_000), (1_000_000, 10_000_000))
ATTRIBUTES = 50_000
GROWING = ("Import, s", "Import, MB", "Training, s", "Training, MB", "A turn, ms")

Measures = dict[str, float]


def run() -> Iterator[Figure]:
    small, large = (_measure(items, ratings) for items, ratings in SIZES)
    yield from growth(*({name: found[name] for name in GROWING} for found in (small, large)))
    for name in ("A turn", "A yes/no turn"):
        turn, product = large[f"{name}, ms"], large["A product, ms"]
        beside = f"{turn:.1f} ms against {product:.1f} ms"
        yield Figure(f"{name} at a million items, in products with the factors", turn / product, beside, at_most=1)
    if "Copies" in large:
        yield Figure("Copies of the taste factors in two web processes", large["Copies"], at_most=1.05)
    for name in (name for name in large if name.startswith(("/", "POST", "First"))):
        yield Figure(f"{name}, ms", large[name], f"{small[name]:.0f} with a tenth of the data")

    yield Figure("Import, MB", large["Import, MB"], at_most=2000)
    with released_site() as site:
        released = _imported_and_trained(site, *SIZES[1])
    for name, target in (("Import, s", 1.5), ("Import, MB", None), ("Training, s", 3), ("Training, MB", 2)):
        beside = f"{large[name]:.4g} against {released[name]:.4g}"
        yield Figure(f"{name}: times less than {RELEASE}", released[name] / large[name], beside, target)


def _measure(items: int, ratings: int) -> Measures:
    with temporary_site(ALLOWED_HOSTS="testserver,127.0.0.1") as site:
        found = _imported_and_trained(site, items, ratings)
        found |= json.loads(site.python("from benchmarks.interfaces import measure_big; measure_big()"))
        if sys.platform == "linux":
            found["Copies"] = _copies(site)
    return found


def _imported_and_trained(site: Site, items: int, ratings: int) -> Measures:
    found: Measures = {}
    arguments = write_catalog(site.home, items, ratings, tags=ATTRIBUTES)
    found["Import, s"], found["Import, MB"] = site.measure("import_catalog", "big", *arguments, "--publish")
    found["Training, s"], found["Training, MB"] = site.measure("train", "big")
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
