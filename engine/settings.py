from dataclasses import dataclass

from engine.conversation import Style
from engine.validation import Validated, between


@dataclass(frozen=True)
class Settings(Validated):
    """How a conversation is held."""

    questions: int = between(0, 200, default=5)  # Q: the most questions, or screens, before each list
    local_questions: int | None = between(0, 200, default=None)  # Q1; each strategy has its own default
    style: Style = Style.YES_NO
    options: int = between(2, 12, default=12)  # the most on a choice screen
    error_rate: float = between(1e-6, 0.49, default=0.02)  # ε: the assumed share of wrong answers
    taste_weight: float = between(0.0, 1000, default=0.0)  # w: the weight of long-term taste beside the belief
    # With a limit, lists compete with questions from the first turn on, as in the multi-round protocol.
    action_limit: int | None = between(1, 200, default=None)
