"""doccano's JSONL: `text`, and `label` as `[[start, end, name]]` in UTF-16 units."""

from collections.abc import Iterator
from typing import Any

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.spans import described, from_utf16, marked_text
from reg_core.records import Record


def read_record(record: Record, annotator: str = "") -> Iterator[Text | str]:
    # A number for an id is doccano's own row number, which two projects' exports would share.
    metadata = {key: value for key, value in record.items() if key != "id" or isinstance(value, str)}
    text = described(record.get("text", record.get("data")), {"annotator": annotator}, record.get("meta"), metadata)
    labels = record.get("label") or record.get("labels") or record.get("entities") or []
    if not isinstance(labels, list):
        raise InputError("the label must be a list of [start, end, name]")
    offsets, spans = from_utf16(text["body"]), []
    for start, end, name in map(_span, labels):
        if start in offsets and end in offsets:
            spans.append({"start": offsets[start], "end": offsets[end], "label": name})
        else:
            yield f"a mark was left out: {start}–{end} does not fit the text, counted in UTF-16 units"
    for key in ("relations", "Comments", "cats", "annotations"):
        if record.get(key):
            yield f"doccano's {key.lower()} were not read"
    yield from marked_text(text, spans)


def _span(label: Any) -> tuple[int, int, str]:
    match label:
        case [int(start), int(end), str(name)]:
            return start, end, name
        case {"start_offset": int(start), "end_offset": int(end), "label": str(name)}:
            return start, end, name
        case {"start": _, "labels": _}:
            raise InputError("this is Label Studio's JSON-MIN, which is not read; export as JSON")
    raise InputError(f"{ascii(label)[:40]} is no span; a label is [start, end, name]")
