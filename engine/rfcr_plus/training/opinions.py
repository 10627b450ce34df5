"""Fits the chance that someone sees an attribute in an item, and how answerable each question is.

The chance is logistic in a few signs of how far the item's label can be trusted. Its weights start from defaults, and
what was heard moves them: first for the whole catalogue, then for each attribute. Last, the answers about an item
move that item's own chance.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, logit

from engine.arrays import Floats, Indices, Mask, normalised, sparse, thinned, top
from engine.data import Dataset, Heard, Tally
from engine.devices import HOST, Device
from engine.graph import Graph
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.guesses import guessed_labels
from engine.topics.labelling import Labeller, Topic
from engine.training.run import Run

MOST_DETAILED, FEWEST_DETAILED, TABLE_CELLS = 64, 8, 16_000_000  # attributes, and attributes × items
# Each sign's weight for an item without the label, and for one with it.
DEFAULT_WEIGHTS = {
    "constant": (-2.4, 3.0),
    "guess": (0.78, 0.44),  # the log odds of the label, from all else that is known of the item
    "base rate": (0.0, -0.3),  # its log odds over all items: a rare label is not doubted for being rare
    "crowding": (-0.3, -1.6),  # people see only a few of an item's many genres
    "patchiness": (1.5, 4.2),  # where many items have no value of a facet, a label says much and its lack little
    "richness": (-3.5, 3.0),  # where items have many values of a facet, little has been left out
}
PATCHY_SHARE = 0.06  # of the items, with no value of a facet, at which it counts as wholly patchy
RICH_VALUES = 3  # for each item, from which a facet counts as rich
CALIBRATION_ITEMS = 20_000
CATALOG_FIRMNESS, ATTRIBUTE_FIRMNESS = 5.0, 5.0  # the precision of the prior on each weight
USUAL_FIRMNESS = 20  # items heard of that count as much as an attribute's usual chance does
ITEM_FIRMNESSES = (
    2,
    0.25,
    0.5,
    1,
    4,
    8,
    16,
)  # answers that count as much as an item's fitted chance; the first is presumed
MOST_ANSWERS = 20  # that count, of one item and attribute
ANSWERS_PRESUMED = 20  # so a question must go unanswered many times before it is avoided
LEAST_ANSWERABILITY = 0.2  # no crowd of visitors can have a question dropped for good
SETTLED = 1e-5  # the gain in log likelihood at which a fit stops
CERTAIN = 1e-4  # no chance is nearer to 0 or 1


class Votes(NamedTuple):
    """Columns, with a row for each item and attribute that was heard of, in order of item and then of attribute."""

    items: Indices
    attributes: Indices
    yeses: Indices
    answers: Indices

    @classmethod
    def of(cls, heard: Heard) -> "Votes":
        said = np.column_stack([heard.items, heard.attributes])
        pairs, places, answers = np.unique(said, axis=0, return_inverse=True, return_counts=True)
        return cls(pairs[:, 0], pairs[:, 1], np.bincount(places, heard.yeses, len(pairs)).astype(np.int64), answers)

    @property
    def shares(self) -> Floats:
        """Weights are fitted to these, so that an item counts once however often it was spoken of."""
        return self.yeses / self.answers

    def subset(self, keep: Mask) -> "Votes":
        return Votes(*(column[keep] for column in self))


def train_opinions(run: Run, topics: Mapping[int, Topic] | None = None) -> Opinions:
    return fit_opinions(run.train, run.part(Taste), topics, run.batches)


def fit_opinions(
    dataset: Dataset, taste: Taste, topics: Mapping[int, Topic] | None = None, device: Device = HOST
) -> Opinions:
    """`topics` are the attributes whose labels were inferred. They keep the inference's own chances."""
    graph, heard, votes = dataset.graph, dataset.heard, Votes.of(dataset.heard)
    soft = graph.opinions & ~graph.variants & ~graph.is_bounded & (graph.support > 0)
    signs = Signs(graph, taste)
    usual = np.where(soft[:, None], _usual(graph, signs, votes), [0, 1]).astype(np.float32)

    # Those that have been asked about come first, and then those that would split the likely items most evenly.
    promise = np.bincount(votes.attributes, minlength=len(soft)) + signs.base_rates * (1 - signs.base_rates)
    promise[list(topics or ())] = len(votes.items) + 1
    count = np.clip(TABLE_CELLS // max(graph.item_count, 1), FEWEST_DETAILED, MOST_DETAILED)
    detailed = np.sort(top(np.where(soft & graph.askable, promise, -np.inf), count))
    chances = np.empty((0, graph.item_count), np.float32)
    if len(detailed) and taste.is_finite():
        chances = _fitted(signs, detailed, guessed_labels(graph, detailed, signs.weights, taste, device), votes)
        if topics:
            _take_topics(chances, usual, detailed, Labeller(graph, taste), topics)
        _take_votes(chances, detailed, votes.subset(np.isin(votes.attributes, detailed)))
    detailed = detailed[: len(chances)]

    answerability = np.ones(graph.attribute_count, np.float32)
    answerability[heard.attribute_questions.subjects] = _answerability(heard.attribute_questions)
    return Opinions(
        usual,
        detailed,
        chances,
        labels=graph.by_attribute[detailed],
        answers=sparse(votes.items, votes.attributes, graph.links.shape, votes.answers),
        yeses=votes.yeses,
        attribute_answerability=answerability,
        limit_facets=heard.limit_questions.subjects.astype(np.int64),
        limit_answerability=_answerability(heard.limit_questions),
    )


class Signs:
    """What DEFAULT_WEIGHTS weighs. Its averages favour the items that people want."""

    def __init__(self, graph: Graph, taste: Taste) -> None:
        self.graph, self.weights = graph, np.sqrt(taste.popularity + 1)
        self.shares = normalised(taste.popularity + 0.5)
        self.base_rates = np.clip(graph.totals(self.shares), CERTAIN, 1 - CERTAIN)
        self._of_facets = np.zeros((graph.attribute_count, 2), np.float32)  # patchiness and richness
        self._sample = thinned(self.weights, CALIBRATION_ITEMS)
        for facet in np.unique(graph.facets[graph.opinions]).tolist():
            values = graph.value_counts(facet)
            bare, mean = float(self.shares @ (values == 0)), float(self.shares @ values)
            self._of_facets[graph.facets == facet] = min(bare / PATCHY_SHARE, 1), np.log(max(mean / RICH_VALUES, 1))

    def of_usual_items(self) -> Floats:
        """Attributes × signs, for an item of which nothing else is known."""
        base = logit(self.base_rates)
        return np.column_stack(np.broadcast_arrays(1, base, base, 0, *self._of_facets.T))

    def of_items(self, attribute: int, guesses: Floats) -> Floats:
        """(2 × signs) × items: the first half is for items without the label, and the second for those with it."""
        labels, base = np.zeros(self.graph.item_count, np.float32), logit(self.base_rates[attribute])
        labels[self.graph.items_with(attribute)] = 1
        values = self.graph.value_counts(int(self.graph.facets[attribute]))
        crowding = np.log((1 + values - labels) / max(float(self.shares @ values), 1))
        guessed, of_facet = self._calibrated(guesses, labels, base), self._of_facets[attribute]
        signs = np.stack(np.broadcast_arrays(1, guessed, base, crowding, *of_facet), dtype=np.float32)
        halves: Floats = np.array([1 - labels, labels])[:, None] * signs
        return halves.reshape(-1, len(labels))

    def _calibrated(self, guesses: Floats, labels: Floats, base: float) -> Floats:
        """As log odds. With nothing to go on, leaving an item out makes its guess lean away from its label."""
        items, shares = self._sample
        design = np.array([np.ones(len(items)), guesses[items]]).T
        counts = shares * min(len(labels), CALIBRATION_ITEMS)
        constant, slope = _logistic(design, labels[items], np.zeros(2), 0.1, counts)
        log_odds: Floats = constant + slope * guesses if slope > 0 else np.full_like(guesses, base)
        return np.clip(log_odds, logit(CERTAIN), -logit(CERTAIN))


def _usual(graph: Graph, signs: Signs, votes: Votes) -> Floats:
    """Attributes × 2."""
    totals = USUAL_FIRMNESS * expit(signs.of_usual_items() @ np.array(list(DEFAULT_WEIGHTS.values())))
    counts = np.full_like(totals, USUAL_FIRMNESS)
    if len(votes.items):
        places = votes.attributes, graph.links[votes.items, votes.attributes].astype(int)
        np.add.at(totals, places, votes.shares)
        np.add.at(counts, places, 1)
    usual: Floats = totals / counts
    return usual


def _fitted(signs: Signs, attributes: Indices, guesses: Floats, votes: Votes) -> Floats:
    """Attributes × items. The signs are worked out twice, since those of all the attributes would not fit in memory."""
    weights = np.array(list(DEFAULT_WEIGHTS.values())).T.ravel()
    lessons: dict[int, tuple[Floats, Floats]] = {}
    for attribute, its_guesses in zip(attributes.tolist(), guesses, strict=True):
        if len((about := votes.subset(votes.attributes == attribute)).items):
            lessons[attribute] = signs.of_items(attribute, its_guesses).T[about.items], about.shares
    if lessons:
        designs, shares = zip(*lessons.values(), strict=True)
        weights = _logistic(np.concatenate(designs), np.concatenate(shares), weights, CATALOG_FIRMNESS)
    chances = np.empty_like(guesses)
    for row, attribute in enumerate(attributes.tolist()):
        its_weights = _logistic(*lessons[attribute], weights, ATTRIBUTE_FIRMNESS) if attribute in lessons else weights
        chances[row] = expit(its_weights.astype(np.float32) @ signs.of_items(attribute, guesses[row]))
    return chances.clip(CERTAIN, 1 - CERTAIN, out=chances)


def _take_topics(
    chances: Floats, usual: Floats, detailed: Indices, labeller: Labeller, topics: Mapping[int, Topic]
) -> None:
    for attribute, topic in topics.items():
        inferred, labels = labeller.chances(topic), labeller.graph.by_attribute[[attribute]].toarray()[0] > 0
        if inferred.any() and 0 < labels.mean() < 1:
            usual[attribute] = inferred[~labels].mean(), inferred[labels].mean()
            chances[detailed == attribute] = inferred


def _take_votes(chances: Floats, attributes: Indices, votes: Votes) -> None:
    """The share of people who see an attribute in an item has a beta prior around its fitted chance.

    That prior's firmness is the one under which the votes are likeliest. It is low if people agree with each other.
    """
    places = np.searchsorted(attributes, votes.attributes), votes.items
    answers = np.minimum(votes.answers, MOST_ANSWERS)
    fitted, yeses = chances[places].astype(float), np.round(votes.shares * answers)

    def evidence(firmness: float) -> float:
        """The beta-binomial's log likelihood, but for a constant."""
        ayes, noes = firmness * fitted, firmness * (1 - fitted)
        fit = betaln(ayes + yeses, noes + answers - yeses) - betaln(ayes, noes)
        return float(fit[answers > 1].sum())

    firmness = max(ITEM_FIRMNESSES, key=evidence)
    chances[places] = (firmness * fitted + yeses) / (firmness + answers)


def _logistic(design: Floats, shares: Floats, start: Floats, firmness: float, counts: Floats | float = 1) -> Floats:
    """The likeliest weights under a Gaussian prior around `start`.

    It is firmer for columns of large values, through which one answer could otherwise move every item far.
    """
    precisions = firmness * np.maximum((design**2).mean(axis=0), 1)

    def loss(weights: Floats) -> float:
        log_odds = design @ weights
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        return float(np.sum(counts * (softplus - shares * log_odds)) + precisions @ (weights - start) ** 2 / 2)

    # Newton's method needs a fifth of the steps that L-BFGS does. Only a step that overshoots is shortened.
    weights, least = start, loss(start)
    while True:
        chances = expit(design @ weights)
        gradient = (counts * (chances - shares)) @ design + precisions * (weights - start)
        step = np.linalg.solve(design.T * (counts * chances * (1 - chances)) @ design + np.diag(precisions), gradient)
        while gradient @ step > SETTLED and (value := loss(weights - step)) >= least:
            step /= 2
        if not gradient @ step > SETTLED:
            return weights
        weights, least = weights - step, value


def _answerability(tally: Tally) -> Floats:
    shares: Floats = np.maximum(1 - tally.unanswered / (tally.asked + ANSWERS_PRESUMED), LEAST_ANSWERABILITY)
    return shares.astype(np.float32)
