"""Keeps secrets and visitors' own words out of logs."""

import logging
import re
import traceback
from collections.abc import Iterator
from typing import Any

from django.conf import settings

_SECRETS = re.compile(
    r"(?<=/embed/talk/)[^/\s]+|(?<=/account/reset/)[^\s]+|(?<=after=)[^&\s]+|rfcr_[\w-]{43}|(?<=://)[^/@\s]+(?=@)"
    r"|(?<=[?&]q=)[^&\s]+"
)
# An error that passed through one of these may quote what somebody typed.
_HANDLE_TYPED_TEXT = (
    "conversations.api.views.conversations",
    "conversations.dashboard",
    "conversations.dialogue",
    "conversations.training.hearing",
    "conversations.training.lessons",
    "engine.language",
    "engine.rfcr_plus.training.precedents",
    "engine.text",
)
WITHHELD = "[hidden, as it may quote a visitor]"


def redacted(text: str) -> str:
    return _SECRETS.sub("[hidden]", text)


def summary_of(error: BaseException) -> str:
    """Its type and, if that is safe to keep, its message."""
    return f"{type(error).__name__}: {WITHHELD if _may_quote_a_visitor(error) else error}"


class RedactingFormatter(logging.Formatter):
    """Hides tokens in addresses, API keys, the passwords in URLs and typed text, in tracebacks too."""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler's formatter may have left its own
        text = super().format(record)
        if record.exc_info and (error := record.exc_info[1]) and _may_quote_a_visitor(error):
            text = text.replace(repr(error), summary_of(error))  # Celery repeats it in the message
        return redacted(text)

    def formatException(self, ei: Any) -> str:
        if not (ei[1] and _may_quote_a_visitor(ei[1])):
            return super().formatException(ei)
        return "\n\nIt led to:\n\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(error.__traceback__))}"
            f"{type(error).__name__}: {WITHHELD}"
            for error in reversed(list(_with_causes(ei[1])))
        )


def _may_quote_a_visitor(error: BaseException) -> bool:
    frames = (frame for one in _with_causes(error) for frame, _ in traceback.walk_tb(one.__traceback__))
    modules = (frame.f_globals.get("__name__", "") for frame in frames)
    return any(module.startswith(_HANDLE_TYPED_TEXT) for module in modules) and not settings.DEBUG


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
