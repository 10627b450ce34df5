"""Where a conversation stands after its events. The first n events alone give where it stood after event n."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, assert_never

from django.utils.translation import gettext, gettext_noop

from conversations.catalog.models import Reaction
from conversations.dialogue import events
from conversations.dialogue.events import AnyEvent, Belief, Entry, Option, Title
from conversations.dialogue.wishes import AnyWish
from conversations.training.likings import REACTION_LIKINGS
from engine.conversation import LIST_LENGTH, Kind, Stage

LIST_HEADING = gettext_noop("Here are your recommendations.")


class State(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"  # for a list: turned down
    WITHDRAWN = "withdrawn"  # overtaken before it was answered; its number is never used again


@dataclass
class Turn:
    """A question or a list, and what has become of it."""

    put: events.Asked | events.Listed
    events_before: int
    state: State = State.OPEN
    chosen: list[int] | None = None  # the options that are wanted; None for "not sure"
    entries: list[Entry] = field(default_factory=list)  # of a list, as it stands
    shown: dict[int, Entry] = field(default_factory=dict)  # all that the list has ever held, by item
    length: int = LIST_LENGTH  # that a list is to have
    kept_looking: bool = False  # the person went on from this list although they had found their item

    @property
    def number(self) -> int:
        return self.put.turn

    @property
    def belief(self) -> Belief:
        return self.put.belief

    @property
    def is_list(self) -> bool:
        return isinstance(self.put, events.Listed)

    @property
    def kind(self) -> str:
        return self.put.kind if isinstance(self.put, events.Asked) else Kind.LIST.value

    @property
    def stage(self) -> str:
        return self.put.stage if isinstance(self.put, events.Asked) else Stage.LIST.value

    @property
    def text(self) -> str:
        return self.put.text if isinstance(self.put, events.Asked) else gettext(LIST_HEADING)

    @property
    def options(self) -> list[Option]:
        return self.put.options if isinstance(self.put, events.Asked) else []

    @property
    def number_facet(self) -> int | None:
        """The facet on whose numbers it asks for a limit, if it does."""
        return self.put.number_facet if isinstance(self.put, events.Asked) else None

    @property
    def single(self) -> bool:
        """Whether only one option may be chosen."""
        asked = self.put
        return isinstance(asked, events.Asked) and (
            asked.kind == Kind.YES_NO or bool(asked.number_facet) or asked.single
        )

    @property
    def own_question(self) -> int | None:
        return self.put.own_question if isinstance(self.put, events.Asked) else None

    @property
    def help(self) -> str:
        return self.put.help if isinstance(self.put, events.Asked) else ""

    @property
    def attributes(self) -> list[int]:
        return [] if self.number_facet or self.own_question else [option.id for option in self.options]

    @property
    def items(self) -> list[int]:
        return [entry.id for entry in self.entries]

    @property
    def answer(self) -> str | None:
        """In one word; "some" for a screen with ticks."""
        if self.state != State.ANSWERED:
            return None
        if self.chosen is None:
            return "unsure"
        yes, no = ("yes", "no") if self.kind == Kind.YES_NO else ("some", "none")
        return yes if self.chosen else no

    def show(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.shown |= {entry.id: entry for entry in entries}


class Success(NamedTuple):
    item: int
    after_turns: int


class Transcript:
    def __init__(self, happened: Iterable[AnyEvent] = (), history: Mapping[int, float] | None = None) -> None:
        """`history` is the person's liking of each item that they had rated when the conversation began."""
        self.events: list[AnyEvent] = []
        self.turns: list[Turn] = []
        self.wishes: dict[int, AnyWish] = {}
        self.wishes_made = 0
        self.typed: list[events.Typed] = []
        self.reactions: dict[int, str] = {}
        self.overruled: set[int] = set()  # items whose reaction has given way to a rating made elsewhere
        self.titles: dict[int, Title] = {}  # of the items that were reacted to or followed
        self.followed: dict[int, Success] = {}
        self.excluded: dict[int, events.Excluded] = {}
        self.chosen: Success | None = None  # by "This is it"
        self._history = history or {}
        self._noticed: dict[int, float | None] = {}
        for event in happened:
            self.add(event)

    def add(self, event: AnyEvent) -> None:
        match event:
            case events.Asked() | events.Listed():
                if self.turns and self.turn.state == State.OPEN:
                    self.turn.state = State.WITHDRAWN
                self.turns.append(Turn(event, len(self.events)))
                self.turn.show(event.entries if isinstance(event, events.Listed) else [])
            case events.Refilled(entries):
                self.turn.show(entries)
            case events.Lengthened(length):
                self.turn.length = length
            case events.Answered(number, chosen):
                [turn] = (turn for turn in self.turns if turn.number == number)
                turn.state, turn.chosen = State.ANSWERED, chosen
                turn.kept_looking = turn.is_list and self.chosen is not None
            case events.Typed():
                self.typed.append(event)
            case events.Wished(wishes):
                self.wishes |= {wish.id: wish for wish in wishes}
                self.wishes_made = max(self.wishes_made, *self.wishes)
            case events.Unwished(wish):
                del self.wishes[wish]
            case events.Reacted(item, reaction):
                self._react(item, reaction)
            case events.Followed(item):
                self.titles[item.id] = item
                self.followed.setdefault(item.id, Success(item.id, self.turns_taken))
            case events.Excluded(items):
                self.excluded |= dict.fromkeys(items, event)
            case events.Noticed(likings):
                self._noticed.update(likings)
                self.overruled |= {item_id for item_id, _ in likings if self.reactions.pop(item_id, None)}
            case _:
                assert_never(event)
        self.events.append(event)

    def before(self, turn: Turn) -> "Transcript":
        """All that was known when the turn was planned."""
        return Transcript(self.events[: turn.events_before], self._history)

    def followed_by(self, imagined: Iterable[AnyEvent]) -> "Transcript":
        return Transcript([*self.events, *imagined], self._history)

    @property
    def turn(self) -> Turn:
        """The open one."""
        return self.turns[-1]

    @property
    def answered(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.state == State.ANSWERED]

    @property
    def standing_wishes(self) -> list[AnyWish]:
        return list(self.wishes.values())

    @property
    def understood(self) -> list[str] | None:
        """Of the latest text, if anything has been typed."""
        return self.typed[-1].understood if self.typed else None

    @property
    def is_found(self) -> bool:
        return self.success is not None

    @property
    def likings(self) -> dict[int, float]:
        """Of every item that the person has rated or reacted to."""
        reacted = {item: REACTION_LIKINGS[reaction] for item, reaction in self.reactions.items()}
        merged = {**self._history, **self._noticed, **reacted}
        return {item: liking for item, liking in merged.items() if liking is not None}

    @property
    def turns_taken(self) -> int:
        """Questions answered and lists shown."""
        return len(self.answered) + (self.turn.is_list and self.turn.state == State.OPEN)

    @property
    def success(self) -> Success | None:
        """Following an item's link is a success, though it says less than "This is it"."""
        return self.chosen or next(iter(self.followed.values()), None)

    def has_listed(self, item_id: int) -> bool:
        return any(item_id in turn.shown for turn in self.turns)

    def _react(self, item: Title, reaction: str | None) -> None:
        self.titles[item.id] = item
        self.reactions.pop(item.id, None)
        self.overruled.discard(item.id)
        if reaction:
            self.reactions[item.id] = reaction
        if reaction == Reaction.CHOSEN:
            self.chosen = Success(item.id, self.turns_taken)
        elif self.chosen and self.chosen.item == item.id:
            self.chosen = None
