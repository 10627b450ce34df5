"""The vectors of users, items and attributes that EAR and its relatives estimate preferences with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.arrays import Floats
from engine.collaborative.embeddings import Embeddings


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
class FpanVectors(AttributeEmbeddings):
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
