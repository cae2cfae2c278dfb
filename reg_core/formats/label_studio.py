"""Label Studio's JSON: `data.text`, and `annotations[].result[].value`, a text for each annotation."""

from collections.abc import Iterator
from typing import Any

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.spans import described, from_utf16, marked_text, same_words
from reg_core.records import Record, read_text


def read_record(task: Record) -> Iterator[Text | str]:
    data = task.get("data")
    if not isinstance(data, dict):
        raise InputError("the task has no data; export from Label Studio as JSON, not JSON-MIN")
    text = described(data.get("text", data.get("body")), data)
    if task.get("predictions"):
        yield "Label Studio's predictions were not read"
    latest: dict[str, Record] = {}
    for number, annotation in enumerate(_objects(task.get("annotations") or task.get("completions")), 1):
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
        yield from _read_annotation(text | {"annotator": annotator}, _objects(annotation.get("result")))


def _read_annotation(text: Record, results: list[Record]) -> Iterator[Text | str]:
    body, spans = text["body"], []
    for result in results:
        match result.get("value"):
            case {"start": int(), "end": int(), "labels": [*labels]} if labels:
                spans += [result["value"] | {"label": label} for label in labels]
            case {"start": _, "end": _, "labels": _}:
                yield "a mark was left out: it needs a label, and whole numbers for its start and end"
            case _:
                yield f"results of the type {str(result.get('type'))[:40]!r} were not read"
    # Exports from 2021 count UTF-16 units and later ones code points. Only the quoted words tell them apart.
    readings = [{offset: offset for offset in range(len(body) + 1)}, from_utf16(body)]
    offsets = max(readings, key=lambda offsets: sum(_fits(span, body, offsets) for span in spans))
    marks = []
    for span in spans:
        if not _fits(span, body, offsets):
            yield f"a mark was left out: the text at {span['start']}–{span['end']} is not the one that it quotes"
            continue
        marks.append({"start": offsets[span["start"]], "end": offsets[span["end"]], "label": span["label"]})
    if not any(span.get("text") for span in spans) and any(readings[1].get(s["end"]) != s["end"] for s in spans):
        unit = "code points" if offsets is readings[0] else "UTF-16 units"
        yield f"the marks quote no words, so their offsets were taken to count {unit}; check those after an emoji"
    yield from marked_text(text, marks)


def _fits(span: Record, body: str, offsets: dict[int, int]) -> bool:
    if span["start"] not in offsets or span["end"] not in offsets:
        return False
    words, quoted = body[offsets[span["start"]] : offsets[span["end"]]], span.get("text")
    # Label Studio quotes a line break as a backslash and an n.
    return not isinstance(quoted, str) or same_words(words, quoted) or same_words(words, quoted.replace("\\n", "\n"))


def _annotator(person: Any, number: int) -> str:
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    if isinstance(person, str) and person.strip():
        return person
    return f"annotator-{person}" if isinstance(person, int) else f"annotation-{number}"


def _objects(value: object) -> list[Record]:
    if value is not None and not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise InputError("annotations and their results must be lists of JSON objects")
    return value or []
