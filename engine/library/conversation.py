from collections.abc import Collection, Sequence

import pandas as pd

from engine.conversation import LIST_LENGTH, Exchange, Kind, Move, Stage
from engine.errors import EngineError
from engine.library.frames import Attribute
from engine.strategy import Strategy


class Conversation:
    """One person's conversation. `Recommender.start` makes it."""

    def __init__(self, strategy: Strategy, items: pd.Index, attributes: Sequence[Attribute]) -> None:
        self._strategy, self._items, self._attributes = strategy, items, attributes
        [self._move] = strategy.next_moves([0])

    @property
    def question(self) -> list[Attribute]:
        """What is being asked about: one attribute, or a screen's options. It is empty when a list is ready."""
        return [self._attributes[row] for row in self._move.attributes]

    def answer(self, wanted: Collection[Attribute] | None) -> None:
        """Takes the question's attributes that are wanted. So an empty list is "no", and None is "not sure"."""
        if not self._move.is_question:
            raise EngineError("No question is open. Take the recommendations, or turn them down.")
        options = dict(zip(self.question, self._move.attributes, strict=True))
        if strangers := [attribute for attribute in wanted or () if attribute not in options]:
            raise EngineError(f"The question is not about {strangers[0]!r}.")
        chosen = None if wanted is None else tuple(row for option, row in options.items() if option in wanted)
        self._take(Exchange(self._move, chosen))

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
