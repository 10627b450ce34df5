from collections.abc import Sequence

from engine.language.lexicon import Lexicon
from engine.language.reading import Understood


def critiques(lexicon: Lexicon, shown: Sequence[int]) -> list[Understood]:
    return []
