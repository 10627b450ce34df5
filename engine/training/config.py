"""Settings of training. This module does not import torch, so web processes can read it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.collaborative.config import RankerConfig
from engine.ear.config import PolicyConfig
from engine.rfcr.config import QmfConfig
from engine.rfcr_plus.config import TasteConfig
from engine.validation import Validated, between


@dataclass(frozen=True)
class TrainingConfig(Validated):
    taste: TasteConfig = field(default_factory=TasteConfig)
    qmf: QmfConfig = field(default_factory=QmfConfig)
    ranker: RankerConfig = field(default_factory=RankerConfig)
    policy: PolicyConfig = field(default_factory=PolicyConfig)
    seed: int = between(0, 2**32, default=0)


class Step(NamedTuple):
    """One finished epoch of one part."""

    part: str
    number: int
    total: int
    loss: float


# Called after every epoch. It may raise to stop the training.
Reporter = Callable[[Step], None]
