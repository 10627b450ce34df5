from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from engine.conversation import LIST_LENGTH, Exchange, Kind, Move, Stage
from engine.errors import EngineError
from engine.language.lexicon import Lexicon
from engine.language.reading import LONGEST_REQUEST, read
from engine.library.frames import Attribute
from engine.strategy import Strategy
from engine.text.requests import leads_anywhere, requesting


class Conversation:
    """One person's conversation. `Recommender.start` makes it."""

    def __init__(self, strategy: Strategy, items: pd.Index, attributes: Sequence[Attribute], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._strategy, self._items, self._attributes = strategy, items, attributes
        [self._move] = strategy.next_moves([0])

    @property
    def question(self) -> list[Attribute]:
        """What is being asked about: one attribute, or a screen's options. It is empty when a list is ready."""
        return [self._attributes[row] for row in self._move.attributes]

    def answer(self, wanted: Collection[Attribute] | Attribute | bool | None) -> None:
        """Takes the question's attributes that are wanted. True is all of them, False none, and None "not sure"."""
        if not self._move.is_question:
            raise EngineError("No question is open. Take the recommendations, or turn them down.")
        if isinstance(wanted, bool | np.bool_):
            wanted = self.question if wanted else []
        elif isinstance(wanted, Attribute):
            wanted = [wanted]
        elif isinstance(wanted, str):
            raise EngineError(f"Answer with True, False, None or some of the question's attributes, not {wanted!r}.")
        options = dict(zip(self.question, self._move.attributes, strict=True))
        if strangers := [attribute for attribute in wanted or () if attribute not in options]:
            raise EngineError(f"The question is not about {strangers[0]!r}.")
        chosen = None if wanted is None else tuple(row for option, row in options.items() if option in wanted)
        self._take(Exchange(self._move, chosen))

    def say(self, text: str) -> list[str]:
        """Takes a request in the person's own words, at any point. It returns the pieces that were understood."""
        if len(text) > LONGEST_REQUEST:
            raise EngineError(f"A request may have {LONGEST_REQUEST:,} characters at most.")
        pieces = read(text, self._lexicon, self._strategy.rank(0).items.tolist())
        pieces = [piece for piece in pieces if leads_anywhere(piece.evidence, self._strategy.graph)]
        if pieces:
            self._take(requesting([piece.evidence for piece in pieces], self._strategy.graph))
        return [piece.words for piece in pieces]

    def recommendations(self, count: int = LIST_LENGTH) -> pd.Series:
        """The best items so far: their scores by their ids, best first."""
        items, scores = self._strategy.rank(0, count)
        return pd.Series(scores, self._items[items], name="score")

    def turn_down(self, count: int = LIST_LENGTH) -> None:
        """Says "none of these" to the recommendations, so that the conversation carries on without them."""
        self._take(Exchange(Move(Kind.LIST, Stage.LIST, items=tuple(self._strategy.rank(0, count).items.tolist()))))

    def _take(self, exchange: Exchange) -> None:
        self._strategy.take(0, exchange)
        [self._move] = self._strategy.next_moves([0])
