"""A cell as readers see it, and a table as one plain value a cell for spreadsheets."""

import math
import re

from reg_core.report.table import Cell, Column, Estimate, Style

_DIGITS = {"text": 3, "count": 0, "percent": 1, "decimal": 3, "p": 3}
_BREAKS_AND_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")


def format_cell(cell: Cell, column: Column) -> str:
    """Such as `1,097`, `50.1% [46.2, 54.0]`, `<0.001` or `undefined (one label only)`. Not escaped for any format."""
    return " ".join(part for part in cell_parts(cell, column) if part)


def cell_parts(cell: Cell, column: Column) -> tuple[str, str]:
    """`format_cell` in two: the value, and what may be set smaller (its interval, its n, the reason for a gap)."""
    if cell is None or isinstance(cell, str):
        return cell or "", ""
    if not isinstance(cell, Estimate):
        return _format_number(cell, column), ""
    details = []
    remarks = [] if cell.n is None else [f"n = {cell.n:,}"]
    if cell.has_interval:
        details.append(f"[{_format_number(cell.low, column)}, {_format_number(cell.high, column)}]".replace("%", ""))
    elif cell.low is not None:
        remarks.append("no variation")
    if cell.reason:
        remarks.append(cell.reason)
    if remarks:
        details.append(f"({'; '.join(remarks)})")
    return _format_number(cell.value, column), " ".join(details)


def in_words(estimate: Estimate, style: Style = "decimal", unit: str = "") -> str:
    """An estimate for a headline, such as `0.72 (95% CI 0.65 to 0.79)` or `63% of answers (95% CI 55 to 71)`."""
    column = Column("", "", style, 0 if style == "percent" else 2)
    value, low, high = (_format_number(part, column) for part in (estimate.value, estimate.low, estimate.high))
    words = f"{value} {unit}".strip()
    if not estimate.has_interval:
        return words
    return f"{words} (95% CI {low.removesuffix('%')} to {high.removesuffix('%')})"


def digits(column: Column) -> int:
    return _DIGITS[column.style] if column.digits is None else column.digits


def one_line(text: str) -> str:
    """Without the line breaks and control characters that would break a row or drive a terminal."""
    return _BREAKS_AND_CONTROLS.sub(" ", text)


def _format_number(value: float | None, column: Column) -> str:
    if value is None or not math.isfinite(value):
        return "undefined"
    places = digits(column)
    if column.style == "percent":
        return f"{value:z.{places}%}"
    if column.style == "p" and value < 10**-places:
        return f"<{10**-places:.{places}f}"
    if column.style == "text" and isinstance(value, int):
        return str(value)
    return f"{value:z,.{places}f}"
