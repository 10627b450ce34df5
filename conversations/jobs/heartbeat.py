import logging
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)


class Heartbeat(threading.Thread):
    """Calls a function every so many heartbeats until stopped, and outlasts a database that goes away for a while."""

    def __init__(self, beat: Callable[[], object], every: int = 1) -> None:
        super().__init__(daemon=True)
        self._beat, self._every, self._ended = beat, every, threading.Event()

    def run(self) -> None:
        while not self._ended.wait(self._every * settings.RFCR_HEARTBEAT_SECONDS):
            try:
                self._beat()
            except Exception as error:
                logger.warning("A heartbeat failed: %s", error)
                connection.close()
        connection.close()

    def stop(self) -> None:
        self._ended.set()
