"""Reads a number with its unit, as in "€1,200", "15k", "1.5kg", "two hundred" and "half an hour"."""

import re
from typing import NamedTuple

from engine.language.request import Cue, Request
from engine.language.units import MONEY, UNITS

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBER_WORDS = {word: number for number, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)} | {
    word: 10 * tens
    for tens, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_MULTIPLES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000, "lakh": 100_000, "million": 1_000_000}
_DIGITS = re.compile(r"(usd|eur|rs)?(\d[\d.,]{0,14})([a-z]*)")
_HOURS_AND_MINUTES = re.compile(r"(\d)h(\d\d)m?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:[.,]\d\d?)?")
_IN_WORDS = {
    Cue("(?:a )?half (?:an )?hour"): 0.5,
    Cue("(?:a )?couple (?:of )?hours"): 2,
    Cue("an? (?:hour|kilo|kg|terabyte)"): 1,
}
_AND_A_HALF = Cue("and a half")


class Amount(NamedTuple):
    start: int
    end: int
    number: float
    unit: str = ""  # as it was typed; it may also be a word that was joined to the number, as in "4p"
    multiple: int = 1  # as for "15k"; the number includes it


def amount_at(request: Request, start: int) -> Amount | None:
    for cue, number in _IN_WORDS.items() if request[start] in ("a", "an", "half", "couple") else ():
        if end := request.at(start, cue):
            half = request.at(start + end, _AND_A_HALF)
            return Amount(start, start + end + half, number + 0.5 * bool(half), request[start + end - 1])
    if match := _HOURS_AND_MINUTES.fullmatch(request[start]):
        return Amount(start, start + 1, 60 * int(match[1]) + int(match[2]), "min")
    unit = request[start] if UNITS.get(request[start], ("",))[0] == MONEY else ""
    end = start + bool(unit)
    if match := _DIGITS.fullmatch(request[end]):
        number, end, joined = _from_digits(match[2]), end + 1, match[3]
        while len(match[2]) < 3 and not joined and re.fullmatch(r"[0-9]00", request[end]):  # as in "1 200"
            number, end = 1000 * number + int(request[end]), end + 1
        unit = match[1] or unit
    else:
        (number, end), joined = _from_words(request, end), ""
    if number != number or (end == start + bool(unit) and not match):
        return None
    multiple = 1
    if joined in _MULTIPLES:
        multiple, joined = _MULTIPLES[joined], ""
    elif not joined and request[end] in _MULTIPLES:
        multiple, end = _MULTIPLES[request[end]], end + 1
    if half := request.at(end, _AND_A_HALF):
        number, end = number + 0.5, end + half
    if not joined and _is_a_unit(request, end):
        joined, end = request[end], end + 1
    elif not joined and request[end - 1] == "grand":
        joined = "currency"
    return Amount(start, end, number * multiple, joined or unit, multiple)


def _is_a_unit(request: Request, place: int) -> bool:
    """ "In" is one only at the end of a clause or before "screen", and a sign before a number belongs to that."""
    if request[place] == "in":
        return request.ends_clause(place + 1) or request[place + 1] in ("screen", "display", "laptop", "or")
    return request[place] in UNITS and request[place] != "hp"


def _from_digits(digits: str) -> float:
    """Either sign groups thousands if three digits follow it. It is NaN for something like a version number."""
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    return float(digits) if digits.count(".") < 2 else float("nan")


def _from_words(request: Request, start: int) -> tuple[float, int]:
    total, group, end = 0, 0, start
    if request[end] == "a" and request[end + 1] in _MULTIPLES:
        group, end = 1, end + 1
    while True:
        word = request[end]
        if word in _NUMBER_WORDS and (group % 100 == 0 or (group % 10 == 0 and _NUMBER_WORDS[word] < 10)):
            group += _NUMBER_WORDS[word]
        elif word == "hundred" and 0 < group < 100:
            group *= 100
        elif word == "thousand" and group:
            total, group = 1000 * group, 0
        elif not (word == "and" and request[end - 1] == "hundred" and request[end + 1] in _NUMBER_WORDS):
            return total + group, end
        end += 1
