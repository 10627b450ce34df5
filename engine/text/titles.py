"""Finds items by their titles. Each name of an item is hashed to a key, so that a search never reads the titles."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.text.words import stems_of, words_in

if TYPE_CHECKING:
    from engine.text.texts import TextIndex

SKIPPED = frozenset(["the", "a", "an", "and", "part"])  # people leave these out, and catalogues move them to the end
_NUMERALS = {
    word: str(number)
    for words in ("ii iii iv v vi vii viii ix x", "two three four five six seven eight nine ten eleven twelve")
    for number, word in enumerate(words.split(), 2)
}
_YEAR = re.compile(r"\((\d{4})\)\s*$")
_BRACKETED = re.compile(r"\((?:a\.k\.a\. )?([^()]*)\)")
_SUBTITLE = re.compile(r": | [-–—] | and the |[,;] or,? ", re.IGNORECASE)
_FOREIGN_ARTICLE = re.compile(r"^(l[ae]s?|los|el|il|der|die|das|de|une?|l(?=['’]))[ '’](.+)", re.IGNORECASE)
# What one source puts in a title and another leaves out: "Tyler Perry's …" and "… Episode VII - …".
_TRIMMING = re.compile(r"^(?:\S+ ){1,2}\S+(?:['’]s|s['’]) |\bEpisode [IVX]+\b")
SIGNS_OF_TRIMMING = ("'s ", "’s ", "s' ", "s’ ", "Episode ")  # a title without any is never trimmed
_VOLUME = re.compile(r"\bVol(?:ume)?\b", re.IGNORECASE)
YEARS_IN_DOUBT = 3  # a namesake from further away is another work, and is not even suggested
WORDS_OF_A_RARE_TITLE = 3


class Fit(IntEnum):
    """How closely words give an item's name."""

    WHOLE = 0
    STEMS = 1  # but for their endings
    PIECE = 2  # such as "Star Wars" or "A New Hope"


def year_of(title: str) -> int:
    """The one in brackets at its end, or 0."""
    return int(match[1]) if (match := _YEAR.search(title)) else 0


def keys_of(title: str) -> set[int]:
    """A key for each name by which people may know the item."""
    name, *other_names = _names_in(title)
    words, pieces = words_in(name), _SUBTITLE.split(name)
    keys = {key_of(words), key_of(words, Fit.STEMS)}
    keys.update(key_of(words_in(piece), Fit.PIECE) for piece in [*other_names, *(pieces if len(pieces) > 1 else ())])
    return keys - {0}


def key_of(words: Sequence[str], fit: Fit = Fit.WHOLE) -> int:
    """Spaces don't count, so "Spider-Man" and "spiderman" share a key. It is 0 if there are no words."""
    kept = _kept(words) or words
    text = "".join(stems_of(kept) if fit == Fit.STEMS else kept).encode()
    return zlib.crc32(text, fit) << 31 ^ zlib.crc32(text[::-1]) if text else 0


def item_keyed(key: int, texts: "TextIndex", popularity: Floats, year: int = 0) -> int | None:
    """Sources may differ by one year over a release. An item with no year in its title fits any."""
    items = texts.titled(key)
    if not len(items):
        return None
    years = texts.years[items]
    misses = np.where(years > 0, abs(years - year), 1) if year else np.zeros(len(items))
    best = np.lexsort((items, -popularity[items], misses))[0]
    return int(items[best]) if misses[best] <= 1 else None


class Work(NamedTuple):
    """A film or a book as one source describes it."""

    title: str
    year: int = 0
    authors: tuple[str, ...] = ()


class Match(NamedTuple):
    """The items that a work could be, the likeliest first. A sure match has just one."""

    items: Sequence[int] = ()
    is_sure: bool = False


class Titles:
    """Matches another source's works to items by the keys that typed requests use, and knows when it is in doubt.

    A typed request can take the likeliest item, since its writer sees what was understood. Nobody reads through a
    history of a thousand films, so here a match is sure only when something besides the name bears it out.
    """

    def __init__(self, works: Iterable[Work]) -> None:
        self._works = [work._replace(year=year_of(work.title) or work.year) for work in works]
        self._items: dict[int, list[int]] = defaultdict(list)
        for item, work in enumerate(self._works):
            for key in keys_of(work.title) | {key_of(_trimmed(work.title), Fit.PIECE)} - {0}:
                self._items[key].append(item)

    def match(self, work: Work) -> Match:
        work = work._replace(year=work.year or year_of(work.title))
        spellings, pieces = _ways_to_say(work.title)
        whole = self._keyed(work, spellings, Fit.WHOLE)
        if sure := self._borne_out(work, whole, is_whole=True):
            return Match(sure, True)
        # One source has a subtitle or a second name that the other lacks. One word, such as "Beauty", is too little.
        in_part = [
            *self._keyed(work, filter(_is_several_words, spellings), Fit.PIECE),
            *self._keyed(work, filter(_is_several_words, pieces), Fit.WHOLE),
        ]
        also_known = [item for item in self._keyed(work, spellings, Fit.PIECE) if self._is_also(item, spellings)]
        if not whole and (sure := self._borne_out(work, list(dict.fromkeys(also_known or in_part)), is_whole=False)):
            return Match(sure, True)
        loose = (item for fit in Fit for item in self._keyed(work, [*spellings, *pieces], fit))
        return Match(list(dict.fromkeys([*whole, *in_part, *loose])))

    def _keyed(self, work: Work, names: Iterable[list[str]], fit: Fit) -> list[int]:
        """Those that neither year nor author rules out, the nearest in time first."""
        items = dict.fromkeys(item for name in names for item in self._items.get(key_of(name, fit), ()))
        gaps = {item: self._gap(work, item) or 0 for item in items if self._has_author(work, item) is not False}
        return sorted((item for item, gap in gaps.items() if gap <= YEARS_IN_DOUBT), key=gaps.__getitem__)

    def _borne_out(self, work: Work, items: list[int], is_whole: bool) -> list[int]:
        if is_whole and (editions := [item for item in items if self._has_author(work, item)]):
            return editions[:1]
        # Sources may differ by one year over a release.
        for gap in (0, 1) if is_whole else (0,):
            if near := [item for item in items if self._gap(work, item) == gap]:
                # "Fighter" of 2011 differs in two ways from "The Fighter" of 2010.
                is_alike = not gap or _has_article(work) == _has_article(self._works[near[0]])
                return near if len(near) == 1 and is_alike else []
        if not is_whole or len(items) != 1 or self._gap(work, items[0]) is not None:
            return []
        # With no year to compare, the title must be a rare one, or be all that the source says and fit to the letter.
        words, its = (words_in(_names_in(one.title)[0]) for one in (work, self._works[items[0]]))
        is_exact = not (work.year or work.authors) and sorted(words) == sorted(its)
        return items if is_exact or len(_kept(words)) >= WORDS_OF_A_RARE_TITLE else []

    def _is_also(self, item: int, spellings: list[list[str]]) -> bool:
        others = {key_of(words_in(name)) for name in _names_in(self._works[item].title)[1:]}
        return not others.isdisjoint(map(key_of, spellings))

    def _gap(self, work: Work, item: int) -> int | None:
        year = self._works[item].year
        return abs(year - work.year) if year and work.year else None

    def _has_author(self, work: Work, item: int) -> bool | None:
        """By surname, since sources differ over initials and their order. None if either source names no author."""
        surnames = {word for author in work.authors for word in words_in(author)[-1:]}
        its = {word for author in self._works[item].authors for word in words_in(author)}
        return bool(surnames & its) if surnames and its else None


def keys_sought(title: str) -> set[int]:
    """`Titles` matches it only to items that have one of these among their `keys_of`, or a title to be trimmed."""
    return {key_of(words, fit) for ways in _ways_to_say(title) for words in ways for fit in Fit} - {0}


def _ways_to_say(title: str) -> tuple[list[list[str]], list[list[str]]]:
    """The words of each spelling of the whole title, and of each of its pieces."""
    name = _names_in(title)[0]
    # "La Strada" is filed as "Strada, La".
    spellings = [words_in(name), words_in(_FOREIGN_ARTICLE.sub(r"\2 \1", name))]
    spellings += [words_in(_VOLUME.sub(word, name)) for word in ("vol", "volume", "")]
    pieces = [*map(words_in, (*_names_in(title)[1:], *_SUBTITLE.split(name))), _trimmed(name)]
    return spellings, pieces


def _kept(words: Sequence[str]) -> list[str]:
    return [_NUMERALS.get(word, word) for word in words if word not in SKIPPED]


def _has_article(work: Work) -> bool:
    return "the" in words_in(_names_in(work.title)[0])


def _trimmed(title: str) -> list[str]:
    return words_in(_TRIMMING.sub("", _names_in(title)[0]))


def _is_several_words(words: Sequence[str]) -> bool:
    return len(_kept(words)) > 1


def _names_in(title: str) -> list[str]:
    """The title itself, and then what stands in brackets, as an original title does."""
    title = _YEAR.sub("", title)
    return [_BRACKETED.sub("", title).strip() or title, *_BRACKETED.findall(title)]
