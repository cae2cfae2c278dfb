import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rejoin_studies(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """A text that was deleted and imported again had left its studies. An uploaded table's items have no slots."""
    alias = editor.connection.alias
    documents = apps.get_model("annotate", "Document").objects.using(alias)
    sampled = apps.get_model("experiments", "StudyText").objects.using(alias)
    for study, project in apps.get_model("experiments", "Study").objects.using(alias).values_list("pk", "project"):
        same = documents.filter(project=project, text_id=models.OuterRef("text_id")).values("pk")
        sampled.filter(study=study, document=None, slots__gt=0).update(document=models.Subquery(same))


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0005_earlier_versions"),
        ("experiments", "0008_judges"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedText",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text_id", models.TextField()),
                ("words", models.CharField(max_length=16)),
                ("split", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deleted_texts", to="annotate.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReferenceSplit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "by",
                    models.CharField(
                        choices=[("entity", "Entity-separated"), ("random", "Random"), ("mixed", "Seen and unseen")],
                        max_length=6,
                    ),
                ),
                ("seed", models.PositiveBigIntegerField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reference_splits",
                        to="annotate.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="split",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="trained_models",
                to="experiments.referencesplit",
            ),
        ),
        migrations.CreateModel(
            name="SplitText",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text_id", models.TextField()),
                ("parts", models.TextField()),
                (
                    "split",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="experiments.referencesplit",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="referencesplit",
            constraint=models.UniqueConstraint(fields=("project", "by", "seed"), name="reference_split_once"),
        ),
        migrations.AddConstraint(
            model_name="splittext",
            constraint=models.UniqueConstraint(fields=("split", "text_id"), name="split_text_once"),
        ),
        migrations.RunPython(rejoin_studies, migrations.RunPython.noop),
    ]
