"""A chart as data. It is drawn only when someone asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reg_core.report.table import Cell, Estimate


@dataclass(frozen=True, slots=True)
class Series:
    """One colour of a chart, with a value for each category, and in an `intervals` chart the ends of its interval."""

    label: str
    values: Sequence[float | None]
    neutral: bool = False  # drawn in grey, as for ties
    lows: Sequence[float | None] = ()
    highs: Sequence[float | None] = ()

    @classmethod
    def of_estimates(cls, label: str, cells: Sequence[Cell]) -> "Series":
        """A series from a table's cells. A cell that is no estimate leaves a gap."""
        estimates = [cell if isinstance(cell, Estimate) else Estimate(None) for cell in cells]
        lows, highs = [one.low for one in estimates], [one.high for one in estimates]
        return cls(label, [one.value for one in estimates], lows=lows, highs=highs)


@dataclass(frozen=True, slots=True)
class Figure:
    """Each category is a row, which `kind` fills:

    - `stacked`: one bar, split by each series' share of the values;
    - `diverging`: the same for series that run from low to high, with the middle of the scale lined up;
    - `grouped`: a bar for each series;
    - `intervals`: a dot with its interval for each series.

    In `lines`, an interaction plot, the categories stand side by side, and a line joins each series' dots.
    """

    slug: str
    title: str
    reading: str  # one plain sentence on how to read it, which also serves as its alternative text
    kind: Literal["stacked", "diverging", "grouped", "intervals", "lines"]
    categories: Sequence[str]
    series: Sequence[Series]
    axis: str = ""  # what the values measure
    notes: Sequence[str] = ()
    percent: bool = False  # the values of a `grouped` or `intervals` chart are fractions of 1
    reference: float | None = None  # where such a chart has a line, as at chance
    across: str = ""  # what the categories of `lines` are levels of
    panels: Sequence[str] = ()  # the titles of equal runs of those categories, each of which is drawn apart
