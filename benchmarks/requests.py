"""How often a request in a person's own words leads to what another person suggested, or to the right recipe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import datasets, request_sets
from benchmarks.report import Figure
from benchmarks.request_sets import UNKNOWN, Catalog, Request
from engine.arrays import Floats, top
from engine.conversation import LIST_LENGTH, Kind, Opening
from engine.data import TOP_LIKING, Dataset, Heard, History, PastRequest
from engine.evaluation.protocols import converse
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import subset
from engine.evidence import Evidence
from engine.graph import Graph
from engine.language.reading import read
from engine.model import Model
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.precedents import fit_precedents
from engine.settings import Settings
from engine.text.encoder import Encoder
from engine.text.requests import leads_anywhere, request_of, requesting
from engine.text.texts import TextIndex
from engine.training import pipeline

BATCH = 200  # conversations
HELD_OUT_SHARE = 0.1  # of the ratings, as on a site


def run() -> Iterator[Figure]:
    threadpool_limits(1, "blas")
    encoder = datasets.encoder()
    yield from _films(encoder)
    yield from _recipes(encoder)


def _films(encoder: Encoder) -> Iterator[Figure]:
    catalog, second_opinion = request_sets.film_catalog(encoder)
    past, test = (request_sets.opening_requests(part, catalog.titles) for part in ("valid", "test"))
    strictly = request_sets.opening_requests("test", catalog.titles, years_apart=1)
    new = trained(catalog.dataset)
    learned = after_learning(new, catalog, past)
    alone = recall([top(cosines, LIST_LENGTH).tolist() for cosines in _cosines(catalog, encoder, test)], test)
    for name, model, target, reference in (
        ("a new site", new, 0.14, f"the encoder alone {alone:.3f}"),
        (f"after {len(past)} past requests", learned, 0.20, "GPT-4 about .20, as published"),
    ):
        lists = [opened(model, catalog, [request]).rank(0).items.tolist() for request in test]
        beside = f"{recall(lists, strictly):.3f} if years must agree; {reference}"
        yield Figure(f"ReDial: Recall@10, {name}", recall(lists, test), beside, target)
    wordless = trained(replace(catalog.dataset, graph=replace(new.graph, texts=TextIndex(new.graph.item_count))))
    ours, plain = (recall_from_favourites(model, catalog, test) for model in (new, wordless))
    yield Figure("ReDial: Recall@10 with only the named films, as favourites", ours, f"{plain:.3f} without texts")
    before, after = (recall_after_questions(model, catalog, test, second_opinion) for model in (new, learned))
    yield Figure(
        "ReDial: Recall@10 after learning and three simulated questions", after, f"{before:.3f} on a new site", 0.40
    )


def _recipes(encoder: Encoder) -> Iterator[Figure]:
    catalog, requests = request_sets.recipes(encoder)
    model = trained(catalog.dataset)
    ours = recipe_hits([opened(model, catalog, [request]).scores(0) for request in requests], requests)
    alone = recipe_hits(_cosines(catalog, encoder, requests), requests)
    for name, hits in ours.items():
        beside = f"{np.nanmean(hits[1::2]):.3f} on the odd requests; the encoder alone {np.nanmean(alone[name]):.3f}"
        yield Figure(f"Recipe-MPR: {name}", float(np.nanmean(hits)), beside, 0.55)


def trained(dataset: Dataset) -> Model:
    held = np.random.default_rng(0).random(dataset.ratings.nnz) < HELD_OUT_SHARE
    training = pipeline.start(replace(dataset, ratings=subset(dataset.ratings, ~held)), subset(dataset.ratings, held))
    return pipeline.model_to_serve(training, [RfcrPlus.name], dataset.ratings)


def after_learning(model: Model, catalog: Catalog, past: Sequence[Request]) -> Model:
    """As if each of these requests had been typed once for each of its targets, which was then found."""
    gists = [request_of(_said(catalog, request)) for request in past]
    heard = tuple(
        PastRequest(gist.text, gist.liked, gist.attributes, target)
        for gist, request in zip(gists, past, strict=True)
        for target in request.targets
        if target != UNKNOWN
    )
    taste, opinions = model[Taste], model[Opinions]
    precedents = fit_precedents(replace(catalog.dataset, heard=Heard(requests=heard)), taste, opinions)
    return Model(model.graph, [taste, opinions, precedents])


def opened(model: Model, catalog: Catalog, requests: Sequence[Request]) -> RfcrPlus:
    """A guest's conversation for each request."""
    strategy = RfcrPlus(model, Settings(questions=3), [Opening()] * len(requests))
    for row, request in enumerate(requests):
        strategy.take(row, requesting(_said(catalog, request), model.graph))
    return strategy


def recall(lists: Sequence[list[int]], requests: Sequence[Request]) -> float:
    pairs = zip(lists, requests, strict=True)
    return float(np.mean([target in listed for listed, request in pairs for target in request.targets]))


def recall_from_favourites(model: Model, catalog: Catalog, requests: Sequence[Request]) -> float:
    """Over the requests that name a film."""
    naming = [
        (request, np.unique(liked)) for request in requests if (liked := request_of(_said(catalog, request)).liked)
    ]
    openings = [Opening(History(items, np.full(len(items), TOP_LIKING, np.float32))) for _, items in naming]
    lists = [RfcrPlus(model, Settings(), [opening]).rank(0).items.tolist() for opening in openings]
    return recall(lists, [request for request, _ in naming])


def recall_after_questions(model: Model, catalog: Catalog, requests: Sequence[Request], truth: Graph) -> float:
    """Each target has a conversation of its own, with someone who answers as `truth` has it."""
    pairs, hits = [(request, target) for request in requests for target in request.targets], 0
    for start in range(0, len(pairs), BATCH):
        batch = [pair for pair in pairs[start : start + BATCH] if pair[1] != UNKNOWN]
        strategy = opened(model, catalog, [request for request, _ in batch])
        users = [SimulatedUser(truth, target, (target,)) for _, target in batch]
        endings = converse(strategy, users, lambda _, move: move.kind == Kind.LIST)
        hits += sum(users[row].target in move.items for row, move in endings.items())
    return hits / len(pairs)


def recipe_hits(scores: Sequence[Floats], requests: Sequence[Request]) -> dict[str, Floats]:
    """For each request, 1 or 0, or NaN where it doesn't count. A tie is a miss."""
    pairs = [(one >= one[request.targets[0]], request) for one, request in zip(scores, requests, strict=True)]
    of_five = np.array([as_good[list(request.options)].sum() == 1 for as_good, request in pairs], float)
    return {
        "right of five": of_five,
        "right of five, negated requests only": np.where([request.negated for request in requests], of_five, np.nan),
        "hit@10 of all recipes": np.array([as_good.sum() <= LIST_LENGTH for as_good, _ in pairs], float),
    }


def _said(catalog: Catalog, request: Request) -> list[Evidence]:
    return [one for one, _ in read(request.text, catalog.lexicon) if leads_anywhere(one, catalog.dataset.graph)]


def _cosines(catalog: Catalog, encoder: Encoder, requests: Sequence[Request]) -> list[Floats]:
    return [catalog.dataset.graph.texts.cosines(encoder.vector(request.text)) for request in requests]
