from django.db import models

from conversations.training.models import ModelVersion


class GraphRecord(models.Model):
    """How the catalogue differed from a version's own graph while some turn was planned. See records.py."""

    key = models.CharField(max_length=40, unique=True)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = models.BinaryField()
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.key
