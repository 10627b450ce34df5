from django.apps import AppConfig

from conversations.catalog.signals import imported_by_command, switched
from conversations.common.receivers import connect


class TextConfig(AppConfig):
    name = "conversations.text"

    def ready(self) -> None:
        connect(switched, "conversations.text.tasks.after_switch")
        connect(imported_by_command, "conversations.text.tasks.encode_unless_a_worker_will")
