"""JSON and JSONL files. Their records are another tool's, or regweb's own, which hold everything."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, replace

from reg_core.corpus import Mention, Text
from reg_core.errors import InputError
from reg_core.formats import span_tools
from reg_core.formats.base import VERSION, Items, Losses, Problem, attempt, check_version, stable_id
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import Batch, File, in_several, split_named
from reg_core.formats.json_stream import json_entries
from reg_core.records import Record, read_text, text_record

# A list, or one object laid out over several lines.
_ONE_DOCUMENT = re.compile(r"\s*(\[|\{[ \t]*[\r\n])")
_TEXT_KEYS = {"version", "roles", *(field.name for field in fields(Text))}
_MARK_KEYS = {field.name for field in fields(Mention)}
# Legal inside a JSON string, but scripts that use `splitlines` would break the line there.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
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


def _is_own(record: Record) -> bool:
    match record:
        case {"body": _} | {"mentions": _} | {"entities": [{"name": _}, *_]}:  # doccano calls its spans entities too
            return True
    return False


def _read_own(record: Record, file: File) -> Iterator[Text | str]:
    check_version(record.get("version"))
    if "body" not in record and "text" in record:
        rest = {key: value for key, value in record.items() if key not in ("text", "meta")}
        if not isinstance(rest.get("id"), str) and not rest.get("title"):
            rest.pop("id", None)  # a number beside a bare text is some tool's row number, which other files share
        record = rest | span_tools.described(record["text"], record.get("meta"), rest)
        record = {
            key: value
            for key, value in record.items()
            if key in _TEXT_KEYS or key.lower() not in span_tools.METADATA_KEYS
        }
    if record.get("id") in (None, ""):
        record = record | {"id": stable_id(str(record.get("title")), str(record.get("body")))}
    yield read_text(record, file.roles)
    unknown = {*record} - _TEXT_KEYS | {key for mark in record.get("mentions") or () for key in mark} - _MARK_KEYS
    for key in sorted(unknown):
        yield f"the key {key[:40]!r} was not read"


def write(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    for text in texts:
        line = json.dumps(text_record(text) | {"version": VERSION}, ensure_ascii=False)
        yield (line if line.isascii() else line.translate(_LINE_SEPARATORS)).encode() + b"\n"


_TOOLS: dict[str, tuple[Callable[[Record], bool], Callable[[Record, File], Iterator[Text | str]]]] = {
    "jsonl": (_is_own, _read_own),
    "label-studio": (span_tools.is_label_studio, span_tools.read_label_studio),
    "prodigy": (span_tools.is_prodigy, span_tools.read_prodigy),
    "doccano": (span_tools.is_doccano, span_tools.read_doccano),
}
