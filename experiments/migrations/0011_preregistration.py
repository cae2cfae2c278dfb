from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0010_stored_sequences"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="preregistration",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="study",
            name="primary",
            field=models.JSONField(blank=True, default=dict, verbose_name="Primary comparison"),
        ),
    ]
