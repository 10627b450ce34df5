"""How people answer, given the item that they want."""

import numpy as np

from engine.arrays import Floats, Mask, binary_entropy
from engine.belief import Belief
from engine.graph import Graph


class AnswerModel:
    """People answer as the catalogue has it, but for slips: P(yes | item) is 1 − ε with the attribute and ε without.

    Replies are weighed and questions are valued by this one model, so the two can't disagree.
    """

    def __init__(self, graph: Graph, error_rate: float) -> None:
        self.graph, self.error_rate = graph, error_rate
        self.log_odds_of_a_slip = np.float32(np.log(error_rate / (1 - error_rate)))

    def log_chances(self, attributes: tuple[int, ...], wanted: bool, slips: float, violators: Mask) -> Floats:
        """For each item, log P(reply | item), relative to an item that fits the reply for certain.

        The reply is a yes to one of the attributes if they are `wanted`, and otherwise a no to all of them. Giving it
        of an item that doesn't fit is as unlikely as so many `slips`.
        """
        log_chances: Floats = np.float32(slips) * self.log_odds_of_a_slip * violators
        return log_chances

    def log_chances_of_naming(self, attributes: tuple[int, ...]) -> Floats:
        """Who wants a film of n genres names a given one of them one time in n. Sizes and colours are no such pick."""
        graph = self.graph
        log_chances = np.zeros(graph.item_count, np.float32)
        for attribute in attributes:
            if not graph.variants[attribute]:
                log_chances[graph.items_with(attribute)] = -np.log(graph.facet_sizes(attribute))
        # Lacking what was named counts as two slips, so having it among many must never count as more than one.
        floored: Floats = np.maximum(log_chances, self.log_odds_of_a_slip)
        return floored

    def information(self, belief: Belief) -> Floats:
        """The bits that a yes or no to each attribute is expected to tell."""
        return information(belief.shares(self.graph), self.error_rate)


def information(yes_share: Floats, error_rate: float) -> Floats:
    """Bits that an answer tells about the item: the answer's own entropy, less the part of it that slips cause."""
    heard_yes = error_rate + yes_share * (1 - 2 * error_rate)
    return binary_entropy(heard_yes) - binary_entropy(np.array(error_rate, yes_share.dtype))
