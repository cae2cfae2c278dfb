"""Systems that run elsewhere: the slots for them to answer, and their output coming back."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from annotate import handout, jobs
from annotate.models import Job, Project
from annotate.storage import store_uploads, stored_folder
from experiments.models.runs import Run
from experiments.runs.addresses import comparison_url
from experiments.runs.files import discard
from experiments.runs.names import clean_name, new_name
from experiments.runs.running import SEE_SCORES, store_output
from experiments.runs.selections import Selection, find_selection
from experiments.runs.selectors import batches
from reg_core.corpus import EMPTY
from reg_core.errors import InputError
from reg_core.evaluation import parse_output, text_examples
from reg_core.evaluation.matching import one_line
from reg_core.formats.decoding import decode
from reg_core.formats.spreadsheet import csv_lines, read_rows
from reg_core.limits import MAX_COMMENT_LENGTH
from reg_core.options import shown_options
from reg_core.records import clean_string
from reg_core.slots import examples_of

_COLUMNS = ("line", "text", "slot", "name", "subdomain", "role", "profile", "before", "after", "options")
_SPREADSHEETS = (".csv", ".tsv", ".xlsx")


def slots_as_jsonl(selection: Selection) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) + "\n" for record in _slot_records(selection))


def slots_as_csv(selection: Selection) -> Iterator[str]:
    """With an empty column to fill in, so that the same file can come back as the output."""
    records = (record | {"options": " | ".join(record["options"])} for record in _slot_records(selection))
    return csv_lines([*_COLUMNS, "expression"], ([*record.values(), ""] for record in records))


def start_output_upload(
    project: Project, user: User | None, name: str, selection: Selection, upload: UploadedFile, encoding: str = "utf-8"
) -> Job:
    name = _uploadable_name(project, name)
    stored = store_uploads(project, [upload])
    label = f"Reading the output of {name}"
    return jobs.start(
        output_upload_job, label, project, user, name=name, texts=selection.key, stored=stored, encoding=encoding
    )


def output_upload_job(watch: jobs.Watch, name: str, texts: str, stored: str, encoding: str) -> jobs.Outcome:
    project = watch.project
    with stored_folder(stored) as folder:
        (path,) = folder.iterdir()
        run = add_output(project, name, texts, _read_lines(path, encoding))
    discard(stored)
    return jobs.Outcome(
        "The output is ready to score.", comparison_url("scores", project, [run], texts), action=SEE_SCORES
    )


def add_output(project: Project, name: str, texts: str, content: str) -> Run:
    """Store a line for each slot of the selection. A name that was uploaded before gains these texts."""
    parts = [(batch, text_examples(batch, options=True)) for batch in batches(find_selection(project, texts).texts())]
    output = parse_output(content, [example for _, examples in parts for example in examples], name)
    for number, prediction in enumerate(output.predictions, 1):
        clean_string(prediction.text, f"line {number:,}", MAX_COMMENT_LENGTH)
    with handout.locked(project.pool_id):
        run, _ = project.runs.get_or_create(name=_uploadable_name(project, name))
    remaining = iter(output.predictions)
    for batch, examples in parts:
        store_output(run, batch, examples, replace(output, predictions=[next(remaining) for _ in examples]))
    return run


def _uploadable_name(project: Project, name: str) -> str:
    name = clean_name(name)
    return name if project.runs.filter(name=name, model=None).exists() else new_name(project, name, "")


def _slot_records(selection: Selection) -> Iterator[dict[str, Any]]:
    """Nothing in them depends on the corpus's own expression: the options come in a fixed order."""
    line = 0
    for text in selection.texts():
        for number, (example, options) in enumerate(zip(examples_of(text), shown_options(text), strict=True), 1):
            line, slot = line + 1, example.slot
            place = (line, text.id, number, slot.name, slot.subdomain, slot.role)
            given = (slot.profile, slot.before, slot.after, [option.text or EMPTY for option in options])
            yield dict(zip(_COLUMNS, (*place, *given), strict=True))


def _read_lines(path: Path, encoding: str) -> str:
    if path.suffix.lower() not in _SPREADSHEETS:
        return decode(path.read_bytes(), encoding)
    return "".join(f"{one_line(expression)}\n" for expression in _filled_column(path, encoding))


def _filled_column(path: Path, encoding: str) -> Sequence[str]:
    """By the `line` column, since a spreadsheet may have been sorted."""
    rows = read_rows(path, ["line", "expression"], encoding=encoding)
    by_line = {row["line"]: row["expression"] for row in rows}
    lines = [str(number) for number in range(1, len(rows) + 1)]
    if missing := next((line for line in lines if line not in by_line), None):
        raise InputError(f"no row has {missing} in the column “line”; keep each row of the slots, once")
    if not any(by_line.values()):
        raise InputError("the column “expression” is empty")
    return [by_line[line] for line in lines]
