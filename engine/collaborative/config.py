from dataclasses import dataclass

from engine.validation import Validated, between


@dataclass(frozen=True)
class RankerConfig(Validated):
    """How the baselines' embeddings are fitted."""

    dimensions: int = between(2, 1024, default=64)
    learning_rate: float = between(1e-6, 1, default=0.01)
    regularisation: float = between(0.0, 1000, default=0.002)  # L2, on the vectors of each batch
    batch_size: int = between(1, 1_000_000, default=4096)
    epochs: int = between(1, 10_000, default=60)
    patience: int = between(1, 10_000, default=4)  # epochs without a better validation score
