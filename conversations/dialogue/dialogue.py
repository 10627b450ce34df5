"""What a conversation does: the one implementation behind the pages, the embed and the API.

Each action checks what was said, adds events to the transcript, and plans the turn that follows from them.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, Self
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext
from msgspec.structs import replace

from conversations.catalog.models import Reaction
from conversations.catalog.presenting import Card
from conversations.common.errors import ConflictError, RefusedError
from conversations.common.languages import in_own_language, speaking
from conversations.dialogue import asking, events, lists, ratings, replies
from conversations.dialogue.events import Entry, Title
from conversations.dialogue.models import Origin
from conversations.dialogue.replay import Replay
from conversations.dialogue.requests import Request
from conversations.dialogue.storage import OvertakenError, StoredConversation
from conversations.dialogue.transcript import State, Turn
from conversations.dialogue.wishes import AnyWish
from conversations.serving.served import ServedModel, served_model
from engine.conversation import LIST_LENGTH
from engine.registry import strategy_named

MOST_TURNS = 200
MOST_EVENTS = 5000
MOST_WISHES = 50
MOST_FEEDBACK = 1000
MOST_EXCLUSIONS = 10_000
LONGEST_LIST = 50
LEADERS_SHOWN = 3

Args = ParamSpec("Args")


class Progress(NamedTuple):
    answered: int  # since the last list
    most: int


def _action(method: Callable[Concatenate["Dialogue", Args], None]) -> Callable[Concatenate["Dialogue", Args], None]:
    """Stores the events that the method adds. Of simultaneous requests, the later acts again on the other's result."""

    @wraps(method)
    def act(self: "Dialogue", /, *args: Args.args, **kwargs: Args.kwargs) -> None:
        while True:
            try:
                with speaking(self.language):
                    method(self, *args, **kwargs)
                return self.stored.save()
            except OvertakenError:
                self._hold(StoredConversation.load(self.id))

    return act


class Dialogue:
    def __init__(self, stored: StoredConversation, served: ServedModel | None = None) -> None:
        self._hold(stored, served)

    @classmethod
    def load(cls, conversation_id: UUID) -> Self:
        return cls(StoredConversation.load(conversation_id))

    def _hold(self, stored: StoredConversation, served: ServedModel | None = None) -> None:
        conversation = stored.conversation
        self.stored, self.conversation, self.transcript = stored, conversation, stored.transcript
        self.id: UUID = conversation.pk
        method = strategy_named(conversation.strategy)
        self.served = served or served_model(conversation.catalog, method, conversation.version)
        self._replay = Replay(conversation)

    # Where it stands

    @property
    def turn(self) -> Turn:
        """The open one."""
        return self.transcript.turn

    @property
    def language(self) -> str:
        return self.served.catalog.language

    @property
    def replay(self) -> Replay:
        return self._replay.follow(self.served, self.transcript)

    @property
    def progress(self) -> Progress:
        answered = 0
        for turn in self.transcript.answered:
            answered = 0 if turn.is_list else answered + 1
        return Progress(answered, self.conversation.settings["questions"])

    @property
    def leaders(self) -> list[Card]:
        gone = self.transcript.reactions.keys() | self.transcript.excluded.keys()
        offered = self.served.on_offer([item.id for item in self.turn.belief.leaders if item.id not in gone])
        return self.served.cards(offered[:LEADERS_SHOWN])

    def turn_numbered(self, number: int) -> Turn:
        if turn := next((turn for turn in self.transcript.turns if turn.number == number), None):
            return turn
        raise RefusedError(f"There is no turn {number}. The open turn is {self.turn.number}.")

    def could_show(self, item_id: int) -> bool:
        """It is on offer, or the person has met it in this conversation."""
        met = item_id in self.transcript.titles or self.transcript.has_listed(item_id)
        return met or bool(self.served.on_offer([item_id]))

    def entries(self, count: int = LIST_LENGTH) -> list[Entry]:
        """The open list, cut or lengthened; or else the best items so far. Call `catch_up` first."""
        listed = self.turn.entries
        return listed[:count] if count <= len(listed) else lists.filled(listed, count, self.replay, self.transcript)

    # What a person can do

    @in_own_language
    def begin(self, request: Request, excluded: Sequence[int], turned_down: Sequence[int]) -> None:
        """Plans the first turn of a conversation that is not stored yet."""
        if excluded:
            self._add(events.Excluded(sorted(set(excluded))))
        if turned_down:
            self._add(events.Excluded(sorted(turned_down), turned_down=True))
        self._hear(request, shown=())
        self._put_next_turn()

    @_action
    def answer(
        self, number: int, answer: str | None = None, chosen: Sequence[int] | None = None, change: bool = False
    ) -> None:
        """The same answer again changes nothing. Another answer to a past turn needs `change`."""
        turn = self.turn_numbered(number)
        wanted, is_open = replies.chosen_by(turn, answer, chosen), turn.state == State.OPEN
        if turn.state == State.ANSWERED and turn.chosen == wanted:
            return
        if turn.state == State.WITHDRAWN:
            raise ConflictError(f"Turn {number} was withdrawn. The open turn is {self.turn.number}.")
        if not (is_open or change):
            raise ConflictError(f"Turn {number} already has another answer. The open turn is {self.turn.number}.")
        self._check_room_for_a_turn()
        self._add(events.Answered(number, wanted))
        if is_open:
            self._put_next_turn()
        else:
            self._plan_again()

    @_action
    def wish(self, request: Request) -> None:
        self._check_room_for_a_turn()
        if len(self.transcript.typed) >= MOST_TURNS:
            raise ConflictError(
                gettext("A conversation takes %d typed requests at most. Start a new one.") % MOST_TURNS
            )
        if self._hear(request, shown=self.turn.items or [item.id for item in self.turn.belief.leaders]):
            self._plan_again()

    @_action
    def insist(self, wish_id: int, must: bool) -> None:
        """Makes a wish a must, or a preference."""
        if (wish := self._wish_numbered(wish_id)).must != must:
            if not wish.can_be_a_must:
                raise RefusedError(f"The wish “{wish.label}” is a matter of degree, so it can't be a must.")
            self._check_room_for_a_turn()
            self._add(events.Wished([replace(wish, must=must)]))
            self._plan_again()

    @_action
    def unwish(self, wish_id: int) -> None:
        """Taking a wish back twice changes nothing."""
        if wish_id in self.transcript.wishes or not 1 <= wish_id <= self.transcript.wishes_made:
            self._check_room_for_a_turn()
            self._add(events.Unwished(self._wish_numbered(wish_id).id))
            self._plan_again()

    @_action
    def show_list(self) -> None:
        """Skips the remaining questions."""
        if not self.turn.is_list:
            self._check_room_for_a_turn()
            self._put_list(requested=True)

    @_action
    def lengthen_list(self, length: int) -> None:
        if self.turn.is_list and self.turn.length < (length := min(length, LONGEST_LIST)):
            self._add(events.Lengthened(length))
            self._notice_ratings()
            self._refill_list()

    @_action
    def react(self, item_id: int, reaction: str | None) -> None:
        """None takes a reaction back. One item at a time is "it"."""
        self._notice_ratings()
        reactions, chosen = self.transcript.reactions, self.transcript.chosen
        if reactions.get(item_id) != reaction or item_id in self.transcript.overruled:
            if (reaction and len(reactions) >= MOST_FEEDBACK) or len(self.transcript.events) >= MOST_EVENTS:
                raise ConflictError(
                    gettext("This conversation has had all the feedback that one takes. Start a new one.")
                )
            if reaction == Reaction.CHOSEN and chosen and chosen.item != item_id:
                self._add(events.Reacted(self._title(chosen.item), None))
            self._add(events.Reacted(self._title(item_id), reaction))
        self._refill_list()

    @_action
    def follow(self, item_id: int) -> None:
        if item_id not in self.transcript.followed and len(self.transcript.events) < MOST_EVENTS:
            self._add(events.Followed(self._title(item_id)))

    @_action
    def exclude(self, item_ids: Sequence[int]) -> None:
        if new := sorted(set(item_ids) - self.transcript.excluded.keys()):
            if len(self.transcript.excluded) + len(new) > MOST_EXCLUSIONS:
                raise RefusedError(f"A conversation can exclude {MOST_EXCLUSIONS:,} items at most.")
            self._add(events.Excluded(new))
            self._refill_list()

    @_action
    def catch_up(self) -> None:
        """Applies to the open turn what has changed since it was put, such as a hidden item or a retired question."""
        self._notice_ratings()
        graph, rows = self.served.graph, self.served.attribute_rows
        is_askable = all(graph.askable[rows[attribute]] for attribute in self.turn.attributes)
        is_askable &= self.turn.own_question in (None, *(question.pk for question in self.served.own_questions))
        if is_askable and self.turn.number_facet in (None, *graph.limits):
            self._refill_list()
        else:
            self._put_next_turn()

    # Planning

    def _put_next_turn(self) -> None:
        number = self._next_number()
        if question := number < MOST_TURNS and asking.next_question(self.replay, self.transcript, number):
            self._add(question)
        else:
            self._put_list()

    def _plan_again(self) -> None:
        """Someone who changes their mind at a list wants a new list, not more questions. What they liked stays."""
        if self.turn.is_list and self.turn.entries:
            pinned = lists.pinned_items(self.transcript)
            self._put_list(keeping=[entry for entry in self.turn.entries if entry.id in pinned])
        else:
            self._put_next_turn()

    def _put_list(self, keeping: Sequence[Entry] = (), requested: bool = False) -> None:
        if self.transcript.turns:
            self._notice_ratings()
        replay = self.replay
        entries = lists.filled(keeping, LIST_LENGTH, replay, self.transcript)
        self._add(events.Listed(self._next_number(), entries, replay.belief(), self.served.record_key, requested))

    def _refill_list(self) -> None:
        if self.turn.is_list:
            entries = lists.filled(list(self.turn.shown.values()), self.turn.length, self.replay, self.transcript)
            if entries != self.turn.entries:
                self._add(events.Refilled(entries))

    def _notice_ratings(self) -> None:
        """Those made in another conversation, say, or through the API."""
        if self.conversation.origin == Origin.REAL and self.conversation.profile_id:
            stored = ratings.stored_likings(self.served, self.conversation.profile_id)
            if changes := ratings.changes(self.transcript.likings, stored):
                self._add(events.Noticed(changes))

    def _hear(self, request: Request, shown: Sequence[int]) -> bool:
        """Returns whether the request says something new."""
        typed, wishes = request.understood(self.served, shown)
        standing = {wish.subject: wish for wish in self.transcript.wishes.values()}
        new, last_id = [], self.transcript.wishes_made
        for subject, wish in {wish.subject: wish for wish in wishes}.items():
            last_id += subject not in standing
            numbered = replace(wish, id=standing[subject].id if subject in standing else last_id)
            if numbered != standing.get(subject):
                new.append(numbered)
        if len(standing) + last_id - self.transcript.wishes_made > MOST_WISHES:
            raise RefusedError(gettext("A conversation takes %d wishes at most. Take one back first.") % MOST_WISHES)
        if typed and (new or [typed] != self.transcript.typed[-1:]):
            self._add(typed)
        if new:
            self._add(events.Wished(new))
        return bool(new)

    def _add(self, event: events.AnyEvent) -> None:
        self.transcript.add(event)

    def _next_number(self) -> int:
        return self.turn.number + 1 if self.transcript.turns else 1

    def _check_room_for_a_turn(self) -> None:
        if self.turn.number >= MOST_TURNS:
            raise ConflictError(gettext("A conversation has %d turns at most. Start a new one.") % MOST_TURNS)

    def _wish_numbered(self, wish_id: int) -> AnyWish:
        if wish_id not in self.transcript.wishes:
            raise Http404("This conversation has no such wish.")
        return self.transcript.wishes[wish_id]

    def _title(self, item_id: int) -> Title:
        cards = self.served.cards([item_id])
        return Title(item_id, cards[0].title) if cards else self.transcript.titles.get(item_id, Title(item_id, ""))
