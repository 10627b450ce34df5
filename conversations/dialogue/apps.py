from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.http import HttpRequest


class DialogueConfig(AppConfig):
    name = "conversations.dialogue"

    def ready(self) -> None:
        user_logged_in.connect(_keep_guest_history)


def _keep_guest_history(request: HttpRequest, user: Any, **_: Any) -> None:
    from conversations.accounts.access import guest_of
    from conversations.dialogue.people import adopt

    if guest := guest_of(request):
        adopt(guest, user)
