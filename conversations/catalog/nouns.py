"""What visitors call a facet until an admin says otherwise: "operating system" for a column headed OpSys."""

import re
from functools import cache

from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from conversations.catalog import kinds, limits
from conversations.catalog.grouping import SUFFIX
from conversations.catalog.quantities import COUNTED
from conversations.catalog.text import words_of
from conversations.common.languages import spoken

_SHORTHAND = {
    "opsys": "operating system",
    "os": "operating system",
    "cpu": "processor",
    "gpu": "graphics",
    "ram": "memory",
    "loc": "location",
    "prep": "preparation",
    "qty": "quantity",
    "typename": "type",
    "inches": "size",
}
# Words that say how a column was made, and not what it is about.
_BOOKKEEPING = re.compile(
    r"^(is|has|num|n|no of|number of|avg|average|mean|primary|main) (?=\D)| (name|avg|average|mean|list)$"
    r"|(?<=location) country$|(?<=origin) country$|^country of (?=origin)"
)
_NUMBERED = re.compile(r"(.*[^\W\d_]{3})[ _#-]*[1-9]")
_AMOUNT = re.compile(r"(\d+) ?(g|kg|ml|l|oz|lb)\b")
# The names that shops' exports and imports give to facets, whatever the language of the items.
_TRANSLATED = {
    gettext_noop("price"),
    gettext_noop("brand"),
    gettext_noop("vendor"),
    gettext_noop("type"),
    gettext_noop("category"),
    gettext_noop("tags"),
    gettext_noop("tag"),
    gettext_noop("topic"),
    gettext_noop("topics"),
    gettext_noop("genre"),
    gettext_noop("year"),
    gettext_noop("decade"),
    gettext_noop("size"),
    gettext_noop("color"),
    gettext_noop("colour"),
    gettext_noop("weight"),
    *COUNTED,
}


def in_words(noun: str) -> str:
    """In the language that is being spoken. German nouns get back the capital that a facet's name has lost."""
    noun = gettext(noun) if noun in _TRANSLATED else noun
    return str(capfirst(noun)) if spoken() == "de" else noun


@cache
def default_noun(column: str) -> str:
    """A column's own capitals help, as in ScreenResolution. A facet's name has lost them."""
    words = words_of(unnumbered(kinds.name_and_unit(column.removesuffix(SUFFIX))[0]))
    if kinds.currency_in(column):
        words = [word for word in words if word not in kinds.CURRENCIES]
        words = words[:-1] if words[-1:] == ["in"] else words
        if amount := _AMOUNT.fullmatch(" ".join(words)):
            return f"price per {amount[1]} {amount[2]}"
        words = words or ["price"]
    noun = _SHORTHAND.get("".join(words)) or " ".join(
        word if word == "inches" else _SHORTHAND.get(word, word) for word in words
    )
    return (_BOOKKEEPING.sub("", noun) or column.lower())[: limits.FACET_LENGTH]


def priced_quantity(noun: str) -> str:
    """Such as "100 g" for "price per 100 g". It is empty for any other noun."""
    return noun.removeprefix("price per ") if noun.startswith("price per ") else ""


def unnumbered(column: str) -> str:
    """Such as "origin" for "origin_2"."""
    match = _NUMBERED.fullmatch(column)
    return match[1] if match else column
