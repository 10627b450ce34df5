"""The prior of `rfcr-plus`: how likely each item is before any answer. It takes the place of the paper's α."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, dense_rows, padded, ranks, standardised, thinned, top
from engine.data import WARM_LIKING, History
from engine.graph import Graph
from engine.rfcr_plus.taste import DEFAULT_WEIGHTS, Taste, length_mixture, strengths
from engine.text.meanings import MOST_COMPARED, Meanings

DISLIKE_PULL = 1.0  # logits lost for each unit of likeness to the disliked items
FAVOURITE_PULL = 0.5  # logits for each standard deviation of likeness in meaning to one of a few favourites
BOOST = 1.5  # logits for the most promoted item. It is the owner's wish, and so is never fitted.
HALF_FADED = 3.0  # likes for each item, at which the catalogue's own numbers count half
_LIKENESS = [list(DEFAULT_WEIGHTS).index(name) for name in ("score", "similarity", "meaning")]


class Priors:
    """What the priors of all people share, for one model and one state of the catalogue."""

    def __init__(self, taste: Taste, graph: Graph) -> None:
        self.taste, self.graph = taste, graph
        self.popularity = padded(taste.popularity, graph.item_count)
        self.unrated = self.popularity == 0
        self.meanings = Meanings(graph.texts)
        self.mean_length = taste.liked.nnz / max(taste.liked.shape[0], 1)  # of a history
        self.log_popularity = np.log1p(self.popularity)
        self.log_attribute_counts = np.log1p(np.diff(graph.links.indptr), dtype=np.float32)
        self.supports = np.maximum(np.diff(graph.by_attribute.indptr), 1).astype(np.float32)
        # The chance that a liked item has each attribute.
        self.usual_shares = graph.totals(self.popularity + 0.5) / (self.popularity + 0.5).sum()
        # Ratings take over from the catalogue's numbers, except for the items that have none.
        standings, left = graph.standings, HALF_FADED / (HALF_FADED + float(self.popularity.mean()))
        self.merits = {
            f"stated {name}{case}": values * share
            for name, values in (("popularity", standings.popularity), ("quality", standings.quality))
            for case, share in (("", left), (" if unrated", (1 - left) * self.unrated))
            if values.any()
        }
        self.liked_meaning: Floats | float = 0
        if self.meanings and self.popularity.any() and self.unrated.any():
            items, shares = thinned(self.popularity)
            self.liked_meaning = self.meanings.likeness(shares @ self.meanings.of_items(items))[0] * self.unrated
        profiles = graph.profiles
        self.attribute_means = csr_array((profiles.data**2, profiles.indices, profiles.indptr), shape=profiles.shape)


class Likeness:
    """How like some of a person's items every item is, by the factors, by its attributes and by its meaning.

    The items are folded in by one ridge solve, so new ratings count with no retraining.
    """

    def __init__(self, priors: Priors, history: History) -> None:
        self._taste, self._graph, self._history = priors.taste, priors.graph, history
        self.strengths = strengths(history.likings)
        vectors, extra_weights = (
            self._taste.factors_of(history.items),
            (self._taste.observed_weight - 1) * self.strengths,
        )
        weighted = vectors * np.sqrt(extra_weights)[:, None]
        self._ridge = cho_factor(self._taste.gram + weighted.T @ weighted, check_finite=False)
        self._pulls, self._profiles = vectors * (1 + extra_weights)[:, None], self._graph.profiles[history.items]
        self._meanings, self._own_meanings = priors.meanings, priors.meanings.of_items(history.items)
        self._spreads, self._meaning_spread = (1.0, 1.0), 1.0

    def of_all_items(self) -> tuple[Floats, Floats, Floats]:
        """The raw score; then the score and the similarity, standardised and with their long tails pulled in."""
        raw = padded(self._taste.factors @ self._solve(self._pulls.sum(axis=0)), self._graph.item_count)
        cosines = self._graph.profiles @ (self.strengths @ self._profiles)
        self._spreads = float(raw.std()) or 1.0, float(cosines.std()) or 1.0
        score, similarity = (
            np.arcsinh((values - values.mean()) / spread)
            for values, spread in zip((raw, cosines), self._spreads, strict=True)
        )
        return raw, score, similarity

    def meaning(self) -> Floats | float:
        """On the same scale as those two."""
        if not self._meanings:
            return 0
        likeness, self._meaning_spread = self._meanings.likeness(self.strengths @ self._own_meanings)
        return likeness

    def sources(self, items: Indices, count: int) -> list[Indices]:
        """For each of `items`, the person's own that contribute most to it. Call it after the other two.

        The three measures are all sums over the history, so each rated item's share of them is exact.
        """
        history = self._history
        by_score = (self._pulls @ self._solve(self._taste.factors_of(items).T)).T
        by_similarity = (self._profiles @ dense_rows(self._graph.profiles, items).T).T * self.strengths
        by_meaning = self._meanings.of_items(items) @ self._own_meanings.T * self.strengths / self._meaning_spread
        shares = by_score / self._spreads[0] + by_similarity / self._spreads[1] + by_meaning
        shares *= history.likings >= WARM_LIKING
        best = np.argsort(-shares, axis=1)[:, :count]
        # A reason must stand out among the person's items, and its pull must be more than noise.
        floors = np.maximum(shares.max(axis=1) / 2, 0.5 / np.sqrt(len(history)))
        return [history.items[top[row[top] >= floor]] for row, top, floor in zip(shares, best, floors, strict=True)]

    def _solve(self, right_side: Floats) -> Floats:
        solution: Floats = cho_solve(self._ridge, right_side, check_finite=False)
        return solution


class Prior:
    def __init__(self, priors: Priors, history: History) -> None:
        self._priors = priors
        history = history.subset(np.argsort(history.items))  # or rounding would break ties by the order of ratings
        self._liked, self._disliked = history.liked, history.disliked
        self._likeness = Likeness(priors, self._liked) if len(self._liked) else None
        self.mixture = length_mixture(len(self._liked))
        self.shortness = float(self.mixture[:2].sum())  # it is 1 up to a few favourites, and 0 for a real history
        self.relative_length = (len(self._liked) + 1) / (priors.mean_length + 1)

    def logits(self) -> Floats:
        """The log of each item's prior chance, up to a constant."""
        features = self.features()
        logits: Floats = self._priors.taste.blend.logits(features, self.mixture)
        logits += BOOST * self._priors.graph.standings.boost
        if self._priors.meanings and len(self._liked) and self.shortness:
            logits += FAVOURITE_PULL * self.shortness * self._nearness()
        if len(self._disliked):
            logits -= self._aversion(features[_LIKENESS].sum(axis=0))
        return logits

    def _nearness(self) -> Floats:
        """How like the nearest of the person's favourites each item is in meaning.

        Whoever names a few expects items like them. The fitted blend can't learn that, since what people go on to
        rate is mostly whatever is popular.
        """
        meanings, favourites = self._priors.meanings, self._liked.items[top(self._liked.likings, MOST_COMPARED)]
        return standardised(meanings.products(meanings.of_items(favourites)).max(axis=0))

    def _aversion(self, likeness_to_liked: Floats) -> Floats:
        """Logits lost by items that are more like the disliked ones than like the liked ones.

        People dislike things of the very kind that they keep choosing, so likeness to a dislike is not enough. This is
        kept apart from the fitted blend, which may never have seen a dislike.
        """
        likeness = Likeness(self._priors, self._disliked)
        _, score, similarity = likeness.of_all_items()
        share = len(self._disliked) / (len(self._disliked) + len(self._liked))
        return (
            DISLIKE_PULL
            * share
            * np.maximum(score + similarity + likeness.meaning() - np.maximum(likeness_to_liked, 0), 0)
        )

    def features(self) -> Floats:
        """Features × items, in the order of DEFAULT_WEIGHTS."""
        priors = self._priors
        known = priors.merits | {
            "log popularity": priors.log_popularity,
            "unrated": priors.unrated,
            "log attribute count": priors.log_attribute_counts,
            "liked meaning if unrated": priors.liked_meaning,
        }
        if self._likeness:
            known |= self._by_likeness(self._likeness) | self._by_counts(self._likeness.strengths)
            known["mainstream"] = priors.log_popularity[self._liked.items].mean()
        features = np.zeros((len(DEFAULT_WEIGHTS), priors.graph.item_count), np.float32)
        for row, name in enumerate(DEFAULT_WEIGHTS):
            features[row] = known.get(name, 0)
        return features

    def reasons(self, items: Indices, count: int) -> list[Indices]:
        return self._likeness.sources(items, count) if self._likeness else [np.empty(0, np.int64) for _ in items]

    def _by_likeness(self, likeness: Likeness) -> dict[str, Floats | float]:
        unrated, (raw, score, similarity) = self._priors.unrated, likeness.of_all_items()
        log_rank = np.log(ranks(raw), dtype=np.float32) * raw.any()
        # Unrated items all score zero, and must not be told apart by the order of a sort.
        log_rank[unrated] = np.log1p(np.count_nonzero(raw > 0))
        meaning = likeness.meaning()
        return {
            "meaning": meaning,
            "meaning if unrated": meaning * unrated,
            "score": score,
            "log score": np.log1p(100 * np.maximum(raw, 0)),
            "log rank": log_rank,
            "similarity": similarity,
            "similarity if unrated": similarity * unrated,
        }

    def _by_counts(self, strengths: Floats) -> dict[str, Floats]:
        priors, taste = self._priors, self._priors.taste
        history = np.zeros(priors.graph.item_count, np.float32)
        history[self._liked.items] = strengths
        overlaps = taste.liked @ (history[: len(taste.popularity)] / (taste.popularity + 1))
        votes = padded((overlaps**2 * taste.neighbour_weights) @ taste.liked, len(history)) * (history == 0)
        counts = priors.graph.totals(history)
        by_attribute = (
            np.log((counts + 1) / (priors.usual_shares * strengths.sum() + 1)),
            counts / np.sqrt(priors.supports),
            counts / (priors.supports + 1),
        )
        lift, rare, owned = (priors.attribute_means @ np.column_stack(by_attribute)).T
        neighbours = np.log1p(20 * votes / max(float(votes.mean()), 1e-30))
        return {"neighbours": neighbours, "lift": lift, "rare overlap": np.log1p(rare), "share owned": owned}
