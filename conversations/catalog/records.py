"""What a file, an API call or a form says about one item."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache

from conversations.catalog import limits
from conversations.catalog.models import Availability
from conversations.catalog.text import name_key, tidy

SMALLEST_NUMBER = 1e-90  # but for 0; nearer to it, steps between ranges underflow
_MOST_GROWTH = 3  # how many times as long Unicode's NFC can make a text
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+([/?#].*)?", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


class Stock(StrEnum):
    IN = "in"
    OUT = "out"
    HIDE = "hide"  # out, and the admin has asked for such items to be hidden

    @classmethod
    def of(cls, sold_out: bool, hide: bool) -> "Stock":
        return cls.IN if not sold_out else cls.HIDE if hide else cls.OUT


@dataclass(slots=True)
class ItemRecord:
    """What the source doesn't say is None or not named, and stays as it is. What it says is empty is cleared."""

    id: str
    title: str | None = None
    url: str | None = None
    image: str | None = None
    description: str | None = None
    hidden: bool | None = None
    hidden_as: Availability = Availability.HIDDEN  # an export also says why
    stock: Stock | None = None
    in_file: bool = False  # it has a row in an items file, and so is not missing
    shop_facts: str | None = None
    passages: str | None = None
    values: dict[str, Sequence[str]] = field(default_factory=dict)  # by facet name; an empty one clears the facet
    numbers: dict[str, float | None] = field(default_factory=dict)  # by facet name; asked as ranges

    def fault(self, id_was_stored: bool = False) -> str | None:
        """Why it can't be stored, if it can't. An id that a catalogue has held is not judged again."""
        title = None if self.title is None else tidy(self.title)
        if fault := id_fault("id", self.id, id_was_stored):
            return fault
        if title == "":
            return "the title is empty"
        for name, text, limit in (
            ("title", title, limits.TITLE_LENGTH),
            ("url", self.url, limits.URL_LENGTH),
            ("image", self.image, limits.URL_LENGTH),
            ("description", self.description, limits.CELL_LENGTH),
        ):
            if text and len(text) > limit:
                return f"the {name} is longer than {limit:,} characters"
            if text and name in ("url", "image") and not _WEB_ADDRESS.fullmatch(text):
                return f"the {name} {text[:60]!r} is not an http:// or https:// address"
        return (_number_fault(self.numbers) if self.numbers else None) or self._attribute_fault()

    def _attribute_fault(self) -> str | None:
        if sum(map(len, self.values.values())) > limits.ATTRIBUTES_PER_ITEM:
            return f"the item has more than {limits.ATTRIBUTES_PER_ITEM:,} attributes"
        for facet, values in self.values.items():
            could_be_long = len("".join(values)) > limits.VALUE_LENGTH // _MOST_GROWTH
            if fault := attribute_fault(facet, max(map(tidy, values), key=len) if could_be_long else ""):
                return fault
        return next(filter(None, map(attribute_fault, self.numbers)), None)


def _number_fault(numbers: dict[str, float | None]) -> str | None:
    if not all(abs(number or 0) < 1e15 for number in numbers.values()):
        return "a number is too large"
    if any(0 < abs(number or 0) < SMALLEST_NUMBER for number in numbers.values()):
        return "a number is too near 0"
    if any((number or 0) < 0 and name_key(name) == "price" for name, number in numbers.items()):
        return "the price is negative"
    return None


def id_fault(what: str, external_id: str, was_stored: bool = False) -> str | None:
    """An id must fit in an address, or the API could neither read nor erase what it names."""
    if not external_id:
        return f"the {what} is empty"
    if len(external_id) > limits.ID_LENGTH:
        return f"the {what} is longer than {limits.ID_LENGTH} characters"
    if not was_stored and _CONTROL_CHARACTER.search(external_id):
        return f"the {what} {external_id[:60]!r} has a line break or another control character"
    return None


@lru_cache(1000)
def attribute_fault(facet: str, value: str = "") -> str | None:
    """They are measured as they would be stored, which can be longer than they were written."""
    if not facet.strip():
        return "the facet is empty"
    if len(facet_name(facet)) > limits.FACET_LENGTH:
        return f"the facet {facet[:30]!r}… is longer than {limits.FACET_LENGTH} characters"
    if len(tidy(value)) > limits.VALUE_LENGTH:
        return f"the {facet} {value[:30]!r}… is longer than {limits.VALUE_LENGTH} characters"
    return None


def facet_name(text: str) -> str:
    return tidy(text).lower()
