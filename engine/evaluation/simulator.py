from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.conversation import Exchange, Move, naming
from engine.evidence import LimitEvidence
from engine.graph import Graph


class SimulatedUser:
    """Has one item in mind and answers from its attributes. A strategy sees the replies, never the target."""

    def __init__(self, graph: Graph, target: int, seed: Sequence[int], error_rate: float = 0.0) -> None:
        self.target, self._graph = target, graph
        self._attributes: list[int] = graph.attributes_of(target).tolist()
        self._seed, self._error_rate = seed, error_rate

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def opening(self) -> Exchange:
        """Names one attribute of the target, if it has any."""
        return naming((int(self._random.choice(self._attributes)),) if self._attributes else ())

    def reply(self, move: Move) -> Exchange:
        if move.limits:
            return Exchange(move, self._tightest(move.limits))
        return Exchange(move, tuple(attribute for attribute in move.attributes if self._ticks(attribute)))

    def _tightest(self, limits: tuple[LimitEvidence, ...]) -> tuple[int, ...]:
        """The place of the tightest limit that the target keeps to, if there is one."""
        kept = [place for place, limit in enumerate(limits) if not limit.violators(self._graph)[self.target]]
        return tuple(sorted(kept, key=lambda place: (limits[place].bounds[0].at_most, -place))[:1])

    def _ticks(self, attribute: int) -> bool:
        slips = self._error_rate > 0 and self._random.random() < self._error_rate
        return (attribute in self._attributes) != slips
