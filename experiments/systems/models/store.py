"""A project's models: adding, storing, loading and deleting them."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from django.contrib.auth.models import User

from annotate.base import handout, jobs
from annotate.base.storage import store_folder, stored_folder
from annotate.models import Job, Project
from experiments.chat import chat_for
from experiments.models.runs import TrainedModel
from experiments.systems.files import TEMPORARY_PARTS, discard, replace_part
from experiments.systems.names import clean_name, new_name
from experiments.systems.outputs.store import forget_scores, require_unused
from reg_core.errors import InputError
from reg_core.systems import Model, load_model, read_model_info
from reg_core.systems.llm import LanguageModel


def add_model(project: Project, name: str, stem: str, **fields: Any) -> TrainedModel:
    """A model that is not ready yet, but holds its name. It replaces a failed attempt that has nothing to resume."""
    failed = project.trained_models.filter(folder="", checkpoint="", job__state=Job.State.FAILED)
    if earlier := failed.filter(name=clean_name(name) if name.strip() else stem).first():
        delete_model(earlier)
    with handout.locked(project.pool_id):
        return project.trained_models.create(name=new_name(project, name, stem), **fields)


def start_for(
    model: TrainedModel,
    work: Callable[..., jobs.Outcome],
    label: str,
    user: User | None,
    queue: Literal["default", "training"] = "default",
    **arguments: Any,
) -> Job:
    """Start the job that makes the model ready."""
    job = jobs.start(work, label, model.project, user, queue, model_id=model.pk, **arguments)
    TrainedModel.objects.filter(pk=model.pk).update(job=job)
    return job


def find_model(model_id: int) -> TrainedModel:
    if model := TrainedModel.objects.select_related("project").filter(pk=model_id).first():
        return model
    raise InputError("the model has been deleted")


def keep_model(model: TrainedModel, folder: Path) -> None:
    info = read_model_info(folder)
    facts = {"system": info.system, "context": info.context, "text_count": len(info.texts)}
    TrainedModel.objects.filter(pk=model.pk).update(**facts)
    replace_part(model, "folder", store_folder(model.project, folder))
    for part in TEMPORARY_PARTS:
        replace_part(model, part, "")
    model.refresh_from_db()


def loaded(model: TrainedModel) -> Model:
    """For workers only, unless it is a language model: a neural one brings torch with it."""
    require_ready(model)
    return connected(_load(model.folder), model.project)


def connected(trained: Model, project: Project) -> Model:
    """A language model gets the operator's server and key, and the project's stored replies."""
    if not isinstance(trained.system, LanguageModel):
        return trained
    system, settings = copy(trained.system), trained.system.settings
    system.chat = chat_for(project, settings.url, settings.model, settings.parallel)
    return replace(trained, system=system)


def require_ready(model: TrainedModel) -> None:
    if not model.is_ready:
        raise InputError(f"“{model.name}” is not ready: its training or upload has not finished")


def delete_model(model: TrainedModel) -> None:
    """Its runs go with it. Studies that have opened keep the expressions that they took."""
    with handout.locked(model.project.pool_id):
        model = find_model(model.pk)
        for run in model.runs.all():
            require_unused(run)
        if model.job:
            jobs.stop(model.job)
        forget_scores(model.project)
        model.delete()
    discard(model.folder, *(getattr(model, part) for part in TEMPORARY_PARTS))


@lru_cache(maxsize=2)
def _load(stored: str) -> Model:
    """A stored folder never changes, so trying a model again does not read it again."""
    with stored_folder(stored) as folder:
        return load_model(folder)
