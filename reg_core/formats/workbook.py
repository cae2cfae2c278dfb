"""The visible sheets of an XLSX file, with every cell as the text that Excel shows."""

import shutil
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, time
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NoReturn
from xml.parsers import expat
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.archives import open_zip
from reg_core.formats.base import RawRow
from reg_core.formats.decoding import Opener

_UNREAD_PARTS = ("calcChain", "pivotCache", "externalLink", "drawings/", "charts/", "media/", "comments", "tables/")
# openpyxl reads rows and strings one at a time, and holds all other XML as objects of up to a kilobyte each.
_MOST_IN_A_ROW = 2 * 1024**2  # bytes
_LIMITS = {
    "rows": limits.MAX_WORKBOOK_ROWS,
    "different texts": limits.MAX_WORKBOOK_STRINGS,
    "bytes of text": limits.MAX_WORKBOOK_STRINGS_BYTES,
    "bytes of rows": limits.MAX_UNPACKED_BYTES,
    "styles, links and merged cells": 100_000,
    "bytes of styles and links": 16 * 1024**2,
}

_Merge = tuple[range, int]  # its columns, counted from 0, and its last row


@contextmanager
def open_sheets(open_bytes: Opener) -> Iterator[list[tuple[str, Iterator[RawRow]]]]:
    with tempfile.TemporaryFile() as file:  # a workbook is read out of order, which is slow inside a zip
        with open_bytes() as stream:
            shutil.copyfileobj(stream, file)
        with open_zip(file) as archive, _damage_named(), warnings.catch_warnings(action="ignore"):  # on styles
            survey = _Survey(archive)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield [(sheet.title, _rows(sheet, survey.merges_of(sheet.title))) for sheet in visible]


class _Survey:
    """A first pass over the XML. It refuses what would take too much memory, and finds the merged cells.

    Those are listed after a sheet's rows, and openpyxl passes over them when it reads by the row.
    """

    def __init__(self, archive: ZipFile) -> None:
        self._counts: Counter[str] = Counter()
        self._relations: dict[str, str] = {}  # each sheet's, by its name
        self._parts: dict[str, str] = {}  # by relation
        self._merges: dict[str, list[str]] = defaultdict(list)  # by part
        for member in archive.infolist():
            if not any(name in member.filename for name in _UNREAD_PARTS):
                with archive.open(member) as stream, suppress(expat.ExpatError):  # openpyxl stops there too
                    self._read(PurePosixPath(member.filename).name, stream)

    def merges_of(self, sheet: str) -> dict[int, set[_Merge]]:
        """By their first row."""
        merges: dict[int, set[_Merge]] = defaultdict(set)
        with _damage_named():
            for cells in self._merges[self._parts.get(self._relations.get(sheet, ""), "")]:
                left, top, right, bottom = (edge or 0 for edge in range_boundaries(cells))
                merges[top].add((range(left - 1, right), bottom))
        return merges

    def _read(self, part: str, stream: IO[bytes]) -> None:
        self._part, self._streamed, self._depth = part, "", 0
        self._counted = 0  # bytes
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.EntityDeclHandler = _refuse_entities
        for chunk in iter(partial(stream.read, 64 * 1024), b""):
            self._parser.Parse(chunk)
            if stream.tell() - self._counted > _MOST_IN_A_ROW:
                raise InputError("a row of the workbook is too large; save it as CSV")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._streamed:
            self._depth += 1
            return
        tag = name.rpartition(":")[2]
        self._count_bytes("bytes of styles and links")
        if tag in ("row", "si"):
            self._streamed = tag
            self._count("rows" if tag == "row" else "different texts")
            return
        self._count("styles, links and merged cells")
        if tag == "mergeCell":
            self._merges[self._part].append(attributes["ref"])
        elif tag == "sheet" and self._part.startswith("workbook"):
            self._relations[attributes["name"]] = next(
                (attributes[key] for key in attributes if key.endswith(":id")), ""
            )
        elif tag == "Relationship" and self._part.startswith("workbook"):
            self._parts[attributes["Id"]] = PurePosixPath(attributes["Target"]).name

    def _end(self, name: str) -> None:
        if self._depth:
            self._depth -= 1
        elif self._streamed:
            self._count_bytes("bytes of rows" if self._streamed == "row" else "bytes of text")
            self._streamed = ""

    def _count_bytes(self, unit: str) -> None:
        self._count(unit, self._parser.CurrentByteIndex - self._counted)
        self._counted = self._parser.CurrentByteIndex

    def _count(self, unit: str, number: int = 1) -> None:
        self._counts[unit] += number
        if self._counts[unit] > _LIMITS[unit]:
            raise InputError(f"the workbook holds more than {_LIMITS[unit]:,} {unit}; save it as CSV")


def _refuse_entities(*declaration: object) -> NoReturn:
    raise InputError("the workbook declares XML entities, which are refused")


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InputError("this is not an Excel workbook, or it is damaged; save it again as .xlsx or CSV") from None


def _rows(sheet: Any, starting: dict[int, set[_Merge]]) -> Iterator[RawRow]:
    """A cell that is merged with those under it counts for each of their rows."""
    with _damage_named():
        sheet.reset_dimensions()  # many programs write a wrong size
        ongoing: dict[_Merge, str] = {}
        for number, cells in enumerate(_filled_cells(sheet), 1):
            ongoing = {merge: text for merge, text in ongoing.items() if merge[1] >= number}
            ongoing |= {merge: cells.get(merge[0].start, "") for merge in starting.pop(number, ())}
            if number > limits.MAX_LINES or sum(len(columns) for columns, _ in ongoing) > limits.MAX_COLUMNS:
                raise ValueError("rows are numbered out of bounds, or merged cells overlap")
            if cells:
                cells |= {columns.start: text for (columns, _), text in ongoing.items()}
            covered = [column for (columns, _), text in ongoing.items() if text and cells for column in columns[1:]]
            yield RawRow([cells.get(column, "") for column in range(max(cells, default=-1) + 1)], covered)


def _filled_cells(sheet: Any) -> Iterator[dict[int, str]]:
    """Each row's cells by column. One formatted cell far to the right makes a row of thousands of empty ones."""
    rows = sheet.iter_rows()
    while True:
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on extensions that it does not know
            row = next(rows, None)
        if row is None:
            return
        yield {column: _text(cell) for column, cell in enumerate(row) if cell.value not in (None, "")}


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and float(value).is_integer():
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return unescape(str(value))
