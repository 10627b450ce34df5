"""The chance that each item is the one wanted, and a few items that stand for it when a question is valued."""

from functools import cached_property

import numpy as np

from engine.arrays import Floats, Indices, padded, thinned
from engine.graph import Graph

PARTICLES = 512
PARTICLES_FOR_SHARES = 4096  # a share's standard error is then under 0.008
SHARES_ESTIMATED_FROM = 250_000  # items
BLOCK, BLOCKS_FROM = 64, 50_000  # items


class Belief:
    def __init__(self, chances: Floats) -> None:
        self.chances = chances

    @cached_property
    def particles(self) -> tuple[Indices, Floats]:
        """Items and their weights. Working with these takes no longer in a larger catalogue."""
        return self.thinned(PARTICLES)

    def shares(self, graph: Graph) -> Floats:
        """The chance that the wanted item has each attribute."""
        if graph.item_count < SHARES_ESTIMATED_FROM:
            return graph.totals(self.chances)
        items, weights = self.thinned(PARTICLES_FOR_SHARES)
        places, attributes = graph.links_of(items)
        return np.bincount(attributes, weights[places], graph.attribute_count).astype(np.float32)

    def thinned(self, count: int) -> tuple[Indices, Floats]:
        """Systematic resampling: the items at evenly spaced marks along the running total of the chances.

        A running total is slow to make. So a long one is made of blocks' sums, and then only within the blocks that
        have a mark.
        """
        if len(self.chances) < BLOCKS_FROM:
            return thinned(self.chances, count)
        blocks, totals = self._blocks
        marks = (np.arange(count) + 0.5) * totals[-1] / count
        marked = totals[1:].searchsorted(marks)
        within = blocks[marked].cumsum(axis=1)
        # Rounding must not carry a mark past its block's last item that has a chance.
        places = np.count_nonzero(within < np.minimum(marks - totals[marked], within[:, -1])[:, None], axis=1)
        items, counts = np.unique(marked * BLOCK + places, return_counts=True)
        return items, (counts / count).astype(np.float32)

    @cached_property
    def _blocks(self) -> tuple[Floats, Floats]:
        """With the running total before each block, and after the last."""
        blocks = padded(self.chances, -(-len(self.chances) // BLOCK) * BLOCK).reshape(-1, BLOCK)
        return blocks, np.cumulative_sum(blocks @ np.ones(BLOCK, np.float32), dtype=np.float64, include_initial=True)
