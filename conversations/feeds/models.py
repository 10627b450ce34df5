from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.jobs.models import Job, Status


class Source(models.Model):
    """The address that a catalogue follows. It may hold a secret, so only its host is ever shown."""

    class Every(models.IntegerChoices):
        HOUR = 1, "Every hour"
        DAY = 24, "Every day"

    catalog = models.OneToOneField(Catalog, models.CASCADE, related_name="source")
    address = models.CharField(max_length=2000)
    hours = models.PositiveSmallIntegerField(choices=Every, default=Every.HOUR)
    hide_sold_out = models.BooleanField(default=True)
    hide_missing = models.BooleanField(default=True)
    due_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True)  # when the last fetch ended; empty during one
    fresh_at = models.DateTimeField(null=True)  # when the catalogue was last known to match the file
    digest = models.CharField(max_length=64, blank=True)  # of the file that was last imported
    ends_line = models.BooleanField(default=False)  # that file's last byte is a line break
    fetch_error = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the import of the last fetch, if any

    def __str__(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def folder(self) -> str:
        return f"{self.catalog.folder}/fetched"

    @property
    def problem(self) -> str:
        """Why the last fetch changed nothing, if it should have."""
        if self.job and self.job.status in (Status.FAILED, Status.CANCELLED):
            return self.job.error or "Its import was cancelled."
        return self.fetch_error

    @property
    def is_held(self) -> bool:
        """The last file is sound but implausible, and waits for an admin."""
        return bool(self.job and self.job.status == Status.FAILED and self.job.details.get("held"))

    @property
    def is_busy(self) -> bool:
        return not self.tried_at or self.due_at <= timezone.now() or bool(self.job and self.job.is_active)


class PriceChange(models.Model):
    """When the next of a catalogue's sales starts or ends."""

    catalog = models.OneToOneField(Catalog, models.CASCADE, related_name="+")
    at = models.FloatField()  # in Unix seconds, as listings have it

    def __str__(self) -> str:
        return f"price change in catalogue {self.catalog_id}"
