import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboard", "0002_limits_in_gaps"),
        ("dialogue", "0004_drop_turns"),
    ]

    operations = [
        migrations.AddField(
            model_name="gap",
            name="alternatives",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="gap",
            name="others",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("topic", models.BigIntegerField(db_index=True)),
                ("text", models.TextField()),
                ("understood", models.TextField(blank=True)),
                ("search_key", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="wordings", to="dialogue.conversation"
                    ),
                ),
            ],
        ),
    ]
