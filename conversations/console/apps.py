from typing import Any

from django.apps import AppConfig

from conversations.jobs.signals import job_done


class ConsoleConfig(AppConfig):
    name = "conversations.console"

    def ready(self) -> None:
        job_done.connect(_after_upload)


def _after_upload(job: Any, **_: Any) -> None:
    from conversations.console.models import Upload
    from conversations.training.tasks import queue_training

    for upload in Upload.objects.filter(pk=job.arguments.get("upload")):
        if job.arguments["train"]:
            queue_training(upload.catalog)
        upload.discard()
