"""Settings of training. This module does not import torch, so web processes can read it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class TasteConfig:
    dimensions: int = 128
    regularisation: float = 70.0
    observed_weight: float = 12.0  # of a liked item, beside 1 for an unobserved pair
    sweeps: int = 8


@dataclass(frozen=True)
class QmfConfig:
    dimensions: int = 256
    regularisation: float = 0.1
    iterations: int = 100
    learning_rate: float = 0.001


@dataclass(frozen=True)
class RankerConfig:
    """For the baselines' embeddings."""

    dimensions: int = 64
    learning_rate: float = 0.01
    regularisation: float = 0.002  # L2, on the vectors of each batch
    batch_size: int = 4096
    epochs: int = 60
    patience: int = 4  # epochs without a better validation score


@dataclass(frozen=True)
class PolicyConfig:
    imitation_episodes: int = 1500
    episodes: int = 10_000
    episodes_per_pair: int = 5  # at most, so that a small catalogue trains quickly
    learning_rate: float = 0.001
    bandit_episodes: int = 600


@dataclass(frozen=True)
class TrainingConfig:
    taste: TasteConfig = TasteConfig()
    qmf: QmfConfig = QmfConfig()
    ranker: RankerConfig = RankerConfig()
    policy: PolicyConfig = PolicyConfig()
    seed: int = 0


class Step(NamedTuple):
    """One finished epoch of one part."""

    part: str
    number: int
    total: int
    loss: float


# Called after every epoch. It may raise to stop the training.
Reporter = Callable[[Step], None]
