"""The baselines' learned vectors. Formulas that training needs too use only what NumPy and torch have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, padded
from engine.conversation import Opening
from engine.part import Part


@dataclass(frozen=True, eq=False)
class Popularity(Part):
    name = "popularity"

    counts: Floats


@dataclass(frozen=True, eq=False)
class Embeddings(Part):
    users: Floats
    items: Floats

    def user_vector(self, opening: Opening) -> Floats:
        """These methods can't fold a newcomer in, so a newcomer is the average user."""
        return mean_of(self.users if opening.user is None else self.users[[opening.user]])

    def item_scores(self, vector: Floats, item_count: int) -> Floats:
        return padded(self.items @ vector, item_count)


class LightGcnVectors(Embeddings):
    name = "lightgcn"


class NgcfVectors(Embeddings):
    name = "ngcf"


@dataclass(frozen=True, eq=False)
class NcfVectors(Embeddings):
    """NeuMF. A vector's first half feeds the GMF branch, and its second half is its share of the MLP's first layer."""

    name = "ncf"

    hidden: Floats
    hidden_bias: Floats
    output: Floats

    def item_scores(self, vector: Floats, item_count: int) -> Floats:
        return padded(self.logits(vector, self.items), item_count)

    def logits(self, users: Any, items: Any) -> Any:
        half = len(self.hidden)
        deep = ((users[..., half:] + items[..., half:]).clip(min=0) @ self.hidden + self.hidden_bias).clip(min=0)
        return (users[..., :half] * items[..., :half]) @ self.output[:half] + deep @ self.output[half:]


def mean_of(vectors: Floats) -> Floats:
    mean: Floats = vectors.sum(axis=0) / np.float32(max(len(vectors), 1))
    return mean
