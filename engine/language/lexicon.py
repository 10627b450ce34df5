"""The words of one catalogue. Each index is built when a request first needs it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from engine.arrays import Floats
from engine.graph import Graph
from engine.language.names import AttributeNames
from engine.language.scales import CUES, MEASURES, Decades, NumberFacet, Scale
from engine.language.spelling import Speller
from engine.language.units import UNITS
from engine.language.vocabulary import CUE_WORDS, FAMILIES, FILLER, SYNONYMS
from engine.text.words import words_in

__all__ = ["Lexicon", "NumberFacet"]


class Lexicon:
    def __init__(
        self,
        graph: Graph,
        values: dict[int, tuple[str, str]],
        numbers: Sequence[NumberFacet],
        popularity: Floats,
        titles: Callable[[Sequence[int]], list[str]],
        currency: str = "",
        language: str = "en",
    ) -> None:
        """`values` has the facet and value of each attribute that may be named. `titles` gives items' by their rows."""
        self.graph, self.values, self.numbers, self.currency = graph, values, numbers, currency
        self.popularity, self.titles, self.language = popularity, titles, language

    @cached_property
    def names(self) -> AttributeNames:
        return AttributeNames(self.graph, self.values)

    @cached_property
    def scales(self) -> list[Scale]:
        """Those that have numbers, in the order of their measures."""
        scales = [Scale(self.graph, facet) for facet in self.numbers]
        if not any(scale.is_year for scale in scales):
            scales.append(Decades(self.graph, self.values))
        return sorted((scale for scale in scales if len(scale.known)), key=lambda one: list(CUES).index(one.measure))

    @cached_property
    def word_pairs(self) -> set[tuple[str, str]]:
        """Neighbouring words in the attributes' names."""
        return {pair for _, value in self.values.values() for pair in pairwise(words_in(value))}

    def scale_of(self, measure: str) -> Scale | None:
        return next((scale for scale in self.scales if scale.measure.name == measure), None)

    @cached_property
    def speller(self) -> Speller:
        measures = words_in(" ".join(f"{one.names} {one.cues} {one.low} {one.high}" for one in MEASURES))
        facets = {facet for facet, _ in self.values.values()} | {facet.noun for facet in self.numbers}
        known = [
            *words_in(" ".join(facets)),
            *FILLER,
            *CUE_WORDS,
            *SYNONYMS,
            *FAMILIES,
            *UNITS,
            *measures,
            *self.names.words,
        ]
        return Speller(known, self.graph.texts)
