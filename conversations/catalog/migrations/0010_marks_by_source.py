from django.db import migrations, models


def keep_sources_apart(apps, schema_editor):
    marks = apps.get_model("catalog", "Mark").objects
    marks.filter(source="inference", present=False).delete()
    marks.filter(source="inference").update(inferred=True)
    for present in (True, False):
        marks.filter(source="owner", present=present).update(corrected=present, in_file=not present)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0009_own_questions")]

    operations = [
        migrations.AddField("mark", "in_file", models.BooleanField(default=False)),
        migrations.AddField("mark", "inferred", models.BooleanField(default=False)),
        migrations.AddField("mark", "corrected", models.BooleanField(blank=True, null=True)),
        migrations.AddField("mark", "upheld", models.BooleanField(default=False)),
        migrations.RunPython(keep_sources_apart),
        migrations.RemoveField("mark", "present"),
        migrations.RemoveField("mark", "source"),
    ]
