"""What a person can say unasked. Each kind of wish knows the evidence that it is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from msgspec import Struct

from conversations.catalog.presenting import FacetLabel
from conversations.common.errors import RefusedError
from conversations.dialogue import limits
from conversations.serving.served import ServedModel
from engine.conversation import Exchange, naming
from engine.evidence import Evidence, LimitEvidence
from engine.numbers import Bounds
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


class LimitWish(Wish, frozen=True, kw_only=True, tag="limit"):
    facet: int
    at_least: float | None = None
    at_most: float | None = None
    of_span: bool = False

    @classmethod
    def on(cls, facet: FacetLabel, bounds: Bounds, of_span: bool = False) -> "LimitWish":
        """It is a must."""
        at_least, at_most = bounds.ends()
        if at_least is None and at_most is None:
            raise RefusedError(f"A limit on {facet.name} needs at_least, at_most or both.")
        if bounds.at_least > bounds.at_most:
            raise RefusedError(f"The limit on {facet.name} has its lower end above its upper end.")
        label = limits.words(facet, bounds, of_span)
        return cls(facet=facet.pk, at_least=at_least, at_most=at_most, of_span=of_span, label=label, must=True)

    @property
    def subject(self) -> object:
        """A lower and an upper limit may stand side by side."""
        return "limit", self.facet, self.of_span, self.at_least is None, self.at_most is None

    def evidence(self, served: ServedModel) -> Evidence:
        bounds = (Bounds.of(self.at_least, self.at_most),)
        return LimitEvidence(facet=self.facet, bounds=bounds, of_span=self.of_span, weight=TICK_WEIGHT, must=self.must)


AnyWish = AttributeWish | LimitWish


def wishes_in(given: Mapping[str, Any], served: ServedModel) -> list[AnyWish]:
    """From the checked fields of a form or an API call."""
    wanted, unwanted = given.get("wanted", ()), given.get("unwanted", ())
    if both := set(wanted) & set(unwanted):
        raise RefusedError(f"Attribute {min(both)} is both wanted and unwanted.")
    wishes: list[AnyWish] = [AttributeWish.about(served, pk, pk in wanted) for pk in (*wanted, *unwanted)]
    for limit in given.get("limits", ()):
        facet, of_span = limits.facet_named(served, limit["facet"])
        wishes.append(LimitWish.on(facet, Bounds.of(limit.get("at_least"), limit.get("at_most")), of_span))
    return wishes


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
