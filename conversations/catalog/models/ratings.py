"""People, and what they have said of items."""

import secrets
from collections.abc import Iterable
from typing import Self

from django.db import models

from conversations.catalog import limits
from conversations.catalog.models.catalogs import Catalog
from conversations.catalog.models.generations import StagedQuerySet, newest_of
from conversations.catalog.models.items import Item
from conversations.common.queries import matching_many

FEW_RATINGS = 20_000


def new_pseudonym() -> str:
    return secrets.token_hex(5)


class Profile(models.Model):
    """The owner of ratings. It is not an account, though an account or a guest's cookie may point at one."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+", db_index=False)
    since = models.PositiveIntegerField(default=0)
    external_id = models.CharField(max_length=limits.ID_LENGTH)
    pseudonym = models.CharField(max_length=10, default=new_pseudonym, db_index=True)  # all that analysts see
    simulated = models.BooleanField(default=False)  # nobody's history, so anyone may converse as it
    # A keyed hash of where a self-made profile came from, such as a visitor's address. It is empty for the people
    # whom the owner vouches for, by naming them in a file or through the API.
    source = models.CharField(max_length=20, blank=True, db_default="")

    objects = StagedQuerySet["Profile"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["catalog", "external_id"], name="one_profile")]

    def __str__(self) -> str:
        return self.pseudonym


class Reaction(models.TextChoices):
    CHOSEN = "chosen", "This is it"
    LIKE = "like", "Liked"
    SEEN = "seen", "Seen it"
    DISLIKE = "dislike", "Disliked"


class RatingQuerySet(models.QuerySet["Rating"]):
    def current(self, catalog: Catalog) -> Self:
        rows: Self = newest_of(self.filter(profile__catalog=catalog), catalog, "profile", "item")
        return rows

    def of_profiles(self, catalog: Catalog, profile_ids: Iterable[int]) -> Self:
        """Their current ones. With the catalogue in the filter too, SQLite would walk all of its ratings."""
        rows: Self = newest_of(self.filter(profile__in=profile_ids), catalog, "profile", "item")
        return rows

    def to_page_through(self, catalog: Catalog) -> Self:
        """The current ones. Many are walked in the order of their ids, or every page would sort them all."""
        if not self.filter(profile__catalog=catalog)[FEW_RATINGS:].exists():
            return self.current(catalog)
        rows: Self = newest_of(
            self.filter(matching_many("profile__catalog_id", catalog.pk)), catalog, "profile", "item"
        )
        return rows


class Rating(models.Model):
    """A value on the catalogue's own scale, a reaction to a recommendation or, with neither, a plain event."""

    since = models.PositiveIntegerField()
    profile = models.ForeignKey(Profile, models.CASCADE, related_name="ratings", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="ratings")
    value = models.FloatField(null=True)
    reaction = models.CharField(max_length=10, choices=Reaction, blank=True)
    timestamp = models.BigIntegerField(null=True)  # Unix seconds

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["profile", "item", "since"], name="one_rating")]

    def __str__(self) -> str:
        return f"rating of item {self.item_id}"
