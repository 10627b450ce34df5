"""What can happen in a conversation. Events are only ever added, and each holds what was shown or understood then.

They are stored by their field names, so a change here needs a default value or a migration.
"""

from typing import Any, Self

import msgspec
from msgspec import Struct

from conversations.catalog.presenting import Label
from conversations.dialogue.wishes import AnyWish


class Title(Struct, frozen=True, array_like=True):
    """An item, as it was called then."""

    id: int
    text: str


class Option(Struct, frozen=True, omit_defaults=True):
    """An attribute, a limit or one of the owner's answers, as it was worded then."""

    id: int
    facet: str
    value: str
    label: str  # on its own, as on a button
    at_least: float | None = None
    at_most: float | None = None
    picture: str = ""
    noun: str = ""  # what visitors call its facet
    means: list[AnyWish] = []  # of an answer to one of the owner's questions

    @classmethod
    def of(cls, label: Label) -> Self:
        return cls(
            label.pk, label.facet, label.value, label.text, label.at_least, label.at_most, label.picture, label.noun
        )

    def __str__(self) -> str:
        return f"{self.facet}: {self.value}"

    @property
    def bare(self) -> str:
        """For places that name the facet anyway."""
        if (self.at_least, self.at_most) != (None, None):
            return self.label.rpartition(": ")[2]  # a range's value is always English
        return self.value if self.label.endswith(f": {self.value}") else self.label


class Contender(Struct, frozen=True, array_like=True):
    """An attribute that could have been asked, and what the strategy thought it worth."""

    id: int
    name: str
    worth: float


class Belief(Struct, frozen=True):
    """The engine's `Snapshot`, in the database's terms."""

    leaders: list[Title]
    chances: list[float] | None
    entropy: float
    candidates: int
    fitting: int
    rankings: list[tuple[str, list[Title]]]


class Entry(Struct, frozen=True, array_like=True):
    """An item in a list."""

    id: int
    title: str
    score: float
    fits: bool  # False for a near miss
    because: list[int]  # the person's own items that led to it


class Event(Struct, frozen=True, tag=str.lower, tag_field="event", omit_defaults=True):
    pass


class Asked(Event, frozen=True):
    turn: int
    kind: str
    stage: str
    text: str
    options: list[Option]
    belief: Belief
    contenders: list[Contender]
    reason: str
    served: str  # the key of the GraphRecord that has the catalogue as it then was
    number_facet: int | None = None  # if the options are limits on this facet's numbers, rather than attributes
    of_span: bool = False
    own_question: int | None = None  # if the options are the answers to this question of the owner's
    single: bool = False  # of such a question
    help: str = ""


class Listed(Event, frozen=True):
    turn: int
    entries: list[Entry]
    belief: Belief
    served: str
    requested: bool = False  # by "Show me now"


class Refilled(Event, frozen=True):
    """The open list changed, as when a disliked item gave way to the next best."""

    entries: list[Entry]


class Lengthened(Event, frozen=True):
    """The person asked to see more of the open list."""

    length: int


class Answered(Event, frozen=True):
    """A later answer to the same turn supersedes an earlier one. A list that is answered was turned down."""

    turn: int
    chosen: list[int] | None  # the options that are wanted; None for "not sure"


class Typed(Event, frozen=True):
    """The person's own words. The wishes that they were read as follow in an event of their own."""

    text: str
    understood: list[str]  # those wishes' labels


class Wished(Event, frozen=True):
    """Each wish supersedes any earlier one with its id."""

    wishes: list[AnyWish]


class Unwished(Event, frozen=True):
    wish: int


class Reacted(Event, frozen=True):
    item: Title
    reaction: str | None  # None takes the reaction back


class Followed(Event, frozen=True):
    """The person opened the item's link."""

    item: Title


class Excluded(Event, frozen=True):
    items: list[int]
    turned_down: bool = False  # in an earlier conversation of this visit; otherwise the API's caller excluded them


class Noticed(Event, frozen=True):
    """The person's ratings were found to have changed outside this conversation."""

    likings: list[tuple[int, float | None]]  # None for a rating that is gone


AnyEvent = (
    Asked
    | Listed
    | Refilled
    | Lengthened
    | Answered
    | Typed
    | Wished
    | Unwished
    | Reacted
    | Followed
    | Excluded
    | Noticed
)

to_json = msgspec.to_builtins


def from_json(content: list[Any]) -> list[AnyEvent]:
    return msgspec.convert(content, list[AnyEvent])
