"""The film catalogue before anyone has rated it, with TMDB's vote counts as its popularity column."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.trials import simulated, trained
from engine.arrays import Floats
from engine.data import Dataset
from engine.evaluation.metrics import Estimate
from engine.evaluation.split import Split, random_split, subset
from engine.graph import Graph
from engine.merits import Merit
from engine.numbers import Ask
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings


def run() -> Iterator[Figure]:
    threadpool_limits(1, "blas")
    wanted = random_split(datasets.movielens(decades=True)).test
    votes, average = {Merit.POPULARITY: tmdb("vote_count")}, {Merit.QUALITY: tmdb("vote_average")}
    counted = subset(wanted, ~np.isnan(votes[Merit.POPULARITY])[wanted.indices])
    for name, targets in (("any film", wanted), ("films with a vote count", counted)):
        flat, popular, both = (hits(columns, targets) for columns in ({}, votes, votes | average))
        beside = f"± {popular.margin:.3f}; {flat.mean:.3f} with no such column, {both.mean:.3f} with quality too"
        yield Figure(f"No ratings, a popularity column: hit@10 for {name}", popular.mean, beside, 0.22)


def hits(columns: dict[Merit, Floats], wanted: csr_array) -> Estimate:
    """After five questions. The films are shuffled as the site would, since MovieLens's order favours the famous."""
    graph = with_merits(datasets.movielens(decades=True).graph, columns)
    order = np.random.default_rng(0).permutation(graph.item_count)
    graph = replace(graph, links=graph.links[order], numbers=graph.numbers[:, order])
    nothing = csr_array(wanted.shape, dtype=np.float32)
    split = Split(Dataset(graph, nothing), nothing, wanted[:, order].sorted_indices())
    return simulated(split, RfcrPlus, trained(split, RfcrPlus.name), Settings())["hit@10"]


def tmdb(column: str) -> Floats:
    """For each of MovieLens's films, in their order. It is NaN for those that TMDB's file lacks."""
    with zipfile.ZipFile(datasets.locate("ml-latest-small.zip")) as archive:
        ids = pd.read_csv(archive.open("ml-latest-small/links.csv"))["tmdbId"]
    records = pd.read_csv(datasets.locate("top10K-TMDB-movies.csv"), index_col="id")
    return ids.map(records[column]).to_numpy(float)


def with_merits(graph: Graph, columns: dict[Merit, Floats]) -> Graph:
    return replace(
        graph,
        number_facets=graph.facets.max() + 1 + np.arange(len(columns)),
        numbers=np.reshape(list(columns.values()), (len(columns), graph.item_count)),
        asks=np.full(len(columns), Ask.RANGES),
        span_ends=np.full(len(columns), -1),
        merits=np.array(list(columns), np.int64),
    )
