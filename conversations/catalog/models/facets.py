"""What can be known and asked of items: facets, their attributes, and the owner's own questions."""

from typing import Self

from django.core.validators import URLValidator
from django.db import models
from django.db.models import Q

from conversations.catalog import limits
from conversations.catalog.models.catalogs import Catalog
from conversations.catalog.models.generations import M, SearchableQuerySet, StagedQuerySet
from engine.numbers import Bounds

IS_WEB = URLValidator(["http", "https"])


class FacetQuerySet(StagedQuerySet[M]):
    def with_deleted(self, catalog: Catalog) -> Self:
        return super().current(catalog)

    def current(self, catalog: Catalog) -> Self:
        return self.with_deleted(catalog).filter(deleted=False)


class FacetKind(models.TextChoices):
    FACT = "fact", "Fact"  # as the catalogue says, such as a brand
    OPINION = "opinion", "Opinion"  # people may differ from the catalogue, as over a genre
    NUMBER = "number", "Number"  # for as long as some item has a number for it


class LimitDirection(models.TextChoices):
    AT_MOST = "at_most", "At most, as with a price"
    AT_LEAST = "at_least", "At least, as with memory"
    EITHER = "either", "Either way, as with a year"


class Merit(models.TextChoices):
    """How a facet's numbers speak for an item before anyone has rated it."""

    POPULARITY = "popularity", "How well known it is, such as sales or votes"
    QUALITY = "quality", "How good it is, such as an average rating"
    BOOST = "boost", "How much you want to promote it"


class Placement(models.TextChoices):
    USEFUL = "", "When it helps"
    FIRST = "first", "First"
    ALWAYS = "always", "Always"


class Facet(models.Model):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+")
    since = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=limits.FACET_LENGTH)
    label = models.CharField(
        "What visitors call it",
        max_length=limits.FACET_LENGTH,
        blank=True,
        default="",
        db_default="",
        help_text="As it would stand inside a sentence, such as “operating system”. Files and the API keep its name.",
    )
    question = models.CharField(
        "Yes/no question",
        max_length=200,
        blank=True,
        help_text="{value} stands for the attribute. Leave it empty for the usual wording.",
    )
    prompt = models.CharField(
        "Heading of a choice screen", max_length=200, blank=True, help_text="Leave it empty for the usual wording."
    )
    help = models.CharField("Help text", max_length=300, blank=True, default="", db_default="")
    placement = models.CharField("When to ask", max_length=10, choices=Placement, blank=True, default="", db_default="")
    kind = models.CharField(
        max_length=10,
        choices=FacetKind,
        default=FacetKind.FACT,
        help_text="A brand is a fact. A genre is an opinion, since people may see an item differently.",
    )
    unit = models.CharField(
        max_length=20,
        blank=True,
        help_text="Such as kg or GB. Write “currency” for amounts of money, and “year” for calendar years.",
    )
    limit = models.CharField(
        "How people set a limit", max_length=10, choices=LimitDirection, default=LimitDirection.EITHER
    )
    merit = models.CharField("Puts items first by", max_length=10, choices=Merit, blank=True)
    shown = models.BooleanField("Shown on cards", default=False)
    asked = models.BooleanField("May be asked", default=True)
    variants = models.BooleanField(
        "Items come in a choice of these",
        default=False,
        help_text="As with sizes: “no” to one value then counts only against items that come in no other.",
    )
    edges = models.JSONField(default=list)  # where its ranges meet, if its values are numbers
    whole = models.BooleanField(default=False)  # its numbers are, so that its ranges stop short of the next edge
    grouping = models.JSONField(null=True, blank=True)  # a `Grouping`, if its values follow from other facets' values
    # No item has it any more. Its rows stay, since conversations and trained models refer to its attributes.
    deleted = models.BooleanField(default=False, db_default=False)

    objects = FacetQuerySet["Facet"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["catalog", "name"], name="one_facet")]

    def __str__(self) -> str:
        return self.name


IS_WORDS = Q(at_least=None, at_most=None)  # of attributes; any other is a range


class AttributeQuerySet(SearchableQuerySet["Attribute"]):
    def words(self) -> Self:
        return self.filter(IS_WORDS)

    def ranges(self) -> Self:
        return self.exclude(IS_WORDS)


class Attribute(models.Model):
    """A value in words, or a range of numbers. A range is known by its bounds, and its `value` only words them."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="+")
    since = models.PositiveIntegerField(default=0)
    facet = models.ForeignKey(Facet, models.CASCADE, related_name="attributes")
    value = models.CharField(max_length=limits.VALUE_LENGTH)
    search_key = models.TextField()  # of the value
    phrase = models.CharField(
        "In a question",
        max_length=limits.VALUE_LENGTH,
        blank=True,
        help_text="Such as “a comedy” for Comedy. Empty means the value itself.",
    )
    asked = models.BooleanField("May be asked", default=True)
    picture = models.URLField(max_length=limits.URL_LENGTH, blank=True, default="", db_default="", validators=[IS_WEB])
    # A range includes both of its ends. An open end is null.
    at_least = models.FloatField(null=True)
    at_most = models.FloatField(null=True)

    objects = AttributeQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["facet", "value"], condition=IS_WORDS, name="one_attribute")]

    def __str__(self) -> str:
        return f"{self.facet.name}: {self.value}"

    @property
    def bounds(self) -> Bounds:
        return Bounds.of(self.at_least, self.at_most)


class OwnQuestion(models.Model):
    """One that the owner wrote, such as "What will you use it for?"."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="own_questions")
    text = models.CharField("Question", max_length=200)
    help = models.CharField("Help text", max_length=300, blank=True)
    placement = models.CharField("When to ask", max_length=10, choices=Placement, blank=True, default=Placement.FIRST)
    single = models.BooleanField("Only one answer may be chosen", default=True)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.text


class OwnAnswer(models.Model):
    """What it means is kept by names rather than ids, so that it outlasts imports and travels in exports."""

    question = models.ForeignKey(OwnQuestion, models.CASCADE, related_name="answers")
    label = models.CharField("Answer", max_length=100)
    picture = models.URLField(max_length=limits.URL_LENGTH, blank=True, validators=[IS_WEB])
    attributes = models.JSONField(default=list, blank=True)  # [facet, value] pairs
    limits = models.JSONField(default=list, blank=True)  # as in the API: facet, at_least, at_most
    words = models.CharField(max_length=300, blank=True)  # read as a visitor's typed request is
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.label
