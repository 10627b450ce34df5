"""Made-up catalogues of any size, with skewed popularity and some structure to learn."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.arrays import sparse
from engine.data import Dataset
from engine.graph import Graph

TASTES = 50


def generated_ratings(count: int, users: int, items: int, seed: int = 0) -> pd.DataFrame:
    """In random order, with no pair twice. A user's items mostly lie in the slice of the catalogue for their taste."""
    random = np.random.default_rng(seed)
    drawn = int(1.3 * count)
    user = (users * random.random(drawn) ** 1.5).astype(np.int64)
    item = (items * random.random(drawn) ** 2.5).astype(np.int64)
    item = (
        np.where(
            random.random(drawn) < 0.7, item - item % TASTES + (user + random.integers(0, 3, drawn)) % TASTES, item
        )
        % items
    )
    frame = pd.DataFrame({"user": user, "item": item}).drop_duplicates().head(count)
    return frame.assign(
        rating=random.integers(1, 11, len(frame)) / 2, timestamp=random.integers(10**9, 17 * 10**8, len(frame))
    )


def generated_dataset(count: int, users: int, items: int, tags: int = 1000) -> Dataset:
    """Each item has the genre of its slice, which is an opinion, and one tag."""
    frame, rows = generated_ratings(count, users, items), np.arange(items)
    tagged = TASTES + (tags * np.random.default_rng(0).random(items) ** 2).astype(int)
    links = sparse(np.tile(rows, 2), np.append(rows % TASTES // 3, tagged), (items, TASTES + tags))
    is_genre = np.arange(TASTES + tags) < TASTES
    graph = replace(Graph.of(links, is_genre.astype(np.int64)), opinions=is_genre)
    return Dataset(graph, sparse(frame["user"], frame["item"], (users, items), frame["rating"]))


def write_catalog(folder: Path, items: int, ratings: int, tags: int = 1000) -> list[object]:
    """Returns the arguments that import it."""
    random = np.random.default_rng(0)
    ids = pd.Series(np.arange(items)).astype(str)

    def values(prefix: str, distinct: int) -> pd.Series:
        return prefix + pd.Series((distinct * random.random(items) ** 2).astype(int)).astype(str)

    table = {
        "id": ids,
        "title": "Item " + ids,
        "genre": "genre" + pd.Series(np.arange(items) % TASTES // 3).astype(str) + "|" + values("genre", 20),
        "tag": values("theme", tags) + "|" + values("theme", tags) + "|" + values("theme", tags),
    }
    pd.DataFrame(table).to_csv(folder / "items.csv", index=False)
    generated_ratings(ratings, max(ratings // 100, 10), items).to_csv(folder / "ratings.csv", index=False)
    return ["--items", folder / "items.csv", "--ratings", folder / "ratings.csv"]
