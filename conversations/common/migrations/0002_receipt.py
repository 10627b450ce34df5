from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("common", "0001_shared_cache"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("fingerprint", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("browser", models.CharField(db_index=True, max_length=64)),
                ("outcome", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
    ]
