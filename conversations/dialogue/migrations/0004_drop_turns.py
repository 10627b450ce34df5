from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("dialogue", "0003_turns_become_events")]

    operations = [migrations.DeleteModel("Turn"), migrations.RemoveField("startinghistory", "excluded")]
