"""Finds items by their titles."""

import re
import zlib

from engine.text.words import words_in

_YEAR = re.compile(r"\((\d{4})\)\s*$")


def year_of(title: str) -> int:
    """The one in brackets at its end, or 0."""
    return int(match[1]) if (match := _YEAR.search(title)) else 0


def keys_of(title: str) -> set[int]:
    """A key for each name by which people may know the item."""
    return {key_of(words_in(_YEAR.sub("", title)))}


def key_of(words: list[str]) -> int:
    text = " ".join(words).encode()
    return zlib.crc32(text) << 31 ^ zlib.crc32(text[::-1])
