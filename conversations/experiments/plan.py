from dataclasses import dataclass, field
from typing import Any

from conversations.catalog import limits
from conversations.common.errors import RefusedError
from engine.conversation import Style
from engine.evaluation.protocols import Protocol
from engine.registry import strategy_named

MOST_CELLS = 31  # for each strategy
MOST_NOISE = 0.5  # with more wrong answers than right ones, they would tell the truth again


@dataclass(frozen=True)
class Plan:
    """What an evaluation measures: each strategy, with each number of questions and each level of noise."""

    strategies: list[str]
    questions: list[int]
    noises: list[float] = field(default_factory=lambda: [0.0])
    protocol: str = Protocol.FIXED.value
    style: str = Style.YES_NO.value
    sample: int | None = None  # conversations; None for every pair
    seed: int = 0
    sweep: bool = False  # tries every Q1 instead, on the validation ratings

    def __post_init__(self) -> None:
        for name in self.strategies:
            strategy_named(name).check_style(Style(self.style))
        for name, values, low, high in (
            ("number of questions", self.questions, 0, limits.QUESTIONS),
            ("share of wrong answers", self.noises, 0, MOST_NOISE),
            ("sample", [1 if self.sample is None else self.sample], 1, 10**9),
            ("seed", [self.seed], 0, 2**31),
        ):
            if not values or not all(low <= value <= high for value in values):
                raise RefusedError(f"The {name} must be between {low} and {high:,}.")
        if len(self.cells()) > MOST_CELLS:
            raise RefusedError(f"That is more than {MOST_CELLS} runs for each strategy. Choose fewer.")

    def cells(self) -> list[dict[str, Any]]:
        if self.sweep:
            return [
                {"questions": self.questions[0], "local_questions": q1, "noise": 0.0}
                for q1 in range(self.questions[0] + 1)
            ]
        counts = self.questions if self.protocol == Protocol.FIXED else self.questions[:1]
        return [{"questions": count, "noise": noise} for noise in self.noises for count in counts]

    @property
    def headline(self) -> str:
        return "hit@10" if self.protocol == Protocol.FIXED else "sr@15"
