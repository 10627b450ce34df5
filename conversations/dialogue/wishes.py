"""What a person can say unasked. Each kind of wish knows the evidence that it is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from msgspec import Struct

from conversations.common.errors import RefusedError
from conversations.serving.served import ServedModel
from engine.conversation import Exchange, naming
from engine.evidence import Evidence
from engine.replies import TICK_WEIGHT, about, evidence_of


class Wish(Struct, frozen=True, kw_only=True, tag_field="wish", omit_defaults=True):
    id: int = 0  # within its conversation, which gives it one
    label: str  # as it was understood
    wanted: bool = True
    must: bool = False

    @property
    def subject(self) -> object:
        """A later wish about the same subject takes this one's place."""
        raise NotImplementedError

    def evidence(self, served: ServedModel) -> Evidence:
        raise NotImplementedError


class AttributeWish(Wish, frozen=True, kw_only=True, tag="attribute"):
    attribute: int

    @classmethod
    def about(cls, served: ServedModel, attribute: int, wanted: bool = True) -> "AttributeWish":
        """What is wanted is a preference, and what is refused is a must."""
        if not served.may_be_named(attribute):
            raise RefusedError(f"This catalogue has no attribute {attribute} that can be asked for.")
        text = served.labels[attribute].text
        return cls(attribute=attribute, label=text if wanted else f"not {text}", wanted=wanted, must=not wanted)

    @property
    def subject(self) -> object:
        return "attribute", self.attribute

    def evidence(self, served: ServedModel) -> Evidence:
        row = served.attribute_rows[self.attribute]
        return about([row], served.graph, wanted=self.wanted, weight=TICK_WEIGHT, must=self.must)


AnyWish = AttributeWish


def wishes_in(given: Mapping[str, Any], served: ServedModel) -> list[AnyWish]:
    """From the checked fields of a form or an API call."""
    wanted, unwanted = given.get("wanted", ()), given.get("unwanted", ())
    if both := set(wanted) & set(unwanted):
        raise RefusedError(f"Attribute {min(both)} is both wanted and unwanted.")
    return [AttributeWish.about(served, attribute, attribute in wanted) for attribute in (*wanted, *unwanted)]


def exchange_of(wishes: Iterable[Wish], served: ServedModel) -> Exchange:
    """All of a conversation's wishes. Wanted attributes are read together, since two brands mean either."""
    preferred: list[int] = []
    required: list[int] = []
    others: list[Evidence] = []
    for wish in wishes:
        if isinstance(wish, AttributeWish) and wish.wanted:
            (required if wish.must else preferred).append(served.attribute_rows[wish.attribute])
        else:
            others.append(wish.evidence(served))
    others += [replace(one, must=True) for one in evidence_of(naming(tuple(required)), served.graph)]
    move, chosen = naming(tuple(preferred))
    return Exchange(replace(move, volunteered=tuple(others)), chosen)
