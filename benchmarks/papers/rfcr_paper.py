"""The RFCR paper's experiments, under its fixed protocol."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from benchmarks import datasets
from benchmarks.papers.document import Document
from benchmarks.papers.lab import Lab, Results
from benchmarks.report import Figure
from benchmarks.trials import simulated
from engine.evaluation.protocols import Protocol
from engine.evaluation.split import random_split, sample_pairs, subset
from engine.registry import STRATEGIES
from engine.rfcr.strategy import Rfcr
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings

METRICS = ("hit@10", "recall@10", "map@10", "mrr", "ndcg@10")
HEADER = ["hit@10", "Recall", "MAP", "MRR", "NDCG"]
CONVERSATIONAL = ("rfcr-plus", "rfcr", "max-entropy", "qrec", "ear", "scpr", "fpan")
QUESTION_COUNTS = (5, 10, 15, 20)
TASTE_WEIGHTS = (0, 1, 3, 10, 30, 100)
PAPER_BEST = {"hit@10": 0.0488, "recall@10": 0.0281, "map@10": 0.1273, "mrr": 0.4470, "ndcg@10": 0.2536}
# On MovieLens, from Tables 4 to 9: SR@10, NDCG@10 and minutes to train.
PAPER = {
    "rfcr": (".0488", ".2536", "23"),
    "rfcr-r-l": ("", ".1708", ""),
    "rfcr-r-g": ("", ".1565", ""),
    "rfcr-w-l": ("", ".0310", ""),
    "rfcr-w-g": ("", ".0330", ""),
    "rfcr-linucb": ("", ".2266", ""),
    "rfcr-conts": ("", ".0404", ""),
    "max-entropy": (".0281", ".0445", "36"),
    "qrec": (".0313", ".0625", "41"),
    "ear": (".0232", ".0465", "40"),
    "scpr": (".0281", ".0648", "80"),
    "fpan": (".0360", ".0768", "40"),
    "ncf": ("", ".0533", ""),
    "ngcf": ("", ".0631", ""),
    "lightgcn": ("", ".0659", ""),
}
PAPER_COLD_NDCG = {5: ".2159", 10: ".1477", 15: ".2016", 20: ".1455"}


def reproduce(document: Document) -> Iterator[Figure]:
    labs = [
        Lab(name, random_split(load()), Protocol.FIXED)
        for name, load in (
            ("MovieLens", datasets.movielens),
            ("Book-Crossing", datasets.book_crossing),
            ("Anime", datasets.anime),
        )
    ]
    movielens = labs[0]
    yield from _all_methods(document, movielens, with_paper=True)
    yield from _taste_weight(document, movielens)
    _split_of_questions(document, movielens)
    _number_of_questions(document, movielens)
    _cold_start(document, movielens)
    for lab in labs[1:]:
        yield from _all_methods(document, lab, with_paper=False)
    parts = [name for name, choice in movielens.choices.items() if choice["value"] and "policy" not in name]
    rows = ([lab.name, *(lab.choices[part]["value"] for part in parts)] for lab in labs)
    document.table("Chosen on validation: QMF's learning rate, and the others' L2", ["", *parts], rows)


def _all_methods(document: Document, lab: Lab, with_paper: bool) -> Iterator[Figure]:
    """Tables 4 to 9."""
    results = {name: lab.test(strategy) for name, strategy in STRATEGIES.items()}
    seconds = {name: lab.seconds(strategy) for name, strategy in STRATEGIES.items()}
    published = ["Paper: SR@10", "Paper: NDCG", "Paper: minutes"] if with_paper else []
    rows = (
        [name, *_cells(metrics), f"{seconds[name]:.0f}", *PAPER.get(name, ("", "", ""))[: len(published)]]
        for name, metrics in results.items()
    )
    document.table(
        f"{lab.name}: all methods, five questions", ["Method", *HEADER, "Seconds to train", *published], rows
    )
    document.bars(
        f"{lab.name}, five questions", "hit@10", {name: metrics["hit@10"] for name, metrics in results.items()}
    )

    ours, rival = results.pop(RfcrPlus.name)["hit@10"].mean, max(results, key=lambda name: results[name]["hit@10"])
    lead = ours - results[rival]["hit@10"].mean
    yield Figure(f"{lab.name}: lead of rfcr-plus in hit@10", lead, f"{ours:.3f}; next is {rival}", 0)
    slowest = max(seconds, key=seconds.__getitem__)
    yield Figure(f"{lab.name}: the longest training, minutes", seconds[slowest] / 60, slowest, at_most=10)


def _taste_weight(document: Document, lab: Lab) -> Iterator[Figure]:
    """The weight with the best NDCG on validation is tested on every test pair."""
    split, model = lab.split, lab.model(RfcrPlus)
    # NDCG depends on how many items count as relevant, so validation is thinned to the size of the test split.
    kept = np.random.default_rng(0).random(split.validation.nnz) < split.test.nnz / split.validation.nnz
    thinned = replace(split, test=subset(split.validation, kept))
    validated = {
        w: simulated(thinned, RfcrPlus, model, Settings(taste_weight=w), 5000)["ndcg@10"].mean for w in TASTE_WEIGHTS
    }
    weight = max(validated, key=validated.__getitem__)
    results = lab.test(RfcrPlus, sample_pairs(lab.split.test), taste_weight=weight)
    rows: list[list[object]] = [
        ["The paper's RFCR", *PAPER_BEST.values()],
        [f"rfcr-plus, w = {weight}", *_cells(results)],
    ]
    document.table("MovieLens: one taste weight against all five figures, every test pair", ["", *HEADER], rows)
    for metric, published in PAPER_BEST.items():
        yield Figure(
            f"MovieLens: {metric} of rfcr-plus with w = {weight}",
            results[metric].mean,
            "the paper's is the target",
            published,
        )


def _split_of_questions(document: Document, lab: Lab) -> None:
    """Figure 5."""
    pairs = sample_pairs(lab.split.test, 500)
    results = {
        f"Q = {count}": {
            count * fifths // 5: lab.test(Rfcr, pairs, questions=count, local_questions=count * fifths // 5)
            for fifths in range(1, 5)
        }
        for count in (5, 10, 20)
    }
    rows = ([name, *(metrics["ndcg@10"] for metrics in splits.values())] for name, splits in results.items())
    document.table("MovieLens: NDCG of rfcr by Q1's share of Q", ["", "20%", "40%", "60%", "80%"], rows)
    _plot(document, "MovieLens: the split of Q", "Q1", results, ("ndcg@10", "mrr"))


def _number_of_questions(document: Document, lab: Lab) -> None:
    """Figure 6."""
    pairs = sample_pairs(lab.split.test, 500)
    results = {
        name: {count: lab.test(STRATEGIES[name], pairs, questions=count) for count in QUESTION_COUNTS}
        for name in CONVERSATIONAL
    }
    rows = ([name, *(metrics["hit@10"] for metrics in counts.values())] for name, counts in results.items())
    document.table("MovieLens: hit@10 by the number of questions", ["Method", *map(str, QUESTION_COUNTS)], rows)
    _plot(document, "MovieLens: the number of questions", "Q", results, METRICS)


def _cold_start(document: Document, lab: Lab) -> None:
    """Table 11: test pairs whose item has no rating in training."""
    pairs = sample_pairs(lab.split.test)
    pairs = pairs[~np.isin(pairs[:, 1], lab.split.train.ratings.indices)]
    rows = (
        [
            strategy.name,
            count,
            *_cells(lab.test(strategy, pairs, questions=count)),
            PAPER_COLD_NDCG[count] * (strategy is Rfcr),
        ]
        for strategy in (Rfcr, RfcrPlus)
        for count in QUESTION_COUNTS
    )
    document.table(
        f"MovieLens: {len(pairs)} cold-start items' test pairs", ["Method", "Q", *HEADER, "Paper: NDCG"], rows
    )


def _cells(results: Results) -> list[str]:
    return [str(results[metric]) for metric in METRICS]


def _plot(
    document: Document, title: str, x: str, results: Mapping[str, Mapping[int, Results]], metrics: tuple[str, ...]
) -> None:
    for metric in metrics:
        lines = {name: {at: metrics[metric] for at, metrics in points.items()} for name, points in results.items()}
        document.curves(title, x, metric, lines)
