from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_delete

from conversations.common.files import delete_folder
from conversations.jobs.signals import job_done


class ConsoleConfig(AppConfig):
    name = "conversations.console"

    def ready(self) -> None:
        job_done.connect(_after_upload)
        pre_delete.connect(_delete_first_upload, sender="catalog.Catalog")


def _delete_first_upload(instance: Any, **_: Any) -> None:
    """It was stored before its catalogue had a folder, and so would outlast that folder."""
    from conversations.console.models import Upload

    for upload in Upload.objects.filter(catalog=instance).exclude(new_name=""):
        delete_folder(upload.folder)


def _after_upload(job: Any, **_: Any) -> None:
    from conversations.console.models import Upload
    from conversations.training.tasks import queue_training

    for upload in Upload.objects.filter(pk=job.arguments.get("upload")):
        if job.arguments["train"] and upload.catalog:
            queue_training(upload.catalog)
        upload.discard()
