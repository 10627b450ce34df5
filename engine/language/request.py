"""A request as a row of words, from which each rule takes those that it understands."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine.evidence import Evidence
from engine.language.vocabulary import FILLER
from engine.text.words import folded

TAKEN = "§"
REACH = 9  # the most words in a cue
_TOKEN = re.compile(
    r"""w/o\b|(?:[^\W_]|(?<=\d)[.,](?=\d{1,3}(?!\d))|(?<=[^\W_])['’](?=[^\W\d_]))+"""  # as "don't" and "1,200.50"
    r"""|[<>]=?|(?<=\d)''|[$€£¥₹%+~≤≥&/(),.;:!?\n"“”–—]|(?<![^\W_])-|-(?![^\W_])|(?<=[\dk])-(?=\d)"""
)
_SAME = {"w/o": "without", "&": "and", "\n": ".", "–": "-", "—": "-", "“": '"', "”": '"', "''": '"'}
_STOPS = frozenset([*",.;:!?()-", TAKEN, "but", "however", "though", "although"])


class Understood(NamedTuple):
    evidence: Evidence
    words: str  # the part of the request that says it, as a chip may show it


class Cue:
    """Alternatives, as a regular expression over whole words with single spaces. Put the longer of two first."""

    def __init__(self, pattern: str) -> None:
        pattern = re.sub(r"\s*\n\s*", "", pattern)
        self.opening = re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")
        self.closing = re.compile(rf"(?<!\S)(?:{pattern})$")


def tokens_in(text: str) -> list[str]:
    """Words, numbers and signs, without case, accents or apostrophes."""
    return [_plain(token) for token in _TOKEN.findall(text)]


def is_word(token: str) -> bool:
    return token[:1].isalnum()


class Request:
    def __init__(self, text: str, mended: Callable[[str], str]) -> None:
        self._text, self._matches = text, list(_TOKEN.finditer(text))
        self.typed = [_plain(match[0]) for match in self._matches]
        self.words = list(map(mended, self.typed))  # with TAKEN for those that have been understood
        self._found: list[tuple[int, Understood]] = []

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, place: int) -> str:
        """Beyond either end there are full stops."""
        return self.words[place] if 0 <= place < len(self.words) else "."

    def is_telling(self, place: int) -> bool:
        return is_word(self[place]) and self[place] not in FILLER

    def is_free(self, start: int, end: int) -> bool:
        return TAKEN not in self.words[start:end]

    def is_capitalised(self, place: int) -> bool:
        return self._matches[place][0].istitle() or self._matches[place][0][:2].istitle()

    def ends_clause(self, place: int) -> bool:
        return self[place] in _STOPS

    def clause_start(self, place: int) -> int:
        while not self.ends_clause(place - 1):
            place -= 1
        return place

    def before(self, place: int, cue: Cue) -> int:
        """How many words the cue has that ends just before this place, or 0."""
        return _length(cue.closing.search(" ".join(self.words[max(place - REACH, 0) : place])))

    def at(self, place: int, cue: Cue) -> int:
        """How many words the cue has that starts at this place, or 0."""
        return _length(cue.opening.match(" ".join(self.words[place : place + REACH])))

    def find(self, cue: Cue) -> Iterator[tuple[int, int]]:
        """The start and end of each occurrence that is still free when its turn comes."""
        line = " ".join(self.words)
        for match in cue.opening.finditer(line):
            start = line.count(" ", 0, match.start())
            if self.is_free(start, end := start + _length(match)):
                yield start, end

    def quote(self, start: int, end: int) -> str:
        """As it was typed."""
        return " ".join(self._text[self._matches[start].start() : self._matches[end - 1].end()].split())

    def take(self, start: int, end: int, *evidence: Evidence, words: str = "") -> None:
        self._found += [(start, Understood(one, words or self.quote(start, end))) for one in evidence]
        self.words[start:end] = [TAKEN] * (end - start)

    def understood(self) -> list[Understood]:
        """In the order in which it was said, and each thing once."""
        in_order = (found for _, found in sorted(self._found, key=lambda pair: pair[0]))
        return list({found.evidence: found for found in in_order}.values())


def _plain(token: str) -> str:
    token = "usa" if token == "US" else folded(token)
    return _SAME.get(token) or re.sub(r"['’\s]", "", token) or "."


def _length(match: re.Match[str] | None) -> int:
    return match[0].count(" ") + 1 if match and match[0] else 0
