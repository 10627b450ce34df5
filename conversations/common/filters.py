"""Template filters and tags that every page has."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.template import Context, Library
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from conversations.common import colours, languages

register = Library()
register.simple_tag(languages.spoken, name="spoken_language")


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


@register.filter
def hue(text: str) -> int:
    """A steady colour for something that has no picture."""
    return zlib.crc32(text.encode()) % 360


@register.filter
@lru_cache(maxsize=100)
def accent_style(colour: str) -> str:
    """Overrides the accent of base.css."""
    rule = ":root {{ --accent: {}; --accent-soft: {}; --on-accent: {}; }}"
    light, dark = (format_html(rule, *colours.palette(colour, theme)) for theme in (colours.LIGHT, colours.DARK))
    return format_html("<style>{} @media (prefers-color-scheme: dark) {{ {} }}</style>", light, dark)


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, view: str, slug: str, exact: bool = False, query: str = "") -> str:
    """A link that is marked as current on its own page and, unless `exact`, on those below it."""
    address, here = reverse(view, args=[slug]), context["request"].path
    current = here == address if exact else here.startswith(address)
    mark = mark_safe(' aria-current="page"') if current else ""
    return format_html('<a href="{}{}"{}>{}</a>', address, f"?{query}" if query else "", mark, label)


@register.filter
def cells(row: Iterable[Any]) -> str:
    """A row of the dashboard's `Cell`s."""
    contents = (
        (cell, format_html('<a href="{}">{}</a>', cell.link, cell.text) if cell.link else cell.text) for cell in row
    )
    return format_html_join(
        "", '<td class="{}">{}</td>', (("number" * cell.numeric, content) for cell, content in contents)
    )
