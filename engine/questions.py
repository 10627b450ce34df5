"""Which questions are left to ask, and the best of them."""

import numpy as np

from engine.arrays import Floats, Mask, top
from engine.conversation import Kind, Move, Stage
from engine.graph import Graph

CONTENDERS_KEPT = 4
VARIANT_SHARE = 0.5  # "no" to one size or colour rules out little, so such a question is worth about half


def undecided(graph: Graph, best_fitting: Mask) -> Mask:
    """For each row of best-fitting items, the attributes on which they differ. Earlier answers settle any other."""
    supports = ((graph.support_among(items), np.count_nonzero(items)) for items in best_fitting)
    return np.array([(having > 0) & (having < count) for having, count in supports])


def best_question(worth: Floats, stage: Stage, reason: str) -> Move | None:
    """The yes/no question of highest worth; minus infinity rules an attribute out."""
    best = top(worth, CONTENDERS_KEPT)
    if not len(best):
        return None
    contenders = tuple(zip(best.tolist(), worth[best].tolist(), strict=True))
    return Move(Kind.YES_NO, stage, (contenders[0][0],), contenders=contenders, reason=reason)
