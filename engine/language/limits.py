"""Reads limits that have a number: which facet each is about, and which bounds it sets."""

import math
import re
from dataclasses import replace

from engine.language.amounts import Amount, amount_at
from engine.language.attributes import Mention
from engine.language.comparisons import Comparison, negation_before
from engine.language.critiques import adjectives_of
from engine.language.lexicon import Lexicon
from engine.language.periods import SET_IN, read_periods
from engine.language.request import Cue, Request
from engine.language.scales import HIGH, LOW, Fit, Scale, towards
from engine.language.units import UNITS, converted, measured_by
from engine.numbers import Bounds

ROUGH_SHARES, ROUGH_YEARS = {"rating": 0.02, "size": 0.05, "": 0.15}, 3  # how far "around" reaches
MOST_PEOPLE = 20
_NEVER_GUESSED = ("popularity", "rank", "year", "players", "age")
_SOFTLY = Cue("ideally|preferably|prefer|hopefully|if possible")
_REFUSED = Cue("(?:no|not|dont want|anything but)(?: an?| from)?")
_WHEN = Cue("after|before|since|from|in|pre|post|until")
_FOR = Cue("for|with|have|got|plays|supports|seats|(?:we|there) are|were")
_COMPANY = {
    1: Cue("solo|solitaire|single player|by myself|on my own|alone"),
    2: Cue("couples|(?:for|as) a couple(?! of)|(?:with|me and) my (?:wife|husband|partner|girlfriend|boyfriend)"),
}


def read_limits(request: Request, lexicon: Lexicon, mentions: list[Mention]) -> None:
    if years := lexicon.scale_of("year"):
        read_periods(request, years)
    named = {place: mention for mention in mentions for place in range(mention.start, mention.end)}
    nouns = frozenset[str]().union(*(scale.cues for scale in lexicon.scales))
    for place in range(len(request)):
        if not (amount := amount_at(request, place)):
            continue
        said = Comparison.around(request, amount, nouns)
        if not _is_a_name(said, named.get(place)) and (scale := _scale_for(said, lexicon)):
            # Nobody asks to pay more, so there a negation counts however far back it stands.
            said.apply_negation(anywhere=scale.measure.name == "price" and said.way == HIGH)
            lead = range(max(request.clause_start(said.start), said.start - 4), said.end + 1)
            must = (bool(said.way) or not said.rough) and not any(request.at(at, _SOFTLY) for at in lead)
            evidence = [scale.evidence(bounds, must) for bounds in _bounds(said, scale)]
            if not (said.way or scale.wish) and request.before(said.start, _REFUSED):  # as in "no 17 inch"
                said.start -= request.before(said.start, _REFUSED)
                evidence = [replace(one, wanted=not one.wanted) for one in evidence]
            request.take(said.start, said.end, *evidence)
        elif said.way and said.unit and measured_by(said.unit) != "data":  # the catalogue doesn't know this measure
            request.take(said.start, said.end)
    if players := lexicon.scale_of("players"):
        for count, cue in _COMPANY.items():
            for start, end in request.find(cue):
                if not negation_before(request, start):
                    request.take(start, end, players.evidence(Bounds(count, count), must=True))


def _is_a_name(said: Comparison, mention: Mention | None) -> bool:
    """The numbers in "Windows 10" and "4K" are names, but "under 1050" is no graphics card."""
    request, amount = said.request, said.amounts[0]
    if request[amount.start] == "one" and amount.number == 1 and not (said.unit or said.noun):
        return request[amount.start - 1] != "for"
    if not mention:
        return False
    return mention.start < amount.start or mention.end > said.end or not (said.way or said.unit or said.amounts[1:])


def _scale_for(said: Comparison, lexicon: Lexicon) -> Scale | None:
    """The facet that a word names, or else one that has the unit, or else one among whose numbers this is usual."""
    numbers = {scale: _on_scale(said.amounts[-1], said, scale) for scale in lexicon.scales}
    fits = {scale: scale.fit(number) for scale, number in numbers.items() if number is not None}
    for cue in said.cues:
        named = [scale for scale in fits if cue in scale.cues or cue in adjectives_of(scale.measure)]
        named = [scale for scale in named if fits[scale] != Fit.ABSURD or (said.unit and cue == said.noun)]
        if named:
            return min(named, key=lambda scale: (fits[scale], scale.measure.name == "popularity"))
        if cue == said.noun and (measured_by(said.unit) == "data" or not said.unit):
            return None  # as with "256GB SSD" where the catalogue has only memory
    if not said.unit:
        return _guessed_scale(said, lexicon, fits)
    best = min(fits, key=lambda scale: fits[scale], default=None)
    # A clear limit stands even if it leaves nothing, since the page then says which wish to drop.
    clear = measured_by(said.unit) == "money" or (said.way and measured_by(said.unit) != "data")
    return best if best and (clear or fits[best] != Fit.ABSURD) else None


def _guessed_scale(said: Comparison, lexicon: Lexicon, fits: dict[Scale, Fit]) -> Scale | None:
    request, amount = said.request, said.amounts[0]
    years, players, price = map(lexicon.scale_of, ("year", "players", "price"))
    priced = price is not None and fits[price] != Fit.ABSURD
    if re.fullmatch(r"(1[6-9]|20)\d\d", request[amount.start]):
        if request.before(amount.start, SET_IN):
            return None
        if not priced or (request.before(amount.start, _WHEN) and len(said.amounts) == 1):
            return years
    if request.is_telling(said.end) and not said.way and amount.multiple == 1:
        return None  # it counts something else, as in "3 sisters"
    if players and request.before(said.start, _FOR) and amount.number <= MOST_PEOPLE:
        return players
    if said.is_bare:
        is_a_sum = request.before(said.start, _FOR) or amount.number % 50 == 0
        return price if amount.multiple > 1 or (priced and is_a_sum) else None
    likely = [scale for scale in fits if scale.measure.name not in _NEVER_GUESSED and fits[scale] != Fit.ABSURD]
    fallback = price if said.way == LOW else None
    return min(likely, key=lambda scale: (fits[scale], scale.wish * said.way < 0), default=fallback)


def _on_scale(amount: Amount, said: Comparison, scale: Scale) -> float | None:
    """The amount in the facet's unit, or None if it can't be."""
    unit = amount.unit or said.unit
    is_a_noun = unit in scale.cues and unit not in UNITS
    is_its_other_sense = (unit, scale.unit) in (("pound", "currency"), ("pounds", "currency"), ("m", "min"))
    return amount.number if not unit or is_a_noun or is_its_other_sense else converted(amount.number, unit, scale.unit)


def _bounds(said: Comparison, scale: Scale) -> list[Bounds]:
    numbers = [_on_scale(amount, said, scale) or 0.0 for amount in said.amounts]
    low, high, name = min(numbers), max(numbers), scale.measure.name
    if name == "age" and scale.wish == LOW:
        return [Bounds(at_most=low)]  # a child of that age may have whatever is meant for younger ones
    if scale.facet.of_span and (said.way != HIGH or low < high):
        return [Bounds(number, number) for number in sorted({low, high})]  # it has to suit each of them
    if said.way and (low == high or said.way == LOW):
        return [_one_sided(high, said, scale)]
    if name == "size" and high == math.floor(high) and not said.rough:
        return [Bounds(low, high + 0.9)]  # a "15 inch" screen has 15.6
    if low < high or said.exact:
        return [Bounds(low, high)]
    if said.rough or name in ("pages", "complexity"):
        margin = ROUGH_YEARS if scale.is_year else low * ROUGH_SHARES.get(name, ROUGH_SHARES[""])
        return [Bounds(scale.rounded(low - margin, LOW), scale.rounded(low + margin, HIGH))]
    return [towards(low, scale.wish) if scale.wish else Bounds(low, high)]


def _one_sided(edge: float, said: Comparison, scale: Scale) -> Bounds:
    """Whereas "under 800" includes 800, "more than 8GB" and "before 2000" are said in order to leave those out."""
    if said.strict and (scale.is_year or scale.facet.of_span):
        return towards(edge + said.way, said.way)
    if said.strict and scale.measure.name == "memory" and said.way == HIGH:
        return scale.beyond(edge, HIGH) or Bounds(edge + 1)
    return towards(edge, said.way)
