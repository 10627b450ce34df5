"""Reads decades and centuries, as in "the late 90s" and "the 70s or 80s"."""

import re
from dataclasses import replace
from datetime import date

from engine.language.amounts import amount_at
from engine.language.comparisons import Comparison, negation_before
from engine.language.request import Cue, Request
from engine.language.scales import HIGH, Scale, towards
from engine.numbers import Bounds

# When a story is set says nothing of when it came out.
SET_IN = Cue("(?:set|takes? place|taking place|life) (?:in|during)(?: the)?|about the|my|his|her|their")
_PERIOD = Cue(r"""
    (?:(?:early|mid|late) )?(?:(?:1[89]|20)?\d0 ?s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)|\d\d(?:th|st) century
""")
_LATELY = Cue(r"(?:last|past) (?:(?:\d\d?|two|three|four|five|ten|twenty|few) years|decade)")
FEW_YEARS = 5
_LINK = Cue("(?:-|to|or|and|/|,)(?: the)?")
_DECADE_WORDS = ("twe", "thi", "for", "fif", "six", "sev", "eig", "nin")
_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (5, 9)}


def read_periods(request: Request, years: Scale) -> None:
    for start, end in request.find(_LATELY):
        amount = amount_at(request, end - 2)
        back = int(amount.number) if amount else 10 if request[end - 1] == "decade" else FEW_YEARS
        request.take(start, end, years.evidence(Bounds(date.today().year - back), must=True))
    for start, end in request.find(_PERIOD):
        if request.before(start, SET_IN):
            continue
        first, last = _years_of(request.words[start:end])
        while length := request.at(following := end + request.at(end, _LINK), _PERIOD):
            end = following + length
            others = _years_of(request.words[following:end])
            first, last = min(first, *others), max(last, *others)
        said = Comparison(request, start, end)
        said.widen()
        said.apply_negation()
        bounds = Bounds(first, last)
        if said.way:
            near, far = (first, last) if said.way == HIGH else (last, first)
            bounds = towards(far + said.way if said.strict else near, said.way)
        evidence = years.evidence(bounds, must=True)
        negation = 0 if said.way else negation_before(request, said.start)
        request.take(said.start - negation, said.end, replace(evidence, wanted=evidence.wanted != bool(negation)))


def _years_of(words: list[str]) -> tuple[int, int]:
    digits = re.sub(r"\D", "", "".join(words))
    if words[-1] == "century":
        return 100 * int(digits) - 100, 100 * int(digits) - 1
    decade = int(digits) if digits else 10 * (_DECADE_WORDS.index(words[-1][:3]) + 2)
    decade += 0 if decade > 100 else 2000 if decade < 30 and digits else 1900
    first, last = _PARTS.get(words[0], (0, 9))
    return decade + first, decade + last
