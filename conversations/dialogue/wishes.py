"""What a person can say unasked. Each kind of wish knows the evidence that it is."""

from collections.abc import Iterable
from typing import ClassVar

from django.utils.translation import gettext
from msgspec import Struct

from conversations.catalog.presenting import FacetLabel
from conversations.common.errors import RefusedError
from conversations.dialogue import limits
from conversations.serving.served import ServedModel
from engine.conversation import Exchange
from engine.evidence import Evidence, LimitEvidence
from engine.numbers import Bounds
from engine.replies import TICK_WEIGHT, about
from engine.text.evidence import LikenessEvidence, RefusalEvidence, WordsEvidence
from engine.text.requests import requesting


class Wish(Struct, frozen=True, kw_only=True, tag_field="wish", omit_defaults=True):
    can_be_a_must: ClassVar[bool] = True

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
        return cls(attribute=attribute, label=text if wanted else limits.negated(text), wanted=wanted, must=not wanted)

    @property
    def subject(self) -> object:
        return "attribute", self.attribute

    def evidence(self, served: ServedModel) -> Evidence:
        row = served.attribute_rows[self.attribute]
        return about([row], served.graph, wanted=self.wanted, weight=TICK_WEIGHT, must=self.must)


class AlternativesWish(Wish, frozen=True, kw_only=True, tag="alternatives"):
    """Any of several attributes, as "Nvidia" stands for all of its graphics cards."""

    attributes: list[int]

    @property
    def subject(self) -> object:
        return "alternatives", *self.attributes

    def evidence(self, served: ServedModel) -> Evidence:
        rows = [served.attribute_rows[attribute] for attribute in self.attributes]
        return about(rows, served.graph, wanted=self.wanted, weight=TICK_WEIGHT, must=self.must, called=self.label)


class LimitWish(Wish, frozen=True, kw_only=True, tag="limit"):
    facet: int
    at_least: float | None = None
    at_most: float | None = None
    of_span: bool = False

    @classmethod
    def on(cls, facet: FacetLabel, bounds: Bounds, of_span: bool = False, wanted: bool = True) -> "LimitWish":
        """It is a must."""
        at_least, at_most = bounds.ends()
        if at_least is None and at_most is None:
            raise RefusedError(f"A limit on {facet.name} needs at_least, at_most or both.")
        if bounds.at_least > bounds.at_most:
            raise RefusedError(f"The limit on {facet.name} has its lower end above its upper end.")
        label = limits.words(facet, bounds, of_span)
        label = label if wanted else limits.negated(label)
        return cls(
            facet=facet.pk, at_least=at_least, at_most=at_most, of_span=of_span, label=label, wanted=wanted, must=True
        )

    @property
    def subject(self) -> object:
        """A lower and an upper limit may stand side by side, and so may two numbers that a span is to include."""
        if self.of_span or not self.wanted:
            return "limit", self.facet, self.at_least, self.at_most
        return "limit", self.facet, self.at_least is None, self.at_most is None

    def evidence(self, served: ServedModel) -> Evidence:
        bounds = (Bounds.of(self.at_least, self.at_most),)
        return LimitEvidence(
            facet=self.facet,
            bounds=bounds,
            of_span=self.of_span,
            wanted=self.wanted,
            weight=TICK_WEIGHT,
            must=self.must,
        )


class WordsWish(Wish, frozen=True, kw_only=True, tag="words"):
    text: str
    stems: list[str]

    @property
    def subject(self) -> object:
        return "words", self.text.casefold()

    def evidence(self, served: ServedModel) -> Evidence:
        return WordsEvidence(text=self.text, stems=tuple(self.stems), must=self.must, called=self.label)


class RefusalWish(Wish, frozen=True, kw_only=True, tag="refusal"):
    text: str
    phrases: list[str]
    attributes: list[int]

    @property
    def subject(self) -> object:
        return ("attribute", *self.attributes) if len(self.attributes) == 1 else ("words", self.text.casefold())

    def evidence(self, served: ServedModel) -> Evidence:
        rows = tuple(served.attribute_rows[attribute] for attribute in self.attributes)
        return RefusalEvidence(
            text=self.text, phrases=tuple(self.phrases), attributes=rows, weight=TICK_WEIGHT, must=self.must
        )


class LikenessWish(Wish, frozen=True, kw_only=True, tag="likeness"):
    can_be_a_must: ClassVar[bool] = False

    item: int

    @classmethod
    def to(cls, served: ServedModel, item: int, wanted: bool = True) -> "LikenessWish":
        if not (cards := served.cards([item])):
            raise RefusedError(gettext("That item is no longer available."))
        label = gettext("like %(title)s") if wanted else gettext("not like %(title)s")
        return cls(item=item, wanted=wanted, label=label % {"title": cards[0].title})

    @property
    def subject(self) -> object:
        return "item", self.item

    def evidence(self, served: ServedModel) -> LikenessEvidence:
        rows = served.id_index.items.known_rows([self.item])
        return LikenessEvidence(items=tuple(rows.tolist()), wanted=self.wanted)


AnyWish = AttributeWish | AlternativesWish | LimitWish | WordsWish | RefusalWish | LikenessWish


def exchange_of(wishes: Iterable[Wish], served: ServedModel) -> Exchange:
    return requesting((wish.evidence(served) for wish in wishes), served.graph)
