from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0011_preregistration"),
    ]

    operations = [
        migrations.AddField(
            model_name="importedresults",
            name="matched",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="importedresults",
            name="name",
            field=models.CharField(blank=True, max_length=50),
        ),
    ]
