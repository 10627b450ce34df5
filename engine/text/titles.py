"""Finds items by their titles. Each name of an item is hashed to a key, so that a search never reads the titles."""

import re
import zlib
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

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
    kept = [_NUMERALS.get(word, word) for word in words if word not in SKIPPED] or words
    text = "".join(stems_of(kept) if fit == Fit.STEMS else kept).encode()
    return zlib.crc32(text, fit) << 31 ^ zlib.crc32(text[::-1]) if text else 0


def item_titled(title: str, texts: "TextIndex", popularity: Floats, year: int = 0) -> int | None:
    """The item that another source calls so, such as "Matrix, The" or "The Matrix (1999)", or None.

    Among items of one title the year decides, and then popularity. Only a year makes a piece of a title enough.
    """
    year = year or year_of(title)
    names = [words_in(name) for name in _names_in(title)]
    found = (item_keyed(key_of(name, fit), texts, popularity, year) for fit in Fit for name in names if year or not fit)
    return next((item for item in found if item is not None), None)


def item_keyed(key: int, texts: "TextIndex", popularity: Floats, year: int = 0) -> int | None:
    """Sources may differ by one year over a release. An item with no year in its title fits any."""
    items = texts.titled(key)
    if not len(items):
        return None
    years = texts.years[items]
    misses = np.where(years > 0, abs(years - year), 1) if year else np.zeros(len(items))
    best = np.lexsort((items, -popularity[items], misses))[0]
    return int(items[best]) if misses[best] <= 1 else None


def _names_in(title: str) -> list[str]:
    """The title itself, and then what stands in brackets, as an original title does."""
    title = _YEAR.sub("", title)
    return [_BRACKETED.sub("", title).strip() or title, *_BRACKETED.findall(title)]
