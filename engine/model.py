from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from engine.devices import HOST, Device
from engine.graph import Graph
from engine.part import Part

P = TypeVar("P", bound=Part)
T = TypeVar("T")


class Model:
    """The catalogue's graph and the parts trained on it.

    The graph may have grown since training: parts treat items and attributes past their own as unseen.
    """

    def __init__(self, graph: Graph, parts: Iterable[Part] = (), device: Device = HOST) -> None:
        self.graph, self.device = graph, device
        self.parts = {type(part): part for part in parts}
        self._derived: dict[object, object] = {}

    def __getitem__(self, kind: type[P]) -> P:
        part = self.parts[kind] if kind in self.parts else kind.absent()
        if part is None:
            raise KeyError(kind)
        return cast(P, part)

    def is_finite(self) -> bool:
        return all(part.is_finite() for part in self.parts.values())

    def derived(self, build: Callable[[P, Graph], T], kind: type[P]) -> T:
        """Something that follows from a part and the graph, worked out once."""
        if build not in self._derived:
            self._derived[build] = build(self[kind], self.graph)
        return cast(T, self._derived[build])

    def shared(self, build: Callable[["Model"], T]) -> T:
        """The same for something that follows from more of the model."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])
