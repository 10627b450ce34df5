"""From a request to the things that it says."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.evidence import Evidence
from engine.language.lexicon import Lexicon
from engine.text.evidence import WordsEvidence
from engine.text.words import stems_in


class Understood(NamedTuple):
    evidence: Evidence
    words: str  # the part of the request that says it, as a chip may show it


def read(text: str, lexicon: Lexicon, shown: Sequence[int] = ()) -> list[Understood]:
    """`shown` are the items in front of the person, with which a word such as "cheaper" compares."""
    return [Understood(WordsEvidence(text=text, stems=tuple(stems_in(text))), text)] if text.strip() else []
