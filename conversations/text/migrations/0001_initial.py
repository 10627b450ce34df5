import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0008_example_requests"),
    ]

    operations = [
        migrations.CreateModel(
            name="TextModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField(unique=True)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("problem", models.TextField(blank=True)),
                ("tried_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Encoded",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("encoder", models.CharField(max_length=64)),
                ("generation", models.PositiveIntegerField()),
                (
                    "catalog",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.catalog"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ItemVector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField()),
                ("encoder", models.CharField(max_length=64)),
                ("digest", models.BigIntegerField()),
                ("vector", models.BinaryField()),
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
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.item"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["catalog", "id"], name="text_itemve_catalog_648761_idx"),
                    models.Index(fields=["catalog", "encoder", "since"], name="text_itemve_catalog_dac3dc_idx"),
                ],
            },
        ),
    ]
