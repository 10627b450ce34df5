"""Splits text into words, and words into stems, the same way for items and for requests."""

import re
import threading
import unicodedata
from collections.abc import Sequence

import Stemmer

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_ABSENT = re.compile(
    r"\b\w+[- ][Ff]ree\b(?! of| from)|\b[Nn]on-\w+"
    r"|\b(?:[Nn]o|[Ww]ithout|[Ff]ree (?:of|from)) (?:added )?[a-z]+(?: n?or [a-z]+)?"
)
_local = threading.local()  # a stemmer may not be shared between threads


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())


def words_in(text: str) -> list[str]:
    return _WORD.findall(folded(text).replace("'", "").replace("’", ""))


def words_affirmed_in(text: str) -> list[str]:
    """Without what the text says is absent: "nut-free" and "no nuts" don't mention nuts, though "No Country" stays."""
    return words_in(_ABSENT.sub(" ", text))


def stems_of(words: Sequence[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)  # its cache takes longer than stemming does
    stems: list[str] = _local.stemmer.stemWords(words)
    return stems


def stems_in(text: str) -> list[str]:
    return stems_of(words_in(text))
