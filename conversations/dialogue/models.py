import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from conversations.catalog.models import Catalog, Item, Profile, Reaction
from conversations.experiments.models import Arm
from conversations.training.models import ModelVersion

IDLE = timedelta(minutes=30)  # after which a conversation counts as left, though it can still be resumed


class Origin(models.TextChoices):
    """Only real conversations write ratings."""

    REAL = "real", "Real"
    TRIAL = "trial", "Trial"  # by staff, or as somebody else's profile
    SIMULATED = "simulated", "Simulated"


class Conversation(models.Model):
    """Its model version, settings, seed and history are frozen when it begins."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="conversations", db_index=False)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="conversations")
    profile = models.ForeignKey(Profile, models.CASCADE, null=True, related_name="conversations")
    visitor = models.CharField(max_length=40, blank=True, db_index=True)  # who may open it on the site
    origin = models.CharField(max_length=10, choices=Origin)
    arm = models.ForeignKey(Arm, models.CASCADE, null=True, related_name="+")
    strategy = models.CharField(max_length=20)
    settings = models.JSONField()
    seed = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)

    step = models.PositiveIntegerField(default=0)  # counts writes, so that two at once can't both succeed
    updated_at = models.DateTimeField(default=timezone.now)
    turns_taken = models.PositiveSmallIntegerField(default=0)  # questions answered and lists shown
    listed = models.BooleanField(default=False)
    found = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")  # chosen, or its link followed
    found_after = models.PositiveSmallIntegerField(null=True)  # turns
    count_after = models.DateTimeField(null=True, default=timezone.now)  # when the dashboard must next count it

    class Meta:
        ordering = ["-started_at"]
        indexes = [
            models.Index(fields=["catalog", "origin", "started_at"]),
            models.Index(
                fields=["catalog", "count_after"], condition=models.Q(count_after__isnull=False), name="to_count"
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)[:8]

    @property
    def outcome(self) -> str:
        if self.was_left:
            return "Left after a list" if self.listed else "Left at a question"
        return "Found it" if self.found_id else "In progress"

    @property
    def was_left(self) -> bool:
        return not self.found_id and self.updated_at <= timezone.now() - IDLE


class StartingHistory(models.Model):
    """The person's likings when the conversation began. They can be many, so they have a row of their own."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="starting_history")
    item_ids = models.JSONField()
    likings = models.JSONField()

    def __str__(self) -> str:
        return f"starting history of {self.conversation_id}"

    def by_item(self) -> dict[int, float]:
        return dict(zip(self.item_ids, self.likings, strict=True))


class StoredEvent(models.Model):
    """One of events.py's events. A row is never changed."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    content = models.JSONField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_event")]

    def __str__(self) -> str:
        return f"event {self.number}"


class ReplacedRating(models.Model):
    """The rating that a reaction took the place of, to be restored if the reaction is taken back."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    reaction = models.CharField(max_length=10, choices=Reaction)
    replaced = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "item"], name="one_feedback")]

    def __str__(self) -> str:
        return self.reaction


class HistoryUpload(models.Model):
    """What a member's export from another site said and what it replaced. The file itself is not kept."""

    profile = models.ForeignKey(Profile, models.CASCADE, related_name="uploads")
    service = models.CharField(max_length=20)
    rows = models.JSONField()  # of `uploads.Row`
    unreadable = models.PositiveIntegerField(default=0)  # rows of the file
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.service} history"
