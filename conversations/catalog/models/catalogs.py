"""A catalogue and its settings."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Subquery
from django.utils.translation import gettext_lazy

from conversations.catalog import limits
from conversations.common.errors import RefusedError


def default_strategies() -> list[str]:
    return ["rfcr-plus", "rfcr"]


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
