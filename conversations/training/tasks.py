from datetime import timedelta

from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.jobs import queue
from conversations.jobs.kinds import JobKind
from conversations.jobs.models import Job, Status
from conversations.training import data
from conversations.training.models import TrainingSettings
from rfcr_site.celery import app

TRAIN = JobKind("train", "conversations.training.job.run", "training", "conversations.training.versions.clean_up")


def queue_training(catalog: Catalog, force: bool = False) -> tuple[Job, bool]:
    """One that is under way starts again when it ends, if items or settings have changed since it read them."""
    job, is_new = queue.enqueue(TRAIN, catalog.subject, catalog=catalog.pk, force=force)
    if not is_new:
        asked = {"force": force or job.arguments.get("force", False), "asked_again": True}
        Job.objects.filter(pk=job.pk).update(arguments=job.arguments | asked)
    return job, is_new


@app.task
def retrain_due() -> None:
    """Run by Celery beat."""
    for schedule in TrainingSettings.objects.filter(every_hours__gt=0).select_related("catalog"):
        jobs = Job.objects.filter(kind=TRAIN.name, subject=schedule.catalog.subject)
        if jobs.filter(created_at__gt=timezone.now() - timedelta(hours=schedule.every_hours)).exists():
            continue
        last = jobs.filter(status=Status.DONE).first()
        if not last or last.details["data"] != data.fingerprint(schedule.catalog):
            queue_training(schedule.catalog)
