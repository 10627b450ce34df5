from dataclasses import dataclass, field
from typing import Any

from django.db import models

from conversations.catalog import limits
from conversations.catalog.models import Catalog, Facet, FacetKind, Rating
from conversations.common.errors import RefusedError
from conversations.training.conversation_settings import style_for
from engine.conversation import Style
from engine.registry import strategy_named

MOST_CELLS = 31  # for each strategy
MOST_SHOPPERS = 100_000
FEWEST_RATINGS = 50  # a fifth are held out, and those must come from ten people
MOST_NOISE = 0.5  # with more wrong answers than right ones, they would tell the truth again


class Protocol(models.TextChoices):
    FIXED = "fixed", "Fixed: questions, one list"
    MULTI_ROUND = "multi-round", "Multi-round: until found"
    SECOND_OPINION = "second-opinion", "Second opinion: other labels"
    NEEDS = "needs", "Needs: limits on numbers"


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
        if self.protocol == Protocol.NEEDS and any(self.noises):
            raise RefusedError("The shoppers of the needs protocol give no wrong answers, so their share must be 0.")
        if self.protocol == Protocol.NEEDS and (self.sample or 0) > MOST_SHOPPERS:
            raise RefusedError(f"The needs protocol simulates {MOST_SHOPPERS:,} shoppers at most.")
        if len(self.cells()) > MOST_CELLS:
            raise RefusedError(f"That is more than {MOST_CELLS} runs for each strategy. Choose fewer.")

    def cells(self) -> list[dict[str, Any]]:
        if self.sweep:
            return [
                {"questions": self.questions[0], "local_questions": q1, "noise": 0.0}
                for q1 in range(self.questions[0] + 1)
            ]
        counts = self.questions[:1] if self.protocol == Protocol.MULTI_ROUND else self.questions
        return [{"questions": count, "noise": noise} for noise in self.noises for count in counts]

    @property
    def headline(self) -> str:
        return {Protocol.MULTI_ROUND.value: "sr@15", Protocol.NEEDS.value: "needs_met"}.get(self.protocol, "hit@10")


def usual_protocol(catalog: Catalog) -> str:
    """A new shop has no ratings to hold out, but its prices and specs can be put to the test."""
    has_numbers = Facet.objects.current(catalog).filter(kind=FacetKind.NUMBER, asked=True).exists()
    has_ratings = Rating.objects.filter(profile__catalog=catalog)[FEWEST_RATINGS - 1 :].exists()
    return (Protocol.NEEDS if has_numbers and not has_ratings else Protocol.FIXED).value


def usual_style(catalog: Catalog, strategies: list[str], protocol: str) -> str:
    """Yes/no questions stand in for `auto`, so that strategies and papers can be compared. Needs are not in a paper."""
    styles = {style_for(catalog, name) for name in strategies}
    is_usable = len(styles) == 1 and (Style.AUTO not in styles or protocol == Protocol.NEEDS)
    return styles.pop() if is_usable else Style.YES_NO.value
