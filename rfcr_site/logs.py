import logging
import re

_SECRETS = re.compile(
    r"(?<=/embed/talk/)[^/\s]+|(?<=/account/reset/)[^\s]+|(?<=after=)[^&\s]+|rfcr_[\w-]{43}|(?<=://)[^/@\s]+(?=@)"
)


class RedactingFormatter(logging.Formatter):
    """Hides tokens in addresses, API keys and the passwords in URLs, in tracebacks too."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRETS.sub("[hidden]", super().format(record))
