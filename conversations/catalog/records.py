"""What a file, an API call or a form says about one item."""

import math
import re
from dataclasses import dataclass, field
from enum import StrEnum

from conversations.catalog import limits
from conversations.catalog.models import Availability
from conversations.catalog.text import name_key, tidy

_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+([/?#].*)?", re.IGNORECASE)


class Stock(StrEnum):
    IN = "in"
    OUT = "out"
    HIDE = "hide"  # out, and the admin has asked for such items to be hidden

    @classmethod
    def of(cls, sold_out: bool, hide: bool) -> "Stock":
        return cls.IN if not sold_out else cls.HIDE if hide else cls.OUT


@dataclass(slots=True)
class ItemRecord:
    """Whatever is None or not named stays as it is."""

    id: str
    title: str | None = None
    url: str | None = None
    image: str | None = None
    description: str | None = None
    hidden: bool | None = None
    hidden_as: Availability = Availability.HIDDEN  # an export also says why
    stock: Stock | None = None
    in_file: bool = False  # it has a row in an items file, and so is not missing
    values: dict[str, list[str]] = field(default_factory=dict)  # by facet name; an empty list clears the facet
    numbers: dict[str, float | None] = field(default_factory=dict)  # by facet name; asked as ranges

    def fault(self) -> str | None:
        """Why it can't be stored, if it can't."""
        if not self.id:
            return "the id is empty"
        if self.title == "":
            return "the title is empty"
        for name, text, limit in (
            ("id", self.id, limits.ID_LENGTH),
            ("title", self.title, limits.TITLE_LENGTH),
            ("url", self.url, limits.URL_LENGTH),
            ("image", self.image, limits.URL_LENGTH),
            ("description", self.description, limits.CELL_LENGTH),
        ):
            if text and len(text) > limit:
                return f"the {name} is longer than {limit:,} characters"
            if text and name in ("url", "image") and not _WEB_ADDRESS.fullmatch(text):
                return f"the {name} {text[:60]!r} is not an http:// or https:// address"
        if any(
            number is not None and not (math.isfinite(number) and abs(number) < 1e15)
            for number in self.numbers.values()
        ):
            return "a number is too large"
        if any((number or 0) < 0 for name, number in self.numbers.items() if name_key(name) == "price"):
            return "the price is negative"
        if sum(map(len, self.values.values())) > limits.ATTRIBUTES_PER_ITEM:
            return f"the item has more than {limits.ATTRIBUTES_PER_ITEM:,} attributes"
        for facet, values in [*self.values.items(), *((facet, []) for facet in self.numbers)]:
            if fault := attribute_fault(facet, max(values, key=len, default="")):
                return fault
        return None


def attribute_fault(facet: str, value: str) -> str | None:
    if not facet.strip():
        return "the facet is empty"
    if len(facet) > limits.FACET_LENGTH:
        return f"the facet {facet[:30]!r}… is longer than {limits.FACET_LENGTH} characters"
    if len(value) > limits.VALUE_LENGTH:
        return f"the {facet} {value[:30]!r}… is longer than {limits.VALUE_LENGTH} characters"
    return None


def facet_name(text: str) -> str:
    return tidy(text).lower()
