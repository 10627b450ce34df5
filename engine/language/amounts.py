"""Reads a number with its unit, as in "€1,200", "15k", "1.5kg", "two hundred" and "half an hour"."""

import math
import re
from typing import NamedTuple

from engine.language.request import Cue, Request
from engine.language.units import UNITS, measured_by

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBER_WORDS = {word: number for number, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)} | {
    word: 10 * tens
    for tens, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_MULTIPLES = {"hundred": 100, "k": 1000, "thousand": 1000, "grand": 1000, "lakh": 100_000, "million": 1_000_000}
_DIGITS = re.compile(r"(usd|eur|rs)?(\d[\d.,]{0,14})([a-z]*?)(?:ish)?")
_HOURS_AND_MINUTES = Cue(r"\dh\d\dm?|\d ?(?:h|hrs?|hours?) (?:and )?\d\d ?(?:m|mins?|minutes)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:[.,]\d\d?)?")
_IN_WORDS = {
    Cue("(?:a )?half (?:an )?hour"): 0.5,
    Cue("three quarters of an hour"): 0.75,
    Cue("(?:a )?quarter of an hour"): 0.25,
    Cue("(?:a )?couple (?:of )?hours"): 2,
    Cue("an? (?:hour|kilo|kg|terabyte)"): 1,
}
_THOUSANDS = Cue(r"000|\d{3} (?:€|eur|euros?)")  # after a space, as in "1 200 €"
_AND_A_HALF = Cue("and a half")


class Amount(NamedTuple):
    start: int
    end: int
    number: float
    unit: str = ""  # as it was typed; it may also be a word that was joined to the number, as in "4p"
    multiple: int = 1  # as for "15k"; the number includes it


def amount_at(request: Request, start: int) -> Amount | None:
    if amount := _idiom_at(request, start):
        return amount
    sign = request[start] if measured_by(request[start]) == "money" else ""
    end = start + bool(sign)
    if match := _DIGITS.fullmatch(request[end]):
        number, end, sign, unit = _from_digits(match[2]), end + 1, match[1] or sign, match[3]
        if len(match[2]) < 3 and not unit and request.at(end, _THOUSANDS):
            number, end = 1000 * number + int(request[end]), end + 1
    else:
        (number, end), unit = _from_words(request, end), ""
    if math.isnan(number):
        return None
    multiple = 1
    if unit in _MULTIPLES:
        multiple, unit = _MULTIPLES[unit], ""
    elif not unit and request[end] in _MULTIPLES:
        multiple, end = _MULTIPLES[request[end]], end + 1
    if half := request.at(end, _AND_A_HALF):
        number, end = number + 0.5, end + half
    if not (unit or sign) and _is_a_unit(request, end):
        unit, end = request[end], end + 1
    elif sign and measured_by(request[end]) == "money" and request[end].isalpha():  # as in "$20 dollars"
        end += 1
    return Amount(start, end, round(number * multiple, 6), unit or sign, multiple)


def _idiom_at(request: Request, start: int) -> Amount | None:
    for cue, number in _IN_WORDS.items():
        if length := request.at(start, cue):
            half = request.at(start + length, _AND_A_HALF)
            return Amount(start, start + length + half, number + 0.5 * bool(half), request[start + length - 1])
    if length := request.at(start, _HOURS_AND_MINUTES):
        hours, minutes = map(int, re.findall(r"\d+", " ".join(request.words[start : start + length])))
        return Amount(start, start + length, 60 * hours + minutes, "min")
    return None


def _is_a_unit(request: Request, place: int) -> bool:
    """The word "in" is one only where no sentence could go on from it, and "HP" is more often a brand."""
    if request[place] == "in":
        return request.ends_clause(place + 1) or request[place + 1] in ("screen", "display", "laptop", "or")
    return request[place] in UNITS and request[place] != "hp"


def _from_digits(digits: str) -> float:
    """Either sign groups thousands if three digits follow it. It is NaN for something like a version number."""
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    return float(digits) if digits.count(".") < 2 else math.nan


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
            return total + group or math.nan, end
        end += 1
