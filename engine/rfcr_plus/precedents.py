"""What `rfcr-plus` learns from past requests: what was found after each, and how to weigh the signs of a fit."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, padded
from engine.part import Part


class Key(NamedTuple):
    """A request as a unit vector in two pieces, so that the product of two keys says how alike the requests are."""

    meaning: Floats  # that of its words, and then that of the items that it names
    attributes: Floats


@dataclass(frozen=True, eq=False)
class Precedents(Part):
    """It holds vectors and counts, and never the words that were typed."""

    name = "precedents"

    meanings: Floats  # requests × the meanings of their keys
    attributes: csr_array  # requests × the attributes of their keys
    named: csr_array  # requests × items, of ones
    found: Indices  # for each request
    weights: dict[str, float]  # of the signs, wherever they were fitted

    @classmethod
    def absent(cls) -> Self:
        nothing = csr_array((0, 0), dtype=np.float32)
        return cls(np.empty((0, 0), np.float32), nothing, nothing, np.empty(0, np.int64), {})

    def likeness(self, key: Key) -> Floats:
        """Of each past request to this one, as a cosine. Without the encoder, only attributes count."""
        cosines: Floats = self.attributes @ key.attributes[: self.attributes.shape[1]]
        return cosines + self.meanings @ key.meaning if len(key.meaning) == self.meanings.shape[1] else cosines

    def votes(self, weights: Floats, item_count: int) -> tuple[Floats, Floats]:
        """For each item, the weight of the requests after which it was found, and of those that named it."""
        found = np.bincount(self.found, weights, item_count).astype(np.float32)
        return found, padded(weights @ self.named, item_count)
