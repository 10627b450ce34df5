"""What a facet is taken to be, from its name and its numbers, until an admin says otherwise."""

import re
from collections.abc import Iterable

from conversations.catalog.models import FacetKind, LimitDirection
from conversations.catalog.quantities import COUNTED, CURRENCY, YEAR
from conversations.catalog.text import words_of
from conversations.catalog.wording import is_telling
from engine.arrays import Floats
from engine.numbers import are_years

_OPINIONS = "genre mood theme style tag keyword tone vibe feel atmosphere flavour flavor taste aroma occasion topic"
_MONEY = "price cost fee rent"
_LIMITS = {
    LimitDirection.AT_MOST: f"{_MONEY} weight time duration runtime minute calorie mileage distance noise",
    LimitDirection.AT_LEAST: "memory ram storage capacity rating score star battery resolution warranty bedroom",
}
# Facets' names are in lower case, and a unit's case matters.
_UNITS = {
    unit.lower(): unit
    for units in (
        "mg g kg oz lb lbs grams mm cm m km in inch inches ft miles ml cl l litres liters % cc hp rpm kcal dB",
        "KB MB GB TB Hz MHz GHz MP px W kW Wh kWh V mAh s sec seconds min mins minutes h hours days weeks months years",
        "EUR USD GBP euros dollars",
    )
    for unit in units.split()
}
_END_OF_A_SPAN = re.compile(r"(min|max)(?:imum)?[ _.-]*(.+)")
_NAME_AND_UNIT = re.compile(r"(.+?)(?: in (\S+)| ?\((\S+)\))")


def default_kind(facet: str) -> FacetKind:
    """For a facet that has no numbers."""
    return FacetKind.OPINION if _mentions(facet, _OPINIONS) else FacetKind.FACT


def default_limit(facet: str) -> LimitDirection:
    return next((limit for limit, nouns in _LIMITS.items() if _mentions(facet, nouns)), LimitDirection.EITHER)


def spans_among(facets: Iterable[str]) -> dict[str, str]:
    """Pairs such as "min players" and "max players", by the first. Someone with an hour to spare wants no span."""
    ends = {match.group(1, 2): facet for facet in facets if (match := _END_OF_A_SPAN.fullmatch(facet))}
    return {
        facet: ends["max", noun]
        for (end, noun), facet in ends.items()
        if end == "min" and ("max", noun) in ends and default_limit(noun) == LimitDirection.EITHER
    }


def span_name(facet: str) -> str:
    """Such as "players" for "min players"."""
    match = _END_OF_A_SPAN.fullmatch(facet)
    return match[2] if match else facet


def is_shown_by_default(facet: str) -> bool:
    return facet == "price" or is_telling(facet)


def default_unit(facet: str, numbers: Floats) -> str:
    if unit := name_and_unit(facet)[1]:
        return unit
    if is_money(facet):
        return CURRENCY
    if names_a_year(facet) and are_years(numbers):
        return YEAR
    return facet if facet in COUNTED else ""


def name_and_unit(facet: str) -> tuple[str, str]:
    """Splits "memory in gb" or "memory (gb)" into "memory" and "GB". "Items in box" has no unit."""
    match = _NAME_AND_UNIT.fullmatch(facet)
    unit = _UNITS.get(match[2] or match[3]) if match else None
    return (match[1], unit) if match and unit else (facet, "")


def is_money(facet: str) -> bool:
    return _mentions(facet, _MONEY)


def names_a_year(facet: str) -> bool:
    return _mentions(facet, "year published released") and not _mentions(facet, "per years")


def _mentions(facet: str, nouns: str) -> bool:
    """In the singular or the plural."""
    return any({word, word.removesuffix("s")} & set(nouns.split()) for word in words_of(facet))
