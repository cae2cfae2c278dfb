"""Answers in long form. Every column becomes categorical, so that the arithmetic runs on whole numbers."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from reg_core.errors import InputError
from reg_core.stats.bootstrap import Codes
from reg_core.stats.clusters import NOBODY
from reg_core.wording import count

_IDS = ("item", "text", "rater", "participant")
_WHOLE_NUMBER = re.compile(r"[0-9]+(\.0+)?|")


def categorical(frame: pd.DataFrame, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """The named columns as trimmed text, with "" for a missing value or a missing optional column."""
    if len(frame) and (missing := [name for name in required if name not in frame]):
        raise InputError(f"there is no column {missing[0]!r}; the columns are {', '.join(map(str, frame.columns))}")
    blank = pd.Categorical.from_codes(np.zeros(len(frame), dtype=np.int8), pd.Index([""]))
    columns: dict[str, Any] = {
        name: recode(frame[name], _as_text) if name in frame else blank for name in (*required, *optional)
    }
    for name in columns.keys() & _IDS:
        columns[name] = _without_decimal_zeros(columns[name])
    return pd.DataFrame(columns, index=frame.index)


def recode(column: pd.Series, rule: Callable[[Any], str]) -> pd.Categorical:
    """Apply `rule` once to each distinct value. Categories are sorted, so no result depends on the order of rows."""
    old_codes, values = pd.factorize(column)
    names = np.array([*map(rule, values.tolist()), ""], dtype=object)  # the code of a missing value is -1
    new_codes, categories = pd.factorize(names, sort=True)
    return pd.Categorical.from_codes(new_codes[old_codes], pd.Index(categories, dtype=object))


def codes(frame: pd.DataFrame, *columns: str) -> Codes:
    """Number the combinations of these columns that occur, from 0 and in sorted order."""
    combined = np.zeros(len(frame), dtype=np.int64)
    for name in columns:
        column = frame[name]
        part = np.asarray(column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column, dtype=np.int64)
        combined = pd.factorize(combined * (part.max(initial=0) + 1) + part, sort=True)[0]
    return combined


def people_codes(names: pd.Series) -> Codes:
    """A number for each person in a categorical column. An empty name is nobody."""
    return np.where(names == "", NOBODY, names.cat.codes.to_numpy(dtype=np.int64))


def in_slot_order(answers: pd.DataFrame) -> pd.DataFrame:
    """By text, slot and participant, indexed from 0, with `_text`, `_person`, and `_slot` numbered across texts."""
    for column in ("text", "slot", "participant"):
        require_filled(answers, column)
    # By length first, so that slot 2 comes before slot 10.
    slots = sorted(answers["slot"].cat.categories, key=lambda slot: (len(slot), slot))
    answers = answers.assign(slot=answers["slot"].cat.reorder_categories(slots))
    answers = answers.assign(
        _text=codes(answers, "text"), _slot=codes(answers, "text", "slot"), _person=people_codes(answers["participant"])
    )
    turns = codes(answers, "_slot", "participant")
    if len(twice := answers[np.bincount(turns)[turns] > 1]):
        who, slot, text = twice.iloc[0][["participant", "slot", "text"]]
        raise InputError(f"participant {who} answered slot {slot} of text {text} twice")
    return answers.iloc[np.argsort(turns)].reset_index(drop=True)


def size(numbers: Codes) -> int:
    return int(numbers.max(initial=-1)) + 1


def tally(rows: Codes, columns: Codes, width: int, weights: ArrayLike = 1.0) -> Any:
    """A sparse table of how often, or with what total weight, each row meets each column."""
    return sparse.csr_array((np.broadcast_to(weights, rows.shape), (rows, columns)), shape=(size(rows), width))


def require_filled(frame: pd.DataFrame, column: str) -> None:
    if len(blank := frame.index[frame[column] == ""]):
        others = f", and in {count(len(blank) - 1, 'other row')}" if len(blank) > 1 else ""
        raise InputError(f"row {blank[0]}: {column!r} is empty here{others}")


def _without_decimal_zeros(ids: pd.Categorical) -> pd.Categorical:
    """Among whole numbers, 1 and 1.0 are one id. Other ids stay as they are, since item 1.1 is not item 1.10."""
    names = ids.categories.tolist()
    if any("." in name for name in names) and all(map(_WHOLE_NUMBER.fullmatch, names)):
        return recode(pd.Series(ids), lambda name: name.partition(".")[0])
    return ids


def _as_text(value: object) -> str:
    # pandas turns a column of whole numbers into floats as soon as one is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
