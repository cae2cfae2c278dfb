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

_ReadRecord = Callable[[Record], Iterator[Text | str]]
# A list, or one object laid out over several lines.
_ONE_DOCUMENT = re.compile(r"\s*(\[|\{[ \t]*[\r\n])")


def read(file: File, read_record: _ReadRecord | None = None) -> Items:
    """Without `read_record`, each record's keys say whose it is."""
    text = file.text()
    if _ONE_DOCUMENT.match(text):
        document = parse_json(text)
        for number, record in file.track(document if isinstance(document, list) else [document]):
            yield from attempt(f"{file.name}, entry {number}", _read_record, record, read_record)
        return
    for number, line in file.track(re.split(r"\r\n?|\n", text)):
        if line.strip():
            yield from attempt(f"{file.name}, line {number}", _read_line, line, read_record)


def _read_line(line: str, read_record: _ReadRecord | None) -> Iterator[Text | str]:
    return _read_record(parse_json(line.lstrip("\ufeff")), read_record)


def _read_record(record: object, read_record: _ReadRecord | None) -> Iterator[Text | str]:
    if not isinstance(record, dict):
        raise InputError("a text must be a JSON object")
    return (read_record or _reader_for(record))(record)


def _reader_for(record: Record) -> _ReadRecord:
    if "body" in record or "mentions" in record:
        return jsonl.read_record
    if isinstance(record.get("data"), dict):
        return label_studio.read_record
    return doccano.read_record if "text" in record or "data" in record else jsonl.read_record
