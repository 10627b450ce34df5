"""The chance that each item has a topic, from the topic's name and the few items that someone has marked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array, diags_array
from scipy.special import expit

from engine.arrays import Floats, Indices, Mask, padded, sparse, standardised, top
from engine.graph import Graph
from engine.language.vocabulary import FILLER
from engine.rfcr_plus.taste import Taste
from engine.text.words import stems_of, words_in

# The first guess, in log odds.
NAME_WEIGHT = 1.0  # for each standard deviation of an item's nearness to the name
MENTION_WEIGHT = 2.0  # for an item whose text has the name in it
LEAST_IF_MENTIONED = 0.4  # a coffee that is called floral is probably floral, whatever else is said of it
TASTE_WEIGHT = 1.0  # of what its audience's other items say, beside its own text
# Of the items that don't mention a topic, the share presumed to have it.
MOST_UNSAID, LEAST_UNSAID = 0.33, 0.02
RARITY_PER_SKEW = 1.5
TASTE_RIDGE = 30.0
SPREAD = 1.5  # the weight of being like the items that are near the name, beside being near it
USUAL_WORDS = 200
HALF_KNOWN = 5  # the likings at which an item's factors are half trusted
# How far marks may move that guess: the prior variance of the log odds that each kind of likeness carries.
VARIANCES = {"everything": 2.0, "name": 0.5, "words": 3.0, "meaning": 4.0, "taste": 5.0}
NEWTON_STEPS = 8
MOST_MARKS = 1000  # that are learned from; all are obeyed
MARKED = 0.98  # the chance that a visitor agrees with a mark
FEWEST_LABELLED = 0.5  # of the items expected to have a topic, if too few are likelier than not


@dataclass(frozen=True)
class Topic:
    words: str  # such as "good for beginners"
    marks: Mapping[int, bool] = field(default_factory=dict)  # by item


class Labeller:
    def __init__(self, graph: Graph, taste: Taste | None = None) -> None:
        self.graph, self.texts, count = graph, graph.texts, graph.item_count
        self.popularity = padded(taste.popularity, count) if taste else np.zeros(count, np.float32)
        self._audiences = np.zeros((count, 0), np.float32)
        if taste and taste.is_finite():
            trust = np.sqrt(taste.popularity / (taste.popularity + HALF_KNOWN))
            known = _unit(taste.factors) * trust[:, None]
            known -= np.average(known, axis=0, weights=np.sqrt(taste.popularity) + 1e-6)
            self._audiences = np.pad(known, ((0, count - len(known)), (0, 0)))

    def chances(self, topic: Topic) -> Floats:
        """Over all the items. They are 0 while neither the name nor a mark gives anything to go on."""
        items, yeses = np.array(list(topic.marks), np.int64), np.array(list(topic.marks.values()), bool)
        mentions = self._mentioning(topic.words)
        if not (self.texts.encoder or mentions.any() or yeses.any()):
            return np.zeros(self.graph.item_count, np.float32)
        by_text = self._nearness(topic.words, mentions)
        nearness, share = self._spread(by_text), _share(by_text, float(mentions.mean()))
        log_odds = _averaging(NAME_WEIGHT * nearness + MENTION_WEIGHT * mentions, min(share, 0.95))
        log_odds[mentions] = np.maximum(log_odds[mentions], LEAST_IF_MENTIONED)
        if len(items):
            log_odds += self._lesson(items[-MOST_MARKS:], yeses[-MOST_MARKS:], log_odds, nearness)
        chances: Floats = expit(log_odds).clip(1 - MARKED, MARKED).astype(np.float32)
        chances[items] = np.where(yeses, MARKED, 1 - MARKED)
        return chances

    def labelled(self, topic: Topic, chances: Floats) -> Indices:
        """The unmarked items that are said to have the topic."""
        count = max(int((chances > 0.5).sum()), int(FEWEST_LABELLED * chances[chances > 1 - MARKED].sum()))
        return np.setdiff1d(top(chances, count) if count else np.empty(0, np.int64), list(topic.marks))

    def doubtful(self, topic: Topic, chances: Floats, count: int) -> Indices:
        """The items most worth marking: those that many people want, and that could go either way."""
        worth = (chances * (1 - chances) + 1e-6) * (1 + self.popularity + self.graph.standings.fame)
        worth[~self.graph.on_offer] = worth[list(topic.marks)] = -np.inf
        return top(worth, count)

    def _mentioning(self, name: str) -> Mask:
        """The items whose text has every word of it that carries meaning."""
        words = words_in(name)
        stems = stems_of([word for word in words if word not in FILLER] or words)
        mentions = np.full(self.graph.item_count, bool(stems))
        for stem in stems:
            mentions &= self.texts.mentioning([stem])
        return mentions

    def _nearness(self, name: str, mentions: Mask) -> Floats:
        """Of each item's text to the name, in standard deviations."""
        if encoder := self.texts.encoder:
            return standardised(self._meanings @ (encoder.request_vector(name) - self._usual_word))
        # Each item's own words are left out of what it is compared with.
        return standardised(self._words @ (mentions.astype(np.float32) @ self._words) - mentions)

    def _spread(self, nearness: Floats) -> Floats:
        """To items that are like the near ones. A summary rarely says "comedy", but comedies share an audience."""
        nearness = standardised(nearness + SPREAD * standardised(self._meanings @ (nearness @ self._meanings)))
        audiences = self._audiences
        weighted = audiences.T * np.sqrt(self.popularity)
        ridge = TASTE_RIDGE * np.eye(len(weighted), dtype=np.float32)
        fitted = audiences @ np.linalg.solve(weighted @ audiences + ridge, weighted @ nearness)
        return standardised(nearness + TASTE_WEIGHT * standardised(fitted))

    def _lesson(self, items: Indices, yeses: Mask, log_odds: Floats, nearness: Floats) -> Floats:
        """What the marks add to every item's log odds, by Gaussian-process classification.

        The addition f is Gaussian, and its covariance K between two items is a sum of their likenesses. Newton's
        method finds the likeliest f = Kα at the marked items: with chances p and W = diag p(1 − p), each step solves
        (I + WK)α = Wf + y − p. The same α then carries the marks to all other items.
        """
        features = {
            "everything": np.ones((len(nearness), 1), np.float32),
            "name": nearness[:, None],
            "words": self._words,
            "meaning": self._meanings,
            "taste": self._audiences,
        }
        kernel = np.zeros((len(items), len(items)))
        for kind, table in features.items():
            kernel = kernel + VARIANCES[kind] * (table[items] @ table[items].T)
        alpha = np.zeros(len(items))
        for _ in range(NEWTON_STEPS):
            added = kernel @ alpha
            chances = expit(log_odds[items] + added)
            # A floor under W shortens the steps that would overshoot, and leaves the solution where it is.
            curvature = np.maximum(chances * (1 - chances), 0.1)
            alpha = np.linalg.solve(
                np.eye(len(items)) + curvature[:, None] * kernel, curvature * added + yeses - chances
            )
        weights = alpha.astype(np.float32)
        lesson: Floats = np.sum(
            [VARIANCES[kind] * (table @ (weights @ table[items])) for kind, table in features.items()], axis=0
        )
        return lesson

    @cached_property
    def _words(self) -> csr_array:
        """Items × the stems that training met, idf-weighted and of unit length."""
        trained, changed, rows = self.texts.trained, self.texts.changed, self.texts.changed_items
        old, new = trained.mentions.tocoo(), changed.mentions.tocoo()
        new_stems = np.array([trained.stem_rows.get(stem, -1) for stem in changed.stems], np.int64)[new.row]
        kept, known = ~np.isin(old.col, rows), new_stems >= 0
        items = np.concatenate([old.col[kept], rows[new.col[known]]])
        stems = np.concatenate([old.row[kept], new_stems[known]])
        idf = np.log((1 + old.shape[1]) / (1 + np.diff(trained.mentions.indptr)))
        weights = idf[stems] * np.concatenate([old.data[kept], new.data[known]])
        words = sparse(items, stems, (self.graph.item_count, len(idf)), weights)
        return csr_array(diags_array(1 / np.maximum(np.sqrt(words.power(2).sum(axis=1)), 1e-6)) @ words)

    @cached_property
    def _usual_word(self) -> Floats:
        """What the vectors of all short names share, which says nothing of any one of them."""
        texts, encoder = self.texts.trained, self.texts.encoder
        commonest = (texts.spellings[row] for row in top(np.diff(texts.mentions.indptr) + 0.0, 2 * USUAL_WORDS))
        words = [word for word in commonest if word not in FILLER][:USUAL_WORDS]
        if not (encoder and words):
            return np.zeros(1, np.float32)
        usual: Floats = np.mean([encoder.request_vector(word) for word in words], axis=0)
        return usual

    @cached_property
    def _meanings(self) -> Floats:
        """Without what all the items have in common, such as being about coffee."""
        vectors = self.texts.vectors_of(np.arange(self.graph.item_count))
        vectors -= vectors.mean(axis=0)
        return _unit(vectors)


def _share(nearness: Floats, mentioned: float) -> float:
    """How common a topic is. A few items stand far out for a rare one, such as vampires, and none do for drama."""
    skew = max(float(np.mean(nearness**3)), 0)
    return mentioned + (1 - mentioned) * max(MOST_UNSAID * float(np.exp(-RARITY_PER_SKEW * skew)), LEAST_UNSAID)


def _averaging(log_odds: Floats, share: float) -> Floats:
    """Shifted, so that the mean chance is this share."""
    reach = float(np.abs(log_odds).max()) + 10
    shifted: Floats = log_odds + brentq(lambda shift: expit(log_odds + shift).mean() - share, -reach, reach, xtol=1e-3)
    return shifted


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return unit
