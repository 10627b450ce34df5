import logging
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)


class Pulse(threading.Thread):
    """Calls a function at every heartbeat until stopped, and outlasts a database that goes away for a while."""

    def __init__(self, beat: Callable[[], object]) -> None:
        super().__init__(daemon=True)
        self._beat, self._ended = beat, threading.Event()

    def run(self) -> None:
        while not self._ended.wait(settings.RFCR_HEARTBEAT_SECONDS):
            try:
                self._beat()
            except Exception as error:
                logger.warning("A heartbeat failed: %s", error)
                connection.close()
        connection.close()

    def stop(self) -> None:
        self._ended.set()
