"""JSON and JSONL files, whose records may be regweb's, doccano's or Label Studio's."""

import re
from collections.abc import Callable, Iterator

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import doccano, jsonl, label_studio
from reg_core.formats.base import Items, attempt
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import File
from reg_core.records import Record

# A list, or one object laid out over several lines.
_ONE_DOCUMENT = re.compile(r"\s*(\[|\{[ \t]*[\r\n])")


def read(file: File, format: str | None, annotator: Callable[[], str]) -> Items:
    """Without a format, each record's keys say whose it is. `annotator` is asked only about doccano's records."""

    def read_record(record: object) -> Iterator[Text | str]:
        if not isinstance(record, dict):
            raise InputError("a text must be a JSON object")
        match format or _format_of(record):
            case "doccano":
                return doccano.read_record(record, annotator())
            case "label-studio":
                return label_studio.read_record(record)
        return jsonl.read_record(record)

    def read_line(line: str) -> Iterator[Text | str]:
        return read_record(parse_json(line.lstrip("\ufeff"), _number))

    text = file.text()
    if not text.strip():
        raise InputError("the file is empty")
    if _ONE_DOCUMENT.match(text):
        document = parse_json(text, _number)
        for number, record in file.track(document if isinstance(document, list) else [document]):
            yield from attempt(f"{file.name}, entry {number}", read_record, record)
        return
    for number, line in file.track(re.split(r"\r\n?|\n", text)):
        if line.strip():
            yield from attempt(f"{file.name}, line {number}", read_line, line)


def _number(written: str) -> int | float:
    """pandas and R write a whole offset as 5.0."""
    number = float(written)
    return int(number) if number.is_integer() else number


def _format_of(record: Record) -> str:
    if "body" in record or "mentions" in record:
        return "jsonl"
    if isinstance(record.get("data"), dict):
        return "label-studio"
    return "doccano" if "text" in record or "data" in record else "jsonl"
