"""Texts as plain files, or in CSV or XLSX with a row for each, where marks and entities stand in cells as JSON."""

import json
from collections.abc import Iterable, Iterator

from reg_core.corpus import EMPTY, Text
from reg_core.errors import InputError
from reg_core.formats.base import VERSION, Items, Losses, Problem, attempt, check_version, stable_id, tidy
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import Batch, File
from reg_core.formats.spreadsheet import DELIMITERS, Columns, Row, csv_lines, iter_rows
from reg_core.positions import Position, positions
from reg_core.records import Record, read_text, text_record

_TEXT_COLUMNS = ("id", "title", "subdomain", "body", "source", "split", "profile", "annotator", "language")
_JSON_COLUMNS = ("mentions", "entities", "roles", "suggested", "empty_gold")
_COLUMNS = (*_TEXT_COLUMNS[:-1], "mentions", "version", "language", *_JSON_COLUMNS[1:])  # later ones come last
_MENTION_COLUMNS = (
    *("text", "title", "subdomain", "split", "language", "annotator"),
    *("mention", "start", "end", "expression", "type", "role", "entity", "entity_name", "main_subject"),
    *Position._fields,
)
_EXCEL_CELL_LENGTH = 32_767


def is_plain(file: File) -> bool:
    return file.suffix == ".txt"


def read_plain(file: File) -> Items:
    """A file is one text, and its name is the title."""
    body, subdomain = tidy(file.text()), file.folder_name if file.batch.once(_folders_are_subdomains) else ""
    yield read_text({"id": stable_id(file.title, body), "title": file.title, "subdomain": subdomain, "body": body})


def _folders_are_subdomains(batch: Batch) -> bool:
    texts = (file for file in batch.files if (batch.format == "text" or is_plain(file)) and not file.is_about_corpus)
    return len({file.folder for file in texts}) > 1


def is_delimited(file: File) -> bool:
    """Excel saves a table as "Unicode Text" under the name of a plain text."""
    if not is_plain(file):
        return file.suffix in (".csv", ".tsv")
    first_line = next(iter(file.opening().splitlines()), "").replace('"', "")
    return any(_columns().is_header(first_line.split(delimiter)) for delimiter in DELIMITERS)


def read(file: File) -> Items:
    unread: dict[str, str] = {}
    rows = length = 0
    for row in iter_rows(file.open, _columns(), encoding=file.encoding, strip=False, every_sheet=True):
        if {"mention", "start", "end"} <= row.cells.keys():  # its column "text" holds ids, and no bodies
            raise InputError("a table with a row for each mention is not read; export the texts as JSONL or CSV")
        where, rows = f"{file.name}, {row.place}", rows + 1
        yield from [Problem(where, row.fault)] if row.fault else attempt(where, _read_row, row, file)
        unread |= {name: cell for name, cell in row.cells.items() if cell and name not in _COLUMNS}
        length += sum(map(len, row.cells.values()))
        if rows % 100 == 0:
            file.on_progress(min(length / file.size, 1))
    if not rows:
        yield Problem(file.name, "there are no rows under its header", skipped=False)
    for column in unread:
        yield Problem(file.name, f"the column {column[:40]!r} was not read", skipped=False)


def _columns() -> Columns:
    return Columns(("title", "body"), _COLUMNS, {"text": "body"})


def _read_row(row: Row, file: File) -> Iterator[Text]:
    exported = "mentions" in row.cells  # then offsets count the body's every character
    record: Record = {column: row[column] if exported else tidy(row[column]) for column in _TEXT_COLUMNS}
    record["language"] = record["language"].strip() or file.language
    if exported:
        check_version(row["version"].strip())
        record |= {column: _json_cell(row, column) for column in _JSON_COLUMNS}
    yield read_text(record | {"id": record["id"] or stable_id(record["title"], record["body"])}, file.roles)


def _json_cell(row: Row, column: str) -> object:
    cell = row[column].strip() or "null"
    try:
        return parse_json(cell.lower() if cell.isalpha() else cell)  # a spreadsheet writes true as TRUE
    except InputError as error:
        raise InputError(f"the {column} are {error}" if column.endswith("s") else f"{column} is {error}") from None


def write(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    for line in csv_lines(_COLUMNS, (_row(text, losses) for text in texts)):
        yield line.encode()


def _row(text: Text, losses: Losses) -> list[str]:
    record = text_record(text) | {"version": str(VERSION)}
    for column in record.keys() & _JSON_COLUMNS:
        record[column] = json.dumps(record[column], ensure_ascii=False, separators=(",", ":"))
    cells = [record.get(column, "") for column in _COLUMNS]
    overlong = sum(len(cell) > _EXCEL_CELL_LENGTH for cell in cells)
    losses.add("more than 32,767 characters a cell once Excel saves it, which would cut", "cell", overlong)
    return cells


def write_mentions(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    """A row for each mention, for R and the like. It is written but not read."""
    for line in csv_lines(_MENTION_COLUMNS, (row for text in texts for row in _mention_rows(text, losses))):
        yield line.encode()


def _mention_rows(text: Text, losses: Losses) -> Iterator[list[object]]:
    losses.add("a text without marks, and leaves out", "text", not text.mentions)
    about = [text.id, text.title, text.subdomain, text.split, text.language, text.annotator]
    entities = text.entities_by_id()
    for number, (mention, position) in enumerate(zip(text.mentions, positions(text), strict=True), 1):
        entity = entities[mention.entity]
        cells = [
            *about,
            *(number, mention.start, mention.end, text.expression(mention) or EMPTY, mention.type, mention.role),
            *(entity.id or entity.name, entity.name, entity == text.main_subject),
            *position,
        ]
        yield [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]  # as R spells them
