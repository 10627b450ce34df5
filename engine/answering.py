"""How people answer, given the item that they want."""

import numpy as np

from engine.arrays import Floats, Mask, binary_entropy
from engine.graph import Graph


class AnswerModel:
    """People answer as the catalogue has it, but for slips: P(yes | item) is 1 − ε with the attribute and ε without.

    Replies are weighed and questions are valued by this one model, so the two can't disagree.
    """

    def __init__(self, graph: Graph, error_rate: float) -> None:
        self.graph, self.error_rate = graph, error_rate
        self.log_odds_of_a_slip = np.float32(np.log(error_rate / (1 - error_rate)))

    def log_chances(self, attributes: tuple[int, ...], wanted: bool, violators: Mask) -> Floats:
        """For each item, log P(reply | item), relative to an item that fits the reply for certain.

        The reply is a yes to one of the attributes if they are `wanted`, and otherwise a no to all of them.
        """
        log_chances: Floats = self.log_odds_of_a_slip * violators
        return log_chances

    def information(self, beliefs: Floats) -> Floats:
        """For each belief (a row over the items), the bits that a yes or no to each attribute is expected to tell."""
        return information(self.graph.totals(beliefs), self.error_rate)


def information(yes_share: Floats, error_rate: float) -> Floats:
    """Bits that an answer tells about the item: the answer's own entropy, less the part of it that slips cause."""
    heard_yes = error_rate + yes_share * (1 - 2 * error_rate)
    return binary_entropy(heard_yes) - binary_entropy(np.array(error_rate, yes_share.dtype))
