"""Finds the items that a request names. Nearly any word is some item's title, so a title needs a reason to be one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from engine.language.critiques import COMPARATIVES
from engine.language.lexicon import Lexicon
from engine.language.refusals import NOT
from engine.language.request import Cue, Request, is_word
from engine.language.units import UNITS
from engine.language.vocabulary import FILLER, THINGS, listed
from engine.text.evidence import LikenessEvidence
from engine.text.titles import SKIPPED, Fit, item_keyed, key_of
from engine.text.words import stems_of

LONGEST_TITLE = 14  # in words and signs
WHOLE_WEIGHT = 5
MOST_NAMED = 12
RARE_SHARE, EVERYDAY_SHARE = 0.002, 0.02  # of the items, whose texts have a word

_THE_THING = '(?: (?:the|that) (?:movie|film|book|novel|game|show))?(?: [:,])?(?: ")?'
_COMPARISON = Cue(f"""
    (?:(?<!\\bi )(?<!\\bwe )(?<!\\bid )(?<!would )(?<!really )(?<!also )(?<!nt )(?<!do not )(?<!\\bdo )(?<!you )
    (?<!taste )(?<!tastes )(?<!feel )like|unlike|similar to|such as|(?:lines|vein|style) of|reminds? me of|akin to|
    comparable to|alternatives? to|than|loved|liked|enjoyed|adored|hated|disliked|didnt (?:really )?(?:like|enjoy)|
    did not (?:like|enjoy)|saw|seen|watched|finished|played|(?:just|have|ive|already|i) read|
    (?:loved|liked|enjoyed) (?:watching|reading|playing)|for example|e . g .|
    favou?rites?(?: \\w+)?(?: is| are| was| :)){_THE_THING}
""")
_TASTE = Cue(f"""
    (?:(?<!\\bid )(?<!would )(?:like|love)|likes|loves|enjoys?|adore|hates?|dislikes?|stand|fans? of|into|own)
    {_THE_THING}
""")
_DISLIKE = Cue(f"""
    (?:hated?|hates|disliked?|dislikes|unlike|(?:{NOT}|nothing)(?: (?:really|want|anything|something|much|a|big))*
    (?: (?:like|enjoy|love|stand|into|fan of|care for|similar to))?(?: \\w+ like)?){_THE_THING}
""")
_WAS = "(?:was|is|were)(?: (?:so|really|just|very|pretty|too))?"
_PRAISED = Cue(f"{_WAS} (?:great|good|awesome|amazing|fantastic|excellent|brilliant|(?:one of )?(?:my|our|a) fav\\w*)")
_PANNED = Cue(f"""
    {_WAS} (?:awful|terrible|boring|bad|horrible|not for me)|sucked|(?:, )?(?:but|and) (?:i )?(?:hated|didnt like) it
""")
_LIST_LINK = Cue('(?:" )?(?:(?:[,.] )?(?:and|or)(?: also| even| maybe)?|,|/)(?: ")?')
_REST_OF_A_TITLE = Cue(r"(?:(?:(?!and |or |like |but )\w+|[:-]) ){1,6}\( \d{4} \)")
_YEAR = Cue(r"\( \d{4} \)|(?:from )?(?:19|20)\d\d")
_SOMETHING_LIKE = Cue(r"(?:something|anything|\w+s|more) like|similar to")
_VAGUE = THINGS | listed("it that this them those these you me him both all i to")
_KINDS = listed("movie movies film films book books game games")


class _Reason(IntEnum):
    NONE = 0
    TASTE = 1  # "I love X", which is as often said of a subject as of an item
    COMPARISON = 2  # "like X" or "I loved X"


class _Named(NamedTuple):
    start: int
    end: int
    item: int
    sure: bool  # without other titles beside it


def is_only_a_title(request: Request, lexicon: Lexicon) -> bool:
    """Then it is a search, and "No Country for Old Men" refuses nothing. "No dice" does, whatever is called so."""
    dated = request.before(len(request), _YEAR) if len(request) > 1 else 0
    end = len(request) - dated
    if not 0 < end <= LONGEST_TITLE or not (found := _lookup(request, 0, end, lexicon, _year_at(request, end))):
        return False
    words = list(filter(is_word, request.typed[:end]))
    if dated == 3 or (dated and lexicon.graph.texts.years[found[0]] and not lexicon.names.named_by(words)):
        return True
    telling = [word for word in words if word not in FILLER]
    if found[1] == Fit.STEMS or any(lexicon.names.is_common(lexicon.names.named_by([word])) for word in telling):
        return False
    return len(words) > 3 or (len(telling) > 1 and request.is_capitalised(end - 1)) or "".join(words).isdigit()


def read_named_items(request: Request, lexicon: Lexicon) -> list[int]:
    """Returns the liked ones."""
    found = list(_candidates(request, lexicon))
    links = [_are_listed(request, first, second) for first, second in pairwise(found)]
    kept, wanted = [], True
    for named, before, after in zip(found, [False, *links], [*links, False], strict=False):
        wanted = (wanted if before else not request.before(named.start, _DISLIKE)) and not request.at(
            named.end, _PANNED
        )
        if named.sure or before or after:
            kept.append((named, wanted))
    for (start, end, item, _), wanted in kept[:MOST_NAMED]:
        cue = 0 if wanted else request.before(start, _DISLIKE)
        verdict = request.at(end, _PANNED) or request.at(end, _PRAISED)
        request.take(
            start - cue, end + verdict, LikenessEvidence(items=(item,), wanted=wanted), words=request.quote(start, end)
        )
    return [named.item for named, wanted in kept[:MOST_NAMED] if wanted]


def _are_listed(request: Request, first: _Named, second: _Named) -> bool:
    """With no cue, "this or that" is a search for either."""
    is_choice = "or" in request.words[first.end : second.start] and not first.sure
    return request.at(first.end, _LIST_LINK) == second.start - first.end > 0 and not is_choice


def _candidates(request: Request, lexicon: Lexicon) -> Iterator[_Named]:
    years = [start for start, _ in request.find(_YEAR)]
    start, last, last_reason = 0, -1, _Reason.NONE
    while start < len(request):
        listed_on = last >= 0 and request.at(last, _LIST_LINK) == start - last > 0
        reason = max(last_reason if listed_on else _Reason.NONE, _reason_before(request, start))
        if is_word(request[start]) and (named := _longest_at(request, start, lexicon, reason, listed_on, years)):
            yield named
            last_reason = _Reason.COMPARISON if named.sure else reason
            start = last = named.end
        else:
            start += 1


def _reason_before(request: Request, start: int) -> _Reason:
    if request.before(start, _COMPARISON):
        return _Reason.COMPARISON
    return _Reason.TASTE if request.before(start, _TASTE) else _Reason.NONE


def _longest_at(
    request: Request, start: int, lexicon: Lexicon, reason: _Reason, listed_on: bool, years: list[int]
) -> _Named | None:
    opens = reason or listed_on or request.ends_clause(start - 1) or request.is_capitalised(start)
    for end in range(min(start + LONGEST_TITLE, len(request)), start, -1):
        dated = request.at(end, _YEAR) if end in years else 0
        if not dated and (not opens or _is_cut_short(request, end)):
            continue
        if not (found := _lookup(request, start, end, lexicon, _year_at(request, end) if dated else 0)):
            continue
        item, fit = found
        if request[end] == "(" and dated:
            return _Named(start, end + dated, item, sure=True)
        dated = dated if lexicon.graph.texts.years[item] else 0
        strongest = _Reason.COMPARISON if dated or request.at(end, _PRAISED) or request.at(end, _PANNED) else reason
        if _is_a_name(request, start, end, lexicon, strongest, fit):
            # A title with a year is a work, which people mention for having seen it. A model is named to find it.
            is_a_work = (
                lexicon.graph.texts.years[item] and end - start > 1 and _is_marked(request, start, [start, end - 1])
            )
            return _Named(start, end + dated, item, sure=bool(strongest or is_a_work))
    return None


def _year_at(request: Request, place: int) -> int:
    return int(re.sub(r"\D", "", "".join(request.words[place : place + request.at(place, _YEAR)])) or 0)


def _is_cut_short(request: Request, end: int) -> bool:
    """Whether a title can't end here, as none can after "space" in "I love space operas"."""
    if not is_word(request[end - 1]) or request[end - 1] in SKIPPED or request.at(end, _REST_OF_A_TITLE):
        return True
    if request[end - 1][0].isdigit() and (request[end] in UNITS or request[end - 2] == "than"):
        return True  # it is an amount
    return request.is_telling(end) and request[end] not in COMPARATIVES and not request.at(end, _PANNED)


def _lookup(request: Request, start: int, end: int, lexicon: Lexicon, year: int) -> tuple[int, Fit] | None:
    """A whole title wins over a piece, unless that is far better known, as one "Lord of the Rings" is."""
    typed, mended = (
        [word.replace(".", "").replace(",", "") for word in words[start:end] if is_word(word)]
        for words in (request.typed, request.words)
    )
    names = {Fit.WHOLE: typed, Fit.PIECE: typed} | ({Fit.STEMS: mended} if typed != mended or len(typed) > 1 else {})
    texts, popularity = lexicon.graph.texts, lexicon.popularity
    items = {fit: item_keyed(key_of(words, fit), texts, popularity, year) for fit, words in names.items()}
    found = [(item, fit) for fit, item in items.items() if item is not None]
    return max(found, key=lambda one: popularity[one[0]] * (WHOLE_WEIGHT if one[1] == Fit.WHOLE else 1), default=None)


def _is_a_name(request: Request, start: int, end: int, lexicon: Lexicon, reason: _Reason, fit: Fit) -> bool:
    """Whether the words are more likely a title than what they say."""
    places = [place for place in range(start, end) if is_word(request[place]) and request[place] not in SKIPPED]
    words = [request[place] for place in places]
    telling = [word for word in words if word not in FILLER]
    marked = bool(places) and _is_marked(request, start, places)
    if not telling:  # as "Up" and "It"
        compared = request.before(start, _SOMETHING_LIKE) and request.ends_clause(end)
        return fit == Fit.WHOLE and bool(reason and (marked or (compared and _VAGUE.isdisjoint(words))))
    attributes = lexicon.names.named_by([word for word in words if word not in THINGS])
    if lexicon.names.is_common(attributes):  # as "Fantasy", though not "Scary Movie"
        return marked and words[-1] in THINGS
    if marked:
        return True
    if request[end] in THINGS or words[-1] in _KINDS or (request[start] in ("a", "an") and len(telling) == 1):
        return False  # as "a love story" and "war movies"
    texts = lexicon.graph.texts
    mentions = min(map(texts.count_with, stems_of(telling)))
    rare = mentions <= max(RARE_SHARE * texts.item_count, 1)
    if reason == _Reason.COMPARISON:
        is_everyday = mentions > max(EVERYDAY_SHARE * texts.item_count, 5)
        return rare or len(telling) > 1 or (not is_everyday and (fit == Fit.WHOLE or request[start] == "the"))
    is_a_subject = len(words) == 1 and request[start] != "the" and (words[0].endswith("s") or fit == Fit.PIECE)
    return (rare and not is_a_subject) or (len(words) > 2 and fit == Fit.WHOLE)


def _is_marked(request: Request, start: int, places: list[int]) -> bool:
    """By quotes, or by capitals that a sentence wouldn't have anyway."""
    if request[start - 1] == '"':
        return True
    needs_one = len(places) == 1 and (request[places[0] - 1] in (".", "!", "?") or request[places[0]] == "i")
    ends = [place for place in (places[0], places[-1]) if not request[place].isdigit()]
    return bool(ends) and not needs_one and all(map(request.is_capitalised, ends))
