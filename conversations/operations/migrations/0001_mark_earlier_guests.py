from django.db import migrations
from django.db.models import F


def mark_guests(apps, schema_editor) -> None:
    """Guests expire by having a source. Where the earlier ones came from is unknown, so each is a source alone."""
    profiles = apps.get_model("catalog", "Profile").objects
    profiles.filter(source="", external_id__regex=r"^visitor-[0-9a-f]{24}$").update(source=F("pseudonym"))


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_profile_source")]
    operations = [migrations.RunPython(mark_guests, migrations.RunPython.noop)]
