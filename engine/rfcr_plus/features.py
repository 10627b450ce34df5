"""What the prior of `rfcr-plus` knows of a person and an item. taste.py lists the features, and blends them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, padded, row_numbers, thinned
from engine.data import History
from engine.devices import HOST, Array, Device
from engine.graph import Graph
from engine.rfcr_plus.likeness import Likeness, Spaces
from engine.rfcr_plus.taste import DEFAULT_WEIGHTS, Blend, Taste, length_mixture

HALF_FADED = 3.0  # likes for each item, at which the catalogue's own numbers count half
FEWEST_IN_A_BATCH = 4  # people, so that one reading of a large catalogue's matrices serves several
BLENDS_IN_A_BATCH = 10  # a blend holds some thirty values for each person and item, so it takes fewer at a time
# Ranks are counted in steps of the score, which is within ±8 even for one outlier among a million items.
SCORE_STEPS, SCORE_REACH = 2048, 8


class Background:
    """What the features of all people share, for one model and one state of the catalogue."""

    def __init__(self, taste: Taste, graph: Graph, device: Device = HOST) -> None:
        self.taste, self.graph, self.device, self.spaces = taste, graph, device, Spaces(taste, graph, device)
        self.popularity = padded(taste.popularity, graph.item_count)
        self.log_popularity = np.log1p(self.popularity)
        self.features = {name: device.put(np.asarray(row, np.float32)) for name, row in self._of_items().items()}

        self.supports = np.maximum(np.diff(graph.by_attribute.indptr), 1).astype(np.float32)
        # The chance that a liked item has each attribute.
        self.usual_shares = graph.totals(self.popularity + 0.5) / (self.popularity + 0.5).sum()
        profiles = graph.profiles
        means = csr_array((profiles.data**2, profiles.indices, profiles.indptr), shape=profiles.shape)
        self.attribute_means = device.multiplier(means)
        fans, starts = taste.fans, padded(taste.fans.indptr, graph.item_count + 1, taste.fans.nnz)
        self.fans = csr_array((fans.data, fans.indices, starts), (graph.item_count, fans.shape[1]))
        self.by_fans = device.multiplier(self.fans)

    def batches(self, histories: Sequence[History]) -> list[list[int]]:
        """Of positions. Those who like nothing have no features of their own, and so are kept apart."""
        size = max(self.device.batch_cells // max(*self.fans.shape, self.graph.attribute_count, 1), FEWEST_IN_A_BATCH)
        likes = np.array([len(history.liked) for history in histories])
        groups = np.flatnonzero(likes == 0), np.flatnonzero(likes)
        return [group[start : start + size].tolist() for group in groups for start in range(0, len(group), size)]

    def _of_items(self) -> dict[str, Floats]:
        unrated, meanings, standings = self.popularity == 0, self.spaces.meanings, self.graph.standings
        # Ratings take over from the catalogue's numbers, except for the items that have none.
        left = HALF_FADED / (HALF_FADED + float(self.popularity.mean()))
        features = {
            f"stated {name}{case}": values * share
            for name, values in (("popularity", standings.popularity), ("quality", standings.quality))
            for case, share in (("", left), (" if unrated", (1 - left) * unrated))
            if values.any()
        }
        if meanings and unrated.any() and not unrated.all():
            items, shares = thinned(self.popularity)
            features["liked meaning if unrated"] = meanings.likeness(shares @ meanings.of_items(items)) * unrated
        counts = np.log1p(np.diff(self.graph.links.indptr), dtype=np.float32)
        return features | {"log popularity": self.log_popularity, "unrated": unrated, "log attribute count": counts}


class Features:
    """Of every item, for one of the background's batches."""

    def __init__(self, background: Background, histories: Sequence[History]) -> None:
        self._background, self._device, self._library = background, background.device, background.device.library
        self.liked = [history.liked for history in histories]
        self.mixtures = np.array([length_mixture(len(liked)) for liked in self.liked])
        self.likeness = Likeness(background.spaces, self.liked) if len(self.liked[0]) else None
        known = {name: values[None] for name, values in background.features.items()}
        if self.likeness:
            known |= self._by_likeness(self.likeness) | self._by_counts(self.likeness.strengths)
            mainstream = [[background.log_popularity[liked.items].mean()] for liked in self.liked]
            known["mainstream"] = self._device.put(np.array(mainstream))
        shape, names = (len(histories), background.graph.item_count), list(DEFAULT_WEIGHTS)
        self._known = {names.index(name): self._library.broadcast_to(values, shape) for name, values in known.items()}

    def logits(self, blend: Blend) -> Array:
        """People × items."""
        device, people, item_count = self._device, len(self.liked), self._background.graph.item_count
        blend, mixtures = blend.to(device), device.put(self.mixtures)
        width = min(device.batch_cells // (BLENDS_IN_A_BATCH * people) + 1, item_count)
        logits, stacked = device.zeros(people, item_count), device.zeros(people, len(DEFAULT_WEIGHTS), width)
        for start in range(0, item_count, width):
            items = slice(min(start, item_count - width), start + width)  # the last block overlaps, to be as wide
            for feature, values in self._known.items():
                stacked[:, feature] = values[:, items]
            logits[:, items] = blend.logits(stacked, mixtures)
        return logits

    def among(self, person: int, items: Indices) -> Floats:
        """Features × these items, in the order of DEFAULT_WEIGHTS."""
        items, chosen = self._device.put(items), self._device.zeros(len(DEFAULT_WEIGHTS), len(items))
        for feature, values in self._known.items():
            chosen[feature] = values[person][items]
        return self._device.get(chosen)

    def _by_likeness(self, likeness: Likeness) -> dict[str, Array]:
        unrated = self._background.features["unrated"]
        features = {
            "score": likeness.score,
            "log score": self._library.log1p(100 * likeness.raw_score.clip(min=0)),
            "log rank": self._log_ranks(likeness),
            "similarity": likeness.similarity,
            "similarity if unrated": likeness.similarity * unrated,
        }
        if self._background.spaces.meanings:
            features |= {"meaning": likeness.meaning, "meaning if unrated": likeness.meaning * unrated}
        return features

    def _log_ranks(self, likeness: Likeness) -> Array:
        """By counting the items on each small step of the score, which is several times quicker than sorting them.

        Those on one step share the highest of their ranks. So do unrated items, which all score zero.
        """
        library, people = self._library, len(self.liked)
        depths = (SCORE_REACH - likeness.score).clip(0, 2 * SCORE_REACH) * ((SCORE_STEPS - 1) / (2 * SCORE_REACH))
        steps = self._device.cast(depths, library.int64)
        steps += self._device.put(SCORE_STEPS * np.arange(people)[:, None])
        counts = library.bincount(steps.ravel(), minlength=people * SCORE_STEPS).reshape(people, -1)
        higher = self._device.cast(counts.cumsum(axis=1) - counts, library.float32)
        return library.log1p(higher).take(steps)

    def _by_counts(self, strengths: csr_array) -> dict[str, Array]:
        background, put, log1p = self._background, self._device.put, self._library.log1p
        rarities = strengths.copy()
        rarities.data /= background.popularity[rarities.indices] + 1
        votes = background.by_fans(
            put((rarities @ background.fans).toarray() ** 2 * background.taste.neighbour_weights)
        )
        votes[put(row_numbers(strengths)), put(strengths.indices)] = 0
        votes *= 20 / votes.mean(axis=1, keepdims=True).clip(min=1e-30)

        counts = (strengths @ background.graph.links).toarray()
        by_attribute = (
            np.log((counts + 1) / (background.usual_shares * strengths.sum(axis=1)[:, None] + 1)),
            counts / np.sqrt(background.supports),
            counts / (background.supports + 1),
        )
        lift, rare, owned = background.attribute_means(put(np.vstack(by_attribute))).reshape(3, len(counts), -1)
        return {
            "neighbours": log1p(votes, out=votes),
            "lift": lift,
            "rare overlap": log1p(rare, out=rare),
            "share owned": owned,
        }
