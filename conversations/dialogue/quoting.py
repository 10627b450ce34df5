"""Finds the words in an item's description that answer to what was typed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from engine.text.words import folded, stems_of

WORDS_QUOTED = 22
WORDS_BEFORE = 6  # the first match
_WORD = re.compile(r"([^\W_]+(?:['’][^\W_]+)?)")


class Quote(NamedTuple):
    pieces: list[tuple[str, bool]]  # each with whether it matched

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)


def quote(description: str, weights: Mapping[str, float]) -> Quote | None:
    """The passage that has most of the stems, by their weights."""
    pieces = _WORD.split(description)  # the words are at the odd places
    stems = stems_of([folded(word) for word in pieces[1::2]])
    if not (hits := [place for place, stem in enumerate(stems) if stem in weights]):
        return None

    def weight_from(start: int) -> float:
        return sum(weights.get(stem, 0) for stem in set(stems[start : start + WORDS_QUOTED]))

    start = max((max(hit - WORDS_BEFORE, 0) for hit in hits), key=weight_from)
    end = min(start + WORDS_QUOTED, len(stems))
    marked = [(pieces[at], at % 2 == 1 and stems[at // 2] in weights) for at in range(2 * start + 1, 2 * end)]
    return Quote([("…" * bool(start), False), *marked, ("…" if end < len(stems) else pieces[-1].strip(), False)])
