"""The words of one catalogue."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.arrays import Floats
from engine.graph import Graph


class NumberFacet(NamedTuple):
    id: int  # as in Graph.number_facets
    noun: str  # such as "weight", or "players" for a span
    unit: str  # such as "kg", "currency" or "year"; it may be empty
    of_span: bool = False


class Lexicon:
    def __init__(
        self,
        graph: Graph,
        values: dict[int, tuple[str, str]],
        numbers: Sequence[NumberFacet],
        popularity: Floats,
        titles: Callable[[Sequence[int]], list[str]],
        currency: str = "",
    ) -> None:
        """`values` has the facet and value of each attribute that may be named. `titles` gives items' by their rows."""
        self.graph, self.values, self.numbers, self.currency = graph, values, numbers, currency
        self.popularity, self.titles = popularity, titles
