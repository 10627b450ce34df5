import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainingSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "every_hours",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Never"), (1, "Hourly"), (24, "Daily"), (168, "Weekly")],
                        default=0,
                        help_text="Only when items or ratings have changed.",
                        verbose_name="Retrain by itself",
                    ),
                ),
                (
                    "dimensions",
                    models.PositiveSmallIntegerField(
                        default=128,
                        help_text="Of rfcr-plus's taste factors.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1024),
                        ],
                    ),
                ),
                (
                    "regularisation",
                    models.FloatField(
                        default=70.0,
                        help_text="More keeps taste closer to what is popular. It is lowered by itself for sparse ratings.",
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "sweeps",
                    models.PositiveSmallIntegerField(
                        default=8,
                        help_text="Passes over the ratings, for rfcr-plus.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "qmf_iterations",
                    models.PositiveSmallIntegerField(
                        default=100,
                        help_text="For rfcr.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30000),
                        ],
                        verbose_name="QMF iterations",
                    ),
                ),
                (
                    "catalog",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.catalog"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active", models.BooleanField(default=False)),
                ("activated_at", models.DateTimeField(null=True)),
                ("held_back", models.CharField(blank=True, max_length=300)),
                ("finite", models.BooleanField(default=True)),
                ("damage", models.CharField(blank=True, max_length=300)),
                ("pruned", models.BooleanField(default=False)),
                ("folder", models.CharField(max_length=200)),
                ("checksums", models.JSONField()),
                ("strategies", models.JSONField()),
                ("settings", models.JSONField()),
                ("generation", models.PositiveIntegerField()),
                ("item_count", models.PositiveIntegerField()),
                ("rating_count", models.PositiveIntegerField()),
                ("score", models.FloatField(null=True)),
                ("score_margin", models.FloatField(null=True)),
                ("device", models.CharField(max_length=100)),
                (
                    "catalog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="catalog.catalog"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [
                    models.UniqueConstraint(fields=("catalog", "number"), name="one_version"),
                    models.UniqueConstraint(
                        condition=models.Q(("active", True)), fields=("catalog",), name="one_active_version"
                    ),
                ],
            },
        ),
    ]
