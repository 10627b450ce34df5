import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.jobs.models import Job, Status

SECONDS_BETWEEN_REPORTS = 0.25

Watcher = Callable[[float, str], None]


class StoppedError(Exception):
    """The job was cancelled, or handed to another worker because this one seemed dead."""


class Attempt:
    """A handler's hold on its job. Every write through it first checks that the hold is still good."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job, self.details = job, dict[str, Any]()
        self._watcher, self._reported_at, self.progress = watcher, 0.0, 0.0

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, status=Status.RUNNING)

    def report(self, progress: float, note: str) -> None:
        self.progress = progress
        if self._watcher:
            self._watcher(progress, note)
        if time.monotonic() - self._reported_at > SECONDS_BETWEEN_REPORTS or note != self.job.note:
            self._update(progress=progress, note=note, details=self.details)
            self._reported_at, self.job.note = time.monotonic(), note

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that happens only while this attempt holds the job."""
        with transaction.atomic():
            self._update()
            yield

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Commits the job's effect together with its end, so that no job takes effect twice."""
        with self.writing():
            yield
            self._update(status=Status.DONE, progress=1, note="", details=self.details, finished_at=timezone.now())

    def _update(self, **fields: Any) -> None:
        if not self.row.filter(cancel_requested=False).update(touched_at=timezone.now(), **fields):
            raise StoppedError
