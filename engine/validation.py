"""Settings that check themselves, since a value out of range would only show later, as NaN or as nonsense."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from engine.errors import EngineError


def between(low: float, high: float, default: float | None) -> Any:
    """A field of a `Validated` class. It takes whole numbers only if `low` is one, and None if that is its default."""
    return field(default=default, metadata={"low": low, "high": high})


@dataclass(frozen=True)
class Validated:
    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if not setting.metadata or (value is None and setting.default is None):
                continue
            low, high = setting.metadata["low"], setting.metadata["high"]
            kind, words = (Integral, "a whole number") if isinstance(low, int) else (Real, "a number")
            if not (isinstance(value, kind) and low <= value <= high):
                raise EngineError(f"{setting.name} must be {words} from {low:g} to {high:,}, not {value!r}.")
