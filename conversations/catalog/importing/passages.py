"""A description that several columns make: the description column's text, and then a passage from each text column.

A listing remembers its passages, so that a file with only some of those columns replaces only their parts.
"""

import json

from conversations.catalog.revising import Content

_BREAK = "\n\n"


def rewritten(old: Content, opening: str | None, given: dict[str, str]) -> tuple[str, str]:
    """The new description, and its passages as they are stored. With no `opening`, the old one stays."""
    rest, passages = _taken_apart(old)
    passages = {column: text for column, text in (passages | given).items() if text}
    parts = [rest if opening is None else opening, *passages.values()]
    return _BREAK.join(filter(None, parts)), stored(passages)


def stored(passages: dict[str, str]) -> str:
    return json.dumps(passages, ensure_ascii=False) if passages else ""


def _taken_apart(content: Content) -> tuple[str, dict[str, str]]:
    """A passage that someone has since edited is no longer its column's."""
    rest = _BREAK + content.description + _BREAK
    found: dict[str, str] = {}
    for column, text in reversed(json.loads(content.passages or "{}").items()):
        before, is_there, after = rest.rpartition(_BREAK + text + _BREAK)
        if is_there:
            rest, found = before + _BREAK + after, {column: text} | found
    return rest.strip("\n"), found
