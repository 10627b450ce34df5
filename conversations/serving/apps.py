from django.apps import AppConfig

from conversations.catalog.signals import switched
from conversations.common.receivers import connect
from conversations.jobs.signals import job_done


class ServingConfig(AppConfig):
    name = "conversations.serving"

    def ready(self) -> None:
        connect(switched, "conversations.serving.tasks.after_switch")
        connect(job_done, "conversations.serving.tasks.after_job")
