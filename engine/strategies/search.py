"""Question search over a batch of beliefs."""

import numpy as np

from engine.arrays import Floats, Mask, binary_entropy, top
from engine.conversation import Kind, Move, Stage
from engine.parts.graph import Graph

CONTENDERS_KEPT = 4
VARIANT_SHARE = 0.5  # "no" to one size or colour rules out little, so such a question is worth about half


def information(yes_share: Floats, error_rate: float) -> Floats:
    """Bits that a yes/no answer tells about the item, when it is wrong with this probability."""
    heard_yes = error_rate + yes_share * (1 - 2 * error_rate)
    return binary_entropy(heard_yes) - binary_entropy(np.array(error_rate, yes_share.dtype))


def undecided(graph: Graph, misses: Floats) -> Mask:
    """Attributes on which the best-fitting items differ. Earlier answers imply the answer to any other."""
    best_fitting = (misses <= misses.min(axis=-1, keepdims=True, initial=1e30)).astype(np.float32)
    having = graph.totals(best_fitting)
    splits: Mask = (having > 0) & (having < best_fitting.sum(axis=-1, keepdims=True))
    return splits


def best_question(worth: Floats, stage: Stage) -> Move | None:
    """The yes/no question of highest worth; minus infinity rules an attribute out."""
    best = top(worth, CONTENDERS_KEPT)
    if not len(best):
        return None
    contenders = tuple(zip(best.tolist(), worth[best].tolist(), strict=True))
    return Move(Kind.YES_NO, stage, (contenders[0][0],), contenders=contenders)
