import re

from django import template

register = template.Library()

_FLAGS = re.compile(r" \(--[a-z][^()]*\)(?=[.,;]|$)")


@register.filter
def without_flags(message: str) -> str:
    """An import's messages end their advice with the command's flag in parentheses, which is no use on a page."""
    return _FLAGS.sub("", message)
