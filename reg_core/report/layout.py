"""Where a chart's bars, dots and ticks go, as fractions of its width. The page and the files draw the same layout."""

import math
from collections.abc import Callable, Iterator
from itertools import accumulate, cycle, pairwise
from typing import NamedTuple

from reg_core.report.cells import one_line
from reg_core.report.figure import Figure


class Colour(NamedTuple):
    fill: str
    ink: str  # of the lettering on it


class Mark(NamedTuple):
    """A bar from `start` to `end`, or with a `dot` an interval."""

    colour: Colour
    start: float
    end: float
    text: str
    series: str
    dot: float | None = None


class Line(NamedTuple):
    """A row of the chart. Only the first line of a category has a label."""

    label: str
    marks: list[Mark]


class Layout(NamedTuple):
    lines: list[Line]
    ticks: list[tuple[float, str]]
    legend: list[tuple[Colour, str]]
    reference: float | None
    is_split: bool  # a line is one bar in parts, each with its text inside; otherwise the text stands beside the line


class Dot(NamedTuple):
    """A value and its interval in an interaction plot. Heights are measured from the top."""

    colour: Colour
    x: float
    y: float
    top: float
    bottom: float
    text: str


class Panel(NamedTuple):
    title: str
    categories: list[str]
    dots: list[Dot]
    joins: list[tuple[Dot, Dot]]


class Panels(NamedTuple):
    panels: list[Panel]
    ticks: list[tuple[float, str]]
    legend: list[tuple[Colour, str]]


# Neighbours differ in lightness, so they stay apart in grey print and for colour-blind readers.
_COLOURS = (
    Colour("#2b6cb0", "white"),
    Colour("#e08a2e", "black"),
    Colour("#217a5e", "white"),
    Colour("#8fc4e8", "black"),
    Colour("#9b4480", "white"),
    Colour("#e3c85a", "black"),
)
_GREYS = (Colour("#b9c0ca", "black"), Colour("#e4e7eb", "black"))
_LOW, _MIDDLE, _HIGH = (0xB3, 0x56, 0x0B), (0xE4, 0xE2, 0xDE), (0x1F, 0x5C, 0x99)


def lay_out(figure: Figure) -> Layout:
    colours = _scale_colours(len(figure.series)) if figure.kind == "diverging" else _series_colours(figure)
    legend = [(colour, one_line(series.label)) for colour, series in zip(colours, figure.series, strict=True)]
    if figure.kind in ("stacked", "diverging"):
        return _split_bars(figure, legend)
    return _values_on_an_axis(figure, legend)


def lay_out_panels(figure: Figure) -> Panels:
    """An interaction plot. The series stand a little apart, so that their intervals do not hide each other."""
    legend = [(colour, one_line(one.label)) for colour, one in zip(_series_colours(figure), figure.series, strict=True)]
    shown = [value for one in figure.series for value in (*one.values, *one.lows, *one.highs) if value is not None]
    place, ticks = _axis(shown, figure.percent)
    titles = figure.panels or [""]
    width = len(figure.categories) // len(titles)

    def dot(number: int, row: int) -> Dot | None:
        series, (colour, name) = figure.series[number], legend[number]
        if (value := series.values[row]) is None:
            return None
        shift = (number - (len(legend) - 1) / 2) * min(0.09, 0.6 / len(legend))
        heights = [1 - place(end) for end in (value, series.lows[row], series.highs[row]) if end is not None]
        text = f"{name}, {one_line(figure.categories[row])}: {_in_figures(value, figure.percent)}"
        return Dot(colour, (row % width + 0.5 + shift) / width, heights[0], min(heights), max(heights), text)

    panels = []
    for first, title in zip(range(0, len(figure.categories), width), titles, strict=True):
        rows = range(first, first + width)
        lines = [[dot(number, row) for row in rows] for number in range(len(legend))]
        joins = [(start, end) for line in lines for start, end in pairwise(line) if start and end]
        dots = [each for line in lines for each in line if each]
        panels.append(Panel(one_line(title), [one_line(figure.categories[row]) for row in rows], dots, joins))
    return Panels(panels, [(1 - height, label) for height, label in ticks], legend)


def fits(mark: Mark) -> bool:
    """Whether a part of a split bar has room for its text."""
    return mark.end - mark.start > 0.025 * len(mark.text) + 0.015


def _split_bars(figure: Figure, legend: list[tuple[Colour, str]]) -> Layout:
    diverges = figure.kind == "diverging"
    counts = [[series.values[row] or 0 for series in figure.series] for row in range(len(figure.categories))]
    edges = [[edge / (sum(row) or 1) for edge in accumulate(row, initial=0)] for row in counts]
    if diverges:
        middle = len(legend) / 2
        edges = [[edge - (row[math.floor(middle)] + row[math.ceil(middle)]) / 2 for edge in row] for row in edges]
    ends = [0, *(edge for row in edges for edge in row)] if diverges else [0, 1]
    low, high = min(ends), max(*ends, min(ends) + 1)

    def place(share: float) -> float:
        return (share - low) / (high - low)

    ticks = [(place(step / 4), f"{abs(step / 4):.0%}") for step in range(-4, 5) if low <= step / 4 <= high]
    lines = []
    for category, row, cuts in zip(figure.categories, counts, edges, strict=True):
        parts = zip(legend, row, cuts, cuts[1:], strict=False)
        marks = [
            Mark(colour, place(start), place(end), f"{round(value, 2):,.10g}", name)
            for (colour, name), value, start, end in parts
            if value
        ]
        lines.append(Line(one_line(category), marks))
    return Layout(lines, ticks, legend, place(0) if diverges else None, is_split=True)


def _values_on_an_axis(figure: Figure, legend: list[tuple[Colour, str]]) -> Layout:
    has_bars = figure.kind == "grouped"
    shown = [value for one in figure.series for value in (*one.values, *one.lows, *one.highs)]
    shown += [0 if has_bars else None, figure.reference]

    place, ticks = _axis([value for value in shown if value is not None], figure.percent)

    def lines() -> Iterator[Line]:
        for row, category in enumerate(figure.categories):
            for number, (series, (colour, name)) in enumerate(zip(figure.series, legend, strict=True)):
                label = "" if number else one_line(category)
                if (value := series.values[row]) is None:
                    yield Line(label, [])
                    continue
                text = _in_figures(value, figure.percent)
                ends = (0,) if has_bars else (*series.lows[row : row + 1], *series.highs[row : row + 1])
                places = [place(end) for end in (value, *ends) if end is not None]
                dot = None if has_bars else place(value)
                yield Line(label, [Mark(colour, min(places), max(places), text, name, dot)])

    reference = None if figure.reference is None else place(figure.reference)
    return Layout(list(lines()), ticks, legend if len(legend) > 1 else [], reference, is_split=False)


def _in_figures(value: float, percent: bool) -> str:
    return f"{value:z.1%}" if percent else f"{value:z,.{0 if abs(value) >= 100 else 2}f}"


def _axis(values: list[float], percent: bool) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    """A function from a value to its place, and round ticks that take in all the values."""
    low, high = min(values, default=0), max(values, default=0)
    if high - low < 1e-9:
        low, high = (low - 0.5, high) if low > 0 else (low, high + 0.5)
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 5 + 1e-9)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)

    def place(value: float) -> float:
        return (value / step - first) / (last - first)

    digits = max(0, -math.floor(math.log10(step * (100 if percent else 1)) + 1e-9))
    style = f"z.{digits}%" if percent else f"z,.{digits}f"
    return place, [(place(number * step), format(number * step, style)) for number in range(first, last + 1)]


def _series_colours(figure: Figure) -> list[Colour]:
    colours, greys = cycle(_COLOURS), cycle(_GREYS)
    return [next(greys if series.neutral else colours) for series in figure.series]


def _scale_colours(points: int) -> list[Colour]:
    """From orange through grey to blue."""
    colours = []
    for point in range(points):
        side = 2 * point / (points - 1) - 1 if points > 1 else 0
        mixed = zip(_MIDDLE, _HIGH if side > 0 else _LOW, strict=True)
        fill = "".join(f"{round(middle + abs(side) * (end - middle)):02x}" for middle, end in mixed)
        colours.append(Colour(f"#{fill}", "white" if abs(side) > 0.85 else "black"))
    return colours
