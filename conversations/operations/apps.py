from django.apps import AppConfig

from conversations.common.receivers import connect
from conversations.training.signals import lessons_wanted


class OperationsConfig(AppConfig):
    name = "conversations.operations"

    def ready(self) -> None:
        connect(lessons_wanted, "conversations.dialogue.lessons.gather")
