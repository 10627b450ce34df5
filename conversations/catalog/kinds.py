"""What a facet is taken to be, from its name and its numbers, until an admin says otherwise."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from conversations.catalog.models import FacetKind, LimitDirection
from conversations.catalog.quantities import COUNTED, CURRENCY, YEAR
from conversations.catalog.text import words_of
from engine.arrays import Floats, Mask
from engine.numbers import are_years

_OPINIONS = "genre mood theme style tag keyword tone vibe feel atmosphere flavour flavor taste aroma occasion topic"
_TELLING = "type kind category categories brand vendor company manufacturer maker roaster author director artist"
_TIMES = "time playtime playingtime duration runtime"
_MONEY = "price cost fee rent"
CURRENCIES = {"eur": "€", "euro": "€", "euros": "€", "usd": "$", "dollars": "$", "gbp": "£", "inr": "₹", "jpy": "¥"}
_MORE_IS_BETTER = "memory ram storage capacity rating score star battery resolution warranty bedroom gb tb mah"
_LESS_IS_BETTER = "weight time playtime duration runtime minute calorie mileage distance noise rank ranking"
_SOUGHT_AMOUNTS = "protein fibre fiber horsepower mpg"
_AVOIDED_AMOUNTS = "fat sugar salt sodium cholesterol carb carbohydrate emission"
_NEVER_NOTHING = "player minplayer maxplayer page weight play playing playtime playingtime duration runtime"
_GRADES = "rating score star average rank ranking"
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
    if is_money(facet) or is_a_minimum_age(facet):
        return LimitDirection.AT_MOST
    if _mentions(facet, _MORE_IS_BETTER) or is_a_sought_amount(facet):  # first, for the sake of "battery runtime"
        return LimitDirection.AT_LEAST
    is_avoided = _mentions(facet, _LESS_IS_BETTER) or _mentions(facet, _AVOIDED_AMOUNTS)
    return LimitDirection.AT_MOST if is_avoided else LimitDirection.EITHER


def is_a_sought_amount(facet: str) -> bool:
    """Something of which people ask "how much", even where no unit is given."""
    return _mentions(facet, _SOUGHT_AMOUNTS)


def stand_for_unknown(facet: str, numbers: Floats, are_counts: bool = False) -> Mask:
    """Sheets often have -1 or 0 where nobody knew the number. Elsewhere 0 is real, as with a price or a mileage."""
    zeros: Mask = numbers == 0
    others = numbers[(numbers != 0) & ~np.isnan(numbers)]
    if names_a_year(facet):
        return np.logical_and(zeros, not len(others) or are_years(others))
    if ((others < 0) & (others != -1)).any() or _mentions(facet, "temperature temp"):
        return np.zeros(len(numbers), bool)
    if is_a_minimum_age(facet):
        # Where there are toys for the newborn, there are more for toddlers.
        zero_is_real = np.count_nonzero((others > 0) & (others <= 3)) >= zeros.sum()
    else:
        zero_is_real = not _mentions(facet, "rank ranking" if are_counts else f"{_NEVER_NOTHING} {_GRADES}")
    unknown: Mask = (numbers == -1) | (zeros & (not zero_is_real))
    return unknown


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


@cache
def is_telling(facet: str) -> bool:
    """Whether it says what an item is or who made it, where a title such as "Cinder" says too little."""
    return _mentions(facet, _TELLING)


def is_shown_by_default(facet: str) -> bool:
    return facet == "price" or is_telling(facet)


def default_unit(facet: str, numbers: Floats) -> str:
    if unit := name_and_unit(facet)[1]:
        return unit
    if is_money(facet):
        return CURRENCY
    if names_a_year(facet) and are_years(numbers):
        return YEAR
    words = words_of(facet)
    if counted := [word for word in words if word in (*COUNTED, "inches")]:
        return "" if "per" in words else counted[-1]
    return "minutes" if _mentions(facet, _TIMES) and _look_like_minutes(numbers) else ""


def _look_like_minutes(numbers: Floats) -> bool:
    """People estimate them in steps of five. Seconds, hours and days seldom fall so."""
    return bool(10 <= np.median(numbers) <= 180 and np.mean(numbers % 5 == 0) >= 0.8)


def name_and_unit(facet: str) -> tuple[str, str]:
    """Splits "memory in gb" or "memory (gb)" into "memory" and "GB". "Items in box" has no unit."""
    match = _NAME_AND_UNIT.fullmatch(facet)
    unit = _UNITS.get((match[2] or match[3]).lower()) if match else None
    return (match[1], unit) if match and unit else (facet, "")


def is_money(facet: str) -> bool:
    return _mentions(facet, _MONEY) or bool(currency_in(facet))


def currency_in(name: str) -> str:
    """Such as "€" for "Price_euros" and for "Price (€)"."""
    signs = re.findall("[$€£¥₹₩₽]", name) + [CURRENCIES[word] for word in words_of(name) if word in CURRENCIES]
    return signs[0] if signs else ""


def names_a_year(facet: str) -> bool:
    return _mentions(facet, "year published released") and not _mentions(facet, "per years")


def is_a_minimum_age(facet: str) -> bool:
    return _mentions(facet, "minage") or (
        _mentions(facet, "age") and _mentions(facet, "min minimum from rating recommended suggested")
    )


def _mentions(facet: str, nouns: str) -> bool:
    """In the singular or the plural."""
    return any({word, word.removesuffix("s")} & set(nouns.split()) for word in words_of(facet))
