import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import conversations.catalog.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Catalog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "description",
                    models.CharField(blank=True, help_text="Shown to visitors under the name.", max_length=300),
                ),
                (
                    "currency",
                    models.CharField(blank=True, help_text="Written before prices, such as £ or $.", max_length=5),
                ),
                ("shop_url", models.URLField(blank=True)),
                ("published", models.BooleanField(default=False)),
                ("simulated", models.BooleanField(default=False)),
                ("embed_origins", models.JSONField(blank=True, default=list)),
                (
                    "questions",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="The most questions, or screens, before a list: Q1 + Q2.",
                        validators=[django.core.validators.MaxValueValidator(30)],
                    ),
                ),
                (
                    "local_questions",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Q1. The rest, Q2, are chosen from all attributes. Leave it empty for the strategy's own split.",
                        null=True,
                        verbose_name="Questions from the person's history",
                    ),
                ),
                (
                    "question_style",
                    models.CharField(
                        choices=[("yes_no", "Yes or no"), ("choice", "Tick all that apply")],
                        default="yes_no",
                        max_length=10,
                    ),
                ),
                (
                    "error_rate",
                    models.FloatField(
                        default=0.02,
                        help_text="The share of answers assumed to be slips, from 0.0001 to 0.4. More lets near misses rank higher.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0001),
                            django.core.validators.MaxValueValidator(0.4),
                        ],
                        verbose_name="Tolerance for wrong answers",
                    ),
                ),
                (
                    "missing_rate",
                    models.FloatField(
                        default=0,
                        help_text="For patchy tags, from 0 to 0.9. An item then loses less for lacking what similar items have.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(0.9),
                        ],
                        verbose_name="Share of attributes that are missing",
                    ),
                ),
                (
                    "taste_weight",
                    models.FloatField(
                        default=0,
                        help_text="0 lists what the person wants now. At 10, usual taste leads for anyone with an average history.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="Weight of usual taste",
                    ),
                ),
                (
                    "min_support",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Attributes on fewer items are never asked. Empty means 2, or 1 for fewer than 100 items.",
                        null=True,
                        verbose_name="Minimum support",
                    ),
                ),
                ("strategy", models.CharField(default="rfcr-plus", max_length=20, verbose_name="Default strategy")),
                ("strategies", models.JSONField(default=conversations.catalog.models.default_strategies)),
                ("generation", models.PositiveIntegerField(default=0)),
                ("staging", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("column_roles", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Facet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=100)),
                (
                    "question",
                    models.CharField(
                        help_text="{value} stands for the attribute.", max_length=200, verbose_name="Yes/no question"
                    ),
                ),
                ("prompt", models.CharField(max_length=200, verbose_name="Heading of a choice screen")),
                ("asked", models.BooleanField(default=True, verbose_name="May be asked")),
                (
                    "variants",
                    models.BooleanField(
                        default=False,
                        help_text="As with sizes: “no” to one value then counts only against items that come in no other.",
                        verbose_name="Items come in a choice of these",
                    ),
                ),
                ("edges", models.JSONField(default=list)),
                (
                    "catalog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.catalog"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attribute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField(default=0)),
                ("value", models.CharField(max_length=300)),
                ("search_key", models.TextField()),
                (
                    "phrase",
                    models.CharField(
                        blank=True,
                        help_text="Such as “a comedy” for Comedy. Empty means the value itself.",
                        max_length=300,
                        verbose_name="In a question",
                    ),
                ),
                ("asked", models.BooleanField(default=True, verbose_name="May be asked")),
                (
                    "catalog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.catalog"
                    ),
                ),
                (
                    "facet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attributes", to="catalog.facet"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField(default=0)),
                ("external_id", models.CharField(max_length=200)),
                ("withheld", models.BooleanField(default=False)),
                (
                    "catalog",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.catalog",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField()),
                ("title", models.CharField(max_length=500)),
                ("search_key", models.TextField()),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("image", models.CharField(blank=True, max_length=2000)),
                ("description", models.TextField(blank=True)),
                (
                    "availability",
                    models.CharField(
                        choices=[
                            ("shown", "Shown"),
                            ("hidden", "Hidden in the source"),
                            ("sold-out", "Sold out"),
                            ("missing", "Missing from the last file"),
                            ("deleted", "Deleted"),
                        ],
                        default="shown",
                        max_length=10,
                    ),
                ),
                ("attributes", models.JSONField(default=list)),
                ("numbers", models.JSONField(default=dict)),
                (
                    "catalog",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.catalog",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="catalog.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField(default=0)),
                ("external_id", models.CharField(max_length=200)),
                (
                    "pseudonym",
                    models.CharField(db_index=True, default=conversations.catalog.models.new_pseudonym, max_length=10),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "catalog",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.catalog",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField()),
                ("value", models.FloatField(null=True)),
                (
                    "reaction",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("chosen", "This is it"),
                            ("like", "Liked"),
                            ("seen", "Seen it"),
                            ("dislike", "Disliked"),
                        ],
                        max_length=10,
                    ),
                ),
                ("timestamp", models.BigIntegerField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="catalog.item"
                    ),
                ),
                (
                    "profile",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="catalog.profile",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="facet",
            constraint=models.UniqueConstraint(fields=("catalog", "name"), name="one_facet"),
        ),
        migrations.AddConstraint(
            model_name="attribute",
            constraint=models.UniqueConstraint(fields=("facet", "value"), name="one_attribute"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("withheld", True)), fields=["catalog"], name="withheld_items"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("catalog", "external_id"), name="one_item"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["catalog", "since"], name="catalog_lis_catalog_6f571a_idx"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["catalog", "item"], name="catalog_lis_catalog_b56f7d_idx"),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.UniqueConstraint(fields=("item", "since"), name="one_listing"),
        ),
        migrations.AddConstraint(
            model_name="profile",
            constraint=models.UniqueConstraint(fields=("catalog", "external_id"), name="one_profile"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(fields=("profile", "item", "since"), name="one_rating"),
        ),
    ]
