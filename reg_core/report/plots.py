"""Figures as files, drawn with matplotlib."""

import io
import math
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from reg_core.report.cells import one_line
from reg_core.report.figure import Figure
from reg_core.report.layout import Layout, Mark, Panels, fits, lay_out, lay_out_panels

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "legend.frameon": False,
    "legend.handlelength": 1,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.4,
    "text.parse_math": False,  # a system may be called "$1 or $2"
    "svg.fonttype": "none",
    "svg.hashsalt": "regweb",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_LEGEND_WIDTH = 90  # characters
_drawing = threading.Lock()  # matplotlib's settings are global, and the web server has threads


def draw(figure: Figure, format: str) -> bytes:
    """SVG or PDF, the same bytes every time."""
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = _draw_panels(figure) if figure.kind == "lines" else _draw_rows(figure)
        if figure.notes:
            notes = "\n".join(textwrap.fill(one_line(note), 115) for note in figure.notes)
            canvas.text(0.01, -0.02, notes, fontsize=7, va="top")
        buffer = io.BytesIO()
        metadata = {"Title": one_line(figure.title), "Date" if format == "svg" else "CreationDate": None}
        canvas.savefig(buffer, format=format, metadata=metadata, bbox_inches="tight")
    return buffer.getvalue()


def _draw_rows(figure: Figure) -> Canvas:
    layout = lay_out(figure)
    canvas = Canvas(figsize=(6.3, 0.9 + (0.36 if layout.is_split else 0.26) * len(layout.lines)), layout="constrained")
    axes = canvas.add_subplot()
    _draw_axes(axes, layout, one_line(figure.axis))
    for row, line in enumerate(layout.lines):
        for mark in line.marks:
            _draw_mark(axes, row, mark, layout.is_split)
    if layout.legend:
        _draw_legend(canvas, layout)
    return canvas


def _draw_panels(figure: Figure) -> Canvas:
    layout = lay_out_panels(figure)
    columns = min(len(layout.panels), 3)
    rows = math.ceil(len(layout.panels) / columns)
    canvas = Canvas(figsize=(6.3 if columns > 1 else 4.6, 0.4 + 2.8 * rows), layout="constrained")
    for number, panel in enumerate(layout.panels):
        axes, width = canvas.add_subplot(rows, columns, number + 1), len(panel.categories)
        labels = [textwrap.fill(name, max(70 // (width * columns), 6), max_lines=3) for name in panel.categories]
        axes.set_xticks([(place + 0.5) / width for place in range(width)], labels)
        axes.set_yticks([height for height, _ in layout.ticks], [label for _, label in layout.ticks])
        axes.set(xlim=(0, 1), ylim=(1, 0), xlabel=one_line(figure.across), axisbelow=True)
        axes.set_ylabel("" if number % columns else textwrap.fill(one_line(figure.axis), 45))
        axes.set_title(panel.title, size=9)
        axes.tick_params(length=0, pad=6, labelleft=not number % columns)
        axes.grid(axis="y", color="#e4e7eb")
        for start, end in panel.joins:
            axes.plot([start.x, end.x], [start.y, end.y], color=start.colour.fill, clip_on=False)
        for dot in panel.dots:
            axes.plot([dot.x, dot.x], [dot.top, dot.bottom], color=dot.colour.fill, linewidth=1, clip_on=False)
            axes.plot(dot.x, dot.y, "o", color=dot.colour.fill, clip_on=False)
    _draw_legend(canvas, layout)
    return canvas


def _draw_legend(canvas: Canvas, layout: Layout | Panels) -> None:
    widths = [len(name) + 5 for _, name in layout.legend]
    columns = len(widths) if sum(widths) <= _LEGEND_WIDTH else max(1, _LEGEND_WIDTH // max(widths))
    # Matplotlib fills a legend column by column, but people read it row by row.
    entries = [entry for column in range(columns) for entry in layout.legend[column::columns]]
    patches, names = [Patch(color=colour.fill) for colour, _ in entries], [name for _, name in entries]
    canvas.legend(patches, names, loc="outside upper center", ncols=columns)


def _draw_axes(axes: Axes, layout: Layout, title: str) -> None:
    axes.set_yticks(range(len(layout.lines)), [textwrap.fill(line.label, 48, max_lines=2) for line in layout.lines])
    axes.set_xticks([place for place, _ in layout.ticks], [label for _, label in layout.ticks])
    axes.set(xlim=(0, 1), ylim=(len(layout.lines) - 0.4, -0.6), xlabel=title, axisbelow=True)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.grid(axis="x", color="#e4e7eb")
    if layout.reference is not None:
        axes.axvline(layout.reference, color="#555f64", linewidth=0.8, linestyle="--", zorder=0.8)


def _draw_mark(axes: Axes, row: int, mark: Mark, is_split: bool) -> None:
    if mark.dot is None:
        axes.barh(row, mark.end - mark.start, 0.7, mark.start, color=mark.colour.fill, edgecolor="white")
    else:
        axes.plot([mark.start, mark.end], [row, row], color=mark.colour.fill, clip_on=False)
        axes.plot(mark.dot, row, "o", color=mark.colour.fill, clip_on=False)
    if not is_split:
        axes.text(1.02, row, mark.text, va="center", fontsize=8)
    elif fits(mark):
        axes.text((mark.start + mark.end) / 2, row, mark.text, color=mark.colour.ink, ha="center", va="center", size=8)
