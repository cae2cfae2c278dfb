import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0014_corrections_as_codes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="study",
            name="between",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Each person meets only one level of these.",
                verbose_name="Between participants",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="comprehension_question",
            field=models.TextField(blank=True, max_length=20000, verbose_name="Its question"),
        ),
        migrations.AlterField(
            model_name="study",
            name="exclude_studies",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="It goes by platform ID, so both studies need Prolific, SONA or an ID parameter.",
                verbose_name="Turn away those who took",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="factors",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The columns that make up the conditions. Each person then gets one version of every item.",
                verbose_name="Factors",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="id_parameter",
            field=models.SlugField(
                blank=True,
                db_index=False,
                help_text="For another platform: the part of the link that holds a participant’s ID.",
                verbose_name="ID parameter",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="language",
            field=models.CharField(
                blank=True,
                default="en",
                help_text="Of participants’ pages. The wording that you have not edited follows it.",
                max_length=35,
                verbose_name="Language",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="questions",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="They come at the end, and may be left unanswered.",
                verbose_name="Questions about the participant",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="screening",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="They come after consent, before a place is held.",
                verbose_name="Screening questions",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="wanted_participants",
            field=models.IntegerField(
                default=0,
                help_text="How many should finish. Or leave it empty, and give the number below.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="Participants",
            ),
        ),
    ]
