from typing import Any

from django.db import migrations, models

from conversations.catalog.released_wording import own_wording


def forget_default_wording(apps: Any, schema_editor: Any) -> None:
    for facet in apps.get_model("catalog", "Facet").objects.all():
        facet.question, facet.prompt = own_wording(facet.name, facet.question), own_wording(facet.name, facet.prompt)
        facet.save(update_fields=["question", "prompt"])


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0010_marks_by_source"),
    ]

    operations = [
        migrations.AddField(
            model_name="facet",
            name="grouping",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="facet",
            name="label",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="As it would stand inside a sentence, such as “operating system”. Files and the API keep its name.",
                max_length=100,
                verbose_name="What visitors call it",
            ),
        ),
        migrations.AlterField(
            model_name="facet",
            name="prompt",
            field=models.CharField(
                blank=True,
                help_text="Leave it empty for the usual wording.",
                max_length=200,
                verbose_name="Heading of a choice screen",
            ),
        ),
        migrations.AlterField(
            model_name="facet",
            name="question",
            field=models.CharField(
                blank=True,
                help_text="{value} stands for the attribute. Leave it empty for the usual wording.",
                max_length=200,
                verbose_name="Yes/no question",
            ),
        ),
        migrations.RunPython(forget_default_wording),
    ]
