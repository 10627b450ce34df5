"""The baselines' learned vectors. Formulas that training needs too use only what NumPy and torch have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, padded
from engine.conversation import Opening
from engine.parts.base import Part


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


class LightGcn(Embeddings):
    name = "lightgcn"


class Ngcf(Embeddings):
    name = "ngcf"


@dataclass(frozen=True, eq=False)
class Ncf(Embeddings):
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


@dataclass(frozen=True, eq=False)
class AttributeEmbeddings(Embeddings):
    attributes: Floats

    def attribute_vectors(self, attributes: list[int]) -> Floats:
        """Those added since training are passed over."""
        return self.attributes[[attribute for attribute in attributes if attribute < len(self.attributes)]]


class PlainFm(AttributeEmbeddings):
    name = "plain-fm"


class EarFm(AttributeEmbeddings):
    name = "ear-fm"


@dataclass(frozen=True, eq=False)
class Fpan(AttributeEmbeddings):
    """The vectors are the graph network's output."""

    name = "fpan"

    item_gate: Floats  # 3 × D × D
    user_gate: Floats

    def preference(
        self, user: Any, accepted: Any, refused: Any, rejected: Any, shares: Any, sigmoid: Callable[[Any], Any]
    ) -> Any:
        """`accepted` and `refused` are means of attributes; `shares` turns the rejected items into their mean."""

        def gate(weights: Any, first: Any, second: Any) -> Any:
            return sigmoid(first @ weights[0] + second @ weights[1] + (first * second) @ weights[2])

        disliked = (gate(self.item_gate, accepted[..., None, :], rejected) * rejected * shares[..., None]).sum(-2)
        return gate(self.user_gate, user, refused) * user + accepted - refused - disliked


def mean_of(vectors: Floats) -> Floats:
    mean: Floats = vectors.sum(axis=0) / np.float32(max(len(vectors), 1))
    return mean
