from django.db import models

from conversations.catalog.models import Catalog, Item


class TextModel(models.Model):
    """What has come of one value of RFCR_TEXT_MODEL."""

    source = models.TextField(unique=True)
    checksum = models.CharField(max_length=64, blank=True)  # of its files, once the storage has had them
    problem = models.TextField(blank=True)
    tried_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.source


class ItemVector(models.Model):
    """Rows are replaced, never updated, so a catalogue's highest id tells whether it has new ones."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+", db_index=False)
    since = models.PositiveIntegerField()  # the generation at which it was made
    item = models.OneToOneField(Item, models.CASCADE, related_name="+")
    encoder = models.CharField(max_length=64)  # its checksum
    digest = models.BigIntegerField()  # of the text
    vector = models.BinaryField()  # of little-endian float32

    class Meta:
        indexes = [models.Index(fields=["catalog", "id"]), models.Index(fields=["catalog", "encoder", "since"])]

    def __str__(self) -> str:
        return f"vector of item {self.item_id}"


class Encoded(models.Model):
    """That this encoder has seen all of a catalogue's listings, up to this generation."""

    catalog = models.OneToOneField(Catalog, models.CASCADE, related_name="+")
    encoder = models.CharField(max_length=64)
    generation = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"catalogue {self.catalog_id} at generation {self.generation}"
