from django.db import models

from conversations.training.models import ModelVersion


class GraphRecord(models.Model):
    """How the catalogue differed from a version's own graph while some turn was planned. See records.py."""

    key = models.CharField(max_length=40, unique=True)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = models.BinaryField()
    pieces = models.JSONField(default=list)  # the keys of its TextPieces
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.key


class TextPiece(models.Model):
    """Some of the texts or vectors that differed from a version's own. Records share them. See text_records.py."""

    key = models.CharField(max_length=40, unique=True)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.key
