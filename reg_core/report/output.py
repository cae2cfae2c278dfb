"""The formats that tables and figures are written in."""

import json
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from reg_core.errors import InputError
from reg_core.report.document import Report, table_record
from reg_core.report.figure import Figure
from reg_core.report.latex import as_latex
from reg_core.report.plain import as_markdown, as_text
from reg_core.report.sheets import as_csv, as_xlsx
from reg_core.report.table import Table


class _Format(NamedTuple):
    label: str
    extension: str
    media_type: str


TABLE_FORMATS = {
    "csv": _Format("CSV", "csv", "text/csv; charset=utf-8"),
    "xlsx": _Format("XLSX", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "latex": _Format("LaTeX", "tex", "application/x-tex; charset=utf-8"),
    "markdown": _Format("Markdown", "md", "text/markdown; charset=utf-8"),
    "json": _Format("JSON", "json", "application/json"),
    "text": _Format("Text", "txt", "text/plain; charset=utf-8"),
}
FIGURE_FORMATS = {"svg": _Format("SVG", "svg", "image/svg+xml"), "pdf": _Format("PDF", "pdf", "application/pdf")}


def _as_json(item: Table | Report) -> str:
    record = item.to_record() if isinstance(item, Report) else table_record(item)
    return json.dumps(record, ensure_ascii=False, allow_nan=False) + "\n"


_WRITERS: dict[str, Callable[[Table | Report], str | bytes]] = {
    "csv": as_csv,
    "xlsx": as_xlsx,
    "latex": as_latex,
    "markdown": as_markdown,
    "json": _as_json,
    "text": as_text,
}


def render(item: Table | Report | Figure, format: str) -> bytes:
    """A table or report in one of `TABLE_FORMATS`, or a figure in one of `FIGURE_FORMATS`. Text is UTF-8."""
    formats = FIGURE_FORMATS if isinstance(item, Figure) else TABLE_FORMATS
    if format not in formats:
        raise InputError(f"{format!r} is no format for a {type(item).__name__.lower()}; use {', '.join(formats)}")
    if isinstance(item, Figure):
        from reg_core.report.plots import draw

        return draw(item, format)
    written = _WRITERS[format](item)
    return written.encode() if isinstance(written, str) else written


def format_of(path: str | PurePath, *others: str) -> str:
    """The table format that a file's extension names, or that extension if it is one of `others`."""
    names = {f".{format.extension}": name for name, format in TABLE_FORMATS.items()} | {f".{x}": x for x in others}
    if (suffix := PurePath(path).suffix.lower()) not in names:
        raise InputError(f"{path}: the extension names no format for tables; use {', '.join(names)}")
    return names[suffix]
