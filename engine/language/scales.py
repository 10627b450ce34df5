"""A catalogue's numbers as people speak of them: what each facet measures, and which values are usual."""

import math
import re
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.evidence import AttributeEvidence, Evidence, LimitEvidence
from engine.graph import Graph
from engine.language.units import UNITS
from engine.language.vocabulary import FILLER
from engine.numbers import Ask, Bounds
from engine.text.words import words_in

LOW, HIGH = -1, 1


class NumberFacet(NamedTuple):
    id: int  # as in Graph.number_facets
    noun: str  # such as "weight", or "players" for a span
    unit: str  # such as "kg", "currency" or "year"; it may be empty
    of_span: bool = False


class Fit(IntEnum):
    """How a number sits among a facet's."""

    USUAL = 0
    POSSIBLE = 1
    ABSURD = 2


class Measure(NamedTuple):
    names: str  # words by which a facet is known to measure it; the first is the measure's own name
    cues: str = ""  # other words with which a request speaks of it
    low: str = ""  # adjectives, each with its comparative if it has one
    high: str = ""
    unit: str = ""  # if the facet states none
    wish: int = 0  # the way in which people prefer it
    critiques: tuple[str, str] = ("", "")  # for less of it, and for more

    @property
    def name(self) -> str:
        return self.names.partition(" ")[0]


# A facet is of the first measure that names it. A number with nothing else to go by is of the first that it fits.
MEASURES = (
    Measure("popularity count votes users reviews sales", "", "obscure", "popular famous"),
    Measure(
        "price cost fee rent currency",
        "budget spend spending pay afford costs costing priced",
        "cheap/cheaper affordable inexpensive budget economical",
        "expensive pricey/pricier costly premium",
        "currency",
        LOW,
        ("Cheaper", ""),
    ),
    Measure("battery", "lasts", wish=HIGH, critiques=("", "More battery")),
    Measure(
        "time playtime duration runtime minutes",
        "length long lasts lasting takes",
        "short/shorter quick/quicker fast/faster",
        "long/longer lengthy",
        "min",
        LOW,
        ("Shorter", "Longer"),
    ),
    Measure(
        "pages",
        "page p pp pgs length",
        "short/shorter thin/thinner quick",
        "long/longer thick/thicker lengthy",
        critiques=("Shorter", "Longer"),
    ),
    Measure("rank ranking", "ranked top", wish=LOW),
    Measure(
        "rating score stars",
        "rated ratings star point points pts scored scoring scores reviews reviewed",
        wish=HIGH,
        critiques=("", "Better rated"),
    ),
    Measure(
        "weight gewicht poids peso",
        "weigh weighs weighing",
        "light/lighter lightweight portable",
        "heavy/heavier bulky",
        "kg",
        LOW,
        ("Lighter", ""),
    ),
    Measure("memory ram", unit="gb", wish=HIGH, critiques=("", "More memory")),
    Measure("storage ssd hdd disk drive", "space", unit="gb", wish=HIGH, critiques=("", "More storage")),
    Measure(
        "size inches screen display",
        "",
        "small/smaller compact tiny",
        "big/bigger large/larger huge",
        "inch",
        critiques=("Smaller", "Bigger"),
    ),
    Measure(
        "complexity difficulty",
        "weight",
        "simple/simpler easy/easier light/lighter lightweight casual",
        "complex complicated heavy/heavier hard/harder difficult challenging",
        critiques=("Simpler", "More complex"),
    ),
    Measure(
        "year published released",
        "release publication written",
        "old/older earlier/earlier classic vintage",
        "new/newer recent modern latest",
        critiques=("Older", "Newer"),
    ),
    Measure("age", "ages aged yo", wish=LOW),
    Measure("players", "player people person persons ppl friends adults kids guests p group family party"),
    Measure("calories kcal", "calorie cal cals", "light/lighter", wish=LOW, critiques=("Fewer calories", "")),
)
_OTHER = Measure("")
CUES = {measure: frozenset(f"{measure.names} {measure.cues}".split()) for measure in (*MEASURES, _OTHER)}


class Scale:
    """One facet of numbers."""

    def __init__(self, graph: Graph, facet: NumberFacet) -> None:
        self.graph, self.facet = graph, facet
        own, unit = words_in(facet.noun), facet.unit.lower()
        names = {unit} if unit in ("currency", "year") else {*own, unit}
        self.measure = next((one for one in MEASURES if names.intersection(one.names.split())), _OTHER)
        self.own_words = {form for word in own if word not in FILLER for form in (word, word.removesuffix("s"))}
        self.cues = CUES[self.measure] | self.own_words
        self.unit = unit or next((word for word in own if word in UNITS and len(word) > 3), self.measure.unit)
        self.is_year = self.measure.name == "year"
        asked = {Ask.AT_MOST: LOW, Ask.BUDGET: LOW, Ask.AT_LEAST: HIGH}
        self.wish = asked.get(graph.limits.get(facet.id, Ask.RANGES), self.measure.wish)

    @cached_property
    def numbers(self) -> Floats:
        """Of every item."""
        return self.graph.numbers_of(self.facet.id)

    @cached_property
    def known(self) -> Floats:
        """Of the items on offer, in order."""
        numbers = np.array(self.graph.span_of(self.facet.id)) if self.facet.of_span else self.numbers
        return np.sort(numbers[np.isfinite(numbers) & self.graph.on_offer])

    def quantile(self, share: float) -> float:
        return float(self.known[round(share * (len(self.known) - 1))])

    def fit(self, number: float) -> Fit:
        if self.quantile(0.02) <= number <= self.quantile(0.98):
            return Fit.USUAL
        low, high = (1000, 2100) if self.is_year else (self.quantile(0) / 2, self.quantile(1) * 2)
        return Fit.POSSIBLE if low <= number <= high else Fit.ABSURD

    def beyond(self, number: float, way: int) -> Bounds | None:
        """Bounds that leave out this number and all on its other side, or None if they would leave no item."""
        place = np.searchsorted(self.known, number, "left" if way == LOW else "right") - (way == LOW)
        if not 0 <= place < len(self.known):
            return None
        nearest = float(self.known[place])
        edges = self.rounded(nearest, -way), self.rounded(nearest, way), nearest
        reach = self.known[0 if way == LOW else -1]
        return towards(next(edge for edge in edges if way * number < way * edge <= way * reach), way)

    def rounded(self, number: float, way: int) -> float:
        """To two digits, in that way."""
        if self.is_year or number <= 0:
            return number
        step = 10.0 ** (math.floor(math.log10(number)) - 1)
        return float(f"{way * math.ceil(round(way * number / step, 6)) * step:.12g}")

    def evidence(self, bounds: Bounds, must: bool) -> Evidence:
        return LimitEvidence(facet=self.facet.id, bounds=(bounds,), of_span=self.facet.of_span, must=must)


class Decades(Scale):
    """Stands in for years where a catalogue has only attributes such as "1990s"."""

    def __init__(self, graph: Graph, values: dict[int, tuple[str, str]]) -> None:
        super().__init__(graph, NumberFacet(-1, "year", "year"))
        self.starts = {row: int(value[:4]) for row, (_, value) in values.items() if re.fullmatch(r"\d{3}0s", value)}

    @cached_property
    def numbers(self) -> Floats:
        numbers = np.full(self.graph.item_count, np.nan)
        for row, start in self.starts.items():
            numbers[self.graph.items_with(row)] = start
        return numbers

    def beyond(self, number: float, way: int) -> Bounds | None:
        bounds = super().beyond(number, way)
        return bounds and Bounds(bounds.at_least, bounds.at_most + 9)

    def evidence(self, bounds: Bounds, must: bool) -> Evidence:
        rows = [row for row, start in self.starts.items() if bounds.at_least <= start + 9 and start <= bounds.at_most]
        if not rows:
            return AttributeEvidence(attributes=tuple(self.starts), wanted=False, must=must)
        return AttributeEvidence(attributes=tuple(rows), must=must)


def towards(number: float, way: int) -> Bounds:
    """That number, and all that are lower or all that are higher."""
    return Bounds(at_most=number) if way == LOW else Bounds(at_least=number)
