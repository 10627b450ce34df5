"""Each metric is kept per conversation, so that results can be merged, paired and given intervals."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.conversation import LIST_LENGTH

Outcomes = dict[str, list[float]]

_POSITIONS = np.arange(1, LIST_LENGTH + 1)
_DISCOUNTS = 1 / np.log2(_POSITIONS + 1)


class Estimate(NamedTuple):
    mean: float
    margin: float  # half the width of the 95% interval

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.margin:.3f}"


def list_metrics(items: tuple[int, ...], target: int, relevant: Indices) -> dict[str, float]:
    """hit@10 counts the target alone. The rest follow section 5.3: all the user's held-out items are relevant."""
    relevant_items = set(relevant.tolist())
    hits = np.zeros(LIST_LENGTH)
    hits[: len(items)] = [item in relevant_items for item in items]
    attainable = min(LIST_LENGTH, len(relevant_items))
    return {
        "hit@10": float(target in items),
        "recall@10": float(hits.sum() / len(relevant_items)),
        "map@10": float(hits @ (hits.cumsum() / _POSITIONS) / attainable),
        "mrr": float((hits / _POSITIONS).max()),
        "ndcg@10": float(hits @ _DISCOUNTS / _DISCOUNTS[:attainable].sum()),
    }


def session_metrics(successful_action: int | None) -> dict[str, float]:
    """A failure counts as 15 turns."""
    rates = {f"sr@{turn}": float(successful_action is not None and successful_action <= turn) for turn in (5, 10, 15)}
    return rates | {"average_turns": float(successful_action or 15)}


def estimate(values: list[float] | Floats, users: Indices) -> Estimate:
    """One user's conversations are alike, so the interval treats users, not conversations, as independent."""
    outcomes = np.asarray(values)
    _, groups = np.unique(users, return_inverse=True)
    residuals = np.bincount(groups, outcomes - outcomes.mean())
    variance = residuals @ residuals * len(residuals) / max(len(residuals) - 1, 1)
    # If all outcomes are alike, the interval is that of one more user who differs.
    deviation = np.sqrt(variance) / len(outcomes) if variance > 1e-12 else 1 / len(residuals)
    return Estimate(float(outcomes.mean()), float(1.96 * deviation))
