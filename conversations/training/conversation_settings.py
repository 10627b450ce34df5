from dataclasses import replace
from typing import Any

from conversations.catalog.models import Catalog
from engine.conversation import Kind
from engine.registry import strategy_named
from engine.settings import Settings


def settings_of(catalog: Catalog, **overrides: Any) -> Settings:
    """The catalogue's settings for a conversation. Overrides that are None don't count."""
    own = {
        name: getattr(catalog, name)
        for name in ("questions", "local_questions", "error_rate", "missing_rate", "taste_weight")
    }
    own["style"] = catalog.question_style
    return settings_from(own | {name: value for name, value in overrides.items() if value is not None})


def style_for(catalog: Catalog, strategy: str) -> str:
    """The catalogue's, unless the strategy can't ask that way."""
    return catalog.question_style if catalog.question_style in strategy_named(strategy).styles else Kind.YES_NO.value


def settings_from(stored: dict[str, Any]) -> Settings:
    return replace(Settings(**stored), style=Kind(stored["style"]))
