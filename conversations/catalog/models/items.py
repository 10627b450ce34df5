"""Items, what the catalogue says of them, and which source said it."""

from collections.abc import Iterable
from typing import Self

from django.db import models
from django.db.models import Q

from conversations.catalog import limits
from conversations.catalog.models.catalogs import Catalog
from conversations.catalog.models.facets import Attribute
from conversations.catalog.models.generations import SearchableQuerySet, StagedQuerySet, newest_of
from conversations.common.queries import matching_many


class Item(models.Model):
    """An item's identity, which ratings and turns refer to. What is said about it is in its listing."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+", db_index=False)
    since = models.PositiveIntegerField(default=0)
    external_id = models.CharField(max_length=limits.ID_LENGTH)
    withheld = models.BooleanField(default=False)  # hidden by an admin, which no import undoes

    objects = StagedQuerySet["Item"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["catalog", "external_id"], name="one_item")]
        indexes = [models.Index(fields=["catalog"], condition=Q(withheld=True), name="withheld_items")]

    def __str__(self) -> str:
        return self.external_id


class Availability(models.TextChoices):
    SHOWN = "shown"
    HIDDEN = "hidden", "Hidden in the source"
    SOLD_OUT = "sold-out", "Sold out"
    MISSING = "missing", "Missing from the last file"
    DELETED = "deleted"  # kept as a marker, since trained models still have a row for the item


PASSING_REASONS = (Availability.SOLD_OUT, Availability.MISSING)  # for hiding, which a later file ends by itself
ON_OFFER = Q(availability=Availability.SHOWN, item__withheld=False)  # of listings


class ListingQuerySet(SearchableQuerySet["Listing"]):
    def newest(self, catalog: Catalog) -> Self:
        """Markers of deleted items included."""
        rows: Self = newest_of(self.filter(matching_many("catalog_id", catalog.pk)), catalog, "item")
        return rows

    def current(self, catalog: Catalog) -> Self:
        return self.newest(catalog).exclude(availability=Availability.DELETED)

    def with_ids(self, catalog: Catalog, external_ids: Iterable[str]) -> Self:
        # As a subquery, the database starts from the ids instead of reading every listing.
        return self.filter(item__in=Item.objects.filter(catalog=catalog, external_id__in=external_ids))


class Listing(models.Model):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+", db_index=False)
    since = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="listings", db_index=False)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    search_key = models.TextField()  # of the title
    url = models.CharField(max_length=limits.URL_LENGTH, blank=True)
    image = models.CharField(max_length=limits.URL_LENGTH, blank=True)
    description = models.TextField(blank=True)
    availability = models.CharField(max_length=10, choices=Availability, default=Availability.SHOWN)
    shop_facts = models.TextField(blank=True, default="", db_default="")  # its variants and such, for the next import
    passages = models.TextField(blank=True, default="", db_default="")  # of the description, as JSON by column
    attributes = models.JSONField(default=list)  # ids, in order; never a range's
    numbers = models.JSONField(default=dict)  # by facet name, the price among them

    objects = ListingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "since"], name="one_listing")]
        indexes = [models.Index(fields=["catalog", "since"]), models.Index(fields=["catalog", "item"])]

    def __str__(self) -> str:
        return self.title

    @property
    def price(self) -> float | None:
        price: float | None = self.numbers.get("price")
        return price

    @property
    def hidden(self) -> bool:
        """By its data. An admin's hiding is the item's `withheld`."""
        return self.availability != Availability.SHOWN


class Mark(models.Model):
    """What each source says of an item and an attribute. A link that has no mark came from a file."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="marks", db_index=False)
    attribute = models.ForeignKey(Attribute, models.CASCADE, related_name="marks")
    in_file = models.BooleanField(default=False)  # by the latest file, or edit, that gave the item's facet
    inferred = models.BooleanField(default=False)
    corrected = models.BooleanField(null=True, blank=True)  # whether the owner says that the item has it
    upheld = models.BooleanField(default=False)  # the owner has dismissed visitors' disagreement about it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "attribute"], name="one_mark")]

    def __str__(self) -> str:
        return f"mark on item {self.item_id}"


class Topic(models.Model):
    """An attribute, such as "floral", whose links are inferred from the items' texts and the owner's marks."""

    LONGEST = 60

    attribute = models.OneToOneField(Attribute, models.CASCADE, related_name="topic")
    words = models.CharField(max_length=LONGEST)  # that the inference starts from; renaming leaves them
    removed = models.BooleanField(default=False)  # the row stays, so that the topic is not adopted again
    is_labelled = models.BooleanField(default=False)
    is_due = models.BooleanField(default=True)  # items or marks have changed since it was labelled
    doubtful = models.JSONField(default=list)  # the ids of the items most worth marking, in order

    def __str__(self) -> str:
        return self.attribute.value
