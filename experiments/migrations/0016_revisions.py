from django.db import migrations, models

import experiments.models.studies


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0015_hints_of_the_builder"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="participant",
            name="participant_token",
        ),
        migrations.AddField(
            model_name="participant",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="study",
            name="revision",
            field=models.CharField(default=experiments.models.studies.new_revision, max_length=16),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("token", "study"), name="participant_token"),
        ),
    ]
