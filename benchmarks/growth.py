"""Ten times the text, and ten times the logged conversations. `scale` has ten times the items and ratings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.generated import write_catalog
from benchmarks.report import Figure, growth
from benchmarks.site import temporary_site

ITEMS, WORDS, VOCABULARY = 20_000, (50, 500), 100_000
CONVERSATIONS = (5000, 50_000)


def run() -> Iterator[Figure]:
    yield from growth(*map(_with_text, WORDS))
    with temporary_site() as site:
        site.run("import_catalog", "movies", datasets.locate("ml-latest-small.zip"), "--publish")
        site.run("train", "movies")
        found = []
        for size in CONVERSATIONS:
            site.python(f"from benchmarks.dashboard_traffic import fill; fill({size})")
            seconds, megabytes = site.measure("train", "movies", "--force")
            found.append({"Learning from conversations, s": seconds, "Learning from conversations, MB": megabytes})
    yield from growth(*found)


def _with_text(words: int) -> dict[str, float]:
    """Without an encoder, which reads only the beginning of a text. Words are as skewed as a language's."""
    random, found = np.random.default_rng(0), dict[str, float]()
    vocabulary = np.array(list(map("".join, random.choice(list("bdfgklmnprstaeiou"), (VOCABULARY, 7)))), object)
    drawn = (VOCABULARY ** random.random((ITEMS, words))).astype(int)
    with temporary_site() as site:
        arguments, path = write_catalog(site.home, ITEMS, 10 * ITEMS), site.home / "items.csv"
        pd.read_csv(path).assign(description=list(map(" ".join, vocabulary[drawn]))).to_csv(path, index=False)
        found["Importing text, s"], found["Importing text, MB"] = site.measure("import_catalog", "big", *arguments)
        found["Training on text, s"], found["Training on text, MB"] = site.measure("train", "big")
    return found
