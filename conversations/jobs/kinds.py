from dataclasses import dataclass

from django.utils.module_loading import autodiscover_modules

_KINDS: dict[str, "JobKind"] = {}


@dataclass(frozen=True)
class JobKind:
    """Declared in an app's tasks.py. Functions are named by path, so that queueing a job doesn't import torch."""

    name: str
    handler: str  # takes an Attempt, and ends inside its `finishing` block
    queue: str = "default"
    clean_up: str | None = None  # takes the Job, once it has failed or been cancelled

    def __post_init__(self) -> None:
        _KINDS[self.name] = self


def kind_named(name: str) -> JobKind:
    if name not in _KINDS:
        autodiscover_modules("tasks")
    return _KINDS[name]
