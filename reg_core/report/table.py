"""The one table type. The page, the API, the downloads and the commands all show these."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from reg_core.version import VERSION

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Estimate:
    """A number with its 95% interval, or no number and the reason why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str = ""
    n: int | None = None

    @property
    def has_interval(self) -> bool:
        """Texts that are all alike give an interval of no width, which would read as certainty."""
        return self.low is not None and self.high is not None and not math.isclose(self.low, self.high, abs_tol=1e-12)

    def to_record(self) -> dict[str, Any]:
        """`value`, `low` and `high`, with `reason` and `n` where it has them."""
        record: dict[str, Any] = {key: json_number(getattr(self, key)) for key in ("value", "low", "high")}
        if self.reason:
            record["reason"] = self.reason
        if self.n is not None:
            record["n"] = int(self.n)
        return record


Cell = str | int | float | Estimate | None
Style = Literal["text", "count", "percent", "decimal", "p"]


@dataclass(frozen=True, slots=True)
class Column:
    """`percent` cells hold fractions of 1. `link` is a kind of thing ("text") whose id each row has under that key."""

    key: str
    label: str
    style: Style = "text"
    digits: int | None = None
    link: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    slug: str
    title: str
    reading: str  # one plain sentence on how to read it
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Cell]]
    signature: str = ""
    notes: Sequence[str] = field(default_factory=tuple)

    def to_frame(self) -> "pd.DataFrame":
        """The table by column key. An estimate `x` becomes `x`, `x_low`, `x_high` and perhaps `x_reason`."""
        import pandas as pd

        return pd.DataFrame({flat.column.key: flat.values for flat in flat_columns(self)})


def signature(**settings: object) -> str:
    """What a reader needs to get the same numbers again, such as `regweb:0.1.0|match:case|seed:1|n:1097`."""
    return "|".join(f"{key}:{value}" for key, value in {"regweb": VERSION, **settings}.items())


class FlatColumn(NamedTuple):
    column: Column
    values: list[Any]


def flat_columns(table: Table) -> Iterator[FlatColumn]:
    """Unrounded values, with a column for each part of an estimate and for the id behind each link."""
    shown = {column.key for column in table.columns}
    for column in table.columns:
        if column.link and column.link not in shown:
            shown.add(column.link)
            identity = Column(column.link, f"{column.link.capitalize()} id")
            yield FlatColumn(identity, [row.get(column.link) for row in table.rows])
        cells = [row.get(column.key) for row in table.rows]
        yield FlatColumn(column, [cell.value if isinstance(cell, Estimate) else cell for cell in cells])
        if not any(isinstance(cell, Estimate) for cell in cells):
            continue
        for part in ("low", "high", "n", "reason"):
            values = [getattr(cell, part) if isinstance(cell, Estimate) else None for cell in cells]
            named = replace(column, key=f"{column.key}_{part}", label=f"{column.label} {part}")
            if part in ("low", "high"):
                yield FlatColumn(named, values)
            elif any(value not in (None, "") for value in values):
                yield FlatColumn(replace(named, style="count" if part == "n" else "text", digits=None), values)


def cell_record(cell: Cell) -> Any:
    return cell.to_record() if isinstance(cell, Estimate) else cell if isinstance(cell, str) else json_number(cell)


def json_number(value: float | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    return int(value) if isinstance(value, Integral) else float(value)
