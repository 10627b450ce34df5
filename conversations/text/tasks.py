"""When items are encoded."""

from datetime import timedelta
from typing import Any

from celery import signals
from django.db import transaction
from django.utils import timezone

from conversations.catalog.models import Availability, Catalog, Listing
from conversations.jobs import queue
from conversations.jobs.attempt import Attempt, Watcher
from conversations.jobs.kinds import JobKind
from conversations.jobs.models import Job
from conversations.text import encoders, vectors
from conversations.text.models import ItemVector
from rfcr_site.celery import app

ENCODE = JobKind("encode", "conversations.text.tasks.encode")
JOBS_KEPT = timedelta(days=1)  # since every edit makes one


def encode(attempt: Attempt) -> None:
    catalog = Catalog.objects.get(pk=attempt.job.arguments["catalog"])
    encoder = vectors.encode_missing(catalog, attempt.report)
    with attempt.finishing():
        pass
    if encoder:
        queue_encoding(catalog)  # an edit made meanwhile found this job under way, and queued none


def queue_encoding(catalog: Catalog) -> None:
    """If there is anything to do."""
    if not encoders.is_wanted():
        return
    model = encoders.chosen()
    if encoders.is_due(model) if model.problem else not vectors.is_encoded(catalog, model.checksum):
        queue.enqueue(ENCODE, catalog.subject, catalog=catalog.pk)


def after_switch(catalog: Catalog, **_: Any) -> None:
    deleted = Listing.objects.filter(catalog=catalog, since=catalog.generation, availability=Availability.DELETED)
    ItemVector.objects.filter(item__in=deleted.values("item")).delete()
    transaction.on_commit(lambda: queue_encoding(catalog), robust=True)


def encode_unless_a_worker_will(catalog: Catalog, watcher: Watcher, **_: Any) -> None:
    if not queue.has_worker(ENCODE):
        vectors.encode_missing(catalog, watcher)


@app.task
def keep_up(at_once: bool = False) -> None:
    """Run by Celery beat: fetches the text model if it is missing, and has it encode whatever it has not."""
    if encoders.provide(at_once=at_once):
        for catalog in Catalog.objects.all():
            queue_encoding(catalog)
    Job.objects.filter(kind=ENCODE.name, finished_at__lt=timezone.now() - JOBS_KEPT).delete()


@signals.worker_ready.connect
def keep_up_at_start(**_: Any) -> None:
    """A restart is how a new RFCR_TEXT_MODEL arrives."""
    if encoders.is_wanted():
        keep_up.delay(at_once=True)
