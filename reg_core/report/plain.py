"""Tables for a terminal and for Markdown."""

import re
import textwrap

from reg_core.report.cells import cell_parts, format_cell, one_line
from reg_core.report.document import Report
from reg_core.report.table import Cell, Column, Table

_LINE = 110
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?<=^\d)[.)](?= )")


def as_text(item: Table | Report) -> str:
    if isinstance(item, Report):
        methods = [f"Methods\n{_wrap(item.methods_paragraph)}\n"] if item.methods else []
        answer = [f"{_wrap(' '.join(item.opening))}\n"] if item.opening else []
        return "\n".join([f"{one_line(item.title)}\n", *answer, *map(as_text, item.tables), *methods])
    lines = zip(*(_text_column(item, column) for column in item.columns), strict=True)
    grid = ["  ".join(line).rstrip() for line in lines]
    footer = [*map(_wrap, item.notes), one_line(item.signature)]
    return "\n".join(part for part in (one_line(item.title), _wrap(item.reading), *grid, *footer) if part) + "\n"


def as_markdown(item: Table | Report) -> str:
    if isinstance(item, Report):
        methods = [f"## Methods\n\n{markdown_text(item.methods_paragraph)}\n"] if item.methods else []
        answer = [f"{markdown_text(' '.join(item.opening))}\n"] if item.opening else []
        return "\n".join([f"# {markdown_text(item.title)}\n", *answer, *map(as_markdown, item.tables), *methods])
    lines = [
        [markdown_text(column.label) for column in item.columns],
        [":--" if column.style == "text" else "--:" for column in item.columns],
        *([_markdown_cell(row.get(column.key), column) for column in item.columns] for row in item.rows),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    footer = map(markdown_text, (*item.notes, item.signature))
    return (
        "\n\n".join(
            part for part in (f"## {markdown_text(item.title)}", markdown_text(item.reading), grid, *footer) if part
        )
        + "\n"
    )


def _text_column(table: Table, column: Column) -> list[str]:
    """A column's heading, rule and cells, all of one width. Values line up whatever follows them."""
    from rich.cells import cell_len, set_cell_size

    parts = [[one_line(part) for part in cell_parts(row.get(column.key), column)] for row in table.rows]
    value_width, detail_width = (max((cell_len(pair[side]) for pair in parts), default=0) for side in (0, 1))
    if column.style == "text":
        cells = [" ".join(pair).rstrip() for pair in parts]
    else:
        cells = [
            " " * (value_width - cell_len(value))
            + value
            + (f" {set_cell_size(detail, detail_width)}" if detail_width else "")
            for value, detail in parts
        ]
    label = one_line(column.label)
    width = max(map(cell_len, (label, *cells)))
    if column.style == "text" or detail_width:
        return [set_cell_size(cell, width) for cell in (label, "-" * width, *cells)]
    return [" " * (width - cell_len(cell)) + cell for cell in (label, "-" * width, *cells)]


def _markdown_cell(cell: Cell, column: Column) -> str:
    return markdown_text(cell) if isinstance(cell, str) else one_line(format_cell(cell, column)).replace("|", r"\|")


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _wrap(text: str) -> str:
    return textwrap.fill(one_line(text), _LINE, break_on_hyphens=False)
