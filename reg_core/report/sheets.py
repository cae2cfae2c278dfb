"""Tables for spreadsheets: numbers stay unrounded numbers, and text stays text."""

import io
import re
from collections.abc import Iterator
from typing import Any

from reg_core.report.cells import digits, one_line
from reg_core.report.document import Report
from reg_core.report.table import Column, Estimate, FlatColumn, Table, cell_record, flat_columns


def as_csv(item: Table | Report) -> str:
    """One table is a plain rectangle, whose first row also holds the notes. A report is its tables in turn."""
    from reg_core.formats.spreadsheet import csv_lines

    if isinstance(item, Report):
        blocks = ("".join(csv_lines([table.title], [])) + as_csv(table) for table in item.tables)
        return "\r\n".join(blocks)
    flat = _flat(item)
    about = {"How to read": item.reading, "Notes": " ".join(item.notes), "Signature": item.signature}
    about = {label: text for label, text in about.items() if text}
    first, *rest = list(_rows(flat)) or [(None,) * len(flat)]
    rows = [[*first, *about.values()], *([*row, *[None] * len(about)] for row in rest)]
    return "".join(csv_lines([*(one.column.label for one in flat), *about], rows))


def as_xlsx(item: Table | Report) -> bytes:
    """A sheet for each table, with its heading in the first row and its notes below."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for table in item.tables if isinstance(item, Report) else [item]:
        _write_sheet(book.create_sheet(re.sub(r"[^\w -]", "-", table.slug)[:28] or "table"), table)
    if isinstance(item, Report):
        sheet = book.create_sheet("methods")
        settings = ([key, str(value)] for key, value in item.settings.items())
        for row in (
            [item.title],
            *([sentence] for sentence in dict.fromkeys((*item.opening, *item.methods))),
            [],
            *settings,
        ):
            sheet.append([_xlsx_cell(sheet, value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _flat(table: Table) -> list[FlatColumn]:
    flat = list(flat_columns(table))
    for column, values in flat:
        for place, row in enumerate(table.rows):
            cell = row.get(column.key)
            undefined = isinstance(cell, Estimate) and cell.value is None
            values[place] = "undefined" if undefined else cell_record(values[place])
    return flat


def _rows(flat: list[FlatColumn]) -> Iterator[tuple[Any, ...]]:
    return zip(*(one.values for one in flat), strict=True)


def _write_sheet(sheet: Any, table: Table) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    flat = _flat(table)
    sheet.freeze_panes = "A2"
    for place, (column, values) in enumerate(flat, 1):
        longest = max(len(text) for text in (column.label, *values) if isinstance(text, str))
        sheet.column_dimensions[get_column_letter(place)].width = min(max(longest, 8) + 2, 60)
    heading = [_xlsx_cell(sheet, one.column.label) for one in flat]
    for cell in heading:
        cell.font = Font(bold=True)
    sheet.append(heading)
    for row in _rows(flat):
        sheet.append([_xlsx_cell(sheet, value, one.column) for value, one in zip(row, flat, strict=True)])
    sheet.append([])
    for line in filter(None, (table.title, table.reading, *table.notes, table.signature)):
        sheet.append([_xlsx_cell(sheet, line)])


def _xlsx_cell(sheet: Any, value: Any, column: Column | None = None) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, "\n".join(map(one_line, value.splitlines())))
        cell.data_type = "s"  # openpyxl takes "=1+1" for a formula and "#N/A" for an error
        cell.number_format = "@"
        return cell
    cell = WriteOnlyCell(sheet, value)
    if column and column.style != "text":
        cell.number_format = f"#,##0.{'0' * digits(column)}".rstrip(".") + ("%" if column.style == "percent" else "")
    return cell
