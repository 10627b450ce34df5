"""The words that strategies and their callers exchange."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engine.arrays import Floats, Indices
from engine.data import History, Request
from engine.evidence import Evidence, LimitEvidence

LIST_LENGTH = 10


class Kind(StrEnum):
    YES_NO = "yes_no"
    CHOICE = "choice"
    LIST = "list"
    NAMED = "named"  # what the person brought up unasked


class Style(StrEnum):
    """The form of a conversation's questions."""

    YES_NO = "yes_no"
    CHOICE = "choice"
    AUTO = "auto"  # the strategy chooses each question's form


class Stage(StrEnum):
    OPENING = "opening"
    LQS = "lqs"
    GQS = "gqs"
    POLICY = "policy"  # chosen by a baseline's learned policy
    OWNER = "owner"  # written by the catalogue's owner
    LIST = "list"


@dataclass(frozen=True)
class Opening:
    """What is known of a person when their conversation begins."""

    history: History = field(default_factory=History)
    user: int | None = None  # their row in the training data, if they had one
    seed: int = 0
    excluded: tuple[int, ...] = ()


@dataclass(frozen=True)
class Move:
    """A question, a list, or something that the person said unasked."""

    kind: Kind
    stage: Stage
    attributes: tuple[int, ...] = ()
    items: tuple[int, ...] = ()
    limits: tuple[LimitEvidence, ...] = ()  # the options of a question about a number, of which one may be chosen
    volunteered: tuple[Evidence, ...] = ()
    request: Request | None = None  # the gist of what was volunteered, which is weighed as a whole
    # The question's best rivals, itself included, each with what the strategy thought it worth.
    contenders: tuple[tuple[int, float], ...] = field(default=(), compare=False)
    reason: str = field(default="", compare=False)  # why this question was asked, and what its worth means

    @property
    def is_question(self) -> bool:
        return self.kind in (Kind.YES_NO, Kind.CHOICE)


class Exchange(NamedTuple):
    """A move and its reply. A list that gets a reply was turned down."""

    move: Move
    chosen: tuple[int, ...] | None = ()  # the attributes that are wanted, or the place of a limit; None for "not sure"


def naming(attributes: tuple[int, ...]) -> Exchange:
    return Exchange(Move(Kind.NAMED, Stage.OPENING, attributes), attributes)


def volunteering(*evidence: Evidence) -> Exchange:
    return Exchange(Move(Kind.NAMED, Stage.OPENING, volunteered=evidence))


class Ranking(NamedTuple):
    items: Indices
    scores: Floats


@dataclass(frozen=True)
class Snapshot:
    """A belief, small enough to store with every turn."""

    leaders: Indices
    chances: Floats | None  # that each leader is the one wanted, if the strategy ranks by chances
    entropy: float  # in bits: of those chances, or else of a blind pick among the candidates
    candidates: int  # items that fit every answer and may still be recommended
    fitting: int  # the same, with those that this person has rated or turned down
    rankings: dict[str, Indices] = field(default_factory=dict)  # a strategy's partial rankings, by name
