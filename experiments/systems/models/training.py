"""Training a system on a project's gold, or on an uploaded corpus."""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import get_text_list

from annotate.base import jobs
from annotate.base.batching import batches
from annotate.base.storage import store_folder, store_uploads, stored_folder
from annotate.corpus.selectors import texts_of
from annotate.models import Job, Project
from experiments.models.runs import MAX_NAME_LENGTH, TrainedModel
from experiments.systems.files import find_folder, opened_upload, paths_hidden, replace_part
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run_on_held_out
from experiments.systems.models.store import add_model, find_model, keep_model, start_for
from experiments.systems.selections import answered_for_training, training_documents
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.evaluation.data import load_training, text_examples
from reg_core.evaluation.training import CHECKPOINT, train_folder
from reg_core.formats.webnlg import is_webnlg
from reg_core.slots import Example
from reg_core.systems import Progress
from reg_core.systems.base import OnProgress, ignore_progress
from reg_core.systems.registry import system_info
from reg_core.wording import count


def train(project: Project, choices: TrainingChoices) -> TrainedModel:
    """Train on the project's gold, in this process."""
    model = _plan(project, choices)
    _fit(model, uuid.uuid4().hex, ignore_progress, choices.answers_from)
    return model


def start_training(
    project: Project,
    user: User | None,
    choices: TrainingChoices,
    corpus: UploadedFile | None = None,
    embeddings: UploadedFile | None = None,
) -> Job:
    """Train on the training queue, and then run the model on the texts that training leaves out."""
    if embeddings and "embeddings" not in system_info(choices.system).settings:
        raise InputError(f"{choices.system} uses no word vectors; choose a system that does, or send none")
    model = _plan(project, choices, corpus)
    if corpus:
        replace_part(model, "upload", store_uploads(project, [corpus]))
    if embeddings:
        replace_part(model, "embeddings", store_uploads(project, [embeddings]))
    arguments: dict[str, Any] = {"token": uuid.uuid4().hex, "answers_from": list(choices.answers_from)}
    arguments |= {"encoding": choices.encoding, "free": choices.free}
    if model.asks_server:  # it only draws its examples
        return start_for(model, training_job, f"Setting up {model.name}", user, "default", **arguments)
    return start_for(model, training_job, f"Training {model.name}", user, "training", **arguments)


@jobs.named("train_model")
def training_job(
    attempt: jobs.Attempt,
    model_id: int,
    token: str,
    answers_from: Sequence[str] = (),
    encoding: str = "utf-8",
    free: bool = False,
) -> jobs.Outcome:
    model = find_model(model_id)
    if not model.is_ready:
        attempt.job.curve.clear()  # a resumed training reports its earlier epochs again
        _fit(model, token, partial(_show_progress, attempt, model), answers_from, encoding)
    outcome = (
        f"was trained on {count(model.text_count, 'text')}"
        if model.text_count and not model.asks_server
        else "is ready"
    )
    return run_on_held_out(attempt, model, f"“{model.name}” {outcome}.", free)


def _show_progress(attempt: jobs.Attempt, model: TrainedModel, now: Progress) -> None:
    """The curve has a point for each finished epoch."""
    has_epochs = "epochs" in system_info(model.system).settings
    attempt.progress(now.done, now.total, now.metrics, f"Epoch {len(attempt.job.curve) + 1}." if has_epochs else "")


def _plan(project: Project, choices: TrainingChoices, corpus: UploadedFile | None = None) -> TrainedModel:
    settings, declared = choices.settings(), system_info(choices.system)
    if choices.answers_from and not declared.learns_answers:
        raise InputError(f"{choices.system} cannot learn from participants’ answers; choose a system that can")
    for slug in choices.answers_from:
        if next(answered_for_training(project, slug, choices.answers_from), None) is None:
            raise InputError(
                f"the study “{slug}” has no answers to learn from: the test split and the texts of other studies "
                "are left out, so that they can be scored on"
            )
    if choices.split and (corpus or choices.answers_from):
        raise InputError("a drawn split has training references of its own, so choose no corpus or answers beside it")
    has_gold = training_documents(project, choices.split).exists()
    if declared.needs_data and not (corpus or has_gold or choices.answers_from):
        raise InputError("the project has no gold outside its test split and its studies; upload a corpus instead")
    gold = f"the split “{choices.split}”" if choices.split else "the project’s gold"
    sources = [str(corpus.name) if corpus else gold] if corpus or has_gold else []
    stem = f"{choices.system}-{choices.split.by}" if choices.split else choices.system
    sources += [f"the answers of the study “{slug}”" for slug in choices.answers_from]
    return add_model(
        project,
        choices.name,
        choices.stem[: MAX_NAME_LENGTH - 4] or stem,
        system=choices.system,
        context=choices.context,
        settings=settings,
        split=choices.split,
        source=f"Trained on {get_text_list(sources, 'and')}" if declared.needs_data else "Set up in this project",
    )


def _fit(
    model: TrainedModel, token: str, on_progress: OnProgress, answers_from: Sequence[str], encoding: str = "utf-8"
) -> None:
    settings, data = dict(model.settings), partial(_examples, model, answers_from, encoding)
    with _workspace(token) as workspace:
        out = workspace / "model"
        if model.embeddings:
            settings["embeddings"] = _fetch_embeddings(model, workspace)
        if "checkpoint" in system_info(model.system).settings:
            on_progress = _keeping_checkpoints(model, out / CHECKPOINT, on_progress)
        train_folder(model.system, data, out, context=model.context_kind, settings=settings, on_progress=on_progress)
        keep_model(model, out)


def _examples(
    model: TrainedModel, answers_from: Sequence[str], encoding: str, options: bool
) -> tuple[list[Example], list[Example]]:
    """For train and dev."""
    project = model.project

    def examples(texts: Iterable[Text]) -> list[Example]:
        return text_examples(texts, model.context_kind, options=options, pronouns=project.pronouns)

    if model.upload:
        with opened_upload(model.upload) as upload:
            data = find_folder(upload, lambda folder: (folder / "train").is_dir() or is_webnlg(folder))
            train, dev = load_training(data, model.context_kind, options=options, encoding=encoding)
    elif model.split:
        train, dev = [], []
        for batch in batches(texts_of(training_documents(project, model.split))):
            read = examples(batch)
            for part, kept in (("train", train), ("dev", dev)):
                kept += compress(read, chain.from_iterable(model.split.in_part(batch, part).values()))
    else:
        gold = training_documents(project)
        train, dev = (examples(texts_of(part)) for part in (gold.exclude(split="dev"), gold.filter(split="dev")))
    answered = (text for slug in answers_from for text in answered_for_training(project, slug, answers_from))
    return train + examples(answered), dev


@contextmanager
def _workspace(token: str) -> Iterator[Path]:
    """At the same path in every attempt: the vectors' path is a setting, and a checkpoint needs equal settings."""
    folder = Path(tempfile.gettempdir(), f"regweb-training-{token}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        with paths_hidden(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _fetch_embeddings(model: TrainedModel, workspace: Path) -> Path:
    with opened_upload(model.embeddings) as upload:
        files = [path for path in upload.rglob("*") if path.is_file()]
        if len(files) != 1:
            raise InputError(f"the zip of word vectors holds {len(files)} files; pack only the one to use")
        return Path(shutil.move(files[0], workspace / f"{files[0].stem}.txt"))


def _keeping_checkpoints(model: TrainedModel, folder: Path, on_progress: OnProgress) -> OnProgress:
    """Fetch the stored checkpoint, and store each new one, so that any worker can take the training up."""
    folder.mkdir(parents=True)
    if model.checkpoint:
        with stored_folder(model.checkpoint) as stored:
            shutil.copytree(stored, folder, dirs_exist_ok=True)
    kept = _stamps(folder)

    def keep(progress: Progress) -> None:
        nonlocal kept
        if progress.metrics and (stamps := _stamps(folder)) != kept:
            replace_part(model, "checkpoint", store_folder(model.project, folder))
            kept = stamps
        on_progress(progress)

    return keep


def _stamps(folder: Path) -> set[tuple[int, int]]:
    return {(status.st_ino, status.st_mtime_ns) for status in map(Path.stat, folder.iterdir())}
