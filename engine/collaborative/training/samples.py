"""Training examples for rankers. Negatives avoid only the user's training items, so held-out ones can't leak."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from engine.arrays import Indices, Mask, binary_entropy, row_numbers
from engine.data import Dataset
from engine.graph import Graph

CONTEXT_LENGTH = 6
OPENINGS_TRIED = 2
POOL = 64  # of each context's candidates, kept to draw negatives from


class Drawn(NamedTuple):
    """Ids drawn for each example, and which of them count."""

    ids: Tensor
    valid: Tensor


class Contexts:
    """The accepted attributes at each step of Max Entropy conversations about some items."""

    def __init__(self, graph: Graph, items: Indices, random: np.random.Generator) -> None:
        prefixes: list[list[int]] = []
        pools: list[Indices] = []

        @cache
        def step(accepted: frozenset[int]) -> tuple[int, dict[int, float]]:
            fitting = graph.on_offer.astype(np.float32)
            for attribute in accepted:
                fitting = np.bincount(graph.items_with(attribute), minlength=len(fitting)).astype(np.float32) * fitting
            candidates = np.flatnonzero(fitting) if fitting.any() else np.arange(len(fitting))
            prefixes.append([*sorted(accepted), *[-1] * (CONTEXT_LENGTH - len(accepted))])
            pools.append(candidates[random.integers(len(candidates), size=POOL)])
            shares = graph.totals(fitting) / len(candidates)
            present = np.flatnonzero(shares)
            return len(pools) - 1, dict(zip(present.tolist(), binary_entropy(shares[present]).tolist(), strict=True))

        def conversation(attributes: list[int], opening: int) -> list[int]:
            """A no changes no candidates, so the next attribute accepted is the item's own of highest entropy."""
            accepted, numbers = frozenset([opening]), []
            while True:
                number, entropies = step(accepted)
                numbers.append(number)
                left = {attribute: entropies.get(attribute, 0) for attribute in attributes if attribute not in accepted}
                if not left or len(accepted) == CONTEXT_LENGTH:
                    return numbers
                accepted |= {max(left, key=left.__getitem__)}

        empty, _ = step(frozenset())
        self._of_items = np.full((graph.item_count, OPENINGS_TRIED * CONTEXT_LENGTH), empty)
        self._counts = np.ones(graph.item_count, np.int64)
        for item in items:
            attributes = graph.attributes_of(item).tolist()
            numbers = [
                n
                for opening in random.permutation(attributes)[:OPENINGS_TRIED].tolist()
                for n in conversation(attributes, opening)
            ]
            self._of_items[item, : len(numbers)], self._counts[item] = numbers, len(numbers) or 1
        self.attributes, self.pools = np.array(prefixes), np.array(pools)

    def draw(self, items: Indices, random: np.random.Generator) -> Indices:
        numbers: Indices = self._of_items[items, random.integers(self._counts[items])]
        return numbers


class Sampler:
    def __init__(
        self, train: Dataset, contexts: Contexts | None, random: np.random.Generator, device: torch.device
    ) -> None:
        self.graph, self.contexts, self.random, self.device = train.graph, contexts, random, device
        self.rated, self.linked = _PairSet(train.ratings), _PairSet(train.graph.links)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)


class Examples:
    """A batch of (user, item) pairs, each with one context if the ranker takes contexts."""

    def __init__(self, sampler: Sampler, pairs: Indices) -> None:
        self._sampler, self._users, self._items = sampler, pairs[:, :1], pairs[:, 1:]
        self.users, self.items = sampler.tensor(pairs[:, 0]).long(), sampler.tensor(pairs[:, 1]).long()
        self._accepted, self._pools = np.full((len(pairs), 1), -1), None
        if contexts := sampler.contexts:
            numbers = contexts.draw(pairs[:, 1], sampler.random)
            self._accepted, self._pools = contexts.attributes[numbers], contexts.pools[numbers]
        self.accepted = self._drawn(np.maximum(self._accepted, 0), self._accepted >= 0)

    def other_items(self, count: int, fitting: bool = False) -> Drawn:
        """Unseen items, out of all or out of those that fit the context."""
        if fitting and self._pools is not None:
            items = np.take_along_axis(self._pools, self._integers(POOL, count), axis=1)
        else:
            items = self._integers(self._sampler.graph.item_count, count)
        return self._drawn(items, ~self._sampler.rated.holds(self._users, items) & (items != self._items))

    def unrevealed_attribute(self) -> Drawn:
        links = self._sampler.graph.links
        starts, counts = links.indptr[self._items], np.diff(links.indptr)[self._items]
        attribute = np.append(links.indices, 0)[starts + self._sampler.random.integers(np.maximum(counts, 1))]
        return self._drawn(attribute, (counts > 0) & (self._accepted != attribute).all(axis=1, keepdims=True))

    def lacking_attributes(self, count: int) -> Drawn:
        attributes = self._integers(max(self._sampler.graph.attribute_count, 1), count)
        return self._drawn(attributes, ~self._sampler.linked.holds(self._items, attributes))

    def coin(self, chance: float, count: int = 1) -> Tensor:
        return self._sampler.tensor(self._sampler.random.random((len(self._users), count)) < chance)

    def _integers(self, high: int, count: int) -> Indices:
        return self._sampler.random.integers(high, size=(len(self._users), count))

    def _drawn(self, ids: Indices, valid: Mask) -> Drawn:
        return Drawn(self._sampler.tensor(ids).long(), self._sampler.tensor(valid))


class _PairSet:
    def __init__(self, matrix: csr_array) -> None:
        self._width = max(matrix.shape[1], 1)
        self._keys = np.append(np.sort(row_numbers(matrix).astype(np.int64) * self._width + matrix.indices), 2**62)

    def holds(self, rows: Indices, columns: Indices) -> Mask:
        keys = rows.astype(np.int64) * self._width + columns
        found: Mask = self._keys[np.searchsorted(self._keys, keys)] == keys
        return found
