"""Tables in LaTeX with booktabs. One table is a fragment to \\input, and a report is a whole document."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence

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


def as_latex(item: Table | Report) -> str:
    if isinstance(item, Table):
        return (
            "% Needs booktabs. With graphicx a wide table shrinks to fit; some letters need fontenc's T1.\n"
            + _floats(item)
        )
    body = [rf"\section*{{{_escape(item.title)}}}", _escape(item.methods_paragraph), ""]
    for place, table in enumerate(item.tables, 1):
        body.append(_floats(table) + "\\clearpage\n" * (place % 10 == 0))  # LaTeX holds few floats in waiting
    return _PREAMBLE + "\n".join(body) + "\\end{document}\n"


def _floats(table: Table) -> str:
    heading = [_wrap(column.label, 13) for column in table.columns]
    pages: list[list[list[list[str]]]] = [[]]
    used = 0
    for row in table.rows:
        cells = _row(row, table.columns)
        height = max(map(len, cells), default=1)
        if used and used + height > _PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(cells)
        used += height
    return "\\clearpage\n".join(_float(table, heading, rows, place) for place, rows in enumerate(pages))


def _float(table: Table, heading: list[list[str]], rows: list[list[list[str]]], place: int) -> str:
    sides = ["l" if column.style == "text" else "r" for column in table.columns]

    def line(cells: Sequence[list[str]], anchor: str) -> str:
        return " & ".join(_stack(cell, side, anchor) for cell, side in zip(cells, sides, strict=True)) + r" \\"

    grid = [rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule", line(heading, "b"), r"\midrule"]
    grid += [*(line(row, "t") for row in rows), r"\bottomrule", r"\end{tabular}"]
    widths = (max(len(text) for cell in column for text in cell) + 3 for column in zip(heading, *rows, strict=True))
    if sum(widths) > _PAGE_CHARACTERS:
        fit = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        grid = [r"\providecommand{\resizebox}[3]{#3}" + fit, *grid[:-1], grid[-1] + "}"]
    caption = _escape(f"{table.title}, continued." if place else f"{table.title}. {table.reading}")
    label = [] if place else [rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.slug)}}}"]
    small_print = [
        *map(_escape, table.notes),
        _escape(table.signature).replace(r"\textbar{}", r"\textbar\allowbreak{}"),
    ]
    notes = [rf"\par\smallskip{{\raggedright\footnotesize {text}\par}}" for text in small_print if text]
    parts = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        *label,
        r"\smallskip",
        *grid,
        *notes,
    ]
    return "\n".join([*parts, r"\end{table}", ""])


def _row(row: Mapping[str, Cell], columns: Sequence[Column]) -> list[list[str]]:
    """The lines of each cell. An interval goes under its value, which keeps a table within a page's width."""
    cells = []
    for column in columns:
        cell = row.get(column.key)
        value, detail = cell_parts(cell, column)
        if isinstance(cell, str):
            cells.append(_wrap(value, _TEXT_CHARACTERS))
        else:
            lines = [value, *textwrap.wrap(detail, 20)]
            cells.append([re.sub(r"-(?=\d)", "−", line) for line in lines])
    return cells


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(one_line(text), width, break_long_words=False, break_on_hyphens=False) or [""]


def _stack(lines: list[str], side: str, anchor: str) -> str:
    text = r"\\".join(map(_escape, lines))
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
