from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from conversations.catalog.models import Catalog
from engine.rfcr.config import QmfConfig
from engine.rfcr_plus.config import TasteConfig
from engine.training.config import TrainingConfig


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class TrainingSettings(models.Model):
    catalog = models.OneToOneField(Catalog, models.CASCADE, related_name="+")
    every_hours = models.PositiveSmallIntegerField(
        "Retrain by itself",
        choices=[(0, "Never"), (1, "Hourly"), (24, "Daily"), (168, "Weekly")],
        default=0,
        help_text="Only when there is something new to learn. An erased person brings on a training in any case.",
    )
    dimensions = models.PositiveSmallIntegerField(
        default=TasteConfig.dimensions, validators=_between(1, 1024), help_text="Of rfcr-plus's taste factors."
    )
    regularisation = models.FloatField(
        default=TasteConfig.regularisation,
        validators=_between(0.001, 10_000),
        help_text="More keeps taste closer to what is popular. It is lowered by itself for sparse ratings.",
    )
    sweeps = models.PositiveSmallIntegerField(
        default=TasteConfig.sweeps, validators=_between(1, 1000), help_text="Passes over the ratings, for rfcr-plus."
    )
    qmf_iterations = models.PositiveSmallIntegerField(
        "QMF iterations", default=QmfConfig.iterations, validators=_between(1, 30_000), help_text="For rfcr."
    )

    def __str__(self) -> str:
        return f"training settings of {self.catalog}"

    @classmethod
    def of(cls, catalog: Catalog) -> "TrainingSettings":
        return cls.objects.filter(catalog=catalog).first() or cls(catalog=catalog)

    def config(self) -> TrainingConfig:
        taste = TasteConfig(self.dimensions, self.regularisation, sweeps=self.sweeps)
        return TrainingConfig(taste, QmfConfig(iterations=self.qmf_iterations))


class ModelVersion(models.Model):
    """An immutable set of trained parts. The row outlives its files, for the conversations that name it."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    active = models.BooleanField(default=False)
    activated_at = models.DateTimeField(null=True)
    held_back = models.CharField(max_length=300, blank=True)  # why training did not activate it
    finite = models.BooleanField(default=True)
    damage = models.CharField(max_length=300, blank=True)
    pruned = models.BooleanField(default=False)
    erasure_seen_at = models.DateTimeField(null=True)  # when its files were found to hold someone who is erased

    folder = models.CharField(max_length=200)
    checksums = models.JSONField()  # by file name
    encoder = models.CharField(max_length=64, blank=True, default="", db_default="")  # its checksum, if it had one
    strategies = models.JSONField()
    settings = models.JSONField()
    generation = models.PositiveIntegerField()  # of the catalogue; later listings are laid over the model
    item_count = models.PositiveIntegerField()
    rating_count = models.PositiveIntegerField()
    score = models.FloatField(null=True)  # hit@10 on the hold-out, if that was large enough
    score_margin = models.FloatField(null=True)
    device = models.CharField(max_length=100)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["catalog", "number"], name="one_version"),
            models.UniqueConstraint(fields=["catalog"], condition=models.Q(active=True), name="one_active_version"),
        ]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def is_usable(self) -> bool:
        return self.finite and not self.pruned and not self.damage


class Lesson(models.Model):
    """What one finished, real conversation has to teach. It goes with its conversation, and is never changed."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+")
    conversation = models.OneToOneField("dialogue.Conversation", models.CASCADE, related_name="lesson")
    step = models.PositiveIntegerField()  # the conversation's when it was read; at any other, this is out of date
    profile_id = models.BigIntegerField()
    content = models.JSONField()  # a lessons.Content

    def __str__(self) -> str:
        return f"lesson of {self.conversation_id}"
