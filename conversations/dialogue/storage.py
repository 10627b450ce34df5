"""How a conversation is stored: its events, and a summary of them in its own row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from conversations.catalog import locks
from conversations.dialogue import events
from conversations.dialogue.models import Conversation, Origin, StartingHistory, StoredEvent
from conversations.dialogue.ratings import write_reaction
from conversations.dialogue.transcript import Transcript


class OvertakenError(Exception):
    """Another request changed the conversation first."""


@dataclass
class StoredConversation:
    """Events are added to the transcript in memory, and `save` then stores those that are new."""

    conversation: Conversation
    transcript: Transcript
    events_saved: int = 0

    @classmethod
    def load(cls, conversation_id: UUID) -> Self:
        related = Conversation.objects.select_related("catalog", "version", "starting_history")
        if not (conversation := related.filter(pk=conversation_id).order_by().first()):
            raise Http404("There is no such conversation.")
        # Read after the conversation's step: if these are newer than it, the next write is simply tried again.
        if not (happened := events.from_json(list(conversation.events.values_list("content", flat=True)))):
            raise Http404("The conversation has just been deleted.")
        return cls(conversation, Transcript(happened, conversation.starting_history.by_item()), len(happened))

    @property
    def is_saved(self) -> bool:
        return self.events_saved == len(self.transcript.events)

    def create(self, history: dict[int, float]) -> None:
        """Call it inside a transaction."""
        self._set(self._summary())
        self.conversation.save(force_insert=True)
        StartingHistory.objects.create(
            conversation=self.conversation, item_ids=list(history), likings=list(history.values())
        )
        self._insert(self.transcript.events)
        self.events_saved = len(self.transcript.events)

    def save(self) -> None:
        """All or nothing, and only if the conversation is still as it was read."""
        if self.is_saved:
            return
        conversation, new, now = self.conversation, self.transcript.events[self.events_saved :], timezone.now()
        fields = self._summary() | {"step": conversation.step + 1, "updated_at": now, "count_after": now}
        is_real = conversation.origin == Origin.REAL
        reactions = [event for event in new if isinstance(event, events.Reacted) and is_real]
        with transaction.atomic():
            if reactions and conversation.profile_id:  # a profile is locked before its conversations
                locks.hold_profile(conversation.catalog, conversation.profile_id)
            if not Conversation.objects.filter(pk=conversation.pk, step=conversation.step).update(**fields):
                raise OvertakenError
            self._insert(new)
            for reacted in reactions:
                write_reaction(conversation.catalog, conversation, reacted.item.id, reacted.reaction)
        self._set(fields)
        self.events_saved += len(new)

    def _insert(self, new: Sequence[events.AnyEvent]) -> None:
        StoredEvent.objects.bulk_create(
            StoredEvent(conversation_id=self.conversation.pk, number=number, content=events.to_json(event))
            for number, event in enumerate(new, self.events_saved + 1)
        )

    def _summary(self) -> dict[str, Any]:
        """What lists and filters need, so that they read no events. It has only the fields that have changed."""
        found, found_after = self.transcript.success or (None, None)
        summary = {
            "turns_taken": self.transcript.turns_taken,
            "listed": any(turn.is_list for turn in self.transcript.turns),
            "found_id": found,
            "found_after": found_after,
        }
        return {name: value for name, value in summary.items() if value != getattr(self.conversation, name)}

    def _set(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            setattr(self.conversation, name, value)


def transcripts_of(conversations: Iterable[Conversation]) -> dict[UUID, Transcript]:
    """In one query. They lack the histories that the conversations began with."""
    contents = defaultdict(list)
    stored = StoredEvent.objects.filter(conversation__in=conversations).order_by("conversation_id", "number")
    for conversation_id, content in stored.values_list("conversation_id", "content"):
        contents[conversation_id].append(content)
    return {conversation_id: Transcript(events.from_json(content)) for conversation_id, content in contents.items()}
