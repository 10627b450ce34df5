import secrets
from typing import Any

from django.db import models
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.jobs.models import ACTIVE, Job, Status
from conversations.training.models import ModelVersion


class Evaluation(models.Model):
    """Simulated conversations on a split of the ratings. Its jobs, one for each strategy, hold the results."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="evaluations")
    plan = models.JSONField()  # a `Plan`
    settings = models.JSONField()  # the catalogue's, for conversations and for training, when it was asked for
    # What it was measured on: the numbers of `items` and `ratings`, and a `digest`. Empty until that is frozen.
    data = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{'Sweep' if self.plan['sweep'] else 'Evaluation'} {self.pk}"

    @property
    def subject(self) -> str:
        return f"{self.catalog.subject}/evaluation:{self.pk}/"

    @property
    def folder(self) -> str:
        return f"{self.catalog.folder}/evaluations/{self.pk}"

    def jobs(self) -> list[Job]:
        return list(Job.objects.filter(subject__startswith=self.subject).order_by("pk"))


def status_of(jobs: list[Job]) -> str:
    found = {job.status for job in jobs}
    if found.intersection(ACTIVE):
        return Status.RUNNING
    return next((status for status in (Status.FAILED, Status.CANCELLED) if status in found), Status.DONE)


def results_of(jobs: list[Job]) -> list[dict[str, Any]]:
    return [result for job in jobs if job.status == Status.DONE for result in job.details.get("results", ())]


class Experiment(models.Model):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="experiments")
    name = models.CharField(max_length=100)
    salt = models.CharField(max_length=64, default=secrets.token_hex)  # so that each experiment deals people anew
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["catalog"], condition=models.Q(ended_at=None), name="one_running_experiment"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Arm(models.Model):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="arms")
    strategy = models.CharField(max_length=20)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="arms")
    share = models.PositiveSmallIntegerField()  # relative to the other arms

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.strategy}, {self.version}"


class Enrolment(models.Model):
    """Keeps a person in their arm while the experiment runs, whichever conversations become theirs."""

    ticket = models.CharField(max_length=64, primary_key=True)  # a hash of the experiment's salt and the person's id
    arm = models.ForeignKey(Arm, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"enrolment in arm {self.arm_id}"
