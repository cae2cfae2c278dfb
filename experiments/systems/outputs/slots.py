"""The slots of some texts, as a file for a system that runs elsewhere to answer."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

from annotate.base import disk
from annotate.models import Project
from experiments.models.runs import SlotsDownload
from experiments.systems.selections import Selection
from experiments.versions.stored import slots_key
from reg_core.corpus import EMPTY, Text, outermost
from reg_core.formats.spreadsheet import csv_lines
from reg_core.options import shown_options
from reg_core.slots import examples_of

# The last is left blank, so that the same file can come back as the output.
_COLUMNS = (
    *("line", "text", "slot", "name", "subdomain", "role", "profile", "before", "after"),
    *("options", "slot_id", "expression"),
)
WITH_OPTIONS, WITHOUT_OPTIONS = "o", "n"  # how an id begins; the letter also keeps a spreadsheet from seeing a number


def slots_as_jsonl(selection: Selection, with_options: bool = True) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) + "\n" for record in _slot_records(selection, with_options))


def slots_as_csv(selection: Selection, with_options: bool = True) -> Iterator[str]:
    records = _slot_records(selection, with_options)
    rows = ([" | ".join(cell) if isinstance(cell, list) else cell for cell in each.values()] for each in records)
    return csv_lines(_columns(with_options), rows)


def slot_ids(project: Project, text: Text, with_options: bool) -> list[str]:
    """They change with the text's words, marks and options, so an answer cannot land on another slot."""
    digest = sha256(ascii([text.id, *slots_key(project, text, with_options)]).encode()).hexdigest()[:12]
    letter = WITH_OPTIONS if with_options else WITHOUT_OPTIONS
    return [f"{letter}{digest}-{number}" for number in range(1, len(outermost(text.mentions)) + 1)]


def is_as_downloaded(selection: Selection, texts: Iterable[Text]) -> bool | None:
    """Whether the slots are those of the last download, or None if there has been none."""
    last = SlotsDownload.objects.filter(project=selection.project, texts=selection.key).first()
    if last is None:
        return None
    ids = "".join(each for text in texts for each in slot_ids(selection.project, text, last.with_options))
    return sha256(ids.encode()).hexdigest() == last.digest


def _columns(with_options: bool) -> list[str]:
    return [column for column in _COLUMNS if with_options or column != "options"]


def _slot_records(selection: Selection, with_options: bool) -> Iterator[dict[str, Any]]:
    """The options hold the corpus's expression, in a fixed order. Nothing else in a record tells it."""
    project, columns, line, digest = selection.project, _columns(with_options), 0, sha256()
    for text in selection.texts():
        offered = shown_options(text, project.pronouns) if with_options else []
        ids = slot_ids(project, text, with_options)
        digest.update("".join(ids).encode())
        for index, example in enumerate(examples_of(text)):
            line, slot = line + 1, example.slot
            place = (line, text.id, index + 1, slot.name, slot.subdomain, slot.role)
            options = [[option.text or EMPTY for option in offered[index]]] if with_options else []
            cells = (*place, slot.profile, slot.before, slot.after, *options, ids[index], "")
            yield dict(zip(columns, cells, strict=True))
    with disk.unless_full():
        latest = {"with_options": with_options, "digest": digest.hexdigest()}
        SlotsDownload.objects.update_or_create(project=project, texts=selection.key, defaults=latest)
