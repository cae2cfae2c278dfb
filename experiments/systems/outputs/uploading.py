"""Taking in the output of a system that ran elsewhere."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from annotate.base import handout, jobs
from annotate.base.batching import batches
from annotate.base.forms import is_small
from annotate.base.storage import store_uploads, stored_folder
from annotate.models import Job, Project
from experiments.models.runs import Run, RunText
from experiments.systems.files import discard
from experiments.systems.names import clean_name, new_name
from experiments.systems.outputs.matching import Matched, match_answers, slot_count
from experiments.systems.outputs.reading import Answer, read_answers
from experiments.systems.outputs.store import output_rows, save_rows
from experiments.systems.selections import SEE_SCORES, Selection, find_selection
from experiments.versions.stored import stored_outputs
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.evaluation import text_examples
from reg_core.evaluation.outputs import output_of
from reg_core.wording import count

TASKS = {"chose": True, "generated": False}  # each with whether the system saw options

# Within both, a file is also read during the request, so that a mistake shows on its form.
_FEW_TEXTS = 500
_SMALL_FILE = 2 * 1024**2


@dataclass(frozen=True)
class Upload:
    name: str
    texts: str
    task: str = ""  # one of TASKS, or blank to go by the slots' ids
    overwrite: bool = False
    order: str = ""  # one of ORDERS, for lines without ids


def start_output_upload(
    project: Project, user: User | None, upload: Upload, file: UploadedFile, encoding: str = "utf-8"
) -> Job:
    upload = replace(upload, name=_uploadable_name(project, upload.name))
    selection = find_selection(project, upload.texts)
    if selection.size <= _FEW_TEXTS and is_small(file, _SMALL_FILE):
        _replaced_rows(project, upload, _read(selection, file.name or "", file.read(), encoding, upload.order))
        file.seek(0)
    stored, label = store_uploads(project, [file]), f"Reading the output of {upload.name}"
    return jobs.start(output_upload_job, label, project, user, stored=stored, encoding=encoding, **asdict(upload))


@jobs.named("upload_output")
def output_upload_job(
    attempt: jobs.Attempt,
    name: str,
    texts: str,
    stored: str,
    encoding: str,
    task: str = "",
    overwrite: bool = False,
    order: str = "",
) -> jobs.Outcome:
    project, selection = attempt.project, find_selection(attempt.project, texts)
    with stored_folder(stored) as folder:
        (path,) = folder.iterdir()
        matched = _read(selection, path.name, path.read_bytes(), encoding, order)
    run, notes = _store(project, Upload(name, texts, task, overwrite), matched)
    discard(stored)
    summary = f"Stored the output of “{run.name}” for {count(len(matched.answered), 'text')}."
    return jobs.Outcome(summary, selection.url("scores", [run]), notes, action=SEE_SCORES)


def add_output(project: Project, upload: Upload, answers: Sequence[Answer]) -> tuple[Run, list[str]]:
    """The run, and notes for its sender. A name that was uploaded before gains these texts."""
    selection = find_selection(project, upload.texts)
    return _store(project, upload, match_answers(selection, list(selection.texts()), answers, upload.order))


def _read(selection: Selection, file_name: str, data: bytes, encoding: str, order: str) -> Matched:
    texts = list(selection.texts())
    return match_answers(selection, texts, read_answers(file_name, data, slot_count(texts), encoding), order)


def _store(project: Project, upload: Upload, matched: Matched) -> tuple[Run, list[str]]:
    had_options = TASKS.get(upload.task, matched.had_options)
    rows = [row for batch in batches(matched.answered) for row in _rows(project, upload, batch, had_options)]
    with handout.locked(project.pool_id):
        replaced = _replaced_rows(project, upload, matched)
        run, _ = project.runs.get_or_create(name=_uploadable_name(project, upload.name))
        for batch in batches(replaced):
            RunText.objects.filter(pk__in=batch).delete()
        save_rows(run, rows)
    notes = list(matched.notes)
    expressions = [answer.expression for _, answers in matched.answered for answer in answers]
    if blank := expressions.count(""):
        notes.append(f"Blank expressions were read as non-realised: {blank:,} of {len(expressions):,}.")
    if replaced:
        notes.append(f"Replaced its earlier output for {count(len(replaced), 'text')}.")
    return run, notes


def _rows(
    project: Project, upload: Upload, answered: Sequence[tuple[Text, list[Answer]]], had_options: bool | None
) -> list[RunText]:
    texts, answers = [text for text, _ in answered], [answer for _, own in answered for answer in own]
    examples = text_examples(texts, options=True, pronouns=project.pronouns)
    output = output_of([answer.expression for answer in answers], examples, upload.name)
    pairs = zip(output.predictions, answers, strict=True)
    predictions = [replace(prediction, probabilities=dict(answer.probabilities)) for prediction, answer in pairs]
    return output_rows(project, texts, examples, replace(output, predictions=predictions, had_options=had_options))


def _replaced_rows(project: Project, upload: Upload, matched: Matched) -> list[int]:
    """What the run has for these slots already, which only `overwrite` may replace."""
    run = project.runs.filter(name=clean_name(upload.name), model=None).first()
    if run is None:
        return []
    texts = (text for text, _ in matched.answered)
    rows = [row.pk for batch in batches(texts) for row in stored_outputs([run], batch)[0].values()]
    if rows and not upload.overwrite:
        raise InputError(
            f"“{run.name}” already has output for {len(rows):,} of these texts; "
            "choose another name, or say that it is to be replaced"
        )
    return rows


def _uploadable_name(project: Project, name: str) -> str:
    name = clean_name(name)
    return name if project.runs.filter(name=name, model=None).exists() else new_name(project, name, "")
