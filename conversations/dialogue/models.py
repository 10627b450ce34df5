import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from conversations.catalog.models import Catalog, Item, Profile, Reaction
from conversations.experiments.models import Arm
from conversations.training.models import ModelVersion
from engine.conversation import Kind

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


class Background(models.Model):
    """What the engine knows besides the turns. It can be large, so answers don't rewrite it."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True)
    item_ids = models.JSONField()  # the person's history when the conversation began
    likings = models.JSONField()
    excluded = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"background of {self.conversation_id}"


class State(models.TextChoices):
    OPEN = "open"
    ANSWERED = "answered"  # for a list: turned down
    WITHDRAWN = "withdrawn"  # overtaken before it was answered; its number is never used again


class Turn(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns", db_index=False)
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=10)
    stage = models.CharField(max_length=10)
    attributes = models.JSONField(default=list)  # ids
    entries = models.JSONField(default=list)  # of a list: [item id, score, ids of the own items that led to it]
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    chosen = models.JSONField(null=True)  # the attributes wanted; null for "not sure"
    snapshot = models.JSONField()  # the belief when the turn was put

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn")]

    def __str__(self) -> str:
        return f"turn {self.number}"

    @property
    def items(self) -> list[int]:
        return [item for item, _, _ in self.entries]

    @property
    def is_list(self) -> bool:
        return self.kind == Kind.LIST

    @property
    def is_question(self) -> bool:
        return self.kind in (Kind.YES_NO, Kind.CHOICE)

    @property
    def answer(self) -> str | None:
        """In one word; "some" for a screen with ticks."""
        if self.state != State.ANSWERED:
            return None
        if self.chosen is None:
            return "unsure"
        yes, no = ("yes", "no") if self.kind == Kind.YES_NO else ("some", "none")
        return yes if self.chosen else no


class Feedback(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="feedback", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    reaction = models.CharField(max_length=10, choices=Reaction)
    replaced = models.JSONField(null=True)  # the rating that it took the place of, to restore if it is taken back

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "item"], name="one_feedback")]

    def __str__(self) -> str:
        return self.reaction
