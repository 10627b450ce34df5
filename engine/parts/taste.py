"""Long-term taste for `rfcr-plus`: implicit-feedback factors, and the prior that is built on them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from engine.arrays import Floats, Indices, dense_rows, padded, ranks
from engine.data import PLAIN_LIKING, History
from engine.parts.base import Part
from engine.parts.graph import Graph

# The prior's weights until there are enough ratings to fit them, and what a fit is shrunk towards.
DEFAULT_WEIGHTS = {
    "score": 0.3,
    "log rank": -0.3,
    "log popularity": 0.6,
    "unrated": 0.0,
    "similarity": 0.5,
    "similarity if unrated": 0.2,
    "log attribute count": 0.0,
}
SCORE, SIMILARITY = (list(DEFAULT_WEIGHTS).index(name) for name in ("score", "similarity"))
# A guest, someone with a few favourites and a heavy user need different blends. Each length has its own
# weights, and a history between two lengths takes a mixture.
HISTORY_LENGTHS = (0, 3, 30, 500)
# An item is named as a reason only if the person liked it at least this much.
REASON_LIKING = 3.0


def observations(likings: Floats, observed_weight: float) -> tuple[Floats, Floats]:
    """Each rating's target, and its weight beyond the 1 that every pair has.

    A low rating still shows interest, but counts for less than a liking. A dislike pulls the other way.
    """
    strength = np.where(likings > 0, 0.5 + 0.5 * np.minimum(likings / PLAIN_LIKING, 1), 1)
    targets = np.where(likings > 0, 1, -0.5)
    return targets.astype(np.float32), ((observed_weight - 1) * strength).astype(np.float32)


def length_mixture(history_length: int) -> Floats:
    """How much each of HISTORY_LENGTHS' weights counts for a history of this length."""
    knots = np.arange(len(HISTORY_LENGTHS))
    position = np.interp(np.log1p(history_length), np.log1p(HISTORY_LENGTHS), knots)
    mixture: Floats = np.maximum(0, 1 - np.abs(knots - position)).astype(np.float32)
    return mixture


def default_weights() -> Floats:
    return np.tile(np.array(list(DEFAULT_WEIGHTS.values()), np.float32), (len(HISTORY_LENGTHS), 1))


@dataclass(frozen=True, eq=False)
class Taste(Part):
    name = "taste"

    factors: Floats  # items × D
    gram: Floats  # VᵀV + λI
    popularity: Floats  # ratings per item, dislikes apart
    weights: Floats  # HISTORY_LENGTHS × DEFAULT_WEIGHTS
    observed_weight: float

    def factors_of(self, items: Indices) -> Floats:
        trained = items < len(self.factors)
        return self.factors[np.where(trained, items, 0)] * trained[:, None]


class Prior:
    """One person's taste. Their history is folded in by one ridge solve, so new ratings count with no retraining."""

    def __init__(self, taste: Taste, graph: Graph, history: History) -> None:
        self._taste, self._graph, self._history = taste, graph, history
        self.weights: Floats = length_mixture(len(history)) @ taste.weights
        targets, extra_weights = observations(history.likings, taste.observed_weight)
        own = taste.factors_of(history.items)
        weighted = own * np.sqrt(extra_weights)[:, None]
        self._ridge = cho_factor(taste.gram + weighted.T @ weighted, check_finite=False)
        self._pulls = own * ((1 + extra_weights) * targets)[:, None]
        self._profiles, self._signs = graph.profiles[history.items], targets * extra_weights
        self._spreads = 1.0, 1.0  # of the scores and of the similarities

    def logits(self) -> Floats:
        """Over all items, before the softmax."""
        logits: Floats = self.weights @ self.features()
        return logits

    def features(self) -> Floats:
        """Features × items, in the order of DEFAULT_WEIGHTS."""
        graph = self._graph
        popularity = padded(self._taste.popularity, graph.item_count)
        unrated = popularity == 0
        score = similarity = log_rank = np.zeros(graph.item_count, np.float32)
        if len(self._history):
            raw_score = padded(self._taste.factors @ self._solve(self._pulls.sum(axis=0)), graph.item_count)
            raw_similarity = graph.profiles @ (self._signs @ self._profiles)
            self._spreads = float(raw_score.std()) or 1.0, float(raw_similarity.std()) or 1.0
            score, similarity = map(_squashed, (raw_score, raw_similarity), self._spreads)
            if raw_score.any():
                log_rank = np.log(ranks(raw_score), dtype=np.float32)
                # Unrated items all score zero, and must not be told apart by the order of a sort.
                log_rank[unrated] = np.log1p(np.count_nonzero(raw_score > 0))
        attribute_count = np.log1p(np.diff(graph.links.indptr), dtype=np.float32)
        columns = score, log_rank, np.log1p(popularity), unrated, similarity, similarity * unrated, attribute_count
        return np.array(columns, np.float32)

    def reasons(self, items: Indices, count: int) -> list[Indices]:
        """For each of `items`, the person's own items that raise its prior most. Call it after `logits`.

        The score and the similarity are both sums over the history, so each rated item's share of them is exact.
        """
        history, profiles = self._history, self._graph.profiles
        if not (history.likings >= REASON_LIKING).any():
            return [np.empty(0, np.int64) for _ in items]
        by_score = (self._pulls @ self._solve(self._taste.factors_of(items).T)).T
        by_similarity = (self._profiles @ dense_rows(profiles, items).T).T * self._signs
        shares = max(self.weights[SCORE], 0.1) / self._spreads[0] * by_score
        shares += max(self.weights[SIMILARITY], 0.1) / self._spreads[1] * by_similarity
        shares[:, history.likings < REASON_LIKING] = 0
        best = np.argsort(-shares, axis=1)[:, :count]
        # A reason must stand out among the person's items, and its pull must be more than noise.
        floors = np.maximum(shares.max(axis=1) / 2, 0.1 / np.sqrt(len(history)))
        return [history.items[own[row[own] >= floor]] for row, own, floor in zip(shares, best, floors, strict=True)]

    def _solve(self, right_side: Floats) -> Floats:
        solution: Floats = cho_solve(self._ridge, right_side, check_finite=False)
        return solution


def _squashed(values: Floats, spread: float) -> Floats:
    """Standardised, with the long tail pulled in."""
    squashed: Floats = np.arcsinh((values - values.mean()) / spread)
    return squashed
