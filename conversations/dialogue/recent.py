"""Opens conversations. Recent ones stay in memory, which only saves time: the database has everything."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from cachetools import LRUCache

from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation
from engine.registry import strategy_named

MEMORY_BYTES = 256 * 2**20
_STANDINGS = Conversation.objects.order_by().values_list("step", "catalog__revision")


def _size(dialogue: Dialogue) -> int:
    """Roughly, in bytes."""
    arrays = strategy_named(dialogue.conversation.strategy).bytes_per_item * dialogue.served.graph.item_count
    return 120_000 + arrays + 700 * len(dialogue.conversation.starting_history.item_ids)


_recent: LRUCache[UUID, Dialogue] = LRUCache(MEMORY_BYTES, getsizeof=_size)
_lock = threading.Lock()


@contextmanager
def opened(conversation_id: UUID) -> Iterator[Dialogue]:
    """The caller has it to itself: a second request meanwhile builds a copy of its own."""
    with _lock:
        dialogue = _recent.pop(conversation_id, None)
    if dialogue is None or not _is_current(dialogue):
        dialogue = Dialogue.load(conversation_id)
    try:
        yield dialogue
    finally:
        keep(dialogue)


def keep(dialogue: Dialogue) -> None:
    if dialogue.stored.is_saved:
        with _lock, suppress(ValueError):  # too large to keep
            _recent[dialogue.id] = dialogue


def forget_conversations() -> None:
    with _lock:
        _recent.clear()


def _is_current(dialogue: Dialogue) -> bool:
    return list(_STANDINGS.filter(pk=dialogue.id)) == [(dialogue.conversation.step, dialogue.served.revision)]
