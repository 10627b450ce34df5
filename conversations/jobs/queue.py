"""Starting, cancelling and recovering jobs."""

import logging
import time
from functools import partial
from typing import Any

from celery import group
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from conversations.common.errors import RefusedError
from conversations.jobs import runner
from conversations.jobs.attempt import Watcher
from conversations.jobs.kinds import JobKind, kind_named
from conversations.jobs.models import ACTIVE, Job, Status, Worker, presumed_dead_before
from rfcr_site.celery import app

logger = logging.getLogger(__name__)

_TASK = "conversations.jobs.tasks.run_job"
WORKER_DIED = "The process that ran this job stopped before it finished. It may have been killed or run out of memory."


def enqueue(kind: JobKind, subject: str, **arguments: Any) -> tuple[Job, bool]:
    """The job, and whether it is new. Asking twice gives the one that is already under way."""
    recover()
    job, created = _create(kind, subject, arguments=arguments)
    if created:
        transaction.on_commit(partial(_send, job))
    return job, created


def enqueue_group(kind: JobKind, arguments_by_subject: dict[str, dict[str, Any]]) -> None:
    """Jobs that any number of workers may share. They are sent as one Celery group."""
    jobs = [_create(kind, subject, arguments=arguments)[0] for subject, arguments in arguments_by_subject.items()]
    transaction.on_commit(partial(_send, *jobs))


def run_here(kind: JobKind, subject: str, watcher: Watcher | None = None, **arguments: Any) -> Job:
    """Runs a job in this process, after any that is running on the same subject. No worker ever retries it."""
    while True:
        recover()
        job, created = _create(kind, subject, arguments=arguments, status=Status.RUNNING, attempt=1, attempts_allowed=1)
        if created:
            break
        if waiting := runner.claim(job.pk):
            runner.run(waiting, watcher)
        else:
            if watcher:
                watcher(0, f"Waiting for {job} to end")
            time.sleep(0.5)
    runner.run(job, watcher)
    if ended := Job.objects.filter(pk=job.pk).first():
        return ended
    raise RefusedError(f"The catalogue was deleted while its {kind.name} job ran.")


def ensure_done(job: Job) -> Job:
    if job.status != Status.DONE:
        raise RefusedError(job.error or "The job was cancelled.")
    return job


def cancel(job: Job) -> None:
    """A running job stops at its next report."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(status__in=ACTIVE).update(cancel_requested=True)
    runner.end(row.filter(status=Status.QUEUED), Status.CANCELLED)


def recover() -> None:
    """Retries or fails the jobs of dead workers, and sends again messages that may have been lost.

    Workers call this at every heartbeat and pages whenever they show a job, so nothing stays stuck.
    """
    silent = Job.objects.filter(status__in=ACTIVE, touched_at__lt=presumed_dead_before())
    if not silent.exists():
        return
    runner.end(silent.filter(cancel_requested=True), Status.CANCELLED)
    runner.end(silent.filter(attempt__gte=F("attempts_allowed")), Status.FAILED, error=WORKER_DIED)
    for job in list(silent):
        note = "Its worker stopped, so it will start again" if job.attempt else ""
        if silent.filter(pk=job.pk).update(status=Status.QUEUED, touched_at=timezone.now(), progress=0, note=note):
            _send(job)


def has_worker(kind: JobKind) -> bool:
    return Worker.objects.filter(queue=kind.queue, seen_at__gte=presumed_dead_before()).exists()


def _create(kind: JobKind, subject: str, **fields: Any) -> tuple[Job, bool]:
    while True:
        if active := Job.objects.filter(kind=kind.name, subject=subject, status__in=ACTIVE).first():
            return active, False
        try:
            with transaction.atomic():
                return Job.objects.create(kind=kind.name, subject=subject, **fields), True
        except IntegrityError:
            continue


def _send(*jobs: Job) -> None:
    messages = group(app.signature(_TASK, [job.pk], queue=kind_named(job.kind).queue) for job in jobs)
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            messages.apply_async(producer=app.amqp.Producer(broker), retry=False)
    except Exception as error:  # each broker has errors of its own
        logger.warning("%s waits for the broker to come back (%s)", jobs[0], type(error).__name__)
