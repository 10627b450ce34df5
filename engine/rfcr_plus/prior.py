"""The prior of `rfcr-plus`: how likely each item is before any answer. It takes the place of the paper's α."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Indices, top
from engine.data import History
from engine.devices import HOST, Array, Device
from engine.graph import Graph
from engine.model import Model
from engine.rfcr_plus.features import Background, Features
from engine.rfcr_plus.likeness import Likeness, Spaces, Spreads, in_deviations, sources
from engine.rfcr_plus.taste import Taste, length_mixture
from engine.text.meanings import MOST_COMPARED

DISLIKE_PULL = 1.0  # logits lost for each unit of likeness to the disliked items
FAVOURITE_PULL = 0.5  # logits for each standard deviation of likeness in meaning to one of a few favourites
BOOST = 1.5  # logits for the most promoted item. It is the owner's wish, and so is never fitted.


@dataclass(frozen=True, eq=False)
class Prior:
    """One person's."""

    logits: Floats  # the log of each item's chance, up to a constant
    liked: History
    spaces: Spaces
    spreads: Spreads | None  # of the items' likeness to the liked ones

    @cached_property
    def shortness(self) -> float:
        return _shortness(self.liked)

    @cached_property
    def relative_length(self) -> float:
        """Of the history, beside the usual one."""
        everyone = self.spaces.taste.liked
        return float((len(self.liked) + 1) / (everyone.nnz / max(everyone.shape[0], 1) + 1))

    def reasons(self, items: Indices, count: int) -> list[Indices]:
        if not self.spreads:
            return [np.empty(0, np.int64) for _ in items]
        return sources(self.spaces, self.liked, self.spreads, items, count)


class Priors:
    """Gives people their priors, for one model and one state of the catalogue."""

    def __init__(self, taste: Taste, graph: Graph, device: Device = HOST) -> None:
        self.background = Background(taste, graph, device)
        self._device, self._spaces = device, self.background.spaces
        self._boosts = device.put(BOOST * graph.standings.boost)

    @classmethod
    def for_model(cls, model: Model) -> "Priors":
        return cls(model[Taste], model.graph, model.device)

    @cached_property
    def guest(self) -> Prior:
        return self._of_batch([History()])[0]

    def of(self, histories: Sequence[History]) -> list[Prior]:
        """Many at once take much less time than each alone. A history that is there twice is worked out once."""
        # In order of item, or rounding would break ties by the order of ratings.
        distinct = {history: history.subset(np.argsort(history.items)) for history in histories if len(history)}
        given, ordered = list(distinct), list(distinct.values())
        batches = self.background.batches(ordered)
        results = self._device.map(lambda batch: self._of_batch([ordered[place] for place in batch]), batches)
        priors = {
            given[place]: prior
            for batch, result in zip(batches, results, strict=True)
            for place, prior in zip(batch, result, strict=True)
        }
        return [priors.get(history) or self.guest for history in histories]

    def _of_batch(self, histories: Sequence[History]) -> list[Prior]:
        features = Features(self.background, histories)
        logits, liked, likeness = features.logits(self.background.taste.blend), features.liked, features.likeness
        del features  # most of a batch's memory
        logits += self._boosts
        for row, history in enumerate(liked):
            if self._spaces.meanings and len(history) and (shortness := _shortness(history)):
                logits[row] += FAVOURITE_PULL * shortness * self._nearness(history)
        if rows := [row for row, history in enumerate(histories) if len(history) > len(liked[row])]:
            logits[rows] -= self._aversion([histories[row] for row in rows], likeness.total[rows] if likeness else 0)
        spreads = likeness.spreads if likeness else [None] * len(liked)
        return list(map(Prior, self._device.get(logits), liked, [self._spaces] * len(liked), spreads))

    def _nearness(self, liked: History) -> Array:
        """How like the nearest of the person's favourites each item is in meaning.

        Whoever names a few expects items like them. The fitted blend can't learn that, since what people go on to
        rate is mostly whatever is popular.
        """
        favourites = self._spaces.meanings.of_items(liked.items[top(liked.likings, MOST_COMPARED)])
        nearest = self._device.library.amax(self._spaces.by_meanings(self._device.put(favourites)), axis=0)
        return in_deviations(nearest[None], self._device)[0][0]

    def _aversion(self, histories: Sequence[History], likeness_to_liked: Array) -> Array:
        """Logits lost by items that are more like the disliked ones than like the liked ones.

        People dislike things of the very kind that they keep choosing, so likeness to a dislike is not enough. This is
        kept apart from the fitted blend, which may never have seen a dislike.
        """
        disliked = [history.disliked for history in histories]
        shares = np.array(
            [[len(part) / len(whole)] for part, whole in zip(disliked, histories, strict=True)], np.float32
        )
        excess = Likeness(self._spaces, disliked).total - likeness_to_liked * (likeness_to_liked > 0)
        return self._device.put(DISLIKE_PULL * shares) * excess.clip(min=0)


def _shortness(liked: History) -> float:
    """It is 1 up to a few favourites, and 0 for a real history."""
    return float(length_mixture(len(liked))[:2].sum())
