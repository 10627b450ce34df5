from dataclasses import fields, replace
from typing import Any

from conversations.catalog.models import Catalog
from engine.conversation import Style
from engine.registry import strategy_named
from engine.settings import Settings


def settings_of(catalog: Catalog, **overrides: Any) -> Settings:
    """The catalogue's settings for a conversation. Overrides that are None don't count."""
    stored = {name: getattr(catalog, name) for name in ("questions", "local_questions", "error_rate", "taste_weight")}
    stored["style"] = catalog.question_style
    return settings_from(stored | {name: value for name, value in overrides.items() if value is not None})


def style_for(catalog: Catalog, strategy: str) -> str:
    """The catalogue's, unless the strategy can't ask that way."""
    return catalog.question_style if catalog.question_style in strategy_named(strategy).styles else Style.YES_NO.value


def settings_from(stored: dict[str, Any]) -> Settings:
    """A conversation or an evaluation may have stored a setting that no longer exists."""
    known = {field.name: stored[field.name] for field in fields(Settings) if field.name in stored}
    return replace(Settings(**known), style=Style(stored["style"]))
