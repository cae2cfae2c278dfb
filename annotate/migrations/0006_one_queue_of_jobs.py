from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# Release 0.1.0 stored a job under its function's dotted path.
NAMES = {
    "annotate.corpus.exporting.export_project": "export_project",
    "annotate.corpus.tasks.import_upload": "import_upload",
    "annotate.corpus.tasks.import_wikipedia": "import_wikipedia",
    "annotate.reports.store.refresh_report": "refresh_report",
    "annotate.reports.uploads.analyse_upload": "analyse_upload",
    "annotate.review.services.accept_unanimous": "accept_unanimous",
    "annotate.workbench.suggestions.train_detector": "train_detector",
    "experiments.runs.model_upload.model_upload_job": "upload_model",
    "experiments.runs.outside.output_upload_job": "upload_output",
    "experiments.runs.profiles.profiles_job": "fetch_profiles",
    "experiments.runs.running.running_job": "run_models",
    "experiments.runs.training.training_job": "train_model",
    "experiments.runs.trials.prediction_job": "try_prediction",
    "experiments.runs.trials.rewriting_job": "try_rewriting",
    "experiments.sample.views.build_sample": "create_sample",
}


def name_jobs(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for path, name in NAMES.items():
        apps.get_model("annotate", "Job").objects.filter(function=path).update(function=name)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_earlier_versions")]

    operations = [
        migrations.AddField("job", "started_at", models.DateTimeField(null=True)),
        migrations.RunPython(name_jobs, migrations.RunPython.noop),
        # The second queue held nothing but the ids of jobs.
        migrations.RunSQL("DROP TABLE IF EXISTS django_tasks_database_dbtaskresult", migrations.RunSQL.noop),
    ]
