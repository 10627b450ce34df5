"""Items, facets and attributes as pages show them: small, immutable, and cheap to keep in memory."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Left
from django.utils.translation import gettext

from conversations.catalog import kinds, nouns, quantities, wording
from conversations.catalog.grouping import SUFFIX
from conversations.catalog.models import Attribute, Catalog, Facet, Listing
from conversations.common.bulk import chunks
from conversations.common.filters import hue
from conversations.common.languages import ENGLISH, in_own_language, speaking
from engine.numbers import Bounds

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


class Fact(NamedTuple):
    """What an item has for one facet."""

    facet: str
    heading: str  # the facet, as beside its values in a table
    value: str
    label: str  # the value on its own, as on a card
    shown: bool  # on cards
    number: float | None = None


class FacetLabel(NamedTuple):
    pk: int
    name: str
    kind: str
    unit: str
    limit: str
    shown: bool
    asked: bool
    currency: str
    question: str  # as an admin worded it, if any did
    prompt: str  # likewise
    help: str
    placement: str
    label: str = ""
    language: str = ENGLISH

    @property
    def is_grouped(self) -> bool:
        """Its values sum up another facet's, which says the same more exactly."""
        return self.name.endswith(SUFFIX)

    def noun(self, of_span: bool = False) -> str:
        """What visitors call it, such as "weight" for "weight in kg", or "players" for the span from "min players"."""
        noun = self.label or nouns.default_noun(self.name)
        return kinds.span_name(noun) if of_span else noun

    @in_own_language
    def heading(self) -> str:
        return nouns.in_words(self.noun())

    @in_own_language
    def number_in_words(self, number: float) -> str:
        """Such as "1.3 kg"."""
        return quantities.number_in_words(number, self.unit, self.currency)

    @in_own_language
    def bounds_in_words(self, bounds: Bounds) -> str:
        """For places that name the facet anyway: "at least 8 GB", "up to $5 per 100 g" or, of an age, "7 and up"."""
        if self.means_an_age(bounds):
            return gettext("%(age)s and up") % {"age": self.number_in_words(bounds.at_most)}
        return _with_quantity(quantities.bounds_in_words(bounds, self.unit, self.currency), self.noun())

    @in_own_language
    def limit_in_words(self, bounds: Bounds) -> str:
        """On its own, such as "memory: at least 8 GB" or "for ages 7 and up"."""
        if self.means_an_age(bounds):
            return gettext("for ages %(ages)s") % {"ages": self.bounds_in_words(bounds)}
        return self.named(quantities.bounds_in_words(bounds, self.unit, self.currency))

    def means_an_age(self, bounds: Bounds) -> bool:
        """A minimum age of at most 7 is how a person says that something must suit a child of 7."""
        return bounds.at_least == -math.inf and math.isfinite(bounds.at_most) and kinds.is_a_minimum_age(self.noun())

    @in_own_language
    def named(self, words: str) -> str:
        """Those words on their own, such as "memory: at least 8 GB"."""
        return _named(words, self.noun(), self.unit, self.currency)


@dataclass(frozen=True)
class Label:
    """It is put into words when first shown, since most of a large catalogue's attributes never are."""

    pk: int
    facet: str
    value: str
    phrase: str
    template: str  # of its yes/no question, if an admin has worded that
    own_prompt: str
    asked: bool
    currency: str
    facet_asked: bool = True
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    picture: str = ""
    facet_label: str = ""
    language: str = ENGLISH

    def __str__(self) -> str:
        return f"{self.facet}: {self.value}"

    @property
    def noun(self) -> str:
        """What visitors call its facet."""
        return self.facet_label or nouns.default_noun(self.facet)

    @property
    @in_own_language
    def prompt(self) -> str:
        return wording.stored_wording(self.own_prompt) or self._usual_wording.prompt

    @property
    def _usual_wording(self) -> wording.Wording:
        return wording.default_wording(self.noun, of_numbers=bool(self.bounds) or self.value.isdecimal())

    @property
    def bounds(self) -> Bounds | None:
        """None unless it is a range."""
        return None if self.at_least is None and self.at_most is None else Bounds.of(self.at_least, self.at_most)

    @cached_property
    @in_own_language
    def text(self) -> str:
        """On its own, as on a button."""
        if self.bounds:
            words = quantities.bounds_in_words(self.bounds, self.unit, self.currency)
            return _named(words, self.noun, self.unit, self.currency)
        return wording.label_of(self.noun, self.value, self.currency)

    @cached_property
    @in_own_language
    def question(self) -> str:
        phrase = wording.phrase_to_say(self.facet, self.value, self.phrase)
        if not self.bounds or phrase:
            return wording.question_about(self.noun, self.template, phrase or self.value, self.currency)
        template = self.template or self._usual_wording.question
        has_unit = self.unit and re.search(
            rf"{re.escape(f'{wording.PLACEHOLDER} {self.unit}')}\b", template, re.IGNORECASE
        )
        return template.replace(wording.PLACEHOLDER, quantities.bounds_in_words(self.bounds) if has_unit else self.bare)

    @property
    @in_own_language
    def bare(self) -> str:
        """For places that name the facet anyway."""
        if self.bounds:
            return _with_quantity(quantities.bounds_in_words(self.bounds, self.unit, self.currency), self.noun)
        return self.value if self.text.endswith(f": {self.value}") else self.text


def _named(words: str, noun: str, unit: str, currency: str) -> str:
    """A number needs its facet's noun, unless it is plainly a price, a year or so many players."""
    if (noun == "price" and unit == quantities.CURRENCY and currency) or unit in (quantities.YEAR, noun):
        return words
    if currency and nouns.priced_quantity(noun):
        return _with_quantity(words, noun)
    if unit and noun.endswith(f" {unit}"):
        return f"{noun.removesuffix(unit)}{words}"  # as in "max 4 players"
    return f"{nouns.in_words(noun)}: {words}"


def _with_quantity(words: str, noun: str) -> str:
    quantity = nouns.priced_quantity(noun)
    return gettext("%(price)s per %(quantity)s") % {"price": words, "quantity": quantity} if quantity else words


def cards_of(catalog: Catalog, item_ids: Collection[int]) -> dict[int, Card]:
    with speaking(catalog.language):
        return _cards_of(catalog, item_ids)


def _cards_of(catalog: Catalog, item_ids: Collection[int]) -> dict[int, Card]:
    cards = {}
    for ids in chunks(item_ids):
        listings = Listing.objects.current(catalog).filter(item__in=ids)
        start = Left("description", BLURB_LENGTH + 1)
        for pk, key, title, url, image, text, numbers in listings.values_list(
            "item_id", "item__external_id", "title", "url", "image", start, "numbers"
        ):
            blurb = text if len(text) <= BLURB_LENGTH else text.rsplit(" ", 1)[0].rstrip(",.;:") + "…"
            price = f"{numbers['price']:,.2f}" if "price" in numbers else ""
            price = price and quantities.as_money(price, catalog.currency)
            cards[pk] = Card(pk, key, title, url, image, blurb, price)
    return cards


def descriptions_of(catalog: Catalog, item_ids: Collection[int]) -> dict[int, str]:
    return dict(Listing.objects.current(catalog).filter(item__in=item_ids).values_list("item_id", "description"))


def title_of(cards: Mapping[int, Card], item_id: int) -> str:
    return cards[item_id].title if item_id in cards else "A deleted item"


def facets_of(catalog: Catalog) -> dict[int, FacetLabel]:
    """Deleted facets are among them, since conversations refer to those too. They are neither shown nor asked."""
    wordings = ("question", "prompt", "help", "placement", "label", "catalog__language")
    rows = Facet.objects.with_deleted(catalog).values_list(
        "pk", "name", "kind", "unit", "limit", "shown", "asked", "deleted", *wordings
    )
    return {
        pk: FacetLabel(
            pk, name, kind, unit, limit, shown and not deleted, asked and not deleted, catalog.currency, *texts
        )
        for pk, name, kind, unit, limit, shown, asked, deleted, *texts in rows
    }


def labels_of(catalog: Catalog, attribute_ids: Collection[int] | None = None) -> dict[int, Label]:
    groupings = Facet.objects.current(catalog).filter(asked=True, grouping__isnull=False)
    # A value that is asked by its group can still be asked for by name.
    grouped = [source for sources in groupings.values_list("grouping__sources", flat=True) for source in sources]
    is_asked = (Q(facet__asked=True) | Q(facet__name__in=grouped)) & Q(facet__deleted=False)
    attributes = Attribute.objects.current(catalog).annotate(facet_asked=is_asked)
    columns = ("pk", "facet__name", "value", "phrase", "facet__question", "facet__prompt", "asked", "facet_asked")
    further = ("facet__unit", "at_least", "at_most", "picture", "facet__label", "catalog__language")
    parts = [attributes] if attribute_ids is None else [attributes.filter(pk__in=ids) for ids in chunks(attribute_ids)]
    rows = (row for part in parts for row in part.values_list(*columns, *further))
    return {
        pk: Label(
            pk, facet, value, phrase, template, prompt, asked and facet_asked, catalog.currency, facet_asked, *rest
        )
        for pk, facet, value, phrase, template, prompt, asked, facet_asked, *rest in rows
    }


def question_text(labels: Sequence[Label]) -> str:
    if len(labels) == 1:
        return labels[0].question
    return labels[0].prompt if len({label.facet for label in labels}) == 1 else gettext(wording.MIXED_PROMPT)


def reading_order(label: Label) -> tuple[str, Bounds, str]:
    """By facet, with ranges and values such as "8 GB" from low to high, and then the others."""
    leading = re.match(r"-?\d+(\.\d+)?", label.value.replace(",", ""))
    number = float(leading[0]) if leading else math.inf
    return label.facet, label.bounds or Bounds(number, number), label.value.casefold()
