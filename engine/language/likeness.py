"""Finds the items that a request names. Nearly any word is some item's title, so a title needs a reason to be one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from engine.language.lexicon import Lexicon
from engine.language.refusals import NOT
from engine.language.request import Cue, Request, is_word
from engine.language.vocabulary import FILLER, THINGS, listed
from engine.text.evidence import LikenessEvidence
from engine.text.titles import SKIPPED, Fit, item_keyed, key_of
from engine.text.words import stems_of

LONGEST_TITLE = 14  # in words and signs
MOST_NAMED = 12
RARE_SHARE = 0.002  # of the items, whose texts may have a word that is still taken for a name

_THE_THING = '(?: (?:the|that) (?:movie|film|book|novel|game|show))?(?: [:,])?(?: ")?'
_COMPARISON = Cue(f"""
    (?:(?<!\\bi )(?<!\\bwe )(?<!\\bid )(?<!would )(?<!really )(?<!also )(?<!nt )(?<!do not )(?<!\\bdo )(?<!you )
    (?<!taste )(?<!tastes )(?<!feel )like|unlike|similar to|such as|(?:lines|vein|style) of|reminds? me of|akin to|
    comparable to|alternatives? to|than|loved|liked|enjoyed|adored|hated|disliked|didnt (?:really )?(?:like|enjoy)|
    did not (?:like|enjoy)|saw|seen|watched|finished|played|(?:just|have|ive|already|i) read|
    (?:loved|liked|enjoyed) (?:watching|reading|playing)|for example|e . g .|
    favou?rites?(?: \\w+)?(?: is| are| was| :)){_THE_THING}
""")
_TASTE = Cue(
    f"(?:(?<!\\bid )(?<!would )(?:like|love)|likes|loves|enjoys?|adore|hates?|dislikes?|stand|fans? of|into|own){_THE_THING}"
)
_DISLIKE = Cue(f"""
    (?:hated?|hates|disliked?|dislikes|unlike|(?:{NOT}|nothing)(?: (?:really|want|anything|something|much|a|big))*
    (?: (?:like|enjoy|love|stand|into|fan of|care for|similar to))?){_THE_THING}
""")
_WAS = "(?:was|is|were)(?: (?:so|really|just|very|pretty|too))?"
_PRAISED = Cue(f"{_WAS} (?:great|good|awesome|amazing|fantastic|excellent|brilliant|(?:one of )?(?:my|our|a) fav\\w*)")
_PANNED = Cue(f"""
    {_WAS} (?:awful|terrible|boring|bad|horrible|not for me)|sucked|(?:, )?(?:but|and) (?:i )?(?:hated|didnt like) it
""")
_LIST_LINK = Cue('(?:" )?(?:(?:, )?(?:and|or)(?: also)?|,|/)(?: ")?')
_YEAR = Cue(r"\( \d{4} \)|(?:from )?(?:19|20)\d\d")
_PRONOUNS = listed("it that this them those these you me him one something anything that both all i")


class _Reason(IntEnum):
    NONE = 0
    TASTE = 1  # "I love X", which is as often said of a subject as of an item
    COMPARISON = 2  # "like X" or "I loved X"


class _Named(NamedTuple):
    start: int
    end: int
    item: int
    sure: bool  # without other titles beside it


def read_named_items(request: Request, lexicon: Lexicon) -> list[int]:
    """Returns the liked ones."""
    found = list(_candidates(request, lexicon))
    if len(found) == 1 and not any(map(is_word, request.words[: found[0].start] + request.words[found[0].end :])):
        return []  # a title and nothing else is a search for it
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
    """ "This or that", with no cue, is a search for either."""
    is_choice = "or" in request.words[first.end : second.start] and not first.sure
    return request.at(first.end, _LIST_LINK) == second.start - first.end > 0 and not is_choice


def _candidates(request: Request, lexicon: Lexicon) -> Iterator[_Named]:
    years = [start for start, _ in request.find(_YEAR)]
    start, last, last_reason = 0, -1, _Reason.NONE
    while start < len(request):
        listed_on = last >= 0 and request.at(last, _LIST_LINK) == start - last > 0
        reason = last_reason if listed_on else _Reason.NONE
        if is_word(request[start]) and (named := _longest_at(request, start, lexicon, reason, listed_on, years)):
            yield named
            last_reason = max(reason, _reason_before(request, start))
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
    reason = max(reason, _reason_before(request, start))
    opens = reason or listed_on or request.ends_clause(start - 1) or request.is_capitalised(start)
    ends = range(min(start + LONGEST_TITLE, len(request)), start, -1)
    for end in ends if opens else (end for end in ends if end in years):
        dated = request.at(end, _YEAR) if end in years else 0
        if not dated and (not is_word(request[end - 1]) or request[end - 1] in SKIPPED or _runs_on(request, end)):
            continue
        year = int(re.sub(r"\D", "", "".join(request.words[end : end + dated])) or 0)
        if not (found := _lookup(request, start, end, lexicon, year)):
            continue
        item, fit = found
        if dated == 3 or (
            dated
            and lexicon.graph.texts.years[item]
            and (reason or _is_a_name(request, start, end, lexicon, reason, fit))
        ):
            return _Named(start, end + dated, item, sure=True)
        reason_here = _Reason.COMPARISON if request.at(end, _PRAISED) or request.at(end, _PANNED) else reason
        if _is_a_name(request, start, end, lexicon, reason_here, fit):
            return _Named(start, end, item, sure=bool(reason_here))
    return None


def _runs_on(request: Request, end: int) -> bool:
    """Whether the words before this place are only the start of something, as in "I love space operas"."""
    following = request[end]
    return request.is_telling(end) and not request.at(end, _PANNED) and not following.endswith(("er", "ly"))


def _lookup(request: Request, start: int, end: int, lexicon: Lexicon, year: int) -> tuple[int, Fit] | None:
    typed, mended = (
        [re.sub("[.,]", "", word) for word in words[start:end] if is_word(word)]
        for words in (request.typed, request.words)
    )
    tries = [
        (typed, Fit.WHOLE),
        (typed, Fit.PIECE),
        *([(mended, Fit.STEMS)] if typed != mended or len(typed) > 1 else []),
    ]
    found = [
        (item, fit)
        for words, fit in tries
        if (item := item_keyed(key_of(words, fit), lexicon.graph.texts, lexicon.popularity, year)) is not None
    ]
    return found[0] if found else None


def _is_a_name(request: Request, start: int, end: int, lexicon: Lexicon, reason: _Reason, fit: Fit) -> bool:
    """Whether the words are more likely a title than what they say."""
    places = [place for place in range(start, end) if is_word(request[place]) and request[place] not in SKIPPED]
    words = [request[place] for place in places]
    if not words:
        return False
    telling = [word for word in words if word not in FILLER]
    shouted = request[places[0] - 1] in ".!?" or words[0] == "i"
    marked = request[start - 1] == '"' or (
        all(map(request.is_capitalised, (places[0], places[-1]))) and not (shouted and len(words) == 1)
    )
    if not telling:
        plain = words[0] not in _PRONOUNS and request[start - 1] in ("like", "to") and request.ends_clause(end)
        return (
            fit == Fit.WHOLE
            and reason == _Reason.COMPARISON
            and words != ["i"]
            and (marked or (plain and words[-1] not in THINGS))
        ) or (marked and len(words) > 1 and fit == Fit.WHOLE and bool(reason))
    rows = lexicon.names.named_by([word for word in words if word not in THINGS] or words)
    if rows and lexicon.names.is_common(rows) and not (marked and words[-1] in THINGS):
        return False
    if marked:
        return True
    if request[start] in ("a", "an") and len(words) < 3 and not (reason == _Reason.COMPARISON and len(telling) > 1):
        return False
    if request[end] in THINGS or words[-1] in ("movie", "movies", "film", "book", "books", "game", "games"):
        return False
    texts = lexicon.graph.texts
    rare = min(map(texts.count_with, stems_of(telling))) <= max(RARE_SHARE * texts.item_count, 1)
    if reason == _Reason.COMPARISON:
        return fit == Fit.WHOLE or rare or len(telling) > 1
    return (len(telling) > 1 and (rare or texts.years.any())) or (
        rare and (request[start] == "the" or not words[-1].endswith("s")) and fit != Fit.PIECE
    )
