"""The JSON of doccano, Prodigy and Label Studio: a text, labelled spans, and perhaps links between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from reg_core import limits
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import stable_id
from reg_core.formats.chains import Link, Span, marked_text
from reg_core.formats.files import File
from reg_core.records import Record, read_text

METADATA_KEYS = ("title", "subdomain", "source", "split", "profile", "annotator", "id", "language")

_CODE_POINTS, _UTF16 = "code points", "UTF-16 units"
_TITLE_WORDS = 6
_WORD_OR_SIGN = re.compile(r"\w+|\S")
_DOCCANO_SPANS = ("label", "labels", "entities")
_ADDRESS = re.compile(r"\s*(\w[\w-]*://|/data/)\S+\s*")


def described(body: object, *sources: object) -> Record:
    """A text's fields from another tool's metadata. Without a title, its first words stand in."""
    if not isinstance(body, str):
        raise InputError("the text is missing")
    if not body.strip():
        raise InputError("the text is empty")
    if len(body) > limits.MAX_TEXT_LENGTH:
        raise InputError(f"the body has {len(body):,} characters, and the limit is {limits.MAX_TEXT_LENGTH:,}")
    given = {str(key).lower(): value for source in sources if isinstance(source, dict) for key, value in source.items()}
    record = {key: str(given[key]) for key in METADATA_KEYS if given.get(key) not in (None, "")}
    title = record.get("title") or " ".join(body.split()[:_TITLE_WORDS])[: limits.MAX_NAME_LENGTH]
    return {"id": stable_id(title, body), "title": title, "body": body} | record


def from_utf16(body: str) -> dict[int, int]:
    """The code-point offset at each UTF-16 offset. The middle of an emoji has none."""
    units = accumulate((1 + (character > "\uffff") for character in body), initial=0)
    return {unit: offset for offset, unit in enumerate(units)}


def same_words(first: str, second: str) -> bool:
    return first.split() == second.split()


def is_doccano(record: Record) -> bool:
    return any(key in record for key in (*_DOCCANO_SPANS, "Comments", "cats", "annotations", "data"))


def read_doccano(record: Record, file: File, annotator: str = "") -> Iterator[Text | str]:
    """`label` is `[[start, end, name]]`. A project with links has `entities` and `relations` instead."""
    labels: object = next(filter(None, map(record.get, _DOCCANO_SPANS)), [])
    if not isinstance(labels, list):
        raise InputError("the label must be a list of [start, end, name]")
    if annotator and not labels:
        # doccano writes every text into each member's file, whether or not they ever opened it.
        yield f"a text without labels was not counted as {annotator}’s annotation, as they may never have opened it"
        annotator = ""
    # A number for an id is doccano's own row number, which two projects' exports would share.
    metadata = {key: value for key, value in record.items() if key != "id" or isinstance(value, str)}
    text = described(record.get("text", record.get("data")), {"annotator": annotator}, record.get("meta"), metadata)
    for key, value in record.items():
        if value and isinstance(value, list) and value is not labels and key != "relations":
            yield f"doccano's {key.lower()[:40]} were not read"
    links = [
        Link(str(link.get("from_id")), str(link.get("to_id")), str(link.get("type") or ""))
        for link in _objects(record.get("relations"))
    ]
    yield from _text_with_spans(text, [_span(label) for label in labels], links, file, _UTF16)


def is_prodigy(record: Record) -> bool:
    return "spans" in record or "_task_hash" in record


def read_prodigy(task: Record, file: File) -> Iterator[Text | str]:
    annotator = task.get("_annotator_id") or task.get("_session_id")
    text = described(task.get("text"), {"annotator": annotator}, task.get("meta"), task)
    if (answer := task.get("answer", "accept")) != "accept":
        yield f"the marks of a task with the answer {ascii(answer)[:40]} were left out"
        yield read_text(text | {"annotator": ""})
        return
    spans, links = [_span(span) for span in _objects(task.get("spans"))], []
    for link in _objects(task.get("relations")):  # which may join words that are among no spans
        head, child = _span(link.get("head_span")), _span(link.get("child_span"))
        links.append(Link(head.get("id", ""), child.get("id", ""), str(link.get("label") or "")))
        spans += [end | {"label": ""} for end in (head, child) if links[-1].is_coreference]
    yield from _text_with_spans(text, spans, links, file, _CODE_POINTS)


def _span(span: Any) -> Record:
    match span:
        case [int(start), int(end), str(label)]:
            return {"start": start, "end": end, "label": label}
        case {"start_offset": int(start), "end_offset": int(end)} | {"start": int(start), "end": int(end)}:
            name = str(span.get("id", f"{start}-{end}"))
            return {"start": start, "end": end, "label": span.get("label") or "", "id": name, "text": span.get("text")}
    raise InputError(f"{ascii(span)[:40]} is no span, which needs a start, an end and a label")


def is_label_studio(record: Record) -> bool:
    return isinstance(record.get("data"), dict) or "annotation_id" in record or any(map(_holds_spans, record.values()))


def read_label_studio(task: Record, file: File) -> Iterator[Text | str]:
    """A text for each annotation, from JSON or JSON-MIN. The project's configuration names the keys of both."""
    data, annotations = _as_task(task)
    text = described(_body(data, annotations), {"language": task.get("language")}, data)
    if task.get("predictions"):
        yield "Label Studio's predictions were not read"
    latest: dict[str, Record] = {}
    for number, annotation in enumerate(annotations, 1):
        if annotation.get("was_cancelled"):
            yield "a cancelled annotation was left out"
            continue
        annotator = _annotator(annotation.get("completed_by"), number)
        if annotator in latest:
            yield f"{annotator} annotated the text twice, and the earlier annotation was left out"
        latest[annotator] = annotation
    if not latest:
        yield read_text(text)
    for annotator, annotation in latest.items():
        yield from _read_annotation(text | {"annotator": annotator}, _objects(annotation.get("result")), file)


def _as_task(task: Record) -> tuple[Record, list[Record]]:
    """The task's fields and its annotations, from either export."""
    if isinstance(task.get("data"), dict):
        return task["data"], _objects(task.get("annotations") or task.get("completions"))
    data = {key: value for key, value in task.items() if key not in ("id", "annotator", "created_at", "updated_at")}
    results = [{"value": span} for spans in filter(_holds_spans, task.values()) for span in spans]
    annotated = results or task.get("annotation_id")
    return data, [{"completed_by": task.get("annotator"), "result": results}] if annotated else []


def _holds_spans(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(span, dict) and {"start", "labels"} <= {*span} for span in value)


def _body(data: Record, annotations: list[Record]) -> object:
    """The field called text or body, or else the only one that holds all the words which the spans quote."""
    keys = [key for key in ("text", "body") if key in data][:1]
    if not keys:
        values = [result.get("value") for annotation in annotations for result in _objects(annotation.get("result"))]
        quotes = [value["text"] for value in values if isinstance(value, dict) and isinstance(value.get("text"), str)]
        fields = [key for key, value in data.items() if isinstance(value, str) and key.lower() not in METADATA_KEYS]
        keys = [key for key in fields if all(quote in data[key] for quote in quotes)] or fields
    if len(keys) > 1:
        raise InputError(f"the text may be in any of the fields {', '.join(keys)[:80]}; call the right one text")
    body = data[keys[0]] if keys else None
    if isinstance(body, str) and _ADDRESS.fullmatch(body):
        raise InputError(
            f"the export holds a link, {body.strip()[:80]}, and not the text; put each file's text in its place"
        )
    return body


def _read_annotation(text: Record, results: list[Record], file: File) -> Iterator[Text | str]:
    spans, links = [], []
    for result in results:
        match result:
            case {"value": {"start": int(), "end": int(), "labels": [*labels]} as value} if labels:
                spans += [value | {"label": label, "id": str(result.get("id", ""))} for label in labels]
            case {"value": {"start": _, "end": _, "labels": _}}:
                yield "a mark was left out: it needs a label, and whole numbers for its start and end"
            case {"from_id": source, "to_id": target}:
                labels = result["labels"] if isinstance(result.get("labels"), list) else []
                links += [Link(str(source), str(target), str(label)) for label in labels or [""]]
            case _:
                yield f"results of the type {str(result.get('type'))[:40]!r} were not read"
    yield from _text_with_spans(text, spans, links, file, _CODE_POINTS)


def _annotator(person: Any, number: int) -> str:
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    if isinstance(person, str) and person.strip():
        return person
    return f"annotator-{person}" if isinstance(person, int) else f"annotation-{number}"


def _objects(value: object) -> list[Record]:
    if value is not None and not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise InputError("annotations, spans and relations must be lists of JSON objects")
    return value or []


def _text_with_spans(
    record: Record, spans: Sequence[Record], links: Sequence[Link], file: File, usual_unit: str
) -> Iterator[Text | str]:
    """As `marked_text`, for a tool whose versions count offsets in code points or in UTF-16 units.

    The two differ only after an emoji or the like. The unit taken is the one that fits the words which the spans
    quote under "text", or else the one that cuts no words, or else `usual_unit`.
    """
    body = record["body"]
    units = {_CODE_POINTS: {offset: offset for offset in range(len(body) + 1)}, _UTF16: from_utf16(body)}
    readings = {unit: [_place(span, body, offsets) for span in spans] for unit, offsets in units.items()}
    unit = usual_unit
    if readings[_CODE_POINTS] != readings[_UTF16]:
        fits = {unit: _fit(places, body) for unit, places in readings.items()}
        if fits[_CODE_POINTS] == fits[_UTF16]:
            yield f"nothing shows how its offsets are counted, so {unit} were assumed; check the marks after an emoji"
        else:
            unit = max(fits, key=fits.__getitem__)
            if unit != usual_unit and not any(span.get("text") for span in spans):
                yield f"its offsets were taken to count {unit}, because {usual_unit} would cut words"
    marks = []
    for span, place in zip(spans, readings[unit], strict=True):
        if place:
            marks.append(Span(*place, label=str(span["label"]), id=span.get("id", "")))
        elif span["start"] in units[unit] and span["end"] in units[unit]:
            yield f"a mark was left out: the text at {span['start']}–{span['end']} is not the one that it quotes"
        else:
            yield f"a mark was left out: {span['start']}–{span['end']} does not fit the text, counted in {unit}"
    yield from marked_text(record, marks, file.roles, links)


def _place(span: Record, body: str, offsets: dict[int, int]) -> tuple[int, int] | None:
    if span["start"] not in offsets or span["end"] not in offsets:
        return None
    start, end, quoted = offsets[span["start"]], offsets[span["end"]], span.get("text")
    # Label Studio quotes a line break as a backslash and an n.
    spellings = (quoted, quoted.replace("\\n", "\n")) if isinstance(quoted, str) else (body[start:end],)
    return (start, end) if any(same_words(body[start:end], spelling) for spelling in spellings) else None


def _fit(places: Sequence[tuple[int, int] | None], body: str) -> tuple[int, int]:
    """How many spans cover whole words, and how many have a place at all."""
    words = [word.span() for word in _WORD_OR_SIGN.finditer(body)]
    starts, ends = {start for start, _ in words}, {end for _, end in words}
    found = [(start, start + len(body[start:end].rstrip())) for start, end in filter(None, places)]
    return sum(start in starts and (end in ends or end == start) for start, end in found), len(found)
