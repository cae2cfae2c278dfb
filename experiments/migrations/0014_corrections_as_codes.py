"""A researcher's corrections of forms become settled codes. Their digests stay as they were."""

from typing import Any

from django.db import migrations


def settle_corrections(apps: Any, schema_editor: Any) -> None:
    study, stimulus, typed_answer = (
        apps.get_model("experiments", name) for name in ("Study", "Stimulus", "TypedAnswer")
    )
    for each in study.objects.filter(kind="production"):
        each.kind_settings |= {"coders": 1, "coding_rule": "coder", "codes": []}
        each.save(update_fields=["kind_settings"])
        typed_answer.objects.bulk_create(
            (
                typed_answer(study=each, stimulus_id=pk, digest=digest, settled={"form": form})
                for pk, corrections in stimulus.objects.filter(study=each).values_list("pk", "text__coding")
                for digest, form in corrections.items()
            ),
            batch_size=500,
        )


class Migration(migrations.Migration):
    dependencies = [("experiments", "0013_coding")]

    operations = [
        migrations.RunPython(settle_corrections),
        migrations.RemoveField(model_name="studytext", name="coding"),
    ]
