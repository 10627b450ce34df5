from dataclasses import dataclass

from engine.validation import Validated, between


@dataclass(frozen=True)
class PolicyConfig(Validated):
    """How the policies that decide between asking and recommending are trained, on simulated conversations."""

    imitation_episodes: int = between(0, 1_000_000, default=1500)  # in which it copies Max Entropy first
    episodes: int = between(1, 1_000_000, default=10_000)
    episodes_per_pair: int = between(1, 1000, default=5)  # at most, so that a small catalogue trains quickly
    learning_rate: float = between(1e-6, 1, default=0.001)
    bandit_episodes: int = between(1, 1_000_000, default=600)  # for `rfcr-linucb`
