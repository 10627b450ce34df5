from django.db import migrations, models


def end_barred_sessions(apps, schema_editor) -> None:
    apps.get_model("accounts", "User").objects.filter(is_active=False).update(session_epoch=1)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField("user", "session_epoch", models.PositiveIntegerField(default=0, editable=False)),
        migrations.RunPython(end_barred_sessions, migrations.RunPython.noop),
    ]
