"""Tells which items are near-identical variants of one product, such as one laptop with more or less memory."""

import re
from collections.abc import Iterable, Sequence

from conversations.catalog.kinds import is_telling
from conversations.catalog.models import Attribute, Catalog, Facet
from conversations.catalog.text import fingerprint, search_key, words_of

OPENING_LENGTH = 60  # of a description
_ORIGINS = {"company", "manufacturer", "maker", "roaster", "artist", "genre", "genres", "decade", "year"}
_SPECIFICATION = re.compile(r"\([^()]*\d[^()]*/[^()]*/.*")  # as in "Aspire 5 (i5/8GB/256GB)"
_WORD = re.compile(r"[^\W_]+|[+#]")


def tells_products_apart(facet: Facet) -> bool:
    """Two makers may each have a "Classic", and a film may have a remake."""
    return not facet.variants and (is_telling(facet.name) or not _ORIGINS.isdisjoint(words_of(facet.name)))


class Families:
    """Variants have the same title but for their own size or colour. Every other word counts, as a sequel's 2 does."""

    def __init__(self, catalog: Catalog, facets: Sequence[Facet]) -> None:
        attributes = Attribute.objects.current(catalog).words()
        choices = attributes.filter(facet__in=[facet for facet in facets if facet.variants])
        self._choices = {pk: _WORD.findall(key) for pk, key in choices.values_list("pk", "search_key")}
        origins = attributes.filter(facet__in=list(filter(tells_products_apart, facets)))
        self._origins = dict(origins.values_list("pk", "search_key"))

    def of(self, title: str, attributes: Iterable[int], distinction: object) -> int:
        """A number that an item shares with its variants. They also agree in their `distinction`."""
        words, origins = _WORD.findall(_SPECIFICATION.sub("", search_key(title))), []
        for attribute in attributes:
            if attribute in self._origins:
                origins.append(self._origins[attribute])
            elif choice := self._choices.get(attribute):
                words = _without(words, choice)
        return fingerprint(repr((words, sorted(origins), distinction))) if words else 0


def _without(words: list[str], phrase: list[str]) -> list[str]:
    """Its last occurrence, so that "Red Wing boot, red" keeps its maker."""
    for start in reversed(range(len(words))):
        if words[start : start + len(phrase)] == phrase:
            return words[:start] + words[start + len(phrase) :]
    return words
