"""Taking in a model that `regweb train` made."""

import json
import tempfile
from pathlib import Path
from typing import get_args

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from annotate.base import jobs
from annotate.base.storage import store_uploads
from annotate.models import Job, Project
from experiments.models.runs import TrainedModel
from experiments.systems.files import find_folder, opened_upload, replace_part
from experiments.systems.models.running import run_on_held_out
from experiments.systems.models.store import add_model, connected, find_model, keep_model, start_for
from reg_core.errors import InputError
from reg_core.evaluation import output_record, run_model
from reg_core.roles import SUBJECT
from reg_core.slots import Context, Example, Slot
from reg_core.systems import Model, load_model, save_model
from reg_core.systems.model import MANIFEST

_PROBE = Example(Slot("Arle", "Arle", "The Arle is a river.", "", " rises in fens.", SUBJECT), "It", "pronoun")


def start_model_upload(project: Project, user: User | None, name: str, upload: UploadedFile) -> Job:
    model = add_model(project, name, "uploaded", source=f"Uploaded as {upload.name}")
    replace_part(model, "upload", store_uploads(project, [upload]))
    return start_for(model, model_upload_job, f"Reading {model.name}", user)


@jobs.named("upload_model")
def model_upload_job(attempt: jobs.Attempt, model_id: int) -> jobs.Outcome:
    model = find_model(model_id)
    if not model.is_ready:
        with opened_upload(model.upload) as upload:
            trained = _read(find_folder(upload, lambda folder: (folder / MANIFEST).is_file()), model.project)
        TrainedModel.objects.filter(pk=model.pk).update(settings=trained.info.settings)
        with tempfile.TemporaryDirectory() as scratch:  # saved anew, without whatever else the zip held
            save_model(trained, Path(scratch))
            keep_model(model, Path(scratch))
    return run_on_held_out(attempt, model, f"“{model.name}” is ready.")


def _read(folder: Path, project: Project) -> Model:
    """The model, once it has shown that it can answer a slot. A language model is asked nothing."""
    try:
        trained = connected(load_model(folder), project)
        probes = [] if trained.system.info.asks_server else [_PROBE]
        _check_storable([trained.info.settings, probes and output_record(run_model(trained, probes))])
        is_sound = trained.info.context in get_args(Context) and isinstance(trained.info.settings, dict)
    except InputError:
        raise
    except (OSError, AttributeError, LookupError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise InputError("the model is incomplete or damaged; zip the whole folder that `regweb train` wrote")
    return trained


def _check_storable(value: object) -> None:
    """Raises ValueError for NaN, NUL and lone surrogates, which PostgreSQL's JSON cannot hold."""
    if b"\\u0000" in json.dumps(value, ensure_ascii=False, allow_nan=False).encode():
        raise ValueError("NUL")
