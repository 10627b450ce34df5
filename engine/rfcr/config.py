from dataclasses import dataclass

from engine.validation import Validated, between


@dataclass(frozen=True)
class QmfConfig(Validated):
    """How Eq. 3 is fitted, by full-batch Adam."""

    dimensions: int = between(1, 1024, default=256)  # D
    regularisation: float = between(1e-6, 10_000, default=0.1)  # λ
    iterations: int = between(0, 30_000, default=100)
    learning_rate: float = between(1e-6, 1, default=0.001)
