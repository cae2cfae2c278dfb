"""Tables in LaTeX with booktabs. One table is a fragment to \\input, and a report is a whole document."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reg_core.report.cells import cell_parts, one_line
from reg_core.report.document import Report
from reg_core.report.table import Cell, Column, Table

_PAGE_LINES = 40  # a float cannot break across pages, so a longer table is written in parts
_PAGE_CHARACTERS = 75
_TEXT_CHARACTERS = 34

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\begin{document}
"""
_SHRINK_TO_FIT = r"\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_COMMANDS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "[": "{[}",  # after \\ a bracket or a star would be read as its argument
    "*": "{*}",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "Δ": r"$\Delta$",
}
_BEYOND_PDFLATEX = re.compile("[^ -žȘ-ț–—‘’“”…•€→←]|[ĦħĸĿŀŉŦŧ]")


class _Line(NamedTuple):
    text: str
    small: str = ""


_Row = list[list[_Line]]  # the lines of each cell


def as_latex(item: Table | Report) -> str:
    if isinstance(item, Table):
        return (
            "% Needs booktabs. With graphicx a wide table shrinks to fit; some letters need fontenc's T1.\n"
            + _floats(item)
        )
    body = [rf"\section*{{{_escape(item.title)}}}", _escape(" ".join(item.opening)), ""]
    body += [_escape(item.methods_paragraph), ""]
    for place, table in enumerate(item.tables, 1):
        body.append(_floats(table))
        if place % 10 == 0:  # LaTeX holds few floats in waiting
            body.append("\\clearpage\n")
    return _PREAMBLE + "\n".join(body) + "\\end{document}\n"


def _floats(table: Table) -> str:
    heading = [_wrap(column.label, 13) for column in table.columns]
    rows = [_row(row, table.columns, stacked=False) for row in table.rows]
    if _too_wide([heading, *rows]):
        rows = [_row(row, table.columns, stacked=True) for row in table.rows]
    pages: list[list[_Row]] = [[]]
    used = 0
    for row in rows:
        height = max(map(len, row), default=1)
        if used and used + height > _PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return "\\clearpage\n".join(_float(table, heading, page, place) for place, page in enumerate(pages))


def _float(table: Table, heading: _Row, rows: list[_Row], place: int) -> str:
    sides = ["l" if column.style == "text" else "r" for column in table.columns]

    def line(row: _Row, anchor: str) -> str:
        return " & ".join(_stack(cell, side, anchor) for cell, side in zip(row, sides, strict=True)) + r" \\"

    grid = [rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule", line(heading, "b"), r"\midrule"]
    grid += [line(row, "t") + (r" \addlinespace[3pt]" if any(len(cell) > 1 for cell in row) else "") for row in rows]
    grid += [r"\bottomrule", r"\end{tabular}"]
    if _too_wide([heading, *rows]):
        grid = [_SHRINK_TO_FIT, *grid[:-1], grid[-1] + "}"]
    caption = _escape(f"{table.title}, continued." if place else f"{table.title}. {table.reading}")
    label = [] if place else [rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.slug)}}}"]
    signature = _escape(table.signature).replace(r"\textbar{}", r"\textbar\allowbreak{}")
    small_print = " ".join([*map(_escape, table.notes), signature]).strip()
    notes = [rf"\par\smallskip{{\raggedright\footnotesize {small_print}\par}}"] if small_print else []
    opening = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{caption}}}", *label, r"\smallskip"]
    return "\n".join([*opening, *grid, *notes, r"\end{table}", ""])


def _row(row: Mapping[str, Cell], columns: Sequence[Column], *, stacked: bool) -> _Row:
    """`stacked` puts each interval under its value, to keep a table within the width of a page."""
    cells = []
    for column in columns:
        if isinstance(cell := row.get(column.key), str):
            cells.append(_wrap(cell, _TEXT_CHARACTERS))
            continue
        value, detail = (re.sub(r"-(?=\d)", "−", part) for part in cell_parts(cell, column))
        below = [_Line("", part) for part in textwrap.wrap(detail, 22)]
        cells.append([_Line(value), *below] if stacked else [_Line(value, detail)])
    return cells


def _too_wide(rows: list[_Row]) -> bool:
    columns = zip(*rows, strict=True)
    widths = (max(len(line.text) + 0.7 * len(line.small) for cell in column for line in cell) for column in columns)
    return sum(width + 2.5 for width in widths) > _PAGE_CHARACTERS


def _wrap(text: str, width: int) -> list[_Line]:
    lines = textwrap.wrap(one_line(text), width, break_long_words=False, break_on_hyphens=False)
    return [_Line(line) for line in lines or [""]]


def _stack(lines: list[_Line], side: str, anchor: str) -> str:
    text = r"\\[-2pt]".join(
        (_escape(line.text) + (rf" {{\scriptsize {_escape(line.small)}}}" if line.small else "")).strip()
        for line in lines
    )
    return text if len(lines) == 1 else rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub("-(?=-)", "-{}", escaped)


def _character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if _BEYOND_PDFLATEX.match(character):
        # XeLaTeX and LuaLaTeX set the character. pdfLaTeX would stop at it, and gets its code point.
        return rf"\ifdefined\Uchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"
    return character
