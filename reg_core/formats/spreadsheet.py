"""Tables of text: CSV, TSV and XLSX as people save them, and CSV that a spreadsheet never runs."""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path

from reg_core.errors import InputError
from reg_core.formats.decoding import Opener, TextLines
from reg_core.formats.delimited import BadRow, Sheet, split_rows

DELIMITERS = ",;\t|"
_HEADER_SEARCH = 50  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
# Semicolons and tabs too: a spreadsheet that splits on them would otherwise start a new cell, perhaps a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')
_QUALTRICS_ID = re.compile(r"""\{["']ImportId["']:""")

_NumberedRows = Iterator[tuple[int, list[str] | BadRow]]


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
    every_sheet: bool = False,
    on_bad_row: Callable[[str, str], None] | None = None,
) -> list[Row]:
    """The rows under the first header that has every required column, in any letter case.

    Every cell stays text, and empty rows are left out. `aliases` gives other names for columns, as in
    `{"text": "body"}`. A malformed row raises `InputError`, unless `on_bad_row` takes its place and cause.
    """
    columns = Columns(required, optional, aliases or {})
    rows = []
    for row in iter_rows(_opener(source), columns, encoding=encoding, strip=strip, every_sheet=every_sheet):
        if not row.fault:
            rows.append(row)
        elif on_bad_row:
            on_bad_row(row.place, row.fault)
        else:
            raise InputError(f"{row.place}: {row.fault}")
    return rows


def table_rows(
    source: Path | bytes, required: Sequence[str], optional: Sequence[str] = (), *, encoding: str = "utf-8"
) -> Generator[Row, None, None]:
    for row in iter_rows(_opener(source), Columns(required, optional, {}), encoding=encoding):
        if row.fault:
            raise InputError(f"{row.place}: {row.fault}")
        yield row


def _opener(source: Path | bytes) -> Opener:
    return lambda: io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def iter_rows(
    open_bytes: Opener, columns: "Columns", *, encoding: str = "utf-8", strip: bool = True, every_sheet: bool = False
) -> Iterator[Row]:
    """As `read_rows`, a row at a time. A malformed row comes with its `fault`."""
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
            found = (columns.find(split_rows(lines, delimiter, columns.is_header)) for delimiter in DELIMITERS)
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

    def find(self, sheet: Sheet) -> _Table | None:
        rows = enumerate(sheet, 1)
        for _, row in islice(rows, _HEADER_SEARCH):
            cells = row.cells if isinstance(row, BadRow) else row
            names = self._names(cells)
            if self.is_header(cells):
                if twice := [name for name in self.wanted.values() if names.count(name) > 1]:
                    raise InputError(f"two columns are named {twice[0]}; rename or remove one")
                return _Table(cells, names, _without_qualtrics_headers(rows))
            self.nearest = max(self.nearest, names, key=self._likeness)
        return None

    def _names(self, cells: list[str]) -> list[str]:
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


def _without_qualtrics_headers(rows: _NumberedRows) -> _NumberedRows:
    """Under its header, Qualtrics writes a row of questions and a row of internal ids."""
    first = list(islice(rows, 2))
    for index, (_, cells) in enumerate(first):
        if isinstance(cells, list) and any(map(_QUALTRICS_ID.match, cells)):
            return chain(first[index + 1 :], rows)
    return chain(first, rows)


def _rows(table: _Table, sheet: str, strip: bool, has_separators: bool) -> Iterator[Row]:
    width = len(table.names)
    for number, cells in table.rows:
        if isinstance(cells, BadRow):
            if not cells.columns or any(table.names[column] for column in cells.columns if column < width):
                yield Row(number, {}, sheet, cells.fault)
                continue
            cells = cells.cells
        if has_separators and "".join(cells[width:]).strip():  # in a workbook, that is a note beside the table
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
