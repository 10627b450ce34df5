"""A whole retraining of MovieLens with its texts already encoded, beside the last release's, which had no texts."""

import json
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks import datasets
from benchmarks.released import RELEASE, released_site
from benchmarks.report import Figure
from benchmarks.site import Site, temporary_site
from engine.evaluation.metrics import estimate
from engine.text.encoder import DEFAULT_MODEL

ROUNDS = 3
SPLITS = 3

# Both versions must be able to run these.
_AS_A_WORKER = """
import io, time
from django.core.management import call_command
for _ in range(3):
    started = time.perf_counter()
    call_command("train", "movies", stdout=io.StringIO())
print(time.perf_counter() - started)
"""
_HITS = """
import json
from benchmarks import datasets, trials
from engine.evaluation.protocols import Simulation
from engine.evaluation.split import random_split, sample_pairs
from engine.model import Model
from engine.registry import STRATEGIES
split = random_split(datasets.movielens(), {seed})
taste, *_ = trials.trained(split, "rfcr-plus").parts.values()
model, pairs = Model(split.train.graph, [taste]), sample_pairs(split.test)
simulation = Simulation(split.train.ratings, split.test, pairs)
hits = simulation.run(STRATEGIES["rfcr-plus"], model, trials.Settings())["hit@10"]
print(json.dumps([*pairs.T.tolist(), hits]))
"""


def run() -> Iterator[Figure]:
    """The versions take turns. An admin waits for a worker, which has its libraries loaded, unlike a command."""
    archive = datasets.locate("ml-latest-small.zip")
    datasets.encoder()
    with temporary_site(RFCR_TEXT_MODEL=DEFAULT_MODEL) as ours, released_site() as released:
        sites = ours, released
        for site in sites:
            site.run("import_catalog", "movies", archive, "--publish")
            site.run("train", "movies")
        rounds = [
            [(float(site.python(_AS_A_WORKER)), site.measure("train", "movies")[0]) for site in sites]
            for _ in range(ROUNDS)
        ]
        for place, (name, target) in enumerate((("In a running worker", 2.5), ("By command", None))):
            new, old = (median(times[place] for times in column) for column in zip(*rounds, strict=True))
            yield Figure(f"{name}: times faster than {RELEASE}", old / new, f"{new:.2f} s against {old:.2f} s", target)
        yield _quality(ours, released)


def _quality(ours: Site, released: Site) -> Figure:
    """On the same test pairs, with genres and tags as facts, as they were in the release."""
    new, old = (
        np.hstack([json.loads(site.python(_HITS.format(seed=seed))) for seed in range(SPLITS)])
        for site in (ours, released)
    )
    assert (new[:2] == old[:2]).all()
    change = estimate(new[2] - old[2], new[0].astype(int))
    beside = f"± {change.margin:.4f}; {new[2].mean():.4f} against {old[2].mean():.4f}"
    return Figure(f"Change in hit@10 after five questions, over {SPLITS} splits", change.mean, beside, 0)
