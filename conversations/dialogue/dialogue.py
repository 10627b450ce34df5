"""A conversation in progress: the one implementation behind the pages, the embed and the API."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from conversations.catalog import locks, ratings
from conversations.catalog.models import Rating, Reaction
from conversations.common import statements
from conversations.common.errors import ConflictError, RefusedError
from conversations.dialogue import replies
from conversations.dialogue.models import Background, Conversation, Feedback, Origin, State, Turn
from conversations.dialogue.replay import Entry, Replay
from conversations.serving.served import ServedModel, served_model
from engine.conversation import LIST_LENGTH, Kind, Stage
from engine.registry import strategy_named

MOST_TURNS = 200
MOST_FEEDBACK = 1000
MOST_EXCLUSIONS = 10_000
STAYS_LISTED = (Reaction.LIKE, Reaction.CHOSEN)

Args = ParamSpec("Args")


class _OvertakenError(Exception):
    """Another request changed the conversation first."""


def _action(method: Callable[Concatenate["Dialogue", Args], None]) -> Callable[Concatenate["Dialogue", Args], None]:
    """Tries again on the conversation as it now is, so that simultaneous requests act one after the other."""

    @wraps(method)
    def act(self: "Dialogue", /, *args: Args.args, **kwargs: Args.kwargs) -> None:
        while True:
            try:
                return method(self, *args, **kwargs)
            except _OvertakenError:
                self.reload()

    return act


class Dialogue:
    conversation: Conversation
    background: Background
    turns: list[Turn]
    reactions: dict[int, str]  # by item id
    served: ServedModel

    def __init__(self, conversation_id: UUID) -> None:
        self.id = conversation_id
        self.in_step = False  # with the database; False while a change is being made
        self._replay: Replay | None = None

    @classmethod
    def begin(
        cls, served: ServedModel, conversation: Conversation, background: Background, wanted: list[int]
    ) -> "Dialogue":
        """Plans the first turn of an unsaved conversation. `save_beginning` then stores it."""
        dialogue = cls(conversation.pk)
        dialogue.conversation, dialogue.background, dialogue.served = conversation, background, served
        dialogue.turns, dialogue.reactions = [], {}
        if wanted:
            snapshot = dialogue.replay.snapshot()
            named = Turn(kind=Kind.NAMED.value, stage=Stage.OPENING.value, attributes=wanted, snapshot=snapshot)
            named.state, named.chosen = State.ANSWERED, wanted
            dialogue.replay.take([dialogue._append(named)])
        dialogue._append(dialogue._next_turn())
        return dialogue

    def save_beginning(self) -> None:
        for name, value in self._summary().items():
            setattr(self.conversation, name, value)
        for row in (self.conversation, self.background, *self.turns):
            row.save(force_insert=True)
        self.in_step = True

    def reload(self) -> None:
        related = Conversation.objects.select_related("catalog", "version", "background")
        if not (conversation := related.filter(pk=self.id).order_by().first()):
            raise Http404("There is no such conversation.")
        # Read after the conversation's step: if these are newer than it, the next write is simply tried again.
        self.turns = list(conversation.turns.all())
        self.reactions = dict(conversation.feedback.values_list("item_id", "reaction"))
        if not self.turns:
            raise Http404("The conversation has just been deleted.")
        self.conversation, self.background, self._replay = conversation, conversation.background, None
        self.served = served_model(conversation.catalog, strategy_named(conversation.strategy), conversation.version)
        self.in_step = True

    @property
    def turn(self) -> Turn:
        """The open one."""
        return self.turns[-1]

    @property
    def replay(self) -> Replay:
        if self._replay is None:
            self._replay = self.fresh_replay()
            self._replay.take(self.turns)
        return self._replay

    def fresh_replay(self) -> Replay:
        """Before any turn."""
        return Replay(self.served, self.conversation, self.background, self.reactions)

    def turn_numbered(self, number: int) -> Turn:
        if not 1 <= number <= len(self.turns):
            raise RefusedError(f"There is no turn {number}. The open turn is {self.turn.number}.")
        return self.turns[number - 1]

    def could_show(self, item_id: int) -> bool:
        """It is on offer, or was in one of the lists."""
        return bool(self.served.on_offer([item_id])) or any(item_id in turn.items for turn in self.turns)

    def entries(self, count: int = LIST_LENGTH) -> list[Entry]:
        """The open list, kept as it stands but for items that must go; or the best items so far."""
        listed = self.turn.entries
        rated = self.rated_meanwhile()
        gone = {item for item, reaction in self.reactions.items() if reaction not in STAYS_LISTED}
        gone |= {*self.background.excluded, *(item for item in rated if item not in self.reactions)}
        offered = set(self.served.on_offer(self.turn.items)) - gone
        kept = [entry for entry in listed if entry[0] in offered]
        if len(kept) >= count:
            return kept[:count]
        self.replay.leave_out(rated)
        return self.replay.entries(count, after=kept)

    @_action
    def answer(
        self, number: int, answer: str | None = None, chosen: Sequence[int] | None = None, change: bool = False
    ) -> None:
        """The same answer again changes nothing. Another answer to a past turn needs `change`."""
        turn = self.turn_numbered(number)
        wanted = replies.chosen_by(turn, answer, chosen)
        if turn.state == State.ANSWERED and turn.chosen == wanted:
            return
        if turn.state == State.WITHDRAWN:
            raise ConflictError(f"Turn {number} was withdrawn. The open turn is {self.turn.number}.")
        if turn.state == State.ANSWERED and not change:
            raise ConflictError(f"Turn {number} already has another answer. The open turn is {self.turn.number}.")
        self._prepare_change()
        if turn.state == State.OPEN:
            replay = self.replay
            turn.state, turn.chosen = State.ANSWERED, wanted
            replay.take([turn])
            self._advance(self._next_turn(), [turn])
        else:
            turn.chosen = wanted
            self._replan(revised=self._retrace(turn))

    @_action
    def show_list(self) -> None:
        """Skips the remaining questions."""
        if not self.turn.is_list:
            self._prepare_change()
            self._replace_open_turn(self._list_turn())

    @_action
    def react(self, item_id: int, reaction: str | None) -> None:
        """None takes a reaction back."""
        before = self.reactions.get(item_id)
        if before == reaction:
            return
        if before is None and len(self.reactions) >= MOST_FEEDBACK:
            raise ConflictError(f"A conversation takes feedback on {MOST_FEEDBACK:,} items at most. Start a new one.")
        self.in_step, self._replay = False, None
        self.reactions = {item: own for item, own in (self.reactions | {item_id: reaction}).items() if own}
        outcome = {}
        if reaction == Reaction.CHOSEN:
            outcome = self._success(item_id)
        elif before == Reaction.CHOSEN and self.conversation.found_id == item_id:
            other = next((item for item, own in self.reactions.items() if own == Reaction.CHOSEN), None)
            outcome = {"found_id": other} if other else {"found_id": None, "found_after": None}
        with self._saving(self._refill_list(), rates=True, **outcome):
            self._save_reaction(item_id, reaction)

    @_action
    def follow(self, item_id: int) -> None:
        """Following an item's link is a success, though it says less than "this is it"."""
        if self.conversation.found_id is None:
            with self._saving([], **self._success(item_id)):
                pass

    @_action
    def exclude(self, item_ids: Sequence[int]) -> None:
        excluded = sorted({*self.background.excluded, *item_ids})
        if len(excluded) > MOST_EXCLUSIONS:
            raise RefusedError(f"A conversation can exclude {MOST_EXCLUSIONS:,} items at most.")
        self.in_step, self._replay, self.background.excluded = False, None, excluded
        with self._saving(self._refill_list()):
            self.background.save(update_fields=["excluded"])

    @_action
    def catch_up(self) -> None:
        """Applies to the open turn what has changed since it was put, such as a hidden item or a retired question."""
        askable, rows = self.served.graph.askable, self.served.attribute_rows
        if not all(askable[rows[attribute]] for attribute in self.turn.attributes) and len(self.turns) < MOST_TURNS:
            self.in_step = False
            self._replace_open_turn(self._next_turn())
        elif changed := self._refill_list():
            with self._saving(changed):
                pass

    def _next_turn(self) -> Turn:
        question = self.replay.next_question() if len(self.turns) + 1 < MOST_TURNS else None
        return question or self._list_turn()

    def _list_turn(self) -> Turn:
        self.replay.leave_out(self.rated_meanwhile())
        entries, snapshot = self.replay.entries(LIST_LENGTH), self.replay.snapshot()
        return Turn(kind=Kind.LIST.value, stage=Stage.LIST.value, entries=entries, snapshot=snapshot)

    def _refill_list(self) -> list[Turn]:
        """The turns that this changes."""
        if not self.turn.is_list or (entries := self.entries()) == self.turn.entries:
            return []
        shown = {*self.turn.items, *self.turn.snapshot.get("dropped", ())}
        self.in_step, self.turn.entries = False, entries
        self.turn.snapshot["dropped"] = sorted(shown.difference(self.turn.items))
        return [self.turn]

    def rated_meanwhile(self) -> list[int]:
        """In another conversation, say, or through the API."""
        if self.conversation.origin != Origin.REAL or self.conversation._state.adding:
            return []
        sql = "SELECT item_id FROM catalog_rating WHERE profile_id = %s AND since <= %s"
        rated = statements.select(sql, self.conversation.profile_id, self.served.catalog.generation)
        return list({item for (item,) in rated}.difference(self.background.item_ids))

    def _retrace(self, changed: Turn) -> list[Turn]:
        """Later answers stand, but the belief that each of their turns recorded has changed."""
        replay = self._replay = self.fresh_replay()
        for turn in self.turns:
            if turn.number > changed.number and turn.state == State.ANSWERED:
                turn.snapshot |= replay.snapshot()
            replay.take([turn])
        return [turn for turn in self.turns[changed.number - 1 :] if turn.state == State.ANSWERED]

    def _replan(self, revised: list[Turn]) -> None:
        """Someone who changes an answer from a list wants a new list, not more questions."""
        self._replace_open_turn(self._list_turn() if self.turn.is_list else self._next_turn(), revised)

    def _replace_open_turn(self, new: Turn, revised: Sequence[Turn] = ()) -> None:
        self.turn.state = State.WITHDRAWN
        self._advance(new, [*revised, self.turn])

    def _advance(self, new: Turn, changed: Sequence[Turn]) -> None:
        self._append(new)
        with self._saving(changed):
            statements.insert(new)

    def _append(self, turn: Turn) -> Turn:
        turn.conversation_id, turn.number = self.id, len(self.turns) + 1
        self.turns.append(turn)
        return turn

    def _prepare_change(self) -> None:
        if len(self.turns) >= MOST_TURNS:
            raise ConflictError(f"A conversation has {MOST_TURNS} turns at most. Start a new one.")
        self.in_step = False

    def _success(self, item_id: int) -> dict[str, Any]:
        return {"found_id": item_id, "found_after": self.conversation.turns_taken}

    def _summary(self) -> dict[str, Any]:
        taken = [turn for turn in self.turns if turn.state == State.ANSWERED and turn.kind != Kind.NAMED]
        return {"turns_taken": len(taken) + self.turn.is_list, "listed": any(turn.is_list for turn in self.turns)}

    @contextmanager
    def _saving(self, changed: Sequence[Turn], rates: bool = False, **fields: Any) -> Iterator[None]:
        """All or nothing, and only if the conversation is still as it was read."""
        conversation, self.in_step, now = self.conversation, False, timezone.now()
        fields |= self._summary() | {"step": conversation.step + 1, "updated_at": now, "count_after": now}
        with transaction.atomic():
            if rates and conversation.profile_id:  # a profile is locked before its conversations
                locks.hold_profile(self.served.catalog, conversation.profile_id)
            if not statements.update(Conversation, {"id": self.id, "step": conversation.step}, fields):
                raise _OvertakenError
            for turn in changed:
                values = {name: getattr(turn, name) for name in ("state", "chosen", "entries", "snapshot")}
                statements.update(Turn, {"conversation_id": self.id, "number": turn.number}, values)
            yield
        for name, value in fields.items():
            setattr(conversation, name, value)
        self.in_step = True

    def _save_reaction(self, item_id: int, reaction: str | None) -> None:
        catalog = self.served.catalog
        profile = self.conversation.profile if self.conversation.origin == Origin.REAL else None
        rating = (
            Rating.objects.current(catalog).filter(profile=profile, item=item_id) if profile else Rating.objects.none()
        )
        standing = rating.values("value", "reaction", "timestamp").first()
        feedback, _ = Feedback.objects.get_or_create(
            conversation_id=self.id, item_id=item_id, defaults={"replaced": standing}
        )
        if reaction:
            Feedback.objects.filter(pk=feedback.pk).update(reaction=reaction)
        else:
            feedback.delete()
        if profile and reaction:
            ratings.rate(catalog, profile.external_id, [ratings.Verdict(item_id, reaction=reaction)])
        elif profile and standing and standing["reaction"] == feedback.reaction:  # nothing newer has been said
            earlier = ratings.Verdict(item_id, **feedback.replaced) if feedback.replaced else None
            ratings.take_back(catalog, profile, item_id, earlier)
