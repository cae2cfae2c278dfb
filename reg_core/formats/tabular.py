"""Texts in CSV or XLSX, a row for each. Marks, where there are any, stand in one cell as JSON."""

import json
from collections.abc import Iterable, Iterator

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import VERSION, Items, Problem, attempt, check_version, stable_id
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import File
from reg_core.formats.losses import Losses
from reg_core.formats.plain import tidy
from reg_core.formats.spreadsheet import Row, csv_lines, read_rows
from reg_core.records import Record, mention_records, read_text

_FIELDS = ("id", "title", "subdomain", "body", "source", "split", "profile", "annotator")
_COLUMNS = (*_FIELDS, "mentions", "version")
_EXCEL_CELL_LENGTH = 32_767


def read(file: File) -> Items:
    bad_rows: list[Problem] = []
    rows = read_rows(
        file.data(),
        ("title", "body"),
        _COLUMNS,
        aliases={"text": "body"},
        encoding=file.encoding,
        strip=False,
        every_sheet=True,
        on_bad_row=lambda place, cause: bad_rows.append(Problem(f"{file.name}, {place}", cause)),
    )
    if not rows and not bad_rows:
        yield Problem(file.name, "there are no rows under its header", skipped=False)
    yield from bad_rows
    for column in dict.fromkeys(name for row in rows for name, cell in row.cells.items() if cell):
        if column not in _COLUMNS:
            yield Problem(file.name, f"the column {column[:40]!r} was not read", skipped=False)
    for _, row in file.track(rows):
        yield from attempt(f"{file.name}, {row.place}", _read_row, row)


def _read_row(row: Row) -> Iterator[Text]:
    exported = "mentions" in row.cells  # then offsets count the body's every character
    record: Record = {field: row[field] if exported else tidy(row[field]) for field in _FIELDS}
    if exported:
        check_version(row["version"].strip())
        try:
            record["mentions"] = parse_json(row["mentions"].strip() or "[]")
        except InputError as error:
            raise InputError(f"the mentions are {error}") from None
    yield read_text(record | {"id": record["id"] or stable_id(record["title"], record["body"])})


def write(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    for line in csv_lines(_COLUMNS, (_row(text, losses) for text in texts)):
        yield line.encode()


def _row(text: Text, losses: Losses) -> list[str]:
    marks = json.dumps(mention_records(text.mentions), ensure_ascii=False, separators=(",", ":"))
    cells = [*(getattr(text, field) for field in _FIELDS), marks, str(VERSION)]
    overlong = sum(len(cell) > _EXCEL_CELL_LENGTH for cell in cells)
    losses.add("more than 32,767 characters a cell once Excel saves it, which would cut", "cell", overlong)
    return cells
