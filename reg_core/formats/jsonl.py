"""regweb's own format, a line for each text. It holds everything."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields

from reg_core.corpus import Mention, Text
from reg_core.formats.base import VERSION, Losses, check_version, stable_id
from reg_core.formats.files import File
from reg_core.formats.span_tools import METADATA_KEYS, described
from reg_core.records import Record, read_text, text_record

_TEXT_KEYS = {"version", "roles", *(field.name for field in fields(Text))}
_MARK_KEYS = {field.name for field in fields(Mention)}
# Legal inside a JSON string, but scripts that use `splitlines` would break the line there.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def is_own(record: Record) -> bool:
    match record:
        case {"body": _} | {"mentions": _} | {"entities": [{"name": _}, *_]}:  # doccano calls its spans entities too
            return True
    return False


def read_record(record: Record, file: File) -> Iterator[Text | str]:
    check_version(record.get("version"))
    if "body" not in record and "text" in record:
        rest = {key: value for key, value in record.items() if key not in ("text", "meta")}
        if not isinstance(rest.get("id"), str) and not rest.get("title"):
            rest.pop("id", None)  # a number beside a bare text is some tool's row number, which other files share
        record = rest | described(record["text"], record.get("meta"), rest)
        record = {key: value for key, value in record.items() if key in _TEXT_KEYS or key.lower() not in METADATA_KEYS}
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
