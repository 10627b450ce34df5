"""Items and attributes as pages show them: small, immutable, and cheap to keep in memory."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Left

from conversations.catalog import wording
from conversations.catalog.models import Attribute, Catalog, Listing
from conversations.common.bulk import chunks
from conversations.common.filters import hue

BLURB_LENGTH = 140


class Card(NamedTuple):
    pk: int
    external_id: str
    title: str
    url: str
    image: str
    blurb: str
    price: str

    @property
    def hue(self) -> int:
        return hue(self.title)

    @property
    def initial(self) -> str:
        letter = re.search(r"[^\W_]", re.sub("^(The|An?) ", "", self.title))
        return letter[0].upper() if letter else "?"


@dataclass(frozen=True)
class Label:
    """It is put into words when first shown, since most of a large catalogue's attributes never are."""

    pk: int
    facet: str
    value: str
    phrase: str
    template: str  # of its yes/no question
    prompt: str
    asked: bool
    currency: str
    facet_asked: bool = True

    def __str__(self) -> str:
        return f"{self.facet}: {self.value}"

    @cached_property
    def text(self) -> str:
        """On its own, as on a button."""
        return wording.label_of(self.facet, self.value, self.currency)

    @cached_property
    def question(self) -> str:
        return wording.question_about(self.facet, self.template, self.phrase or self.value, self.currency)

    @property
    def bare(self) -> str:
        """For places that name the facet anyway."""
        return self.value if self.text.endswith(f": {self.value}") else self.text


def cards_of(catalog: Catalog, item_ids: Collection[int]) -> dict[int, Card]:
    cards = {}
    for ids in chunks(item_ids):
        listings = Listing.objects.current(catalog).filter(item__in=ids)
        start = Left("description", BLURB_LENGTH + 1)
        for pk, key, title, url, image, text, numbers in listings.values_list(
            "item_id", "item__external_id", "title", "url", "image", start, "numbers"
        ):
            blurb = text if len(text) <= BLURB_LENGTH else text.rsplit(" ", 1)[0].rstrip(",.;:") + "…"
            price = f"{catalog.currency}{numbers['price']:,.2f}" if "price" in numbers else ""
            cards[pk] = Card(pk, key, title, url, image, blurb, price)
    return cards


def title_of(cards: Mapping[int, Card], item_id: int) -> str:
    return cards[item_id].title if item_id in cards else "A deleted item"


def labels_of(catalog: Catalog, attribute_ids: Collection[int] | None = None) -> dict[int, Label]:
    attributes = Attribute.objects.current(catalog).annotate(facet_asked=Q(facet__asked=True, facet__deleted=False))
    columns = ("pk", "facet__name", "value", "phrase", "facet__question", "facet__prompt", "asked", "facet_asked")
    parts = [attributes] if attribute_ids is None else [attributes.filter(pk__in=ids) for ids in chunks(attribute_ids)]
    return {
        pk: Label(pk, facet, value, phrase, template, prompt, asked and facet_asked, catalog.currency, facet_asked)
        for part in parts
        for pk, facet, value, phrase, template, prompt, asked, facet_asked in part.values_list(*columns)
    }


def question_text(labels: Sequence[Label]) -> str:
    if len(labels) == 1:
        return labels[0].question
    return labels[0].prompt if len({label.facet for label in labels}) == 1 else wording.MIXED_PROMPT


def reading_order(label: Label) -> tuple[str, float, str]:
    """By facet, with ranges from low to high."""
    number = re.match(r"-?\d+(\.\d+)?", label.value.replace(",", ""))
    lowest = label.value.startswith(("under ", "before "))
    return label.facet, -1e300 if lowest else float(number[0]) if number else 1e300, label.value.casefold()
