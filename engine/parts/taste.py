"""Long-term taste for `rfcr-plus`: implicit-feedback factors, and the prior that is built on them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from engine.arrays import Floats, Indices, padded, ranks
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

    def logits(self, graph: Graph, history: History) -> Floats:
        """The prior over all items, before its softmax."""
        logits: Floats = length_mixture(len(history)) @ self.weights @ self.features(graph, history)
        return logits

    def features(self, graph: Graph, history: History) -> Floats:
        """Features × items, in the order of DEFAULT_WEIGHTS."""
        popularity = padded(self.popularity, graph.item_count)
        unrated = popularity == 0
        score = similarity = log_rank = np.zeros(graph.item_count, np.float32)
        if len(history):
            raw_score = self._scores(graph, history)
            score, similarity = _squashed(raw_score), _squashed(self._similarities(graph, history))
            if raw_score.any():
                log_rank = np.log(ranks(raw_score), dtype=np.float32)
                # Unrated items all score zero, and must not be told apart by the order of a sort.
                log_rank[unrated] = np.log1p(np.count_nonzero(raw_score > 0))
        attribute_count = np.log1p(np.diff(graph.links.indptr), dtype=np.float32)
        columns = score, log_rank, np.log1p(popularity), unrated, similarity, similarity * unrated, attribute_count
        return np.array(columns, np.float32)

    def reasons(self, graph: Graph, history: History, items: Indices, count: int) -> list[Indices]:
        """For each of `items`, the person's own items that raise its prior most.

        The score and the similarity are both sums over the history, so each rated item's share is exact.
        """
        if not (history.likings >= REASON_LIKING).any():
            return [np.empty(0, np.int64) for _ in items]
        weights = length_mixture(len(history)) @ self.weights
        by_score = self._factors_of(items) @ self._solve(history, self._pulls(history).T)
        by_similarity = (graph.profiles[items] @ graph.profiles[history.items].T).toarray() * self._signs(history)
        shares = max(weights[SCORE], 0.1) * by_score / _spread(self._scores(graph, history))
        shares += max(weights[SIMILARITY], 0.1) * by_similarity / _spread(self._similarities(graph, history))
        shares[:, history.likings < REASON_LIKING] = 0
        best = np.argsort(-shares, axis=1, kind="stable")[:, :count]
        # A reason must stand out among the person's items, and its pull must be more than noise.
        floors = np.maximum(shares.max(axis=1) / 2, 0.1 / np.sqrt(len(history)))
        return [history.items[own[row[own] >= floor]] for row, own, floor in zip(shares, best, floors, strict=True)]

    def _scores(self, graph: Graph, history: History) -> Floats:
        """Folds the history in by one ridge solve, so that new ratings count with no retraining."""
        user = self._solve(history, self._pulls(history).sum(axis=0))
        return padded(self.factors @ user, graph.item_count)

    def _pulls(self, history: History) -> Floats:
        targets, extra_weights = observations(history.likings, self.observed_weight)
        return self._factors_of(history.items) * ((1 + extra_weights) * targets)[:, None]

    def _solve(self, history: History, right_side: Floats) -> Floats:
        _, extra_weights = observations(history.likings, self.observed_weight)
        weighted = self._factors_of(history.items) * np.sqrt(extra_weights)[:, None]
        factor = cho_factor(self.gram + weighted.T @ weighted, check_finite=False)
        solution: Floats = cho_solve(factor, right_side, check_finite=False)
        return solution

    def _factors_of(self, items: Indices) -> Floats:
        trained = items < len(self.factors)
        return self.factors[np.where(trained, items, 0)] * trained[:, None]

    def _similarities(self, graph: Graph, history: History) -> Floats:
        similarities: Floats = graph.profiles @ (self._signs(history) @ graph.profiles[history.items])
        return similarities

    def _signs(self, history: History) -> Floats:
        """Each rated item's signed weight in the person's attribute profile."""
        targets, extra_weights = observations(history.likings, self.observed_weight)
        return targets * extra_weights


def _spread(values: Floats) -> float:
    return float(values.std()) or 1.0


def _squashed(values: Floats) -> Floats:
    """Standardised, with the long tail pulled in."""
    squashed: Floats = np.arcsinh((values - values.mean()) / _spread(values))
    return squashed
