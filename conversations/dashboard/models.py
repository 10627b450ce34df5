"""Running totals, so that a page's time does not grow with the number of conversations. tallying.py keeps them."""

from django.db import models

from conversations.catalog.models import Catalog
from conversations.dialogue.models import Conversation
from conversations.experiments.models import Arm
from conversations.training.models import ModelVersion


class Bucket(models.Model):
    """The counts of one day's conversations of one kind. They name nobody, and outlast deleted conversations."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+", db_index=False)
    origin = models.CharField(max_length=10)
    day = models.DateField()
    strategy = models.CharField(max_length=20)
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    counts = models.BinaryField()  # see facts.py

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["catalog", "origin", "day", "strategy", "version"], name="one_bucket")
        ]

    def __str__(self) -> str:
        return f"{self.origin} conversations of {self.day}"


class Tally(models.Model):
    """What one conversation has added to its bucket, to be taken out again when the conversation changes."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="+")
    bucket = models.ForeignKey(Bucket, models.CASCADE, related_name="+")
    profile_id = models.BigIntegerField(null=True)  # whose it was then; a guest's becomes a member's
    counts = models.BinaryField()

    def __str__(self) -> str:
        return f"tally of {self.conversation_id}"


class Gap(models.Model):
    """A combination of answers and wishes that no item fitted. See facts.Unmet."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    wanted = models.JSONField()
    refused = models.JSONField()
    limits = models.JSONField(default=list)  # in words
    alternatives = models.JSONField(default=list)
    others = models.JSONField(default=list)  # in words

    def __str__(self) -> str:
        return f"gap {self.pk}"

    @property
    def attributes(self) -> list[int]:
        return [*self.wanted, *self.refused, *(pk for any_of in self.alternatives for pk in any_of)]


class Wording(models.Model):
    """How one conversation put a request. No other table here has typed words, and these go with the conversation."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="wordings")
    digest = models.CharField(max_length=64, db_index=True)  # of the catalogue and of what was understood
    topic = models.BigIntegerField(db_index=True)  # shared by equal digests. It is random, so it tells nothing
    text = models.TextField()
    understood = models.TextField(blank=True)
    search_key = models.TextField()

    def __str__(self) -> str:
        return f"wording of topic {self.topic}"


class Mention(models.Model):
    """Leads from a row of a table to its conversations."""

    key = models.BigIntegerField()  # as in facts.py
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="mentions")
    started_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["key", "started_at"])]

    def __str__(self) -> str:
        return f"mention of {self.key}"


class Participant(models.Model):
    """What one person has added to their arm's totals."""

    arm = models.ForeignKey(Arm, models.CASCADE, related_name="+")
    profile_id = models.BigIntegerField(db_index=True)  # no foreign key: the totals outlast a deleted person
    sums = models.JSONField()

    def __str__(self) -> str:
        return f"participant {self.pk}"


class ArmTotal(models.Model):
    arm = models.OneToOneField(Arm, models.CASCADE, primary_key=True, related_name="+")
    # Conversations; then people, total and squares of their success rates, and the same of their turns to success.
    sums = models.JSONField()

    def __str__(self) -> str:
        return f"total of arm {self.arm_id}"
