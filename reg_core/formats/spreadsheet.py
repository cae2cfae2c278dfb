"""Tables of text: CSV, TSV and XLSX as people save them, and CSV that a spreadsheet never runs."""

import csv
import io
import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.base import RawRow
from reg_core.formats.decoding import Opener, TextLines

csv.field_size_limit(limits.MAX_ENTRY_LENGTH)

DELIMITERS = ",;\t|"
_HEADER_SEARCH = 50  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
# Semicolons and tabs too: a spreadsheet that splits on them would otherwise start a new cell, perhaps a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')
_QUALTRICS_ID = re.compile(r"""\{["']ImportId["']:""")

_UNBALANCED = 'its quotation marks do not balance{}; inside a quoted cell, write " as ""'


_NumberedRows = Iterator[tuple[int, RawRow]]


@dataclass(frozen=True, slots=True)
class Row:
    """`row["label"]` is a cell. `cells` holds the columns that the file has, under the names that were asked for."""

    number: int  # as a spreadsheet shows it
    cells: dict[str, str]
    sheet: str = ""
    fault: str = ""  # why the row could not be read

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"

    def check_limit(self, so_far: int, limit: int, unit: str) -> None:
        if so_far > limit:
            raise InputError(f"{self.place}: the table has more than {limit:,} {unit}, which is the limit")


class MissingColumnsError(InputError):
    """No row has every required column. `header` is the row that comes nearest."""

    def __init__(self, missing: list[str], header: list[str]) -> None:
        self.missing, self.header = missing, header
        found = ", ".join(repr(name[:30]) for name in header[:12] if name)
        super().__init__(
            f"no column is named {' or '.join(missing)}; the header has {found}"
            if any(header)
            else f"the file is empty; it needs the columns {', '.join(missing)}"
        )


def read_rows(
    source: Path | bytes,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    strip: bool = True,
    max_rows: int = limits.MAX_TABLE_ROWS,
) -> list[Row]:
    """The rows under the first header that has every required column, in any letter case.

    Every cell stays text, and empty rows are left out. `aliases` gives other names for columns, as in
    `{"text": "body"}`. A malformed row raises `InputError`.
    """
    rows: list[Row] = []
    cells = characters = 0
    for row in good_rows(source, Columns(required, optional, aliases or {}), encoding, strip):
        rows.append(row)
        cells, characters = cells + len(row.cells), characters + sum(map(len, row.cells.values()))
        row.check_limit(len(rows), max_rows, "rows")
        row.check_limit(cells, limits.MAX_TABLE_CELLS, "cells")
        row.check_limit(characters, limits.MAX_TABLE_CHARACTERS, "characters")
    return rows


def good_rows(
    source: Path | bytes, columns: "Columns", encoding: str, strip: bool = True
) -> Generator[Row, None, None]:
    """As `read_rows`, a row at a time and without its limits."""

    def open_bytes() -> IO[bytes]:
        return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")

    for row in iter_rows(open_bytes, columns, encoding=encoding, strip=strip):
        if row.fault:
            raise InputError(f"{row.place}: {row.fault}")
        yield row


def iter_rows(
    open_bytes: Opener, columns: "Columns", *, encoding: str = "utf-8", strip: bool = True, every_sheet: bool = False
) -> Iterator[Row]:
    """A row at a time. A malformed row comes with its `fault`."""
    with open_bytes() as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError("this is an old or password-protected Excel file; save it as .xlsx or CSV")
    with ExitStack() as stack:
        if start == b"PK\x03\x04":
            from reg_core.formats.workbook import open_sheets

            sheets = stack.enter_context(open_sheets(open_bytes))
            tables = [(name, table) for name, sheet in sheets if (table := columns.find(sheet))]
        else:
            lines = TextLines(open_bytes, encoding)
            found = (columns.find(_split_rows(lines, delimiter, columns)) for delimiter in DELIMITERS)
            tables = [("", table) for table in islice(filter(None, found), 1)]
        if not tables:
            raise MissingColumnsError(columns.missing(columns.nearest), columns.nearest)
        if len(tables) > 1 and not every_sheet:
            raise InputError(f"the sheets {', '.join(name for name, _ in tables)} all have these columns; keep one")
        for name, table in tables:
            yield from _rows(table, name if len(tables) > 1 else "", strip, has_separators=not name)


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """CSV, a line at a time. Text that would run as a formula gets a leading apostrophe, which `read_rows` removes."""
    for row in chain([header], rows):
        yield ",".join(map(_write_cell, row)) + "\r\n"


@dataclass(frozen=True, slots=True)
class _Table:
    header: list[str]  # as written
    names: list[str]  # as asked for
    rows: _NumberedRows


class Columns:
    """The columns to look for."""

    def __init__(self, required: Sequence[str], optional: Sequence[str], aliases: Mapping[str, str]) -> None:
        self.required = required
        self.wanted = {column_key(name): name for name in (*optional, *required)}
        self.aliases = {column_key(alias): name for alias, name in aliases.items()}
        self.nearest: list[str] = []

    def is_header(self, cells: list[str]) -> bool:
        names = self._names(cells)
        return any(names) and not self.missing(names)

    def find(self, sheet: Iterator[RawRow]) -> _Table | None:
        rows = enumerate(sheet, 1)
        for _, (cells, _, _) in islice(rows, _HEADER_SEARCH):
            names = self._names(cells)
            if self.is_header(cells):
                if twice := [name for name in self.wanted.values() if names.count(name) > 1]:
                    raise InputError(f"two columns are named {twice[0]}; rename or remove one")
                return _Table(cells, names, _without_qualtrics_headers(rows))
            self.nearest = max(self.nearest, names, key=self._likeness)
        return None

    def _names(self, cells: list[str]) -> list[str]:
        cells = cells[: limits.MAX_COLUMNS]
        names = [self.wanted.get(column_key(cell), _read_cell(cell.strip())) for cell in cells]
        for index, cell in enumerate(cells):
            if (name := self.aliases.get(column_key(cell))) and name not in names:
                names[index] = name
        return names

    def missing(self, names: list[str]) -> list[str]:
        return [name for name in self.required if name not in names]

    def _likeness(self, names: list[str]) -> tuple[int, int]:
        return -len(self.missing(names)), sum(map(bool, names))


def column_key(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", "", name).lstrip("'").casefold()


def _split_rows(lines: Iterable[str], delimiter: str, columns: Columns) -> Iterator[RawRow]:
    """A stray quotation mark never swallows other rows in silence."""
    taken: list[str] = []  # the lines of the row that is being read

    def remembered() -> Iterator[str]:
        length = 0
        for number, line in enumerate(lines, 1):
            if (length := len(line) + (length if taken else 0)) > limits.MAX_ENTRY_LENGTH:
                raise InputError(f"line {number:,} is in a row of over {limits.MAX_ENTRY_LENGTH:,} characters")
            taken.append(line)
            yield line

    reader, width = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True), 0
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is not None and (len(taken) == 1 or not _are_whole_rows(taken, delimiter, width)):
            width = width or (len(cells) if columns.is_header(cells) else 0)
            yield RawRow(cells)
        elif delimiter == "\t" and _are_whole_rows(taken, delimiter, width):  # most programs write TSV unquoted
            yield from (RawRow(line.rstrip("\r\n").split(delimiter)) for line in taken)
        elif len(taken) == 1 or (_are_whole_rows(taken, delimiter, width) and '"' not in "".join(taken[1:])):
            yield RawRow([], fault=_UNBALANCED.format(""))
            yield from map(RawRow, csv.reader(taken[1:], delimiter=delimiter, skipinitialspace=True))
        else:
            yield RawRow([], fault=_UNBALANCED.format(", so it and all the rows after it were not read"))
            return


def _are_whole_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether each line inside one pair of quotation marks would be a full row by itself."""
    if delimiter == "\t":
        return width > 1 and all(line.count(delimiter) == width - 1 for line in lines if line.strip())
    # In prose a space follows a comma, and a line may well hold a single comma without one.
    separator = re.compile(re.escape(delimiter) + "(?! )")
    return width > 2 and all(len(separator.findall(line)) == width - 1 for line in lines if line.strip())


def _without_qualtrics_headers(rows: _NumberedRows) -> _NumberedRows:
    """Under its header, Qualtrics writes a row of questions and a row of internal ids."""
    first = list(islice(rows, 2))
    for index, (_, row) in enumerate(first):
        if any(map(_QUALTRICS_ID.match, row.cells)):
            return chain(first[index + 1 :], rows)
    return chain(first, rows)


def _rows(table: _Table, sheet: str, strip: bool, has_separators: bool) -> Iterator[Row]:
    width = len(table.names)
    for number, (cells, merged, fault) in table.rows:
        if fault:
            yield Row(number, {}, sheet, fault)
        elif any(table.names[column] for column in merged if column < width):
            yield Row(number, {}, sheet, "cells are merged across columns; unmerge them and fill in each")
        elif has_separators and "".join(cells[width:]).strip():  # in a workbook, that is a note beside the table
            fault = f"it has {len(cells)} cells under {width} columns; quote cells that hold a separator"
            yield Row(number, {}, sheet, fault)
        elif "".join(cells[:width]).strip() and cells != table.header:
            named = zip(table.names, chain(cells, repeat("")), strict=False)
            yield Row(
                number, {name: _read_cell(cell.strip() if strip else cell) for name, cell in named if name}, sheet
            )


def _write_cell(value: object) -> str:
    cell = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        cell = "'" + cell
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _read_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
