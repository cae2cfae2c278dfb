"""The one table type. The page, the API, the downloads and the commands all show these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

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

        from reg_core.report.cells import flat_columns

        return pd.DataFrame({flat.column.key: flat.values for flat in flat_columns(self)})


def signature(**settings: object) -> str:
    """What a reader needs to get the same numbers again, such as `regweb:0.1.0|match:case|seed:1|n:1097`."""
    return "|".join(f"{key}:{value}" for key, value in {"regweb": VERSION, **settings}.items())
