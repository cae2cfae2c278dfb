"""JSON and JSONL files, whose records may be regweb's or another tool's."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import jsonl, span_tools
from reg_core.formats.base import Items, Problem, attempt
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import Batch, File, in_several, split_named
from reg_core.formats.json_stream import json_entries
from reg_core.records import Record

# A list, or one object laid out over several lines.
_ONE_DOCUMENT = re.compile(r"\s*(\[|\{[ \t]*[\r\n])")
_TOOLS: dict[str, tuple[Callable[[Record], bool], Callable[[Record, File], Iterator[Text | str]]]] = {
    "jsonl": (jsonl.is_own, jsonl.read_record),
    "label-studio": (span_tools.is_label_studio, span_tools.read_label_studio),
    "prodigy": (span_tools.is_prodigy, span_tools.read_prodigy),
    "doccano": (span_tools.is_doccano, span_tools.read_doccano),
}
SUFFIXES = (".jsonl", ".ndjson", ".json")


def detect(file: File) -> bool:
    return file.suffix in SUFFIXES


def read(file: File, find_annotator: bool = True) -> Items:
    """Unless the user named a tool, each record's keys say whose it is."""

    def read_record(record: object) -> Iterator[Text | str]:
        if not isinstance(record, dict):
            raise InputError("a text must be a JSON object")
        if file.language and not record.get("language"):  # before the marks' types are guessed from their words
            record = record | {"language": file.language}
        tool = _tool_of(record, file.batch.format)
        if tool == "doccano" and find_annotator and file.batch.once(_files_are_annotators):
            return span_tools.read_doccano(record, file, annotator=file.path.stem)
        return _TOOLS[tool][1](record, file)

    def read_line(line: str) -> Iterator[Text | str]:
        return read_record(parse_json(line.lstrip("\ufeff"), _number))

    if not (opening := next(filter(str.strip, file.chunks()), "")):
        raise InputError("the file is empty")
    if not _ONE_DOCUMENT.match(opening):
        for number, line in file.numbered_lines():
            if line.strip():
                yield from attempt(f"{file.name}, line {number}", read_line, line)
        return
    number = 0
    try:
        for number, record in enumerate(json_entries(_tracked_chunks(file), _number), 1):
            yield from attempt(f"{file.name}, entry {number}", read_record, record)
    except InputError as error:
        yield Problem(f"{file.name}, all after entry {number}" if number else file.name, str(error))


def _tracked_chunks(file: File) -> Iterator[str]:
    done = 0
    for chunk in file.chunks():
        yield chunk
        done += len(chunk)
        file.on_progress(min(done / max(file.size, 1), 1))


def _number(written: str) -> int | float:
    """pandas and R write a whole offset as 5.0."""
    number = float(written)
    return int(number) if number.is_integer() else number


def _tool_of(record: Record, named: str | None) -> str:
    if named in _TOOLS:
        return named
    return next((tool for tool, (is_own, _) in _TOOLS.items() if is_own(record)), "jsonl")


def _files_are_annotators(batch: Batch) -> bool:
    """doccano exports a file for each annotator, named after them, with the same texts in each."""
    files = [file for file in batch.files if (batch.format or detect(file)) and not split_named(file.path.stem)]
    return len(files) > 1 and in_several((text_id, file.path.stem) for file in files for text_id in _ids(file))


def _ids(file: File) -> list[str]:
    quiet = replace(file, on_progress=lambda share: None)
    with suppress(InputError):  # reported when the file's own turn comes
        return [item.id for item in read(quiet, find_annotator=False) if isinstance(item, Text)]
    return []
