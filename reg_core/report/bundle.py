"""One zip with everything behind a paper's numbers."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from reg_core.report.document import Report
from reg_core.report.figure import Figure
from reg_core.report.output import FIGURE_FORMATS, TABLE_FORMATS, render
from reg_core.report.table import Table
from reg_core.version import VERSION

_FORMAT_VERSION = 1
_CONTENTS = """\
answers.csv      every raw answer, one a row
methods.txt      a methods paragraph, generated from the settings and the data
settings.json    the settings
report.*         all tables in one file; report.json also holds the figures' data
tables/          each table by itself
figures/         each figure
manifest.json    the versions of this layout and of regweb
"""


def write_bundle(
    target: str | PathLike[str] | IO[bytes], report: Report, header: Sequence[str], answers: Iterable[Sequence[Any]]
) -> None:
    """Write the zip to a path or an open file. `answers` are the raw rows under `header`; they are streamed."""
    from reg_core.formats.spreadsheet import csv_lines

    with ZipFile(target, "w", ZIP_DEFLATED) as bundle:
        manifest = {"format": _FORMAT_VERSION, "regweb": VERSION, "title": report.title}
        for name, record in (("manifest.json", manifest), ("settings.json", report.settings)):
            bundle.writestr(name, json.dumps(record, ensure_ascii=False, indent=2) + "\n")
        bundle.writestr("README.txt", "\n\n".join([report.title, *_notes_on_every_table(report), _CONTENTS]))
        bundle.writestr("methods.txt", report.methods_paragraph + "\n")
        with io.TextIOWrapper(bundle.open("answers.csv", "w", force_zip64=True), "utf-8", newline="") as stream:
            stream.writelines(csv_lines(header, answers))
        for name in ("xlsx", "latex", "markdown", "json"):
            bundle.writestr(f"report.{TABLE_FORMATS[name].extension}", render(report, name))
        for table in report.tables:
            for name in ("csv", "latex", "markdown"):
                bundle.writestr(f"tables/{_stem(table)}.{TABLE_FORMATS[name].extension}", render(table, name))
        for figure in report.figures:
            for name, format in FIGURE_FORMATS.items():
                bundle.writestr(f"figures/{_stem(figure)}.{format.extension}", render(figure, name))


def _notes_on_every_table(report: Report) -> list[str]:
    first = report.tables[0].notes if report.tables else ()
    return [note for note in first if all(note in table.notes for table in report.tables)]


def _stem(item: Table | Figure) -> str:
    return re.sub(r"[^\w-]", "-", item.slug)
