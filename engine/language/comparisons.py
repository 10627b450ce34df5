"""Reads the words around an amount, which say which way a limit goes and may say what it is about."""

from dataclasses import dataclass, field

from engine.language.amounts import Amount, amount_at
from engine.language.critiques import ADJECTIVES, COMPARATIVES
from engine.language.refusals import NOT
from engine.language.request import Cue, Request
from engine.language.scales import CUES, HIGH, LOW
from engine.language.units import UNITS, is_convertible
from engine.language.vocabulary import FILLER

LONGEST_LINK = 3  # in words, as in "the price should be"
_ALL_CUES = frozenset().union(*CUES.values())
_LOWER, _HIGHER = ("|".join(word for word, way in COMPARATIVES.items() if way == side) for side in (LOW, HIGH))
_LITTLE, _MUCH = ("|".join(word for word, way in ADJECTIVES.items() if way == side) for side in (LOW, HIGH))
_BEFORE = {
    LOW: Cue(f"""
        (?:less (?:{_MUCH})|more (?:{_LITTLE})) th[ae]n|
        (?:less|fewer|lower|younger|{_LOWER}) th[ae]n(?: or equal to)?|under|below|beneath|sub|up ?to|at (?:the )?most|
        max(?: \\.)?|maximum|within|inside|<=?|≤|before|pre|prior to|until|till|limit|
        cap|capped|ceiling|tops? out|top|upper limit
    """),
    HIGH: Cue(f"""
        (?:more (?:{_MUCH})|less (?:{_LITTLE})) th[ae]n|
        (?:more|greater|higher|better|later|{_HIGHER}) th[ae]n(?: or equal to)?|
        over|above|at ?least|min(?: \\.)?|minimum|>=?|≥|
        after|post|since|starting|upwards|north|exceed|exceeds|exceeding|beyond|past
    """),
}
_AFTER = {
    LOW: Cue(f"""
        (?:or|and) (?:less|fewer|lower|under|below|before|down|younger|{_LOWER})(?! than| [\\d$€£])|
        (?:, )?(?:is (?:my|the) )?(?:at (?:the )?(?:very )?most|(?:at )?max|maximum|tops|limit|cap)(?! (?:of )?[\\d$€£])
    """),
    HIGH: Cue(f"""
        (?:or|and) (?:more|higher|over|above|up|upwards?|better|greater|later|
        after|beyond|{_HIGHER})(?! than| [\\d$€£])|
        \\+|plus(?! an? )|onwards?|on(?! \\w)|upwards?|to (?:now|today|present)|
        (?:, )?(?:at (?:the )?(?:very )?least|(?:at )?min|minimum)(?! (?:of )?[\\d$€£])
    """),
}
_STRICT = Cue(r"(?:\w+ ){1,2}th[ae]n|over|above|after|post|before|pre|prior to|>|<")
_ROUGH_BEFORE = Cue("around|about|roughly|approximately|approx(?: \\.)?|circa|near|close to|~")
_ROUGH_AFTER = Cue("ish|or so|or thereabouts|give or take")
_TOO_LITTLE = Cue("(?:is not|isnt|wont be) enough|is too little")
_EXACTLY = Cue("exactly|precisely")
_LINK = Cue("of|is|be|at|to|a|an|the|my|:|in|for|from|has|have|with|should|must|year|average|avg|just|only")
_TO = Cue("-|to|or|and|through|thru|until|till|/")
_DENOMINATOR = Cue(r"(?:out of|/) (?:5|10|100|five|ten)|(?:per|/|for|a) (?:100 ?g|100 grams|bag|night|month)|of us")
_YEARS_OLD = Cue("(?:years?|yrs?|y) ?(?:olds?|o)|years? of age|yo")
_NEGATION = Cue(f"{NOT}|nothing|without|avoid")
_REVERSIBLE = Cue(r"(?:\w+ ){1,2}th[ae]n|over|above|after|before|under|below|exceed|exceeds|exceeding|beyond|past|[<>]")
_CHILD = Cue("(?:kids?|child|children|son|daughter|youngest|hes|shes|whos)(?: is| are)?")
_HINTS = {"us": "players", "5": "rating", "10": "rating", "100": "rating"}  # by the last word of a denominator
_ONLY_AFTER = ("family", "party", "kids", "friends")  # "4 kids" are players, but "for kids under 10" is an age


@dataclass
class Comparison:
    """One amount or a range, before it is known which facet it is about."""

    request: Request
    start: int
    end: int
    amounts: list[Amount] = field(default_factory=list)
    way: int = 0
    strict: bool = False  # "more than" rather than "at least"
    reversible: bool = False  # a negation turns it round, as it doesn't with "not cheap, 800 at most"
    negated: bool = False
    rough: bool = False
    exact: bool = False
    noun: str = ""  # the one that follows, as in "16GB RAM"
    cues: list[str] = field(default_factory=list)  # all words that may name the facet, the likeliest first

    @classmethod
    def around(cls, request: Request, first: Amount, nouns: frozenset[str]) -> "Comparison":
        comparison = cls(request, first.start, first.end, [first])
        comparison.rough = request[first.end - 1].endswith("ish")
        comparison._read_range(first)
        if comparison.unit and comparison.unit not in UNITS:
            comparison.cues.append(comparison.unit)
        comparison.widen(_ALL_CUES | nouns)
        return comparison

    @property
    def unit(self) -> str:
        return next((amount.unit for amount in reversed(self.amounts) if amount.unit), "")

    @property
    def is_bare(self) -> bool:
        """Nothing but a number."""
        return not (self.unit or self.way or self.rough or self.cues or len(self.amounts) > 1)

    def widen(self, nouns: frozenset[str] = frozenset()) -> None:
        while length := self._read_after(nouns):
            self.end += length
        place = self.start
        while self.start - place <= LONGEST_LINK:
            if length := self._read_before(place, nouns):
                self.start = place = place - length
            elif self.request.before(place, _LINK):
                place -= 1
            else:
                break

    def apply_negation(self, anywhere: bool = False) -> None:
        """As in "I can't spend more than 800"."""
        length = negation_before(self.request, self.start, anywhere)
        if length and self.reversible and not self.negated:
            self._reverse()
            if any(map(self.request.is_telling, range(self.start - length + 1, self.start))):
                self.request.take(self.start - length, self.start - length + 1)
            else:
                self.start -= length

    def _reverse(self) -> None:
        self.way, self.strict, self.negated = -self.way, False, True

    def _read_range(self, first: Amount) -> None:
        request = self.request
        link, between = request[first.end], request[first.start - 1] == "between"
        if not request.at(first.end, _TO) or (
            link == "and" and not between and not request.before(first.start, _CHILD)
        ):
            return
        second = amount_at(request, first.end + 1)
        if not second or request.at(first.end, _DENOMINATOR):
            return
        if first.unit and second.unit and not is_convertible(first.unit, second.unit):
            return
        if first.multiple == 1 and first.number * second.multiple <= second.number:  # as in "1-2k"
            first = first._replace(number=first.number * second.multiple)
        if between or (first.unit and second.unit) or first.number < second.number:
            self.start, self.end, self.amounts = first.start - between, second.end, [first, second]

    def _read_after(self, nouns: frozenset[str]) -> int:
        """One more piece of "16GB of RAM or more", and its length."""
        request, end = self.request, self.end
        for way, cue in _AFTER.items():
            if not self.way and (length := request.at(end, cue)):
                self.way = way
                self.cues += [word for word in request.words[end : end + length] if word in COMPARATIVES]
                self.cues += ["age"] * (request.words[end : end + 2] == ["and", "up"] and not self.cues)
                if request[end] == "+" and self.amounts and not self.unit and request[end + 1] in UNITS:
                    self.amounts[-1] = self.amounts[-1]._replace(unit=request[end + 1])
                    return length + 1
                return length
        if length := request.at(end, _YEARS_OLD):
            self.noun, self.cues = "age", ["age"]
        elif length := request.at(end, _DENOMINATOR):
            self.cues += filter(None, [_HINTS.get(request[end + length - 1])])
        elif length := request.at(end, _TOO_LITTLE):
            self.way, self.strict = HIGH, True
        elif length := request.at(end, _ROUGH_AFTER):
            self.rough = True
        else:
            place = end + (request[end] in ("of", "in", "average"))
            if not self.noun and self._is_its_noun(request[place], nouns) and not self._leads_another(place):
                self.noun, length = request[place], place + 1 - end
                self.cues.insert(0, self.noun)
        return length

    def _read_before(self, place: int, nouns: frozenset[str]) -> int:
        """One more piece of "a rating of at least about 4", and its length."""
        request, word = self.request, self.request[place - 1]
        length, way = max((request.before(place, cue), way) for way, cue in _BEFORE.items())
        if length and not self.reversible:
            self.way = way if not self.way or request.at(place - length, _REVERSIBLE) else self.way
            self.strict = bool(request.at(place - length, _STRICT))
            self.reversible = bool(request.at(place - length, _REVERSIBLE))
            self.cues += [word for word in request.words[place - length : place] if word in (*ADJECTIVES, "top")]
        elif length := int(self.reversible and not self.negated and request.before(place, _NEGATION)):
            self._reverse()
        elif length := request.before(place, _ROUGH_BEFORE):
            self.rough = True
        elif length := request.before(place, _EXACTLY):
            self.exact = True
        elif length := int(self._is_its_noun(word, nouns) and (word not in _ONLY_AFTER or not self.way)):
            self.cues.append(word)
        elif not self.unit and request.before(place, _CHILD):
            self.cues.append("age")
        return length

    def _is_its_noun(self, word: str, nouns: frozenset[str]) -> bool:
        """Not so for "rating" beside "$10", which belongs to another wish."""
        units = [measure.unit for measure, cues in CUES.items() if word in cues and measure.name != "battery"]
        return word in nouns and (
            self.unit not in UNITS or not units or any(is_convertible(self.unit, unit) for unit in units)
        )

    def _leads_another(self, noun: int) -> bool:
        """As "weight" does in "under 800 weight below 2", and "players" doesn't in "4 players under 30"."""
        request = self.request
        length = max(request.at(noun + 1, cue) for cue in _BEFORE.values())
        following = amount_at(request, noun + 1 + length) if length else None
        return bool(following and not following.unit and request[noun] in ("price", "weight", "rating", "rated"))


def negation_before(request: Request, place: int, anywhere: bool = False) -> int:
    """How far back in the clause a negation stands, or 0. Unless `anywhere`, nothing telling may stand between."""
    for start in range(place - 1, request.clause_start(place) - 1, -1):
        word = request[start]
        if request.at(start, _NEGATION):
            return place - start
        if word in ("and", "or") or not (anywhere or word in FILLER or word in _ALL_CUES):
            break
    return 0
