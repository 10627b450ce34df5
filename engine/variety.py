"""Keeps near-identical variants of one product from filling a list."""

import numpy as np

from engine.arrays import Floats, Indices, top

AT_A_TIME = 2  # of one family


def varied_top(scores: Floats, families: Indices, count: int) -> Indices:
    """Like `top`, but every family has its best two before any has its next two. Family 0 stands for none.

    It is one order whatever the `count`, so a longer list begins with a shorter one.
    """
    depth = count
    while True:
        leaders = top(scores, depth)
        rounds = _earlier_alike(families[leaders]) // AT_A_TIME
        if np.count_nonzero(rounds == 0) >= count or len(leaders) < depth:
            return leaders[np.argsort(rounds, kind="stable")[:count]]
        depth *= 8


def _earlier_alike(families: Indices) -> Indices:
    order, counts = np.argsort(families, kind="stable"), np.empty(len(families), np.int64)
    counts[order] = np.arange(len(families)) - np.searchsorted(families[order], families[order])
    return np.where(families == 0, 0, counts)
