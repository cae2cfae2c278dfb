"""Anyone's labels and ratings: which are missing, which are numbers, and which were given twice."""

import re
from collections.abc import Collection
from decimal import Decimal

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.stats.bootstrap import Floats
from reg_core.stats.frames import case_note, categorical, codes, people_codes, recode, require_filled
from reg_core.wording import count, listing

LEVELS = ("nominal", "ordinal", "interval")

_NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
# What R, pandas, SQL and Excel write for a missing value. "None" and "-" are too often real answers.
_MISSING_MARKERS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "\\n"}
_HOW_TO_DROP = "name it with --missing, or under “Missing answers” on the upload page"


def read_labels(
    frame: pd.DataFrame, group: str | None, level: str, missing: Collection[str], optional: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The answers with `_text`, `_item` and `_person`, and `_number` above the nominal level; and notes on them."""
    if level not in LEVELS:
        raise InputError(f"{level!r} is no level of measurement; use {', '.join(LEVELS)}")
    given = categorical(frame, ["item", "rater", "label", *filter(None, [group])], list(optional))
    answers, missing_note = without_missing(given, "label", missing)
    for column in ("item", "rater", group or "item"):
        require_filled(answers, column)
    labels, label_notes = _as_compared(answers["label"])
    answers = answers.assign(
        label=labels,
        _text=codes(answers, group or "item"),
        _item=codes(answers, group or "item", "item"),
        _person=people_codes(answers["rater"]),
    )
    if level != "nominal":
        answers["_number"] = numbers(answers["label"], f"{level} alpha needs labels that are numbers")
    notes = [missing_note]
    if answers["_item"].nunique() != answers["item"].nunique():
        notes.append("Some items' names occur in several texts; they count as a different item in each.")
    alike = [note for column in ("label", "rater", "item") for note in case_note(answers[column].unique())]
    return answers, [*notes, *label_notes, *alike]


def without_missing(
    frame: pd.DataFrame, column: str, missing: Collection[str], noun: str = "label"
) -> tuple[pd.DataFrame, str]:
    """The rows whose cell is neither empty nor one of `missing`, and a note on the rest."""
    markers = [missing.strip()] if isinstance(missing, str) else [marker.strip() for marker in missing]
    is_empty, is_marked = frame[column] == "", frame[column].isin([marker for marker in markers if marker])
    parts = [count(is_empty.sum(), f"empty {noun}")] if is_empty.any() else []
    if is_marked.any():
        parts.append(f"{count(is_marked.sum(), noun)} written {listing(sorted(frame[column][is_marked].unique()))}")
    return frame[~is_empty & ~is_marked], f"Left out as missing: {' and '.join(parts)}." if parts else ""


def numbers(column: pd.Series, why: str) -> Floats:
    """A categorical column's values, with a decimal point or comma. `why` begins the error for one that is none."""
    column = column.cat.remove_unused_categories()
    written = {name: name.replace(",", ".") for name in column.cat.categories}
    if len(unclear := column[column.isin([*filter(_THOUSANDS_OR_DECIMALS.fullmatch, written)])]):
        raise InputError(
            f"row {unclear.index[0]}: the comma in {unclear.iloc[0]!r} could mark thousands or decimals; "
            "write decimals with a point, and thousands with no mark"
        )
    if len(words := column[column.isin([name for name, number in written.items() if not _NUMBER.fullmatch(number)])]):
        raise InputError(
            f"row {words.index[0]}: {why}, and {str(words.iloc[0])[:40]!r} is none; "
            f"if it marks a missing answer, {_HOW_TO_DROP}"
        )
    return np.array([*map(float, written.values())])[column.cat.codes]


def without_repeats(frame: pd.DataFrame, item: str, rater: str, label: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The answers that count, and a row for each item that a rater answered more than once.

    A repeated answer counts once. Answers that contradict each other are left out, as nothing says which was meant.
    """
    turn = codes(frame, item, rater)
    repeated = np.bincount(turn)[turn] > 1
    if not repeated.any():
        return frame, frame[:0]
    first_of_its_label = ~pd.Series(codes(frame, item, rater, label)).duplicated().to_numpy()
    consistent = np.bincount(turn, first_of_its_label)[turn] == 1
    return frame[first_of_its_label & consistent], frame[repeated & ~pd.Series(turn).duplicated().to_numpy()]


def repeats_note(repeats: pd.DataFrame, person: str, item: str) -> str:
    """`person` and `item` are the columns that name the cases."""
    if not len(repeats):
        return ""
    cases = sorted(f"{person} {who} on {item} {what}" for who, what in zip(repeats[person], repeats[item], strict=True))
    return (
        f"A {person} answered an item twice or more in {count(len(cases), 'case')}: {listing(cases)}. "
        "Equal repeats count once, and answers that contradict each other are left out."
    )


def _as_compared(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Where every label is a number, 1 and 1.0 are one label. Otherwise all are text."""
    names = sorted(labels.unique())
    if markers := [name for name in names if name.casefold() in _MISSING_MARKERS]:
        return labels, [
            f"These count as labels like any other: {listing(markers)}. If one marks a missing answer, {_HOW_TO_DROP}."
        ]
    spellings: dict[Decimal, list[str]] = {}
    for name in filter(_NUMBER.fullmatch, names):
        spellings.setdefault(Decimal(name), []).append(name)
    if not (alike := [" / ".join(same) for same in spellings.values() if len(same) > 1]):
        return labels, []
    if sum(map(len, spellings.values())) < len(names):
        return labels, [f"Not every label is a number, so these count as different: {listing(alike)}."]
    merged = pd.Series(recode(labels, lambda name: spellings[Decimal(name)][0]), index=labels.index)
    return merged, [f"Every label is a number, so these count as the same: {listing(alike)}."]
