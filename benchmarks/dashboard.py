"""The analyst's pages with 10,000 and with 100,000 conversations, over 90 days of MovieLens."""

import json
from collections.abc import Iterator

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.site import temporary_site

SIZES = (10_000, 100_000)


def run() -> Iterator[Figure]:
    archive = datasets.locate("ml-latest-small.zip")
    with temporary_site(ALLOWED_HOSTS="testserver") as site:
        site.run("import_catalog", "movies", archive, "--publish")
        site.run("train", "movies")
        small, large = json.loads(site.python(f"from benchmarks.dashboard_traffic import measure; measure({SIZES})"))
    for page, (seconds, queries) in large["pages"].items():
        before, queries_before = small["pages"][page]
        beside = f"{1000 * seconds:.0f} ms and {queries} queries, against {1000 * before:.0f} ms and {queries_before}"
        yield Figure(f"{page}: times slower", seconds / before, beside, at_most=3)
    yield Figure("The slowest page, seconds", max(seconds for seconds, _ in large["pages"].values()), at_most=1)
    yield Figure(
        "Pages whose number of queries grew",
        sum(large["pages"][page][1] > measured[1] for page, measured in small["pages"].items()),
        at_most=0,
    )
    yield Figure("Conversations counted a second, in the background", large["counted_a_second"])
