"""Making people's spellings comparable."""

import hashlib
import re
import unicodedata

PLACEHOLDERS = frozenset(
    {"", "-", "--", "–", "—", "?", "n/a", "#n/a", "n.a.", "nan", "null", "tbd", "\\n", "unknown"}
    | {"not available", "not applicable", "unspecified", "(no genres listed)", "default title", "uncategorized"}
    | {"uncategorised"}
)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def spelling_key(value: str) -> str:
    """The same for spellings that differ only in case or spacing."""
    return "".join(unicodedata.normalize("NFKC", value).casefold().split())


def search_key(text: str) -> str:
    """Without case or accents, so that "amelie" finds "Amélie". SQLite could fold only the case of ASCII."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())


def name_key(name: str) -> str:
    """The same for `User-ID`, `userId` and `user id`."""
    if re.match(r"(?i)m[eé]ta ?: ", name):
        return name  # WordPress's keys are exact, and `size` and `_size` come in pairs
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_placeholder(value: str) -> bool:
    return value.casefold() in PLACEHOLDERS


def fingerprint(text: str) -> int:
    """A 64-bit number that looks random, and is the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
