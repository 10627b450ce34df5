from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "conversations.operations"

    def ready(self) -> None:
        from conversations.dialogue.lessons import gather
        from conversations.training.lessons import lessons_wanted

        lessons_wanted.connect(gather)
