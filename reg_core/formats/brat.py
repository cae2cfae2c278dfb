"""brat standoff: `X.txt` and `X.ann`. regweb adds `X.meta`, which brat ignores, for the text's id, title and so on."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from reg_core.corpus import ORIGINS, Mention, Text
from reg_core.errors import InputError
from reg_core.formats.base import VERSION, Items, Losses, attempt, check_version
from reg_core.formats.chains import Link, Span, marked_text
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import Batch, File, FileNames, in_several
from reg_core.formats.span_tools import described, from_utf16, same_words
from reg_core.forms import TYPES
from reg_core.records import Record, text_record
from reg_core.roles import Role, roles_in

_SPAN = re.compile(r"(T\d+)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\d+\s+(\S+) (T\d+)(?: (\S+))?\s*")
_NOTE = re.compile(r"#\d*\s+(\S+) (T\d+)\s(.*)")
_LINK = re.compile(r"(?:R\d+|\*)\s+(\S+)((?: (?:[^\s:]+:)?T\d+){2,})\s*")  # a relation, or a set of equivalent spans
_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_ATTRIBUTES = {"Type": "type", "Origin": "origin", "Unsure": "unsure"}
_NOTES = {"AnnotatorNotes": "comment", "Entity": "entity"}
_CONFIGURATION = "\n".join(
    [
        "[entities]",
        "{roles}",
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:contain",
        "[events]",
        "[attributes]",
        f"Type\tArg:<ENTITY>, Value:{'|'.join(TYPES)}",
        f"Origin\tArg:<ENTITY>, Value:{'|'.join(ORIGINS)}",
        "Unsure\tArg:<ENTITY>\n",
    ]
)


def detect(file: File) -> bool:
    is_annotated = file.suffix == ".txt" and file.beside(".ann") is not None
    return is_annotated or file.suffix in (".ann", ".meta") or file.path.name in _SETTINGS


def read(annotations: File) -> Items:
    """A document is read when its `.ann` comes up."""
    if annotations.suffix == ".meta" and not annotations.beside(".ann"):
        raise InputError(f"it belongs to brat's {annotations.path.stem}.ann, which is missing")
    if annotations.suffix != ".ann":
        return
    if (text := annotations.beside(".txt")) is None:
        raise InputError(f"its text, {annotations.path.stem}.txt, is missing")
    annotator = annotations.folder_name if annotations.batch.once(_folders_are_annotators) else ""
    meta = annotations.beside(".meta")
    given = parse_json(meta.text()) if meta else {"title": text.title, "annotator": annotator}
    if not isinstance(given, dict):
        raise InputError(f"{annotations.path.stem}.meta must hold a JSON object")
    check_version(given.get("version"))
    record: Record = {"language": annotations.language} | given | described(text.text(), given) | {"mentions": []}
    yield from attempt(annotations.name, _read_marks, record, annotations.text(), annotations.roles)


def _folders_are_annotators(batch: Batch) -> bool:
    """brat keeps a copy of a document in each annotator's folder."""
    return in_several((file.path.name, file.folder) for file in batch.files if file.suffix == ".ann")


def _read_marks(record: Record, annotations: str, roles: Sequence[Role]) -> Iterator[Text | str]:
    lines = [line for line in re.split(r"\r\n?|\n", annotations) if line.strip()]
    matches = [match for line in lines if (match := _SPAN.fullmatch(line))]
    body, offsets = _reading(record["body"], matches)
    spans: dict[str, Span] = {}
    links: list[Link] = []
    for match in matches:
        if (place := _place(match, body, offsets)) is None:
            yield f"{match[1]} was left out: the text at {match[3]} is not the one that it quotes"
        elif not same_words(body[slice(*place)], " ".join(_fragments(match, body, offsets))):
            yield f"{match[1]} was left out: it is discontinuous ({match[3]}), and a mark is one stretch of text"
        elif match[1] in spans:
            yield f"{match[1]} stands twice, and the second was left out"
        else:
            spans[match[1]] = Span(*place, label=match[2], id=match[1])
    fields = {name: span.fields for name, span in spans.items()}
    for line in lines:
        if (found := _ATTRIBUTE.fullmatch(line)) and found[1] in _ATTRIBUTES:
            fields.get(found[2], {})[_ATTRIBUTES[found[1]]] = found[3] or True
        elif (found := _NOTE.fullmatch(line)) and found[1] in _NOTES:
            fields.get(found[2], {})[_NOTES[found[1]]] = found[3]
        elif found := _LINK.fullmatch(line):
            first, *others = (argument.rpartition(":")[2] for argument in found[2].split())
            links += [Link(first, other, found[1]) for other in others]
        elif re.match(r"[REAMN#*]\d*\s", line):
            yield f"brat's {_kind(line)} were not read"
        elif not _SPAN.fullmatch(line):
            yield f"the line {line[:40]!r} is not brat's format, and was left out"
    yield from marked_text(record | {"body": body}, list(spans.values()), roles, links)


def _kind(line: str) -> str:
    kinds = {"R": "relations between events", "E": "events", "N": "normalisations", "#": "notes on other things"}
    return kinds.get(line[0], "attributes other than Type, Origin and Unsure")


def _reading(body: str, matches: list[re.Match[str]]) -> tuple[str, dict[int, int]]:
    """brat counts code points, but its quoted words also reveal UTF-16 units, or a text that has since gained CRLF."""
    readings = (
        (text, offsets)
        for text in dict.fromkeys([body, body.replace("\r\n", "\n")])
        for offsets in ({offset: offset for offset in range(len(text) + 1)}, from_utf16(text))
    )
    return max(readings, key=lambda reading: sum(_place(match, *reading) is not None for match in matches))


def _place(match: re.Match[str], body: str, offsets: dict[int, int]) -> tuple[int, int] | None:
    edges = _edges(match)
    if any(edge not in offsets for edge in edges) or edges != sorted(edges):
        return None
    if match[4] and not same_words(match[4], " ".join(_fragments(match, body, offsets))):
        return None
    return offsets[edges[0]], offsets[edges[-1]]


def _fragments(match: re.Match[str], body: str, offsets: dict[int, int]) -> list[str]:
    edges = [offsets[edge] for edge in _edges(match)]
    return [body[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _edges(match: re.Match[str]) -> list[int]:
    return [int(edge) for edge in re.split("[ ;]", match[3])]


def write_files(texts: Iterable[Text], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names, roles = FileNames(), set[Role]()
    for text in texts:
        losses.add_fields(text.mentions, "options", "answers", "head")
        roles |= {mention.role for mention in text.mentions}
        stem = names.stem(text)
        meta = {key: value for key, value in text_record(text).items() if value and key not in ("body", "mentions")}
        lines = (line for number, mark in enumerate(text.mentions, 1) for line in _lines(text, mark, number, losses))
        # A reader takes a first U+FEFF for a byte-order mark, so a body that starts with one needs another.
        yield stem + ".txt", text.body.encode("utf-8-sig" if text.body.startswith("\ufeff") else "utf-8")
        yield stem + ".ann", "".join(line + "\n" for line in lines).encode()
        yield stem + ".meta", json.dumps(meta | {"version": VERSION}, ensure_ascii=False).encode() + b"\n"
    yield "annotation.conf", _CONFIGURATION.format(roles="\n".join(roles_in(roles))).encode()


def _lines(text: Text, mention: Mention, number: int, losses: Losses) -> Iterator[str]:
    expression = text.expression(mention)
    losses.add("the spaces at the edges of", "mark", expression != expression.strip())
    # A span in brat cannot hold a line break, so such a mark becomes a fragment for each line.
    fragments = list(re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text.body, mention.start, mention.end))
    edges = ";".join(f"{part.start()} {part.end()}" for part in fragments) or f"{mention.start} {mention.end}"
    yield f"T{number}\t{mention.role} {edges}\t{' '.join(part.group() for part in fragments)}"
    yield f"A{3 * number - 2}\tType T{number} {mention.type}"
    if mention.origin != "manual":
        yield f"A{3 * number - 1}\tOrigin T{number} {mention.origin}"
    if mention.unsure:
        yield f"A{3 * number}\tUnsure T{number}"
    for index, (name, field) in enumerate(_NOTES.items()):
        if value := getattr(mention, field):
            line, breaks = re.subn(r"[\r\n]+", " ", value)
            losses.add("the line breaks in", "comment", bool(breaks))
            yield f"#{2 * number - 1 + index}\t{name} T{number}\t{line}"
