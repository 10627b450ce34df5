"""Every command waits for the apps to be ready, so an app names its receivers and leaves them unimported."""

from typing import Any

from django.dispatch import Signal
from django.utils.module_loading import import_string


def connect(signal: Signal, receiver: str) -> None:
    """`receiver` is a function's dotted path. Its module is imported when the signal is first sent."""

    def receive(**named: Any) -> None:
        import_string(receiver)(**named)

    signal.connect(receive, weak=False, dispatch_uid=receiver)
