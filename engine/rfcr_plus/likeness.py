"""How like some of a person's items every item is: by the factors, by its attributes and by its meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, centred, dense_rows
from engine.data import WARM_LIKING, History
from engine.devices import HOST, Array, Device, Multiplier
from engine.graph import Graph
from engine.rfcr_plus.taste import Taste, strengths
from engine.text.meanings import Meanings


class Spaces:
    """The three in which items are compared, each ready to be multiplied by on a device."""

    def __init__(self, taste: Taste, graph: Graph, device: Device) -> None:
        self.taste, self.graph, self.device, self.meanings = taste, graph, device, Meanings(graph.texts)
        self._by_factors, self.by_profiles = device.multiplier(taste.factors), device.multiplier(graph.profiles)
        self.by_meanings: Multiplier = self.meanings.products
        if device is not HOST:  # it needs a copy of the vectors in any case
            self.by_meanings = device.multiplier(self.meanings.of_items(np.arange(graph.item_count)))

    def by_factors(self, vectors: Array) -> Array:
        """Items that are newer than the factors score zero."""
        scores, new = self._by_factors(vectors), self.graph.item_count - len(self.taste.factors)
        return self.device.library.hstack([scores, self.device.zeros(len(scores), new)]) if new else scores


class Spreads(NamedTuple):
    """The standard deviation of each measure over the items, for one person."""

    score: float
    similarity: float
    meaning: float = 1


class Likeness:
    """For several histories at once, none of them empty. Each measure is people × items."""

    def __init__(self, spaces: Spaces, histories: Sequence[History]) -> None:
        self._device, put = spaces.device, spaces.device.put
        items, weights = map(
            np.concatenate, zip(*((one.items, strengths(one.likings)) for one in histories), strict=True)
        )
        starts = np.cumsum([0, *map(len, histories)], dtype=np.int32)
        self.strengths = csr_array((weights, items.astype(np.int32), starts), (len(histories), spaces.graph.item_count))
        self._spreads: list[Floats] = []

        self.raw_score = spaces.by_factors(put(np.array([_FoldIn(spaces.taste, one).vector for one in histories])))
        self.score = self._tamed(self.raw_score)
        self.similarity = self._tamed(spaces.by_profiles(put((self.strengths @ spaces.graph.profiles).toarray())))
        self.meaning: Array = 0
        if meanings := spaces.meanings:
            sums = [strengths(one.likings) @ meanings.of_items(one.items) for one in histories]
            self.meaning = self._tamed(spaces.by_meanings(put(np.array(sums))))

    @property
    def total(self) -> Array:
        return self.score + self.similarity + self.meaning

    @property
    def spreads(self) -> list[Spreads]:
        return [Spreads(*row) for row in np.hstack(self._spreads).tolist()]

    def _tamed(self, values: Array) -> Array:
        """In standard deviations, and with the long tail pulled in."""
        deviations, spreads = in_deviations(values, self._device)
        self._spreads.append(self._device.get(spreads))
        return self._device.library.asinh(deviations, out=deviations)


def in_deviations(values: Array, device: Device) -> tuple[Array, Array]:
    """Each row in standard deviations from its mean, and the size of those. Values that are all alike give zeros."""
    offsets, spreads = centred(values, device.library)
    spreads[spreads == 0] = 1
    offsets /= spreads
    return offsets, spreads


def sources(spaces: Spaces, history: History, spreads: Spreads, items: Indices, count: int) -> list[Indices]:
    """For each of `items`, the person's own that contribute most to it.

    The three measures are all sums over the history, so each rated item's share of them is exact.
    """
    fold, meanings, profiles = _FoldIn(spaces.taste, history), spaces.meanings, spaces.graph.profiles
    by_score = (fold.pulls @ fold.solve(spaces.taste.factors_of(items).T)).T
    by_similarity = (profiles[history.items] @ dense_rows(profiles, items).T).T
    by_meaning = meanings.of_items(items) @ meanings.of_items(history.items).T
    by_content = by_similarity / spreads.similarity + by_meaning / spreads.meaning
    shares = (by_score / spreads.score + by_content * strengths(history.likings)) * (history.likings >= WARM_LIKING)
    best = np.argsort(-shares, axis=1)[:, :count]
    # A reason must stand out among the person's items, and its pull must be more than noise.
    floors = np.maximum(shares.max(axis=1) / 2, 0.5 / np.sqrt(len(history)))
    return [history.items[top[row[top] >= floor]] for row, top, floor in zip(shares, best, floors, strict=True)]


class _FoldIn:
    """A person's vector beside the items' factors, by one ridge solve, so that new ratings count with no retraining."""

    def __init__(self, taste: Taste, history: History) -> None:
        vectors, extra_weights = (
            taste.factors_of(history.items),
            (taste.observed_weight - 1) * strengths(history.likings),
        )
        weighted = vectors * np.sqrt(extra_weights)[:, None]
        self._ridge = cho_factor((taste.gram + weighted.T @ weighted).T, overwrite_a=True, check_finite=False)
        self.pulls = vectors * (1 + extra_weights)[:, None]

    @property
    def vector(self) -> Floats:
        return self.solve(self.pulls.sum(axis=0))

    def solve(self, right_side: Floats) -> Floats:
        solution: Floats = cho_solve(self._ridge, right_side, check_finite=False)
        return solution
