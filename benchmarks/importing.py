"""Importing a million ratings, beside a bare executemany into the same table."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import pandas as pd

from benchmarks.generated import write_catalog
from benchmarks.report import Figure, seconds
from benchmarks.site import temporary_site
from conversations.common.bulk import chunks

RATINGS, ITEMS = 1_000_000, 20_000
INSERT = (
    "INSERT INTO catalog_rating (since, profile_id, item_id, value, reaction, timestamp) VALUES (1, ?, ?, ?, '', ?)"
)


def run() -> Iterator[Figure]:
    """The import's time is the whole command: starting, parsing, checking and storing. The bare rows are in memory."""
    with temporary_site() as site:
        arguments = write_catalog(site.home, ITEMS, RATINGS)
        site.run("import_catalog", "big", *arguments[:2])
        ours, memory = site.measure("import_catalog", "big", *arguments[2:])
        again, _ = site.measure("import_catalog", "big", *arguments[2:])
        rows = list(pd.read_csv(site.home / "ratings.csv").itertuples(index=False, name=None))
        with closing(sqlite3.connect(site.home / "rfcr.sqlite3")) as database:
            database.executescript("DELETE FROM catalog_rating; VACUUM; PRAGMA cache_size=-65536")

            def insert() -> None:
                for chunk in chunks(rows, 10_000):
                    with database:
                        database.executemany(INSERT, chunk)

            bare = seconds(insert)
    yield Figure("Import, in bare executemany times", ours / bare, f"{ours:.1f} s against {bare:.1f} s", at_most=2)
    yield Figure("Its peak memory, MB", memory, at_most=1000)
    yield Figure("The same file again, seconds", again)
