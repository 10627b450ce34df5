from dataclasses import dataclass

from engine.validation import Validated, between


@dataclass(frozen=True)
class TasteConfig(Validated):
    """How the taste factors of `rfcr-plus` are fitted."""

    dimensions: int = between(1, 1024, default=128)
    regularisation: float = between(0.001, 10_000, default=70.0)  # λ; it is lowered by itself for sparse ratings
    observed_weight: float = between(1.0, 1000, default=12.0)  # of a liked item, beside 1 for an unobserved pair
    sweeps: int = between(1, 1000, default=8)  # passes over the ratings
