from django.apps import AppConfig


class TextConfig(AppConfig):
    name = "conversations.text"

    def ready(self) -> None:
        from conversations.catalog import signals
        from conversations.text import tasks

        signals.switched.connect(tasks.after_switch)
        signals.imported_by_command.connect(tasks.encode_unless_a_worker_will)
