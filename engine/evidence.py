"""Everything that a person says is evidence about the item that they want.

Each kind of evidence says which items violate it, and how likely it is to be said by someone who wants each item.
A belief is the prior plus the sum of these log-likelihoods.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.answering import AnswerModel
from engine.arrays import Floats, Mask
from engine.graph import Graph
from engine.numbers import Bounds


@dataclass(frozen=True, kw_only=True)
class Evidence(ABC):
    attributes: tuple[int, ...] = ()  # those that it is about, if any
    wanted: bool = True  # False for a refusal
    weight: float = 1  # violating it counts as contradicting so many yes/no answers
    spoken: bool = True  # False for what is merely implied, as by an option that was left unticked
    must: bool = False  # an item that violates a must is never listed
    called: str = ""  # what the person called it, if that is not an attribute's own name

    @abstractmethod
    def violators(self, graph: Graph) -> Mask:
        """Which of all the items go against it, by what the catalogue says of them."""

    @abstractmethod
    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        """For each item, the log of the chance that someone who wants it says this, up to a constant."""


@dataclass(frozen=True, kw_only=True)
class AttributeEvidence(Evidence):
    """The wanted item has one of the attributes or, if they are not `wanted`, none of them."""

    named: bool = False  # the person brought it up unasked

    def violators(self, graph: Graph) -> Mask:
        violating = np.full(graph.item_count, self.wanted)
        for attribute in self.attributes:
            violating[graph.items_with(attribute) if self.wanted else graph.bound_to(attribute)] = not self.wanted
        return violating

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        answered = answers.log_chances(self.attributes, self.wanted, self.weight, violators)
        return answered + answers.log_chances_of_naming(self.attributes) if self.named else answered


@dataclass(frozen=True, kw_only=True)
class LimitEvidence(Evidence):
    """The wanted item's number lies within one of the bounds or, if they are not `wanted`, within none of them.

    An item whose number is unknown satisfies no wanted bounds.
    """

    facet: int
    bounds: tuple[Bounds, ...]
    of_span: bool = False  # it is about the span that begins with the facet's number, which must reach the bounds

    def numbers(self, graph: Graph) -> tuple[Floats, Floats | None]:
        """Each item's number or, with a second array, its span."""
        return graph.span_of(self.facet) if self.of_span else (graph.numbers_of(self.facet), None)

    def distances(self, graph: Graph) -> Floats:
        """How far each item's number lies from the nearest of the bounds, or NaN."""
        numbers = self.numbers(graph)
        nearest: Floats = np.minimum.reduce([one.distances(*numbers) for one in self.bounds])
        return nearest

    def violators(self, graph: Graph) -> Mask:
        violating: Mask = (self.distances(graph) == 0) != self.wanted
        return violating

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        """A miss by a hair counts as one slip, and the count rises towards two the further off the item is."""
        slips = violators.astype(np.float32)
        if self.wanted:
            distances, spread = self.distances(answers.graph), answers.graph.spreads.get(self.facet, 1)
            slips += np.nan_to_num(distances / (distances + spread), nan=0.5)
        log_likelihood: Floats = np.float32(self.weight) * answers.log_odds_of_a_slip * slips
        return log_likelihood
