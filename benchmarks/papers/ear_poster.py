"""The EAR poster's experiments, on LastFM."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import datasets
from benchmarks.papers.document import Document
from benchmarks.papers.lab import CONVERSATIONS, Lab, Results
from benchmarks.report import Figure
from engine.arrays import Mask, entries
from engine.collaborative.training.samples import Contexts
from engine.conversation import Move
from engine.ear.embeddings import AttributeEmbeddings, EarFm
from engine.ear.strategies import Ear
from engine.ear.training import estimators
from engine.ear.training.policies import reinforce
from engine.evaluation.metrics import Estimate, estimate
from engine.evaluation.protocols import Protocol
from engine.evaluation.split import Split, sample_pairs
from engine.evidence import Evidence
from engine.model import Model
from engine.registry import STRATEGIES
from engine.rfcr.variants import MaxEntropy
from engine.strategy import Strategy

METHODS = ("rfcr-plus", "max-entropy", "ear", "crm", "abs-greedy", "scpr", "fpan")
METRICS = ("sr@5", "sr@10", "sr@15", "average_turns")
POSTER = {
    "ear": ".020 / .243 / .429 / 12.45",
    "no entropy": ".051 / .190 / .346 / 12.82",
    "no preference": ".024 / .231 / .407 / 12.55",
    "no history": ".021 / .236 / .424 / 12.50",
    "no length": ".013 / .230 / .416 / 12.56",
    "no reflection": ".020 / .217 / .393 / 12.67",
}
FM_VARIANTS = {
    "FM": (estimators.FmTrainer, "plain-fm", ".521 / .727"),
    "FM+A": (estimators.AttributeAwareFmTrainer, "fm-a", ".724 / .629"),
    "FM+A+MT": (estimators.MultiTaskFmTrainer, "ear-fm", ".742 / .760"),
}


class MaxEntropyOnYeses(MaxEntropy):
    """As the multi-round papers run it: a no changes neither the candidates nor their ranking."""

    name = "max-entropy, ignoring no"

    def learn(self, row: int, move: Move, evidence: Evidence, violators: Mask) -> None:
        if evidence.wanted:
            super().learn(row, move, evidence, violators)

    def remaining(self, row: int) -> Mask:
        remaining: Mask = self.candidates[row] & self._eligible[row]
        return remaining


class Unreflecting(Ear):
    name = "no reflection"
    reflects = False


def reproduce(document: Document) -> Iterator[Figure]:
    lab = Lab("lastfm", datasets.lastfm(), Protocol.MULTI_ROUND)
    aucs = {name: _aucs(lab.split, lab.ranker(ranker, part)) for name, (ranker, part, _) in FM_VARIANTS.items()}
    rows = ([name, *aucs[name], FM_VARIANTS[name][2]] for name in aucs)
    header = ["Model", "Items", "Attributes", "Items, warm targets only", "Poster: items / attributes"]
    document.table("LastFM: AUC of the estimation stage", header, rows)
    for at, what in enumerate(("item", "attribute")):
        ours, plain = aucs["FM+A+MT"][at].mean, aucs["FM"][at].mean
        yield Figure(f"LastFM: {what} AUC of FM+A+MT, less FM's", ours - plain, f"{ours:.3f} against {plain:.3f}", 0)

    results = {name: lab.test(STRATEGIES[name]) for name in METHODS}
    results[MaxEntropyOnYeses.name] = lab.test(MaxEntropyOnYeses)
    _tabulate(document, "LastFM: multi-round", results)
    document.bars("LastFM, multi-round", "SR@15", {name: metrics["sr@15"] for name, metrics in results.items()})
    ear, greedy = results["ear"]["sr@15"], results["abs-greedy"]["sr@15"]
    yield Figure("LastFM: SR@15 of ear", ear.mean, f"± {ear.margin:.3f}; the poster 0.429", 0.38)
    yield Figure("LastFM: SR@15 of ear, less abs-greedy's", ear.mean - greedy.mean, f"abs-greedy {greedy}", 0)
    ours, rival = (
        results.pop("rfcr-plus")["average_turns"].mean,
        min(results, key=lambda name: results[name]["average_turns"]),
    )
    lead = results[rival]["average_turns"].mean - ours
    yield Figure("LastFM: turns that rfcr-plus saves on the next best", lead, f"{ours:.2f}; next is {rival}", 0)

    _tabulate(document, "LastFM: ablations of EAR", {"ear": results["ear"]} | dict(_ablations(lab)))
    _warm_and_cold(document, lab)
    seconds = {name: lab.seconds(STRATEGIES[name]) for name in METHODS}
    document.table(
        "LastFM: seconds to train, on one thread", list(seconds), [[f"{took:.0f}" for took in seconds.values()]]
    )
    yield Figure(
        "LastFM: the longest training, minutes",
        max(seconds.values()) / 60,
        max(seconds, key=seconds.__getitem__),
        at_most=10,
    )


def _ablations(lab: Lab) -> Iterator[tuple[str, Results]]:
    vectors = lab.model(Ear)[EarFm]  # first, since a run that resumes has not yet loaded what was chosen
    rate = lab.choices["ear-policy"]["value"]
    for dropped in Ear.state_parts:
        kept = tuple(part for part in Ear.state_parts if part != dropped)
        strategy: type[Ear] = type("Ablated", (Ear,), {"name": f"no {dropped}", "state_parts": kept})
        policy = lab.policy(strategy, f"ear-policy-no-{dropped}", partial(reinforce, strategy=strategy), (rate,))
        yield strategy.name, lab.test(strategy, model=Model(lab.split.train.graph, [vectors, policy]))
    yield Unreflecting.name, lab.test(Unreflecting)


def _warm_and_cold(document: Document, lab: Lab) -> None:
    """The published split leaves many test targets with no training interaction, which explains several results."""
    pairs = sample_pairs(lab.split.test, 3 * CONVERSATIONS)
    warm = np.isin(pairs[:, 1], lab.split.train.ratings.indices)
    strategies: list[type[Strategy]] = [
        Ear,
        Unreflecting,
        *(STRATEGIES[name] for name in ("crm", "abs-greedy", "rfcr-plus")),
    ]
    rows = ([one.name, *(lab.test(one, pairs[part])["sr@15"] for part in (warm, ~warm))] for one in strategies)
    header = ["Method", f"Warm ({warm.sum():,})", f"Cold ({(~warm).sum():,})"]
    document.table("LastFM: SR@15 by whether the target has a training interaction", header, rows)


def _tabulate(document: Document, title: str, results: dict[str, Results]) -> None:
    rows = ([name, *(metrics[metric] for metric in METRICS), POSTER.get(name, "")] for name, metrics in results.items())
    document.table(title, ["Method", "SR@5", "SR@10", "SR@15", "Turns", "Poster"], rows)


def _aucs(split: Split, vectors: AttributeEmbeddings) -> list[Estimate]:
    """The share of negatives below the positive: unseen items that fit the context, or attributes it lacks."""
    graph, random, pairs = split.train.graph, np.random.default_rng(0), sample_pairs(split.test, 5 * CONVERSATIONS)
    contexts, has = Contexts(graph, np.unique(pairs[:, 1]), random), graph.links.toarray() > 0
    warm = set(split.train.ratings.indices.tolist())
    shares: tuple[list[tuple[float, int]], ...] = ([], [], [])
    for (user, target), context in zip(pairs, contexts.attributes[contexts.draw(pairs[:, 1], random)], strict=True):
        accepted = context[context >= 0]
        preference = vectors.users[user] + vectors.attributes[accepted].sum(axis=0)
        rivals = has[:, accepted].all(axis=1)
        rivals[[target, *entries(split.train.ratings, user)]] = False
        unrevealed = np.setdiff1d(graph.attributes_of(target), accepted)
        tasks = (vectors.items, np.array([target]), rivals), (vectors.attributes, unrevealed, ~has[target])
        for by_user, (table, positives, negatives) in zip(shares, tasks + tasks[: target in warm], strict=False):
            if len(positives) and negatives.any():
                by_user.append(
                    ((table[negatives] @ preference < (table[positives] @ preference)[:, None]).mean(), user)
                )
    return [estimate(*np.array(by_user).T) for by_user in shares]
