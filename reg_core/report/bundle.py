"""One zip with everything behind a paper's numbers."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import IO, Any, NamedTuple, cast
from zipfile import ZIP_DEFLATED, ZipFile

from reg_core.report.document import Report
from reg_core.report.figure import Figure
from reg_core.report.findings import Caution
from reg_core.report.output import FIGURE_FORMATS, TABLE_FORMATS, render
from reg_core.report.table import Table
from reg_core.version import VERSION

_FORMAT_VERSION = 1
_CONTENTS = """\
methods.txt      a methods paragraph, written from the data
settings.json    the settings
report.*         all tables in one file; report.json also holds the findings and the figures' data
tables/          each table by itself
figures/         each figure
manifest.json    the versions of this layout and of regweb
"""


class BundleFile(NamedTuple):
    """A further file for the zip."""

    name: str
    about: str  # a few words for the zip's list of contents
    pieces: Iterable[str] | Iterable[bytes]


def write_bundle(
    target: str | PathLike[str] | IO[bytes],
    report: Report,
    header: Sequence[str],
    answers: Iterable[Sequence[Any]],
    files: Iterable[BundleFile] = (),
) -> None:
    """Write the zip to a path or an open file. `answers` are the raw rows under `header`; they are streamed."""
    from reg_core.formats.spreadsheet import csv_lines

    with ZipFile(target, "w", ZIP_DEFLATED) as bundle:
        manifest = {"format": _FORMAT_VERSION, "regweb": VERSION, "title": report.title}
        for name, record in (("manifest.json", manifest), ("settings.json", report.settings)):
            bundle.writestr(name, json.dumps(record, ensure_ascii=False, indent=2) + "\n")
        bundle.writestr("methods.txt", report.methods_paragraph + "\n")
        listed, raw = "", csv_lines(*with_cautions(header, answers, report.cautions))
        for file in (BundleFile("answers.csv", "every raw answer, one a row", raw), *files):
            listed += f"{file.name:16} {file.about}\n"
            with io.BufferedWriter(cast(io.RawIOBase, bundle.open(file.name, "w", force_zip64=True))) as stream:
                stream.writelines(piece.encode() if isinstance(piece, str) else piece for piece in file.pieces)
        opening = [report.title, " ".join(report.headline.sentences), *report.headline.notes]
        bundle.writestr("README.txt", "\n\n".join([*filter(None, opening), listed + _CONTENTS]))
        for name in ("xlsx", "latex", "markdown", "json"):
            bundle.writestr(f"report.{TABLE_FORMATS[name].extension}", render(report, name))
        for table in report.tables:
            for name in ("csv", "latex", "markdown"):
                bundle.writestr(f"tables/{_stem(table)}.{TABLE_FORMATS[name].extension}", render(table, name))
        for figure in report.figures:
            for name, format in FIGURE_FORMATS.items():
                bundle.writestr(f"figures/{_stem(figure)}.{format.extension}", render(figure, name))


def with_cautions(
    header: Sequence[str], answers: Iterable[Sequence[Any]], cautions: Iterable[Caution]
) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
    """Raw answers with a column for each kind of caution about them, unless they have a column of that name."""
    said: dict[str, str] = {}
    for caution in cautions:
        if caution.is_about_answers and caution.kind not in header:
            said[caution.kind] = f"{said.get(caution.kind, '')} {caution.text}".strip()
    if not said:
        return header, answers
    at = len(header) - (header[-1] == "version")  # a format's version stays last
    return (*header[:at], *said, *header[at:]), ((*row[:at], *said.values(), *row[at:]) for row in answers)


def _stem(item: Table | Figure) -> str:
    return re.sub(r"[^\w-]", "-", item.slug)
