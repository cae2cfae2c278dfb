"""WebAnno TSV 3, which INCEpTION exports: a header that lists the layers, then a token a line with their columns.

Coreference is a chain layer, or a span layer with a layer of relations on it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import Items, attempt, stable_id
from reg_core.formats.chains import Link, Span, are_roles, marked_text
from reg_core.formats.files import File, check_length
from reg_core.formats.span_tools import from_utf16
from reg_core.roles import role_labelled

_HEADER = re.compile(r"#FORMAT=WebAnno TSV (\d)", re.IGNORECASE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_TOKEN = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?<!\\)\[(\d+)\]")
_SOURCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_PLACE_IN_CHAIN = re.compile(r"->(\d+)-(\d+)$")
_GRAMMAR = re.compile(r"\.api\.(lexmorph|segmentation|syntax|transform|semantics)\.")  # the built-in layers of words
_NO_ANNOTATOR = ("CURATION_USER", "INITIAL_CAS")


@dataclass(slots=True)
class _Annotation:
    start: int
    end: int
    values: dict[str, str]  # by feature


@dataclass(slots=True)
class _Layer:
    kind: str  # SP for spans, CH for chains and RL for relations
    name: str
    features: list[str]
    annotations: dict[str, _Annotation] = field(default_factory=dict)  # by their number, or else their token's
    links: list[Link] = field(default_factory=list)

    def add(self, token: str, start: int, end: int, cells: list[str]) -> None:
        """A cell stacks the token's annotations between bars. One that covers several tokens has a number."""
        stacks = [_STACKED.findall(cell) if cell != "_" else [] for cell in cells]
        if self.kind == "RL":
            for index, source in enumerate(filter(None, map(_SOURCE.fullmatch, stacks[-1]))):
                labels = [_unescaped(stack[index]) for stack in stacks[:-1] if index < len(stack)]
                ends = (source[2] or "0").lstrip("0") or source[1], (source[3] or "0").lstrip("0") or token
                self.links.append(Link(*ends, next(filter(None, labels), "")))
            return
        places = [found for stack in stacks for found in map(_PLACE_IN_CHAIN.search, stack) if found]
        for feature, stack in zip(self.features, stacks, strict=True):
            for index, value in enumerate(stack if not feature.startswith("ROLE_") and "." not in feature else ()):
                numbered = _NUMBERED.fullmatch(value)
                key = numbered[2] if numbered else token
                if self.kind == "CH":
                    key = "-".join(places[index].groups()) if index < len(places) else token
                annotation = self.annotations.setdefault(key, _Annotation(start, end, {}))
                annotation.start, annotation.end = min(annotation.start, start), max(annotation.end, end)
                annotation.values[feature] = _unescaped(numbered[1] if numbered else value)


def detect(file: File) -> bool:
    return file.suffix in (".tsv", ".txt", ".csv") and bool(_HEADER.match(file.opening()))


def read(file: File) -> Items:
    for lines in file.documents(_HEADER):
        yield from attempt(file.name, _read_document, lines, file)


def _read_document(lines: list[tuple[int, str]], file: File) -> Iterator[Text | str]:
    check_length(lines)
    if not any((header := _HEADER.match(line)) and header[1] == "3" for _, line in lines):
        raise InputError("only version 3 of WebAnno TSV is read; export it as WebAnno TSV v3")
    layers = []
    for declared in filter(None, (_LAYER.match(line) for _, line in lines)):
        name, *features = declared[2].strip().split("|")
        layers.append(_Layer(declared[1], name, features or [""]))
    body = _read_tokens(lines, layers)
    spans, links, unread = _mentions(layers, file)
    for layer in unread:
        yield f"the layer {layer.name.rpartition('.')[2][:40]!r} was not read"
    # A project's export has annotation/DOCUMENT/ANNOTATOR.tsv, and the curated version under curation/.
    in_project = file.path.parent.parent.name in ("annotation", "curation") and bool(file.path.parent.suffix)
    title = file.path.parent.stem.replace("_", " ") if in_project else file.title
    annotator = file.path.stem if in_project and file.path.stem not in _NO_ANNOTATOR else ""
    record = {"id": stable_id(title, body), "title": title, "body": body, "annotator": annotator}
    yield from marked_text(record | {"language": file.language}, spans, file.roles, links)


def _read_tokens(lines: list[tuple[int, str]], layers: list[_Layer]) -> str:
    """Fill the layers, and give the body. The offsets show where spaces stood, and a wider gap ends a paragraph."""
    body, word, sentence, word_start, word_end = "", "", "", 0, 0
    width = 3 + sum(len(layer.features) for layer in layers)
    for number, line in lines:
        if not line.strip() or line.startswith("#"):
            continue
        columns = line.rstrip().split("\t")
        if not (token := _TOKEN.match(line)) or len(columns) < width or not columns[2].strip():
            raise InputError(f"line {number:,} lacks a token, its number, its offsets or some of the {width} columns")
        first, last = int(token[3]), int(token[4])
        if token[2]:  # a part of the word before it, whose offsets count UTF-16 units
            offsets, before = from_utf16(word), len(body) - len(word)
            if not {first - word_start, last - word_start} <= offsets.keys():
                raise InputError(f"line {number:,} has offsets outside its token")
            start, end = before + offsets[first - word_start], before + offsets[last - word_start]
        else:
            if body and first != word_end:
                body += "\n\n" if token[1] != sentence and first > word_end + 1 else " "
            word, sentence, word_start, word_end = _unescaped(columns[2]) or columns[2], token[1], first, last
            start, end = len(body), len(body) + len(word)
            body += word
        cells = iter(columns[3:])
        for layer in layers:
            layer.add(columns[0], start, end, [next(cells).strip() for _ in layer.features])
    return body


def _mentions(layers: list[_Layer], file: File) -> tuple[list[Span], list[Link], list[_Layer]]:
    """The spans and links of the layers that hold coreference, or else roles, or else any spans; and the rest."""
    used = [layer for layer in layers if (layer.annotations or layer.links) and not _GRAMMAR.search(layer.name)]
    roles: dict[tuple[int, int], str] = {}
    with_roles = set()
    for layer in used:
        for feature in layer.features:
            labels = {(each.start, each.end): each.values.get(feature, "") for each in layer.annotations.values()}
            if are_roles(labels.values(), file.roles):
                roles |= {place: role for place, label in labels.items() if (role := role_labelled(label, file.roles))}
                with_roles.add(layer.name)
    relations = [layer for layer in used if any(link.is_coreference for link in layer.links)]
    chosen = {layer.name for layer in used if layer.kind == "CH"}
    relations = [] if chosen else relations
    chosen = chosen or {_base(layer) for layer in relations} or with_roles or {layer.name for layer in used}
    spans = []
    for place, layer in enumerate(layer for layer in layers if layer.name in chosen):
        for key, annotation in layer.annotations.items():
            chain = (
                f"{place + 1}.{key.partition('-')[0]}" if layer.kind == "CH" else annotation.values.get("identifier")
            )
            role = roles.get((annotation.start, annotation.end), "")
            spans.append(Span(annotation.start, annotation.end, role, f"{layer.name} {key}", chain or ""))
    links = [
        Link(f"{_base(layer)} {link.source}", f"{_base(layer)} {link.target}", link.label)
        for layer in relations
        for link in layer.links
    ]
    read = chosen - {layer.name for layer in used if layer.links} | with_roles | {layer.name for layer in relations}
    return spans, links, [layer for layer in used if layer.name not in read]


def _base(relations: _Layer) -> str:
    return relations.features[-1].removeprefix("BT_")


def _unescaped(value: str) -> str:
    """A star stands for no value."""
    return "" if value == "*" else re.sub(r"\\(.)", lambda found: " " if found[1] in "tnr" else found[1], value)
