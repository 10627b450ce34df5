from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

MISSED_BEATS = 10


def presumed_dead_before() -> datetime:
    return timezone.now() - timedelta(seconds=max(MISSED_BEATS * settings.RFCR_HEARTBEAT_SECONDS, 5))


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    kind = models.CharField(max_length=20)
    subject = models.CharField(max_length=100)  # what it works on; one job of a kind is active on it at a time
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=0)
    attempts_allowed = models.PositiveSmallIntegerField(default=3)
    cancel_requested = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    note = models.CharField(max_length=200, blank=True)
    details = models.JSONField(default=dict)  # what the handler reports, while it runs and when it ends
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # While queued: when its message was last sent. While running: its last heartbeat.
    touched_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject", "kind"]), models.Index(fields=["status"])]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject"], condition=models.Q(status__in=ACTIVE), name="one_active_job"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def just_finished(self) -> bool:
        return self.status == Status.DONE and self.touched_at > presumed_dead_before()

    @property
    def seconds(self) -> float:
        return ((self.finished_at or timezone.now()) - self.created_at).total_seconds()


class Notice(models.Model):
    """Something that happened while a job was queued or running, and that the job must take into account."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="notices")
    kind = models.CharField(max_length=20)
    content = models.JSONField()

    def __str__(self) -> str:
        return f"notice to job {self.job_id}"


class Worker(models.Model):
    """A worker's sign of life for one queue. Celery can't give one with the SQLite broker."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=50)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_sign_of_life")]

    def __str__(self) -> str:
        return self.name
