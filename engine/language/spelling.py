"""Mends typos. A catalogue is no dictionary, so only slips that seldom make another real word are mended."""

import re
from collections import defaultdict
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import OSA

from engine.text.texts import TextIndex, Texts
from engine.text.words import stems_of

_DOUBLED = re.compile(r"(.)\1")

Index = dict[tuple[str, int], list[str]]  # words, by their first letter and length
_INDEXES: WeakKeyDictionary[Texts, Index] = WeakKeyDictionary()  # trained texts outlast edits of the catalogue


class Speller:
    def __init__(self, known: Iterable[str], texts: TextIndex) -> None:
        """Of two words that are equally near a typo, one that is `known` wins over one from the items' texts."""
        self._known, self._texts = set(known), texts
        self._indexes = _indexed(self._known), _spellings_in(texts.trained), _spellings_in(texts.changed)

    def mended(self, word: str) -> str:
        if len(word) < 4 or not word.isalpha() or word in self._known or self._count(word):
            return word
        slips = 1 if len(word) < 10 else 2
        near = [
            (distance, other not in self._known, -self._count(other), other)
            for length in range(len(word) - slips, len(word) + slips + 1)
            for index in self._indexes
            for other, distance, _ in process.extract(
                word, index.get((word[0], length), []), scorer=OSA.distance, score_cutoff=slips, limit=None
            )
            if _is_a_likely_slip(word, other)
        ]
        return min(near)[-1] if near else word

    def _count(self, word: str) -> int:
        return self._texts.count_with(stems_of([word])[0])


def _indexed(words: Iterable[str]) -> Index:
    index: Index = defaultdict(list)
    for word in words:
        if word[0].isalpha():  # a catalogue may have a million model numbers
            index[word[0], len(word)].append(word)
    return index


def _spellings_in(texts: Texts) -> Index:
    if texts not in _INDEXES:
        _INDEXES[texts] = _indexed(texts.spellings)
    return _INDEXES[texts]


def _is_a_likely_slip(typed: str, meant: str) -> bool:
    """Letters swapped or doubled always are. The shorter a word, the likelier that any other change is meant."""
    if sorted(typed) == sorted(meant) or _DOUBLED.sub(r"\1", typed) == _DOUBLED.sub(r"\1", meant):
        return True
    if typed.startswith(meant) or meant.startswith(typed):
        return len(typed) >= 7
    if len(typed) == len(meant):
        return len(typed) >= 7 or (
            len(typed) == 6 and set(typed) ^ set(meant) <= set("aeiouy") and typed[1] == meant[1]
        )
    return len(typed) >= (5 if len(typed) < len(meant) else 6)
