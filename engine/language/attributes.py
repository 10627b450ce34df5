"""Finds where a request names attributes, and reads those that no refusal has taken as wishes."""

from typing import NamedTuple

from engine.evidence import AttributeEvidence
from engine.language.lexicon import Lexicon
from engine.language.names import LONGEST_NAME
from engine.language.request import Cue, Request, is_word
from engine.language.vocabulary import THINGS
from engine.text.titles import Fit, key_of

_BLEND = Cue("rom ?coms?")
_WITHOUT = Cue("without(?: an?)?")
_OR = Cue("(?:(?:, )?or|/)(?: maybe| even| else)?(?: an?| from| the)?")
_AND = Cue("(?:, )?and|,")
_MUST_BEFORE = Cue("""
    (?:must|(?:has|have|needs?|got) to|gotta|only|strictly|exclusively|definitely|absolutely|requires?)
    (?: (?:be|have|has|run|come|include|want|need|like|show|me|with|from|by|in|an?|the|:))*
""")
_MUST_AFTER = Cue(r"(?:\w+ )?(?:only(?= [^\w]| please|$)|(?:is )?(?:a must|required|essential|mandatory|necessary))")


class Mention(NamedTuple):
    start: int
    end: int
    rows: frozenset[int]


def mentions_in(request: Request, lexicon: Lexicon) -> list[Mention]:
    """From left to right, the longest name at each place."""
    mentions: list[Mention] = []
    start = 0
    while start < len(request):
        if not (mention := _longest_at(request, start, lexicon)):
            start += 1
            continue
        if mentions and mentions[-1].end == start and (both := mentions[-1].rows & mention.rows):
            mention = Mention(mentions.pop().start, mention.end, both)  # as "Intel i7"
        if of_facet := lexicon.names.of_facet(mention.rows, request[mention.end]):
            end = mention.end + 1 + (request[mention.end + 1] == "card")
            mention = Mention(mention.start, end, frozenset(of_facet))
        mentions.append(mention)
        start = mention.end
    return mentions


def read_attributes(request: Request, lexicon: Lexicon, mentions: list[Mention]) -> set[int]:
    """Returns the places of the words that the attributes say all of. They stay, since they colour the meaning."""
    names, said = lexicon.names, set[int]()
    mentions = [mention for mention in mentions if request.is_free(mention.start, mention.end)]
    named = {place for mention in mentions for place in range(mention.start, mention.end)}
    for start, end in request.find(_BLEND):
        mentions += [Mention(start, end, frozenset(names.named_by([genre]))) for genre in ("romance", "comedy")]
    for place in range(len(request)):
        if place not in named and request.is_telling(place):
            mentions.append(Mention(place, place + 1, frozenset(names.near(request[place]))))
    words = request.words.copy()
    wishes = _with_alternatives_joined(request, lexicon, [one for one in mentions if one.rows])
    musts = [(request.before(start, _MUST_BEFORE), request.at(end, _MUST_AFTER)) for start, end, _ in wishes]
    last_must = None
    for (start, end, rows), (before, after) in zip(wishes, musts, strict=True):
        must = bool(before or after) or (last_must is not None and words[last_must:start] in ([], ["and"]))
        last_must = end if must else None
        request.take(start, end, AttributeEvidence(attributes=tuple(sorted(rows)), must=must, named=True))
        if names.says_all_of(words[start:end], rows) and (start in named or words[start].startswith("rom")):
            said.update(range(start, end))
        said.update(range(start - before, start), range(end + max(after - 1, 0), end + after))
    request.words = words
    return said


def _longest_at(request: Request, start: int, lexicon: Lexicon) -> Mention | None:
    if request[start] in ("a", "an", "the"):
        return None
    if (length := request.at(start, _WITHOUT)) and (rows := lexicon.names.named_by(["no", request[start + length]])):
        return Mention(start, start + length + 1, frozenset(rows))  # as "No OS"
    end = start
    while end < start + LONGEST_NAME and is_word(request[end]):
        end += 1
        if request[end - 1] not in lexicon.names.words and end - start > 1:
            break
    for stop in range(end, start, -1):
        words = request.words[start:stop]
        if (rows := lexicon.names.named_by(words)) and not _hides_a_main_one(words, rows, lexicon):
            return Mention(start, stop, frozenset(rows))
    return None


def _hides_a_main_one(words: list[str], rows: set[int], lexicon: Lexicon) -> bool:
    """A few films are tagged "romantic comedy", and far more have both genres. "Star Wars" is no war film, though."""
    names = lexicon.names
    if len(words) > 1 and names.of_facet(names.named_by(words[:-1]), words[-1]):
        return True  # "Intel graphics" are all of Intel's, whatever one of them is called
    if len(words) == 1 or names.is_common(rows) or len(lexicon.graph.texts.titled(key_of(words, Fit.PIECE))):
        return False
    is_a_tag = not any(map(names.is_filled, rows))
    return is_a_tag and any(names.is_common(names.named_by([word])) for word in words)


def _with_alternatives_joined(request: Request, lexicon: Lexicon, mentions: list[Mention]) -> list[Mention]:
    """Both "Dell or HP" and "Dell and HP" are one wish, since no laptop is both. "Action and comedy" are two."""
    graph = lexicon.graph
    joined: list[Mention] = []
    open_list = False  # the last of them is a list with an "or", which commas before it belong to
    for mention in sorted(mentions, key=lambda one: -one.start):
        if joined:
            end, following = mention.end + (request[mention.end] in THINGS), joined[-1]
            gap = following.start - end
            either = gap > 0 and request.at(end, _OR) == gap
            if not either and gap > 0 and request.at(end, _AND) == gap:
                first, second = min(mention.rows), min(following.rows)
                rivals = len(mention.rows) == 1 and not graph.overlap(first, second)
                either = graph.facets[first] == graph.facets[second] and (open_list or rivals)
            if open_list := either:
                mention = Mention(mention.start, joined.pop().end, mention.rows | following.rows)
        joined.append(mention)
    return joined[::-1]
