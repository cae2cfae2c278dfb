"""The visible sheets of an XLSX file, with every cell as the text that Excel shows."""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl
from defusedxml import DefusedXmlException
from openpyxl.utils.escape import unescape

from reg_core.errors import InputError
from reg_core.formats.archives import open_zip


def read_sheets(data: bytes) -> list[tuple[str, Iterator[list[str]]]]:
    open_zip(io.BytesIO(data)).close()
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles, which are of no use here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [(sheet.title, iter(_rows(sheet))) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        if isinstance(error, DefusedXmlException) or isinstance(error.__cause__, DefusedXmlException):
            raise InputError("the workbook declares XML entities, which are refused") from None
        raise InputError("this is not an Excel workbook, or it is damaged; save it again as .xlsx or CSV") from None


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # many programs write a wrong size
    rows = [[_text(cell) for cell in row] for row in sheet.iter_rows()]
    width = max(map(len, rows), default=0)
    # A note typed beside the table is a column without a name, not a row that is too long.
    return [row + [""] * (width - len(row)) if row else row for row in rows]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and float(value).is_integer():
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return unescape(str(value))
