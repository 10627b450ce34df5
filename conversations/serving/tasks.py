"""When items are labelled with topics. It is done on the served model, which has the newest texts and vectors."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from conversations.catalog.models import Catalog, Topic
from conversations.catalog.tasks import IMPORT
from conversations.catalog.topics import in_use
from conversations.common.errors import ConflictError
from conversations.jobs import queue
from conversations.jobs.attempt import Attempt
from conversations.jobs.kinds import JobKind
from conversations.jobs.models import Job, Status
from conversations.serving.served import ServedModel, served_model
from conversations.text import vectors
from conversations.training import topics
from conversations.training.tasks import TRAIN, queue_training
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste

LABEL = JobKind("label", "conversations.serving.tasks.label", clean_up="conversations.serving.tasks.leave_due")


def label(attempt: Attempt) -> None:
    catalog = Catalog.objects.get(pk=attempt.job.arguments["catalog"])
    due = list(in_use(catalog).filter(is_due=True))
    # From here on, a change makes them due again.
    Topic.objects.filter(pk__in=[topic.pk for topic in due]).update(is_due=False)
    due = due if attempt.job.attempt == 1 else list(in_use(catalog))
    vectors.encode_missing(catalog, attempt.report)
    attempt.report(0.5, "Labelling the items")
    catalog.refresh_from_db()
    served = served_model(catalog)
    try:
        topics.label(catalog, served.id_index, served.graph, _taste(served), due)
    except ConflictError:  # an import has begun, and the labelling follows it
        leave_due(attempt.job)
    with attempt.finishing():
        Job.objects.filter(kind=LABEL.name, subject=catalog.subject, pk__lt=attempt.job.pk).delete()
    if in_use(catalog).filter(pk__in=[topic.pk for topic in due if not topic.is_labelled], is_labelled=True).exists():
        queue_training(catalog)  # until a model knows a topic, it takes the labels for facts
    queue_labelling(catalog)


def _taste(served: ServedModel) -> Taste | None:
    return served.model(RfcrPlus)[Taste] if RfcrPlus.name in served.version.strategies else None


def leave_due(job: Job) -> None:
    Topic.objects.filter(attribute__catalog=job.arguments["catalog"]).update(is_due=True)


def queue_labelling(catalog: Catalog) -> None:
    """If there is anything to do, and it can be done now."""
    importing = Job.objects.filter(kind=IMPORT.name, subject=catalog.subject, status=Status.RUNNING)
    if in_use(catalog).filter(is_due=True).exists() and catalog.versions.filter(active=True) and not importing.exists():
        queue.enqueue(LABEL, catalog.subject, catalog=catalog.pk)


def after_switch(catalog: Catalog, **_: Any) -> None:
    if Topic.objects.filter(attribute__catalog=catalog, removed=False).update(is_due=True):
        transaction.on_commit(lambda: queue_labelling(catalog), robust=True)


def after_job(job: Job, **_: Any) -> None:
    """Labelling waits for an import to end, and for a first model."""
    if job.kind in (IMPORT.name, TRAIN.name):
        with suppress(Catalog.DoesNotExist):
            queue_labelling(Catalog.objects.get(pk=job.arguments.get("catalog")))
