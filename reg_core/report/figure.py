"""A bar chart as data. It is drawn only when someone asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Series:
    """One colour of a chart, with a value for each category."""

    label: str
    values: Sequence[float | None]
    neutral: bool = False  # drawn in grey, as for ties


@dataclass(frozen=True, slots=True)
class Figure:
    """`stacked` gives each category one bar, split by its share of the values; `grouped` gives it a bar per series."""

    slug: str
    title: str
    reading: str  # one plain sentence on how to read it, which also serves as its alternative text
    kind: Literal["stacked", "grouped"]
    categories: Sequence[str]
    series: Sequence[Series]
    axis: str = ""  # what the values measure
    notes: Sequence[str] = ()
