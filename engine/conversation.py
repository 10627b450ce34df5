"""The words that strategies and their callers exchange."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engine.arrays import Floats, Indices
from engine.data import History

LIST_LENGTH = 10


class Kind(StrEnum):
    YES_NO = "yes_no"
    CHOICE = "choice"
    LIST = "list"
    NAMED = "named"  # attributes that the person volunteered


class Stage(StrEnum):
    OPENING = "opening"
    LQS = "lqs"
    GQS = "gqs"
    POLICY = "policy"  # chosen by a baseline's learned policy
    LIST = "list"


@dataclass(frozen=True)
class Settings:
    questions: int = 5  # Q: the most questions, or screens, before each list
    local_questions: int | None = None  # Q1; each strategy has its own default
    style: Kind = Kind.YES_NO
    options: int = 6  # the most on a choice screen
    error_rate: float = 0.02  # ε: the assumed share of wrong answers
    missing_rate: float = 0.0  # the assumed share of true attributes that the catalogue lacks
    taste_weight: float = 0.0  # w: the weight of long-term taste beside the belief
    # With a limit, lists compete with questions from the first turn on, as in the multi-round protocol.
    action_limit: int | None = None


@dataclass(frozen=True)
class Opening:
    """What is known of a person when their conversation begins."""

    history: History = field(default_factory=History)
    user: int | None = None  # their row in the training data, if they had one
    seed: int = 0
    excluded: tuple[int, ...] = ()


@dataclass(frozen=True)
class Move:
    kind: Kind
    stage: Stage
    attributes: tuple[int, ...] = ()
    items: tuple[int, ...] = ()
    # The question's best rivals, itself included, each with what the strategy thought it worth.
    contenders: tuple[tuple[int, float], ...] = field(default=(), compare=False)

    @property
    def is_question(self) -> bool:
        return self.kind in (Kind.YES_NO, Kind.CHOICE)


class Exchange(NamedTuple):
    """A move and its reply. A list that gets a reply was turned down."""

    move: Move
    chosen: tuple[int, ...] | None = ()  # the move's attributes that are wanted; None for "not sure"


def naming(attributes: tuple[int, ...]) -> Exchange:
    return Exchange(Move(Kind.NAMED, Stage.OPENING, attributes), attributes)


class Ranking(NamedTuple):
    items: Indices
    scores: Floats


@dataclass(frozen=True)
class Snapshot:
    """A belief, small enough to store with every turn."""

    leaders: Indices
    shares: Floats  # the belief in each leader
    entropy: float  # bits
    candidates: int  # items that fit every answer and may still be recommended
    fitting: int  # the same, with those that this person has rated or turned down
    rankings: dict[str, Indices] = field(default_factory=dict)  # a strategy's partial rankings, by name
