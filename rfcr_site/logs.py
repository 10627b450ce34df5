import logging
import re

_SECRETS = re.compile(
    r"(?<=/embed/talk/)[^/\s]+|(?<=/account/reset/)[^\s]+|(?<=after=)[^&\s]+|rfcr_[\w-]{43}|(?<=://)[^/@\s]+(?=@)"
)


def redacted(text: str) -> str:
    return _SECRETS.sub("[hidden]", text)


class RedactingFormatter(logging.Formatter):
    """Hides tokens in addresses, API keys and the passwords in URLs, in tracebacks too."""

    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))
