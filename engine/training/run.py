from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar, cast

import torch
from scipy.sparse import csr_array

from engine.data import Dataset
from engine.devices import Device
from engine.model import P
from engine.part import Part
from engine.training.config import Reporter, Step, TrainingConfig
from engine.training.tensors import batch_device

T = TypeVar("T")


@dataclass
class Run:
    """What every trainer is given. Test data has no way in."""

    train: Dataset
    validation: csr_array
    config: TrainingConfig
    device: torch.device
    report: Reporter
    trainers: dict[type[Part], Callable[["Run"], Part]]
    _parts: dict[type[Part], Part] = field(default_factory=dict)
    _shared: dict[str, object] = field(default_factory=dict)

    @property
    def batches(self) -> Device:
        """The same device, for the work that web processes do too, and that is therefore not written in torch."""
        return batch_device(self.device)

    def part(self, kind: type[P]) -> P:
        """Trains each part once, however many strategies or other parts need it."""
        if kind not in self._parts:
            self._parts[kind] = self.trainers[kind](self)
        return cast(P, self._parts[kind])

    def shared(self, name: str, build: Callable[[], T]) -> T:
        """Something costly that several trainers need."""
        if name not in self._shared:
            self._shared[name] = build()
        return cast(T, self._shared[name])

    def repeat(self, kind: type[Part], epoch: Callable[[], float], epochs: int) -> None:
        for number in range(1, epochs + 1):
            self.report(Step(kind.name, number, epochs, epoch()))

    def parts(self, kinds: Iterable[type[Part]]) -> list[Part]:
        return [self.part(kind) for kind in kinds]
