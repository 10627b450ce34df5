"""Reads limits that have a number: the amounts, the words around them that give a direction, and the facet meant."""

import math
import re
from dataclasses import dataclass, field, replace

from engine.language.amounts import Amount, amount_at
from engine.language.attributes import Mention
from engine.language.critiques import COMPARATIVES, adjectives_of
from engine.language.lexicon import Lexicon
from engine.language.refusals import NOT
from engine.language.request import Cue, Request
from engine.language.scales import CUES, HIGH, LOW, Scale, towards
from engine.language.units import UNITS, converted
from engine.language.vocabulary import FILLER
from engine.numbers import Bounds

ROUGHLY, ROUGH_YEARS = 0.15, 3
_ALL_CUES = frozenset().union(*CUES.values())
_LOWER, _HIGHER = ("|".join(word for word, way in COMPARATIVES.items() if way == side) for side in (LOW, HIGH))
_BEFORE = {
    LOW: Cue(f"""
        (?:less|fewer|lower|younger|{_LOWER}) th[ae]n(?: or equal to)?|under|below|beneath|sub|up ?to|at (?:the )?most|
        max|maximum|within|inside|<=?|≤|before|pre|prior to|until|till|limit|cap|capped|ceiling|tops? out|top
    """),
    HIGH: Cue(f"""
        (?:more|greater|higher|better|later|{_HIGHER}) th[ae]n(?: or equal to)?|over|above|at ?least|min|minimum|>=?|≥|
        after|post|since|starting|upwards|north|exceed|exceeds|exceeding|beyond|past
    """),
}
_AFTER = {
    LOW: Cue(f"""
        (?:or|and) (?:less|fewer|lower|under|below|before|down|younger|{_LOWER})(?! than| [\\d$€£])|
        (?:, )?(?:is (?:my|the) )?(?:at (?:the )?(?:very )?most|(?:at )?max|maximum|tops|limit|cap)(?! (?:of )?[\\d$€£])
    """),
    HIGH: Cue(f"""
        (?:or|and) (?:more|higher|over|above|up|upwards?|better|greater|later|after|beyond|{_HIGHER})(?! than| [\\d$€£])|
        \\+|plus(?! an? )|onwards?|on(?! \\w)|upwards?|to (?:now|today|present)|
        (?:, )?(?:at (?:the )?(?:very )?least|(?:at )?min|minimum)(?! (?:of )?[\\d$€£])
    """),
}
_STRICT = Cue(r"\w+ th[ae]n|over|above|after|post|before|pre|prior to|>|<")
_ROUGH_BEFORE = Cue("around|about|roughly|approximately|approx|circa|near|close to|~|ideally|preferably")
_ROUGH_AFTER = Cue("ish|or so|or thereabouts|give or take")
_SOFTLY = Cue("ideally|preferably|prefer|hopefully|if possible")
_EXACTLY = Cue("exactly|precisely")
_LINK = Cue("of|is|be|at|to|a|an|the|my|:|in|for|from|has|have|with|should|must|year|average|avg|just|only")
_TO = Cue("-|to|or|and|through|thru|until|till|/")
_DENOMINATOR = Cue(r"(?:out of|/) (?:5|10|100|five|ten)|(?:per|/|for|a) (?:100 ?g|100 grams|bag|night|month)|of us")
_YEARS_OLD = Cue("(?:years?|yrs?|y) ?(?:olds?|o)|years? of age|yo")
_NEGATION = Cue(f"{NOT}|nothing|without|avoid")
_PERIOD = Cue(r"""
    (?:(?:early|mid|late) )?(?:(?:1[89]|20)?\d0 ?s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)|\d\d(?:th|st) century
""")
_PERIOD_LINK = Cue("(?:-|to|or|and|/|,)(?: the)?")
_SET_IN = Cue("(?:set|takes place|taking place|life) (?:in|during)(?: the)?|about the")
_WHEN = Cue("after|before|since|from|in|pre|post|until|(?:newer|older|later|earlier) than")
_UNDER = Cue("under|below|exceed|exceeds|exceeding|beyond|past")
_FOR_PEOPLE = Cue("for|with|plays|supports|seats|(?:we|there) are|were")
_FOR_MONEY = Cue("for|have|got")
_DECADE_WORDS = ("twe", "thi", "for", "fif", "six", "sev", "eig", "nin")
_ALONE = Cue("solo|solitaire|single player|by myself|on my own|alone")
_PAIR = Cue("couples|(?:for|as) a couple(?! of)|(?:with|me and) my (?:wife|husband|partner|girlfriend|boyfriend)")


@dataclass
class _Limit:
    """What the words around one or two amounts say, before it is known which facet they are about."""

    start: int
    end: int
    amounts: list[Amount]
    way: int = 0
    strict: bool = False  # "more than" rather than "at least"
    rough: bool = False
    exact: bool = False
    cues: list[str] = field(default_factory=list)  # words that may name the facet, the nearest first

    @property
    def unit(self) -> str:
        return self.amounts[-1].unit or self.amounts[0].unit


def read_limits(request: Request, lexicon: Lexicon, mentions: list[Mention]) -> None:
    named = {place: mention for mention in mentions for place in range(mention.start, mention.end)}
    _read_periods(request, lexicon)
    for place in range(len(request)):
        if not (amount := amount_at(request, place)):
            continue
        limit = _limit_around(request, amount, lexicon)
        # The numbers in "Windows 10", "GTX 1060" and "4K" are names, but "under 1050" is no graphics card.
        mention = named.get(place)
        if mention and (mention.start < place or not (limit.way or limit.cues or limit.unit or limit.amounts[1:])):
            continue
        if (mention and mention.end > limit.end) or (request[place - 1], request[limit.end]) == ("(", ")"):
            continue
        if scale := _scale_for(limit, request, lexicon):
            _negate(limit, request, scale)
            lead = range(request.clause_start(limit.start), limit.end + 1)
            must = not (limit.rough and not limit.way) and not any(request.at(at, _SOFTLY) for at in lead[-8:])
            evidence = [scale.evidence(bounds, must) for bounds in _bounds(limit, scale)]
            request.take(limit.start, limit.end, *evidence)
    if players := lexicon.scale_of("players"):
        for cue, count in ((_ALONE, 1), (_PAIR, 2)):
            for start, end in request.find(cue):
                if not _negation_before(request, start):
                    request.take(start, end, players.evidence(Bounds(count, count), must=True))


def _read_periods(request: Request, lexicon: Lexicon) -> None:
    """Such as "the late 90s" and "the 70s or 80s"."""
    if not (scale := lexicon.scale_of("year")):
        return
    for start, end in request.find(_PERIOD):
        if request[start - 1] in ("my", "his", "her", "their") or request.before(start, _SET_IN):
            continue
        first, last = _period(request.words[start:end])
        while length := request.at(following := end + request.at(end, _PERIOD_LINK), _PERIOD):
            other = _period(request.words[following : following + length])
            first, last, end = min(first, other[0]), max(last, other[1]), following + length
        limit = _Limit(start, end, [])
        _read_before(limit, request, frozenset())
        _read_after(limit, request, frozenset())
        if not limit.way and (negation := _negation_before(request, limit.start)):
            bounds = scale.evidence(Bounds(first, last), must=True)
            request.take(limit.start - negation, limit.end, replace(bounds, wanted=not bounds.wanted))
            continue
        _negate(limit, request, scale)
        edge = (last + 1 if limit.way == HIGH else first - 1) if limit.strict else first if limit.way == HIGH else last
        request.take(
            limit.start, limit.end, scale.evidence(towards(edge, limit.way) if limit.way else Bounds(first, last), True)
        )


def _period(words: list[str]) -> tuple[int, int]:
    digits = re.sub(r"\D", "", "".join(words))
    if words[-1] == "century":
        return 100 * int(digits) - 100, 100 * int(digits) - 1
    decade = int(digits) if digits else 10 * (_DECADE_WORDS.index(words[-1][:3]) + 2)
    decade += 0 if decade > 100 else 2000 if decade < 30 and digits else 1900
    first, last = {"early": (0, 4), "mid": (3, 7), "late": (5, 9)}.get(words[0], (0, 9))
    return decade + first, decade + last


def _limit_around(request: Request, first: Amount, lexicon: Lexicon) -> _Limit:
    limit = _Limit(first.start, first.end, [first])
    link, between = request[first.end], request[first.start - 1] == "between"
    second = amount_at(request, first.end + 1) if request.at(first.end, _TO) and (between or link != "and") else None
    if second and (not first.unit or not second.unit or converted(1, first.unit, second.unit)):
        if first.multiple == 1 and first.number * second.multiple <= second.number:  # as in "1-2k"
            first = first._replace(number=first.number * second.multiple)
        if (between or first.unit or first.number < second.number) and (
            link != "/" or second.number not in (5, 10, 100)
        ):
            limit = _Limit(first.start - between, second.end, [first, second])
    cues = _ALL_CUES.union(*(scale.cues for scale in lexicon.scales))
    if limit.unit and limit.unit not in UNITS:
        limit.cues.append(limit.unit)
    _read_after(limit, request, cues)
    _read_before(limit, request, cues)
    return limit


def _read_after(limit: _Limit, request: Request, cues: frozenset[str]) -> None:
    """Widens the limit over what follows, as in "16GB of RAM or more"."""
    while True:
        end, named = limit.end, bool(limit.cues)
        way = next((way for way, cue in _AFTER.items() if not limit.way and request.at(end, cue)), 0)
        noun = end + (request[end] in ("of", "in", "average"))
        if way:
            limit.way, limit.end = way, end + request.at(end, _AFTER[way])
            limit.cues += [word for word in request.words[end : limit.end] if word in COMPARATIVES]
            if request[end] == "+" and limit.amounts and not limit.unit and request[limit.end] in UNITS:
                limit.amounts[-1], limit.end = limit.amounts[-1]._replace(unit=request[limit.end]), limit.end + 1
        elif length := request.at(end, _YEARS_OLD):
            limit.cues, limit.end = ["age", *limit.cues], end + length
        elif length := request.at(end, _DENOMINATOR):
            hint = {"us": "players", "5": "rating", "10": "rating", "100": "rating"}.get(request[end + length - 1])
            limit.cues, limit.end = limit.cues + ([hint] if hint else []), end + length
        elif length := request.at(end, _ROUGH_AFTER):
            limit.rough, limit.end = True, end + length
        elif (
            request[noun] in cues
            and not named
            and _goes_with(request[noun], limit.unit)
            and not _opens_a_limit(request, noun + 1, limit)
        ):
            limit.cues, limit.end = [request[noun]], noun + 1
        else:
            return


def _opens_a_limit(request: Request, place: int, limit: _Limit) -> bool:
    """Whether the noun before this place belongs to the next number, as in "under 800 weight below 2"."""
    length = max(request.at(place, cue) for cue in _BEFORE.values())
    following = amount_at(request, place + length) if length else None
    return bool(
        following
        and not following.unit
        and not request[place - 1].endswith("s")
        and request[following.end] not in _ALL_CUES
        and limit.amounts
    )


def _goes_with(cue: str, unit: str) -> bool:
    """False for "rating" after "$10", which starts another wish."""
    units = [measure.unit for measure, cues in CUES.items() if cue in cues and measure.name not in ("size", "battery")]
    return (
        unit not in UNITS
        or not units
        or any(converted(0, unit, other) is not None for other in units)
        or cue in ("screen", "display")
    )


def _read_before(limit: _Limit, request: Request, cues: frozenset[str]) -> None:
    """Widens the limit over what leads up to it, as in "a rating of at least about 4"."""
    place, directed = limit.start, False
    while True:
        lengths = {way: request.before(place, cue) for way, cue in _BEFORE.items() if not directed}
        if length := max(lengths.values(), default=0):
            limit.way, directed = max(lengths, key=lambda way: lengths[way]), True
            limit.strict = request.at(place - length, _STRICT) == length
            limit.cues += [
                word for word in request.words[place - length : place] if word in COMPARATIVES or word == "top"
            ]
        elif length := request.before(place, _ROUGH_BEFORE):
            limit.rough = True
        elif length := request.before(place, _EXACTLY):
            limit.exact = True
        elif length := int(request[place - 1] in cues and _goes_with(request[place - 1], limit.unit)):
            if limit.unit in UNITS and request[place - 1] in ("family", "party", "kids", "budget") and directed:
                return
            limit.cues.append(request[place - 1])
        elif request.before(place, _LINK) and limit.start - place < 3:
            place -= 1
            continue
        else:
            return
        limit.start = place = place - length


def _negation_before(request: Request, place: int, anywhere: bool = False) -> int:
    """How far back in the clause a negation stands. Unless `anywhere`, nothing telling may stand between."""
    for start in range(place - 1, max(request.clause_start(place), place - 10) - 1, -1):
        if request.at(start, _NEGATION):
            return place - start
        if request[start] in ("and", "or") or not (anywhere or request[start] in FILLER or request[start] in _ALL_CUES):
            break
    return 0


def _negate(limit: _Limit, request: Request, scale: Scale) -> None:
    """As in "no more than". Nobody asks to pay more, so there any negation in the clause turns it round."""
    anywhere = scale.wish == LOW and limit.way == HIGH and scale.measure.name == "price"
    if length := _negation_before(request, limit.start, anywhere):
        if (limit.way and limit.strict) or limit.way == -scale.wish or request.at(limit.start, _UNDER):
            limit.way, limit.strict = -limit.way, False
        if not any(map(request.is_telling, range(limit.start - length + 1, limit.start))):
            limit.start -= length


def _scale_for(limit: _Limit, request: Request, lexicon: Lexicon) -> Scale | None:
    """The facet that a noun names, or else that the unit fits, or else among whose numbers this one is usual."""
    fitting = {
        scale: number for scale in lexicon.scales if (number := _on_scale(limit.amounts[-1], limit, scale)) is not None
    }
    for cue in limit.cues:
        if named := [scale for scale in fitting if cue in scale.cues or cue in adjectives_of(scale.measure)]:
            best = min(
                named,
                key=lambda scale: (
                    scale.oddness(fitting[scale]),
                    scale.measure.name == "popularity",
                    cue not in scale.own_words,
                ),
            )
            if best.oddness(fitting[best]) < 2 or (
                cue == limit.cues[0] and not best.is_year and best.measure.name != "players"
            ):
                return best
        elif cue == limit.cues[0] and cue not in COMPARATIVES and limit.end > limit.amounts[-1].end:
            return None  # as with "256GB SSD" where the catalogue has only memory
    amount = limit.amounts[0]
    bare = not (limit.unit or limit.way or limit.rough or limit.amounts[1:])
    years, players = lexicon.scale_of("year"), lexicon.scale_of("players")
    if years and not limit.unit and re.fullmatch(r"(1[6-9]|20)\d\d", request[amount.start]):
        price = lexicon.scale_of("price")
        if request.before(amount.start, _SET_IN):
            return None
        if not price or price.oddness(amount.number) == 2 or request.before(amount.start, _WHEN):
            return years
    if (not limit.unit and request[amount.start - 1] == "one") or (
        request[amount.start] == "one" and not limit.unit and amount.number == 1 and request[amount.start - 1] != "for"
    ):
        return None
    if not limit.unit and request.is_telling(limit.end) and (bare or amount.number < 20):
        return None  # it counts something else, as in "3 sisters"
    lead = request.before(limit.start, _FOR_PEOPLE)
    if players and not limit.unit and lead and players.oddness(amount.number) < 2 and amount.number <= 20:
        return players
    if bare and not (amount.multiple > 1 or request.before(limit.start, _FOR_MONEY) or len(request) == 1):
        return None
    if not limit.unit:
        unguessed = ("popularity", "rank", "year", "players", "age")
        fitting = {
            scale: number
            for scale, number in fitting.items()
            if scale.measure.name not in unguessed and (not bare or scale.measure.name == "price")
        }
    ranked = sorted(fitting, key=lambda scale: (scale.oddness(fitting[scale]), scale.wish * limit.way < 0))
    # A clear limit stands even if it leaves nothing, since the page then says which wish to drop.
    clear = (
        limit.unit
        and (limit.way or UNITS.get(limit.unit, ("",))[0] == "money")
        and UNITS.get(limit.unit, ("",))[0] != "data"
    )
    return ranked[0] if ranked and (clear or ranked[0].oddness(fitting[ranked[0]]) < 2) else None


def _on_scale(amount: Amount, limit: _Limit, scale: Scale) -> float | None:
    """The amount in the facet's unit, or None if it can't be."""
    unit = amount.unit or limit.unit
    if not unit or unit in scale.cues - UNITS.keys() or unit == "ish":
        return amount.number
    if unit in ("pound", "pounds") and scale.unit == "currency":
        return amount.number
    if unit == "m" and scale.unit == "min":
        return amount.number
    return converted(amount.number, unit, scale.unit)


def _bounds(limit: _Limit, scale: Scale) -> list[Bounds]:
    numbers = [_on_scale(amount, limit, scale) or 0.0 for amount in limit.amounts]
    low, high, name = min(numbers), max(numbers), scale.measure.name
    if name == "age" and scale.wish == LOW and "minimum" not in limit.cues:
        return [Bounds(at_most=low)]  # a child of that age may play whatever is meant for younger ones
    if scale.facet.of_span and (limit.way != HIGH or low < high):
        return [Bounds(number, number) for number in sorted({low, high})]  # it has to suit each of them
    if limit.way and (low == high or limit.way == LOW):
        edge = high if limit.way == LOW else low
        # "Under 800" includes 800, but "more than 8GB" and "before 2000" are said in order to leave those out.
        if limit.strict and (scale.is_year or scale.facet.of_span):
            edge += limit.way
        elif limit.strict and name == "memory" and limit.way == HIGH:
            return [scale.beyond(edge, HIGH) or Bounds(edge + 1)]
        return [towards(edge, limit.way)]
    if name == "size" and high == math.floor(high) and not limit.rough:
        return [Bounds(low, high + 0.9)]  # a "15 inch" screen has 15.6
    if low < high:
        return [Bounds(low, high)]
    if not limit.exact and not limit.rough and scale.wish:
        return [towards(low, scale.wish)]
    if limit.rough or (name in ("pages", "complexity") and not limit.exact):
        margin = (
            ROUGH_YEARS if scale.is_year else abs(low) * (ROUGHLY if name not in ("rating", "size") else ROUGHLY / 3)
        )
        return [Bounds(scale.rounded(low - margin, LOW), scale.rounded(low + margin, HIGH))]
    return [Bounds(low, high)]
