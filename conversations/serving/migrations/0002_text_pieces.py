import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("serving", "0001_initial"),
        ("training", "0004_version_encoder"),
    ]

    operations = [
        migrations.AddField(
            model_name="graphrecord",
            name="pieces",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="TextPiece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=40, unique=True)),
                ("content", models.BinaryField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="training.modelversion"
                    ),
                ),
            ],
        ),
    ]
