"""Reads the ranges of version 0.1.0, whose databases and exports knew them only by their words."""

import re

from conversations.catalog.text import words_of
from engine.numbers import Bounds

_NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"


def bounds_from_words(facet: str, words: str, whole: bool) -> Bounds | None:
    """None if the words are not a range's. A range held its lower edge and not its upper one."""
    form = re.sub(_NUMBER, "N", words)
    numbers = [float(number.replace(",", "")) for number in re.findall(_NUMBER, words)]
    worded_as_years = not {"year", "published", "released"}.isdisjoint(words_of(facet))
    match form, numbers, worded_as_years:
        case ("under N", [edge], False) | ("before N", [edge], True):
            return Bounds(at_most=edge - whole)
        case ("N or more", [edge], False) | ("N or later", [edge], True):
            return Bounds(at_least=edge)
        case "N to N", [low, high], _:
            return Bounds(low, high + worded_as_years - whole)
        case "Ns", [decade], True:
            return Bounds(decade, decade + 10 - whole)
        case "N", [year], True:
            return Bounds(year, year + 1 - whole)
    return None
