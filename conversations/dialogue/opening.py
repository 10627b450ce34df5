"""Opens conversations. Recent ones stay in memory, which only saves time: the database has everything."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from cachetools import LRUCache

from conversations.common import statements
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation
from engine.registry import DEFAULT_STRATEGY

MEMORY_BYTES = 256 * 2**20
_STEP_AND_REVISION = """
    SELECT step, revision FROM dialogue_conversation AS conversation
    JOIN catalog_catalog AS catalog ON catalog.id = catalog_id WHERE conversation.id = %s
"""


def _size(dialogue: Dialogue) -> int:
    """Roughly: the default strategy keeps three floats an item, and the others more."""
    per_item = 12 if dialogue.conversation.strategy == DEFAULT_STRATEGY else 120
    return 120_000 + per_item * dialogue.served.graph.item_count + 700 * len(dialogue.background.item_ids)


_recent: LRUCache[UUID, Dialogue] = LRUCache(MEMORY_BYTES, getsizeof=_size)
_lock = threading.Lock()


@contextmanager
def opened(conversation_id: UUID) -> Iterator[Dialogue]:
    """The caller has it to itself: a second request meanwhile builds a copy of its own."""
    with _lock:
        dialogue = _recent.pop(conversation_id, None)
    if dialogue is None or not _is_current(dialogue):
        dialogue = Dialogue(conversation_id)
        dialogue.reload()
    try:
        yield dialogue
    finally:
        keep(dialogue)


def keep(dialogue: Dialogue) -> None:
    if dialogue.in_step:
        with _lock, suppress(ValueError):  # too large to keep
            _recent[dialogue.id] = dialogue


def forget_conversations() -> None:
    with _lock:
        _recent.clear()


def _is_current(dialogue: Dialogue) -> bool:
    stored = statements.select(_STEP_AND_REVISION, statements.stored_key(Conversation, dialogue.id))
    return stored == [(dialogue.conversation.step, dialogue.served.revision)]
