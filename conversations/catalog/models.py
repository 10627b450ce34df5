"""An import writes its rows under the next generation, which readers don't see, then switches to it in one update.

So each row says `since` which generation it holds, and a newer listing or rating replaces an older one.
"""

import secrets
from collections.abc import Iterable
from typing import Any, Self, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.utils.translation import gettext_lazy

from conversations.catalog import limits
from conversations.catalog.text import search_key
from conversations.common.errors import RefusedError
from conversations.common.queries import matching_many
from engine.numbers import Bounds

FEW_RATINGS = 20_000
WORDS_SEARCHED = 10

IS_WEB = URLValidator(["http", "https"])

M = TypeVar("M", bound=models.Model)


def default_strategies() -> list[str]:
    return ["rfcr-plus", "rfcr"]


def new_pseudonym() -> str:
    return secrets.token_hex(5)


class QuestionStyle(models.TextChoices):
    AUTO = "auto", gettext_lazy("Whatever suits each question")
    YES_NO = "yes_no", gettext_lazy("Yes or no")
    CHOICE = "choice", gettext_lazy("Tick all that apply")


class ShopFormat(models.TextChoices):
    SHOPIFY = "Shopify", "Shopify"
    WOOCOMMERCE = "WooCommerce", "WooCommerce"


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    GERMAN = "de", "German (model-translated)"
    FRENCH = "fr", "French (model-translated)"
    SPANISH = "es", "Spanish (model-translated)"


class Catalog(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    description = models.CharField(max_length=300, blank=True, help_text="Shown to visitors under the name.")
    examples = models.TextField(
        "Example requests", max_length=500, blank=True, help_text="One on each line. Visitors can start from them."
    )
    currency = models.CharField(max_length=5, blank=True, help_text="Written before prices, such as £ or $.")
    shop_url = models.URLField(blank=True)  # where a shop export's products are
    shop_format = models.CharField(max_length=20, choices=ShopFormat, blank=True, default="", db_default="")
    published = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)  # its ratings are made up, so no quality figure comes from it
    embed_origins = models.JSONField(default=list, blank=True)

    language = models.CharField(
        max_length=10,
        choices=Language,
        default=Language.ENGLISH,
        db_default=Language.ENGLISH,
        help_text="Of visitors’ pages, the usual questions, money and numbers. What you wrote yourself stays as it is.",
    )
    accent = models.CharField(
        "Accent colour",
        max_length=7,
        blank=True,
        default="",
        db_default="",
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Write a colour as #1a7f5a.")],
    )
    logo = models.CharField(max_length=40, blank=True, default="", db_default="")  # a file in its folder
    button_words = models.JSONField(null=True, blank=True)  # the owner's, by the names in `look.BUTTONS`
    offers_seen = models.BooleanField(null=True, blank=True)  # None leaves it to whether items have prices

    questions = models.PositiveSmallIntegerField(
        default=5,
        validators=[MaxValueValidator(limits.QUESTIONS)],
        help_text="The most questions, or screens, before a list: Q1 + Q2.",
    )
    local_questions = models.PositiveSmallIntegerField(
        "Questions from the person's history",
        null=True,
        blank=True,
        help_text="Q1. The rest, Q2, are chosen from all attributes. Leave it empty for the strategy's own split.",
    )
    question_style = models.CharField(max_length=10, choices=QuestionStyle, default=QuestionStyle.AUTO)
    error_rate = models.FloatField(
        "Tolerance for wrong answers",
        default=0.02,
        validators=[MinValueValidator(0.0001), MaxValueValidator(0.4)],
        help_text="The share of answers assumed to be slips, from 0.0001 to 0.4. More lets near misses rank higher.",
    )
    taste_weight = models.FloatField(
        "Weight of usual taste",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="0 lists what the person wants now. At 10, usual taste leads for anyone with an average history.",
    )
    min_support = models.PositiveIntegerField(
        "Minimum support",
        null=True,
        blank=True,
        help_text="Attributes on fewer items are never asked. Empty means 2, or 1 for fewer than 100 items.",
    )
    strategy = models.CharField("Default strategy", max_length=20, default="rfcr-plus")
    strategies = models.JSONField(default=default_strategies)  # those that training prepares

    generation = models.PositiveIntegerField(default=0)  # of the rows that readers see
    staging = models.BooleanField(default=False)  # rows of the next generation may exist
    revision = models.PositiveIntegerField(default=0)  # grows with every change that open conversations must notice
    column_roles = models.JSONField(default=dict)  # how the last items file was read

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, slug: str) -> "Catalog":
        if catalog := cls.objects.filter(slug=slug).first():
            return catalog
        known = ", ".join(cls.objects.values_list("slug", flat=True))
        advice = f"There are: {known}." if known else "Make one with import_catalog."
        raise RefusedError(f"There is no catalogue called {slug!r}. {advice}")

    @property
    def subject(self) -> str:
        """Its name among jobs."""
        return f"catalog:{self.pk}"

    @property
    def folder(self) -> str:
        """Where its files are, in the shared storage."""
        return f"catalogs/{self.pk}"

    def change(self, **fields: Any) -> None:
        """Saves these fields alone, and has open conversations look at the catalogue again."""
        Catalog.objects.filter(pk=self.pk).update(revision=F("revision") + 1, **fields)
        self.refresh_from_db()

    def current_generation(self) -> Subquery:
        """Read inside the query that uses it, so that a switch can't fall between the two."""
        return Subquery(Catalog.objects.filter(pk=self.pk).order_by().values("generation"))


class StagedQuerySet(models.QuerySet[M]):
    def current(self, catalog: Catalog) -> Self:
        return self.filter(catalog=catalog, since__lte=catalog.current_generation())


class SearchableQuerySet(StagedQuerySet[M]):
    def matching(self, text: str) -> Self:
        """Rows whose `search_key` has each of these words."""
        return self.filter(*(Q(search_key__contains=word) for word in search_key(text).split()[:WORDS_SEARCHED]))


def _newest(rows: Any, catalog: Catalog, *key: str) -> Any:
    """Leaves out rows that aren't published yet, and rows that a later generation has replaced."""
    generation = catalog.current_generation()
    same_key = {name: OuterRef(name) for name in key}
    newer = rows.model.objects.filter(**same_key, since__gt=OuterRef("since"), since__lte=generation)
    return rows.filter(since__lte=generation).exclude(Q(since__lt=generation) & Exists(newer))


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
        rows: Self = _newest(self.filter(matching_many("catalog_id", catalog.pk)), catalog, "item")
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
        rows: Self = _newest(self.filter(profile__catalog=catalog), catalog, "profile", "item")
        return rows

    def of_profiles(self, catalog: Catalog, profile_ids: Iterable[int]) -> Self:
        """Their current ones. With the catalogue in the filter too, SQLite would walk all of its ratings."""
        rows: Self = _newest(self.filter(profile__in=profile_ids), catalog, "profile", "item")
        return rows

    def to_page_through(self, catalog: Catalog) -> Self:
        """The current ones. Many are walked in the order of their ids, or every page would sort them all."""
        if not self.filter(profile__catalog=catalog)[FEW_RATINGS:].exists():
            return self.current(catalog)
        rows: Self = _newest(self.filter(matching_many("profile__catalog_id", catalog.pk)), catalog, "profile", "item")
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
