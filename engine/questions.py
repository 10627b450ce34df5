"""Question search over a batch of beliefs."""

import numpy as np

from engine.arrays import Floats, Mask, top
from engine.conversation import Kind, Move, Stage
from engine.graph import Graph

CONTENDERS_KEPT = 4
VARIANT_SHARE = 0.5  # "no" to one size or colour rules out little, so such a question is worth about half


def undecided(graph: Graph, best_fitting: Mask) -> Mask:
    """Attributes on which the best-fitting items differ. Earlier answers imply the answer to any other."""
    having = graph.totals(best_fitting.astype(np.float32))
    splits: Mask = (having > 0) & (having < best_fitting.sum(axis=-1, keepdims=True))
    return splits


def best_question(worth: Floats, stage: Stage, reason: str) -> Move | None:
    """The yes/no question of highest worth; minus infinity rules an attribute out."""
    best = top(worth, CONTENDERS_KEPT)
    if not len(best):
        return None
    contenders = tuple(zip(best.tolist(), worth[best].tolist(), strict=True))
    return Move(Kind.YES_NO, stage, (contenders[0][0],), contenders=contenders, reason=reason)
