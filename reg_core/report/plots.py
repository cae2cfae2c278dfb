"""Figures drawn with matplotlib."""

import io
import textwrap
import threading
import warnings
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import PercentFormatter

from reg_core.report.cells import one_line
from reg_core.report.figure import Figure

# Fill and lettering. Neighbours differ in lightness, so they stay apart in grey print and for colour-blind readers.
_COLOURS = (
    ("#1f5c99", "white"),
    ("#e08a2e", "black"),
    ("#1d6b52", "white"),
    ("#8fc4e8", "black"),
    ("#8c3a72", "white"),
)
_GREYS = (("#b9c0ca", "black"), ("#e4e7eb", "black"))
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a system may be called "$1 or $2"
    "svg.fonttype": "none",
    "svg.hashsalt": "regweb",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_drawing = threading.Lock()  # matplotlib's settings are global, and the web server has threads


def draw(figure: Figure, format: str) -> bytes:
    """SVG or PDF, the same bytes every time."""
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        labels = [textwrap.fill(one_line(category), 48, max_lines=2) for category in figure.categories]
        height = 0.9 + 0.36 * len(labels) if figure.kind == "stacked" else 3.0
        canvas = Canvas(figsize=(6.3, height), layout="constrained")
        axes = canvas.add_subplot()
        values = np.array([series.values for series in figure.series], dtype=float)
        (_stack if figure.kind == "stacked" else _group)(axes, figure, labels, values)
        names = [one_line(series.label) for series in figure.series]
        if names:
            bars: Any = axes.containers
            canvas.legend(bars, names, loc="outside upper center", ncols=min(len(names), 4), frameon=False)
        if figure.notes:
            notes = "\n".join(textwrap.fill(one_line(note), 115) for note in figure.notes)
            canvas.text(0.01, 0, notes, fontsize=7, va="top")
        buffer = io.BytesIO()
        metadata = {"Title": one_line(figure.title), "Date" if format == "svg" else "CreationDate": None}
        canvas.savefig(buffer, format=format, metadata=metadata, bbox_inches="tight")
    return buffer.getvalue()


def _colours(figure: Figure) -> list[tuple[str, str]]:
    colours, greys = cycle(_COLOURS), cycle(_GREYS)
    return [next(greys if series.neutral else colours) for series in figure.series]


def _stack(axes: Axes, figure: Figure, labels: list[str], values: np.ndarray) -> None:
    values = np.nan_to_num(values)
    totals = values.sum(axis=0)
    shares = values / np.where(totals > 0, totals, 1)
    lefts = shares.cumsum(axis=0) - shares
    for counts, share, left, (fill, ink) in zip(values, shares, lefts, _colours(figure), strict=True):
        bars = axes.barh(range(len(labels)), share, 0.7, left, color=fill, edgecolor="white")
        texts = [f"{value:,.10g}" for value in counts.round(2)]
        fitting = [text if width > 0.02 * len(text) + 0.01 else "" for text, width in zip(texts, share, strict=True)]
        axes.bar_label(bars, fitting, label_type="center", color=ink, fontsize=8)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.4, -0.6), xlabel=one_line(figure.axis))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _group(axes: Axes, figure: Figure, labels: list[str], values: np.ndarray) -> None:
    width = 0.8 / max(len(values), 1)
    for place, (heights, (fill, _)) in enumerate(zip(values, _colours(figure), strict=True)):
        centres = np.arange(len(labels)) - 0.4 + width * (place + 0.5)
        bars = axes.bar(centres, np.nan_to_num(heights), width, color=fill)
        texts = ["" if np.isnan(value) else f"{value:,.{0 if value >= 100 else 2}f}" for value in heights]
        axes.bar_label(bars, texts, fontsize=7, padding=2)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_ylabel(one_line(figure.axis))
    axes.tick_params(axis="x", length=0)
    axes.margins(y=0.08)
