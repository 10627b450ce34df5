from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0003_lessons"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="encoder",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
    ]
