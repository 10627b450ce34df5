"""Sends mail without keeping the visitor waiting, and remembers a failure for the admin's home page."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.core.cache import caches
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import connection
from django.utils import timezone

from rfcr_site.logs import redacted

logger = logging.getLogger(__name__)

FAILURE_SHOWN_SECONDS = 30 * 24 * 3600
_LAST_FAILURE = "mail-failure"
_senders = ThreadPoolExecutor(4, "mail")


class Failure(NamedTuple):
    at: datetime
    cause: str


class BackgroundBackend(BaseEmailBackend):
    """Messages wait in memory alone. As jobs, they would leave reset links in the database or the broker."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            _senders.submit(_send, message)
        return len(email_messages)


def last_failure() -> Failure | None:
    """It is forgotten once a later message gets through."""
    stored = caches["shared"].get(_LAST_FAILURE)
    return Failure(*stored) if stored else None


def _send(message: EmailMessage) -> None:
    try:
        get_connection(settings.RFCR_MAIL_CARRIER).send_messages([message])
    except Exception as error:
        cause = redacted(f"{type(error).__name__}: {error}")[:300]  # a server may quote the link that it refuses
        logger.error("An email could not be sent. %s", cause)
        caches["shared"].set(_LAST_FAILURE, (timezone.now(), cause), FAILURE_SHOWN_SECONDS)
    else:
        caches["shared"].delete(_LAST_FAILURE)
    finally:
        connection.close()
