"""Limits that have no number: "cheap" goes by the catalogue, and "cheaper" by the items that are being compared."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from engine.evidence import Evidence
from engine.language.attributes import Mention
from engine.language.lexicon import Lexicon
from engine.language.refusals import NOT
from engine.language.request import Cue, Request, Understood, is_word
from engine.language.scales import HIGH, LOW, MEASURES, Measure, Scale, towards
from engine.language.vocabulary import THINGS

MOST_CRITIQUES = 5
SHARE, SHARE_IF_NEGATED = 0.3, 0.6  # of the items that are "cheap", and that are "not too expensive"


@cache
def adjectives_of(measure: Measure) -> dict[str, int]:
    """With the way in which each points."""
    sides = (LOW, measure.low), (HIGH, measure.high)
    return {word: way for way, words in sides for word in words.replace("/", " ").split()}


ADJECTIVES = {word: way for measure in MEASURES for word, way in adjectives_of(measure).items()}
COMPARATIVES = {word: way for word, way in ADJECTIVES.items() if word.endswith("er")}
# Before a noun, as in "more memory" and "highly rated".
_DEGREES = {
    **dict.fromkeys(["less", "fewer", "lower", "smaller", "shorter", "low", "small", "short", "tight", "lowest"], LOW),
    **dict.fromkeys(["more", "higher", "better", "bigger", "larger", "longer", "high", "highly", "highest"], HIGH),
    **dict.fromkeys(["big", "large", "long", "lots", "plenty", "lot", "top", "best", "well", "good", "great"], HIGH),
}
_PRAISE = frozenset(["better", "top", "best", "well", "good", "great"])  # a good price is a low one
_NEGATED = Cue(f"""
    (?:{NOT}|nothing|without|avoid|hate)(?: (?:want|like|be|being|take|it|to|an?|anything|something|thats|is|too|so|
    very|that|overly|super|as|really))*|too
""")
_NOT_A_MEASURE = Cue(r"""
    (?:new|easy|hard) (?:to (?!learn|teach|carry|play|pick)\w+|on|here)|(?:light|old) (?:hearted|school|fashioned)|
    short stor(?:y|ies)|long (?:as|day|time|ago)|new york|fast (?:paced|food)|(?:big|huge) fan|hard drive
""")
_THRIFT = Cue(f"{NOT} (?:want to )?(?:break the bank|(?:spend|cost|pay) (?:too |very )?(?:much|a lot|a fortune))")
_PURPOSE = Cue("to (?:learn|teach|carry|play|pick up)|weight")


def critiques(lexicon: Lexicon, shown: Sequence[int]) -> list[Understood]:
    """The few ways to ask for something else than the items shown, each of which would leave items."""
    found: dict[str, Evidence] = {}
    for scale in lexicon.scales:
        for way, words in zip((LOW, HIGH), scale.measure.critiques, strict=True):
            if words and (evidence := _compared(scale, way, shown)):
                found.setdefault(words, evidence)
    return [Understood(evidence, words) for words, evidence in found.items()][:MOST_CRITIQUES]


def read_adjectives(request: Request, lexicon: Lexicon, mentions: list[Mention], compared: Sequence[int]) -> None:
    named = {place for mention in mentions for place in range(mention.start, mention.end)}
    # "Light bike" is about its weight, although a feature is called "lights".
    named -= {at for at in named if request[at] in ADJECTIVES.keys() - lexicon.names.words and is_word(request[at + 1])}
    if price := lexicon.scale_of("price"):
        for start, end in request.find(_THRIFT):
            request.take(start, end, _usual(price, LOW, SHARE_IF_NEGATED))
    for place in range(len(request)):
        if place in named or not (
            found := _with_noun(request, place, lexicon) or _alone(request, place, lexicon, named)
        ):
            continue
        scale, way, end = found
        start, comparing = place, request[place].endswith("er") or request[place] in ("more", "less")
        if request[place - 1] in ("more", "less"):
            start, comparing, way = place - 1, True, way * _DEGREES[request[place - 1]]
        if negation := request.before(start, _NEGATED):
            start, way = start - negation, -way
            comparing = request[start] == "too"  # "too expensive" is said of what is shown
        evidence = _compared(scale, way, compared) if comparing else None
        request.take(start, end, evidence or _usual(scale, way, SHARE_IF_NEGATED if negation else SHARE))


def _with_noun(request: Request, place: int, lexicon: Lexicon) -> tuple[Scale, int, int] | None:
    word, noun = request[place], place + 1 + (request[place + 1] in ("of", "in", "on"))
    scales = [scale for scale in lexicon.scales if request[noun] in scale.cues] if word in _DEGREES else []
    for scale in sorted(scales, key=lambda scale: scale.measure.name == "popularity"):
        way = scale.wish if word in _PRAISE else _DEGREES[word]
        if way and request[noun] not in ("family", "party", "kids", "friends", "time", "long", "published"):
            return scale, way, noun + 1 + (request[noun + 1] in ("life", "size"))
    return None


def _alone(request: Request, place: int, lexicon: Lexicon, named: set[int]) -> tuple[Scale, int, int] | None:
    """An adjective counts if it is said of the item: "a long book" and "long and sad", but not "a long journey"."""
    word = request[place]
    if word.endswith("est"):
        word = next((root for root in COMPARATIVES if root == f"{word[:-3]}er"), word)
    scale = next((scale for scale in lexicon.scales if word in adjectives_of(scale.measure)), None)
    if not scale or request.at(place, _NOT_A_MEASURE) or request[place - 1] in ("my", "year", "years", "how", "our"):
        return None
    end = place + 1 + request.at(place + 1, _PURPOSE)
    of_the_item = (
        not request.is_telling(end)
        or end in named
        or request[end + 1] in THINGS
        or scale.measure.name in ("price", "weight", "complexity")
        or any(request[end] in adjectives_of(other.measure) for other in lexicon.scales)
    )
    return (scale, adjectives_of(scale.measure)[word], end) if of_the_item else None


def _usual(scale: Scale, way: int, share: float) -> Evidence:
    """Where most items share one number, as with 8 GB, "a lot" is what lies beyond it."""
    edge, middle = scale.quantile(share if way == LOW else 1 - share), scale.quantile(0.5)
    beyond = scale.beyond(edge, way) if edge == middle and share < 0.5 else None
    return scale.evidence(beyond or towards(scale.rounded(edge, -way), way), must=False)


def _compared(scale: Scale, way: int, items: Sequence[int]) -> Evidence | None:
    """Beyond the middle one of the items. None if their numbers are unknown, or no item is."""
    numbers = scale.numbers[list(items)]
    known = numbers[~np.isnan(numbers)]
    bounds = scale.beyond(float(np.median(known)), way) if len(known) else None
    return bounds and scale.evidence(bounds, must=True)
