from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models.functions import Cast, Concat


def mark_visitors(apps: Apps, schema_editor: object) -> None:
    """Their addresses were not kept, so each is a source of its own."""
    visitors = apps.get_model("catalog", "Profile").objects.filter(external_id__regex=r"^visitor-[0-9a-f]{24}$")
    visitors.update(source=Concat(models.Value("#"), Cast("pk", models.CharField())))


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]

    operations = [
        migrations.AddField("profile", "source", models.CharField(blank=True, db_default="", max_length=20)),
        migrations.RunPython(mark_visitors, migrations.RunPython.noop),
    ]
