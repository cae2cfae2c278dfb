"""Tables of text: CSV, TSV and XLSX as people save them, and CSV that a spreadsheet never runs."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.decoding import decode

csv.field_size_limit(limits.MAX_UPLOAD_BYTES)

_DELIMITERS = ",;\t|"
_HEADER_SEARCH = 50  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
# Semicolons and tabs too: a spreadsheet that splits on them would otherwise start a new cell, perhaps a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')

_Sheet = Iterator[list[str] | None]  # None is a row whose quotes do not balance


@dataclass(frozen=True, slots=True)
class Row:
    """`row["label"]` is a cell. `cells` holds the columns that the file has, under the names that were asked for."""

    number: int  # as a spreadsheet shows it
    cells: dict[str, str]
    sheet: str = ""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"


def read_rows(
    source: Path | bytes,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    strip: bool = True,
    every_sheet: bool = False,
    on_bad_row: Callable[[str, str], None] | None = None,
) -> list[Row]:
    """The rows under the first header that has every required column, in any letter case.

    Every cell stays text, and empty rows are left out. `aliases` gives other names for columns, as in
    `{"text": "body"}`. A malformed row raises `InputError`, unless `on_bad_row` takes its place and cause.
    """
    data = source if isinstance(source, bytes) else source.read_bytes()
    columns = _Columns(required, optional, aliases or {})
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or password-protected Excel file; save it as .xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        from reg_core.formats.workbook import read_sheets

        tables = [(name, table) for name, sheet in read_sheets(data) if (table := columns.find(sheet))]
    else:
        text = decode(data, encoding)
        found = (columns.find(_split(text, delimiter)) for delimiter in _DELIMITERS)
        tables = [("", table) for table in islice(filter(None, found), 1)]
    if not tables:
        raise InputError(columns.complaint())
    if len(tables) > 1 and not every_sheet:
        raise InputError(f"the sheets {', '.join(name for name, _ in tables)} all have these columns; keep one")
    return [
        row
        for name, table in tables
        for row in _rows(table, name if len(tables) > 1 else "", strip, on_bad_row or _refuse)
    ]


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """CSV, a line at a time. Text that would run as a formula gets a leading apostrophe, which `read_rows` removes."""
    for row in chain([header], rows):
        yield ",".join(map(_write_cell, row)) + "\r\n"


@dataclass(frozen=True, slots=True)
class _Table:
    header: list[str]  # as written
    names: list[str]  # as asked for
    rows: Iterator[tuple[int, list[str] | None]]


class _Columns:
    def __init__(self, required: Sequence[str], optional: Sequence[str], aliases: Mapping[str, str]) -> None:
        self.required = required
        self.wanted = {_key(name): name for name in (*optional, *required)}
        self.aliases = {_key(alias): name for alias, name in aliases.items()}
        self.nearest: list[str] = []

    def find(self, sheet: _Sheet) -> _Table | None:
        rows = enumerate(sheet, 1)
        for _, cells in islice(rows, _HEADER_SEARCH):
            names = self._names(cells or [])
            if cells and any(names) and not self._missing(names):
                if twice := [name for name in self.wanted.values() if names.count(name) > 1]:
                    raise InputError(f"two columns are named {twice[0]}; rename or remove one")
                return _Table(cells, names, rows)
            self.nearest = max(self.nearest, names, key=self._likeness)
        return None

    def complaint(self) -> str:
        if not any(self.nearest):
            return f"the file is empty; it needs the columns {', '.join(self.required)}"
        found = ", ".join(repr(name[:30]) for name in self.nearest[:12] if name)
        return f"no column is named {' or '.join(self._missing(self.nearest))}; the header has {found}"

    def _names(self, cells: list[str]) -> list[str]:
        names = [self.wanted.get(_key(cell), _read_cell(cell.strip())) for cell in cells]
        for index, cell in enumerate(cells):
            if (name := self.aliases.get(_key(cell))) and name not in names:
                names[index] = name
        return names

    def _missing(self, names: list[str]) -> list[str]:
        return [name for name in self.required if name not in names]

    def _likeness(self, names: list[str]) -> tuple[int, int]:
        return -len(self._missing(names)), sum(map(bool, names))


def _key(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", "", name).lstrip("'").casefold()


def _split(text: str, delimiter: str) -> _Sheet:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield None


def _rows(table: _Table, sheet: str, strip: bool, on_bad_row: Callable[[str, str], None]) -> Iterator[Row]:
    width = len(table.names)
    for number, cells in table.rows:
        row = Row(number, {}, sheet)
        if cells is None:
            on_bad_row(row.place, 'its quotation marks do not balance; inside a quoted cell, write " as ""')
        elif "".join(cells[width:]).strip():
            on_bad_row(row.place, f"it has {len(cells)} cells under {width} columns; quote cells that hold a separator")
        elif "".join(cells).strip() and cells != table.header:
            for name, cell in zip(table.names, chain(cells, [""] * width), strict=False):
                if name:
                    row.cells[name] = _read_cell(cell.strip() if strip else cell)
            yield row


def _refuse(place: str, cause: str) -> None:
    raise InputError(f"{place}: {cause}")


def _write_cell(value: object) -> str:
    cell = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        cell = "'" + cell
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _read_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
