"""What long-running processes do on the side. Commands import this too, so it imports little."""

from typing import Any

from django.conf import settings
from django.core.cache import caches

from conversations.common.files import drop_orphaned_copies
from conversations.jobs.heartbeat import Heartbeat

LAST_BEAT = "last-beat"


def start_dropping_copies(**_: Any) -> None:
    """Each machine has copies of its own, which a task that runs on one worker would not reach."""
    Heartbeat(drop_orphaned_copies, every=100).start()


def show_that_beat_lives(**_: Any) -> None:
    Heartbeat(lambda: caches["shared"].set(LAST_BEAT, True, max(20 * settings.RFCR_HEARTBEAT_SECONDS, 5))).start()


def beat_lives() -> bool:
    return LAST_BEAT in caches["shared"]
