"""From a request to the things that it says. Each rule takes the words that it understands, and the rest is meaning."""

from collections.abc import Sequence
from itertools import groupby

from engine.language.attributes import mentions_in, read_attributes
from engine.language.critiques import read_adjectives
from engine.language.foreign import put_into_english
from engine.language.lexicon import Lexicon
from engine.language.likeness import is_only_a_title, read_named_items
from engine.language.limits import read_limits
from engine.language.refusals import drop_false_cues, read_refusals
from engine.language.request import TAKEN, Cue, Request, Understood, is_word
from engine.language.vocabulary import THINGS
from engine.text.evidence import WordsEvidence
from engine.text.words import stems_in

__all__ = ["LONGEST_REQUEST", "Understood", "read"]

LONGEST_REQUEST = 1000  # in characters
CHIP_WORDS = 8
_YEAR_OF_A_TITLE = Cue(r"\( \d{4} \)")
_SMALL_TALK = Cue(r"""
    good (?:morning|afternoon|evening|day|night)|(?:hows|how is|how was|how has) (?:your|the) \w+|
    (?:have|having|its|what) an? (?:good|great|nice|lovely|wonderful) (?:day|evening|night|weekend)|
    this (?:\w+ )?(?:morning|afternoon|evening|day|weekend)|(?:nice|pleased) to meet|my name is \w+|
    happy (?:new year|holidays|\w+day)|(?:big|huge) fan|(?:along|on) the lines|right now|at the moment|of course|
    board(?= games?)|coffee beans|in general|all time|(?:last|other) (?:night|week|day)|in advance
""")


def read(text: str, lexicon: Lexicon, shown: Sequence[int] = ()) -> list[Understood]:
    """`shown` are the items in front of the person, with which a word such as "cheaper" compares."""
    request = Request(text[:LONGEST_REQUEST], lexicon.speller.mended)
    if is_only_a_title(request, lexicon):
        title = " ".join(text[:LONGEST_REQUEST].split())
        return [Understood(WordsEvidence(text=title, stems=tuple(stems_in(title))), title)]
    replaced = put_into_english(request, lexicon)
    liked = read_named_items(request, lexicon)
    for start, end in request.find(_SMALL_TALK):
        request.words[start:end] = ["just"] * (end - start)  # it says nothing, and it doesn't end a clause
    for start, end in request.find(_YEAR_OF_A_TITLE):  # of one that the catalogue lacks
        request.take(start, end)
    tolerated = drop_false_cues(request)
    mentions = mentions_in(request, lexicon)
    read_limits(request, lexicon, mentions)
    for place in tolerated:  # only now, since "I don't mind paying 900" is still a limit
        request.take(place, place + 1)
    read_adjectives(request, lexicon, mentions, liked or shown)
    read_refusals(request, lexicon, mentions)
    said = read_attributes(request, lexicon, mentions)
    return request.understood() + _meaning(request, said, replaced)


def _meaning(request: Request, said: set[int], replaced: set[int]) -> list[Understood]:
    """What remains of each sentence, from its first telling word to its last. `said` are attributes' words."""

    def words_between(start: int, end: int) -> list[str]:
        words = (request.typed[at] if at in replaced else request[at] for at in range(start, end))
        return list(filter(is_word, words))

    phrases, shown, telling = list[str](), list[str](), list[str]()
    for is_phrase, run in groupby(range(len(request)), lambda place: request[place] not in (TAKEN, *".!?;")):
        places = [place for place in run if is_phrase and request.is_telling(place)]
        if places:
            end = places[-1] + 1 + (request[places[-1] + 1] in THINGS)
            phrases.append(" ".join(words_between(places[0], end)))
        if unsaid := [place for place in places if place not in said]:
            shown += words_between(unsaid[0], unsaid[-1] + 1)
            telling += [request[place] for place in unsaid]
    if not (stems := tuple(dict.fromkeys(stems_in(" ".join(telling))))):
        return []
    shown = shown if len(shown) <= CHIP_WORDS else list(dict.fromkeys(telling))
    words = " ".join(shown[:CHIP_WORDS]) + "…" * (len(shown) > CHIP_WORDS)
    return [Understood(WordsEvidence(text=", ".join(phrases), stems=stems), words)]
