from collections.abc import Iterable
from typing import TypeVar, cast

from engine.parts.base import Part
from engine.parts.graph import Graph

P = TypeVar("P", bound=Part)


class Model:
    """The catalogue's graph and the parts trained on it.

    The graph may have grown since training: parts treat items and attributes past their own as unseen.
    """

    def __init__(self, graph: Graph, parts: Iterable[Part] = ()) -> None:
        self.graph = graph
        self.parts = {type(part): part for part in parts}

    def __getitem__(self, kind: type[P]) -> P:
        return cast(P, self.parts[kind])
