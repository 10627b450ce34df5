"""How often the wanted item is found, on every test pair of the published data sets."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.peers import FilteredAls, peer_model
from benchmarks.report import Figure
from benchmarks.trials import NEAR_ZERO, simulated, trained
from engine.conversation import Style
from engine.data import Dataset
from engine.evaluation.protocols import Protocol
from engine.evaluation.split import random_split, subset
from engine.rfcr.strategy import Rfcr
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings

FLOORS = {"MovieLens": 0.46, "Book-Crossing": 0.23, "Anime": 0.62}


def run() -> Iterator[Figure]:
    threadpool_limits(1, "blas")
    yield from _five_questions()
    yield from _real_answers()
    yield from _incomplete_catalogue()
    yield from _multi_round()


def _five_questions() -> Iterator[Figure]:
    for name, load, target in (
        ("MovieLens", datasets.movielens, 0.51),
        ("Book-Crossing", datasets.book_crossing, 0.29),
        ("Anime", datasets.anime, 0.67),
    ):
        splits = [random_split(load(), seed) for seed in range(3)]
        ours = [simulated(split, RfcrPlus, trained(split, RfcrPlus.name), Settings())["hit@10"] for split in splits]
        peer = peer_model(splits[0].train)
        silent, filtered = (simulated(splits[0], FilteredAls, peer, Settings(count))["hit@10"].mean for count in (0, 5))
        beside = f"± {ours[0].margin:.3f}; implicit {silent:.3f}, and {filtered:.3f} filtered by Max Entropy questions"
        yield Figure(f"{name}: hit@10 of rfcr-plus after five questions", ours[0].mean, beside, FLOORS[name])
        yield Figure(f"{name}: the same, mean of three splits", fmean(hits.mean for hits in ours), at_least=target)
    split = random_split(datasets.movielens())
    paper = simulated(split, Rfcr, trained(split, Rfcr.name), Settings())["hit@10"]
    yield Figure("MovieLens: hit@10 of rfcr", paper.mean, f"± {paper.margin:.3f}; the paper 0.0488")


def _incomplete_catalogue() -> Iterator[Figure]:
    """Users answer from the true attributes, but the catalogue has lost three in ten of its items' attributes."""
    whole = datasets.movielens()
    links = whole.graph.links
    thinned = replace(whole.graph, links=subset(links, np.random.default_rng(0).random(links.nnz) >= 0.3))
    split = random_split(Dataset(thinned, whole.ratings))
    model = trained(split, RfcrPlus.name)
    peer = simulated(split, FilteredAls, peer_model(split.train), Settings(), truth=whole.graph)["hit@10"].mean
    ours = simulated(split, RfcrPlus, model, Settings(), truth=whole.graph)["hit@10"].mean
    beside = f"{ours:.3f} against {peer:.3f}"
    yield Figure("MovieLens less 30% of attributes: times filtered implicit's hit@10", ours / peer, beside, 1.35)


def _real_answers() -> Iterator[Figure]:
    split = random_split(datasets.movielens(decades=True))
    screens = simulated(split, RfcrPlus, trained(split, RfcrPlus.name), Settings(2, style=Style.CHOICE))["hit@10"]
    yield Figure("MovieLens with decades: hit@10 after two screens", screens.mean, f"± {screens.margin:.3f}", 0.77)
    split = random_split(datasets.movielens())
    model = trained(split, RfcrPlus.name)
    noisy, unaware = (
        simulated(split, RfcrPlus, model, Settings(10, error_rate=rate), noise=0.1)["hit@10"] for rate in (0.1, 0.02)
    )
    beside = f"± {noisy.margin:.3f} with ε = 0.1; {unaware.mean:.3f} with the default ε"
    yield Figure("MovieLens: hit@10 after ten questions, 10% answered wrongly", noisy.mean, beside, 0.42)


def _multi_round() -> Iterator[Figure]:
    for name, raw_tags, success, turns, poster in (
        ("LastFM", False, 0.96, 6.7, ("; EAR's poster 0.429", "; EAR's poster 12.45")),
        ("LastFM*", True, 0.97, 4.3, ("", "")),
    ):
        split = datasets.lastfm(raw_tags)
        model, settings = trained(split, RfcrPlus.name), Settings(error_rate=NEAR_ZERO)
        results = simulated(split, RfcrPlus, model, settings, protocol=Protocol.MULTI_ROUND)
        rate, length = results["sr@15"], results["average_turns"]
        yield Figure(f"{name}, multi-round, ε near 0: SR@15", rate.mean, f"± {rate.margin:.3f}{poster[0]}", success)
        yield Figure(
            f"{name}, multi-round, ε near 0: turns", length.mean, f"± {length.margin:.2f}{poster[1]}", at_most=turns
        )
