"""What `rfcr-plus` learns of how people answer: where they differ from the catalogue, and what they can't say."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, padded, row_numbers
from engine.graph import Graph
from engine.part import Part

FEWEST_DISSENTERS = 3
DISSENTING_SHARE = 2 / 3


class Disagreement(NamedTuple):
    item: int
    attribute: int
    yeses: int
    answers: int


@dataclass(frozen=True, eq=False)
class Opinions(Part):
    """Its chances are those that someone who wants an item, and makes no slip, says that it has an attribute."""

    name = "opinions"

    usual: Floats  # attributes × 2: the chance for an item without the attribute, and for one with it
    detailed: Indices  # the attributes for which each item has a chance of its own
    chances: Floats  # those attributes × items
    labels: csr_array  # those attributes × items: what the catalogue said when the chances were worked out
    answers: csr_array  # items × attributes: how many answers were heard
    yeses: Indices  # for each count that `answers` stores, how many of them were a yes
    attribute_answerability: Floats
    limit_facets: Indices
    limit_answerability: Floats

    @classmethod
    def absent(cls) -> Self:
        """Everyone agrees with the catalogue, and can answer everything."""
        rows, values, matrix = np.empty(0, np.int64), np.empty(0, np.float32), csr_array((0, 0), dtype=np.float32)
        return cls(values.reshape(0, 2), rows, values.reshape(0, 0), matrix, matrix, rows, values, rows, values)

    def answerability(self, graph: Graph) -> Floats:
        """For each attribute, the chance that a question about it gets an answer. It is 1 until one goes without."""
        return padded(self.attribute_answerability, graph.attribute_count, 1)

    def answerability_of_limit(self, facet: int) -> float:
        """The same for a question that asks for a limit on this facet's number."""
        return float(self.limit_answerability[self.limit_facets == facet].prod())

    def disagreements(self, graph: Graph) -> list[Disagreement]:
        """Where most visitors go against what the catalogue says now, with the most clear-cut first."""
        items, attributes, answers = row_numbers(self.answers), self.answers.indices, self.answers.data.astype(int)
        if not len(items):
            return []
        against = np.where(graph.links[items, attributes] > 0, answers - self.yeses, self.yeses)
        clear = (against >= FEWEST_DISSENTERS) & (against >= DISSENTING_SHARE * answers)
        clear &= graph.on_offer[items] & ~graph.is_bounded[attributes]
        order = np.argsort((answers - 2 * against)[clear], kind="stable")
        table = np.column_stack([items, attributes, self.yeses, answers])[clear][order]
        return [Disagreement(*row) for row in table.tolist()]
