import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("dialogue", "0001_initial")]

    operations = [
        migrations.RenameModel("Background", "StartingHistory"),
        migrations.AlterField(
            "startinghistory",
            "conversation",
            models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="starting_history",
                serialize=False,
                to="dialogue.conversation",
            ),
        ),
        migrations.RenameModel("Feedback", "ReplacedRating"),
        migrations.AlterField(
            "replacedrating",
            "conversation",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="dialogue.conversation",
            ),
        ),
        migrations.CreateModel(
            "StoredEvent",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="dialogue.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [models.UniqueConstraint(fields=("conversation", "number"), name="one_event")],
            },
        ),
    ]
