"""Anyone's labels and ratings: which are missing, which are numbers, and which were given twice."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.formats.labels import spelled_alike
from reg_core.stats.bootstrap import Floats
from reg_core.stats.frames import categorical, codes, people_codes, recode, require_filled
from reg_core.wording import count, listing

LEVELS = ("nominal", "ordinal", "interval")

_NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
# What R, pandas, SQL and Excel write for a missing value. "None" and "-" are too often real answers.
_MISSING_MARKERS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "\\n"}
_HOW_TO_DROP = "name it with --missing, or under “Missing answers” on the upload page"


def read_labels(
    frame: pd.DataFrame, group: str | None, level: str, missing: Collection[str], optional: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The answers with `_text`, `_item`, `_person` and above the nominal level `_number`; the missing ones; notes."""
    if level not in LEVELS:
        raise InputError(f"{level!r} is no level of measurement; use {', '.join(LEVELS)}")
    given = categorical(frame, ["item", "rater", "label", *filter(None, [group])], list(optional))
    given = given.assign(
        _text=codes(given, group or "item"),
        _item=codes(given, group or "item", "item"),
        _person=people_codes(given["rater"]),
    )
    is_missing = _is_missing(given["label"], missing)
    answers = given[~is_missing]
    for column in ("item", "rater", group or "item"):
        require_filled(answers, column)
    labels, label_notes = _as_compared(answers["label"])
    answers = answers.assign(label=labels)
    if level != "nominal":
        answers["_number"] = numbers(answers["label"], f"{level} alpha needs labels that are numbers")
    notes = []
    if answers["_item"].nunique() != answers["item"].nunique():
        notes.append("Some items' names occur in several texts; they count as a different item in each.")
    alike = [note for column in ("label", "rater", "item") for note in case_note(answers[column].unique())]
    return answers, given[is_missing], [*notes, *label_notes, *alike]


def without_missing(
    frame: pd.DataFrame, column: str, missing: Collection[str], noun: str = "label"
) -> tuple[pd.DataFrame, str]:
    """The rows whose cell is neither empty nor one of `missing`, and a note on the rest."""
    is_missing = _is_missing(frame[column], missing)
    return frame[~is_missing], missing_note(frame[column][is_missing], noun)


def missing_note(cells: pd.Series, noun: str = "label") -> str:
    marked = cells[cells != ""]
    parts = [count(len(cells) - len(marked), f"empty {noun}")] if len(cells) > len(marked) else []
    if len(marked):
        parts.append(f"{count(len(marked), noun)} written {listing(sorted(marked.unique()))}")
    return f"Left out as missing: {' and '.join(parts)}." if parts else ""


def _is_missing(cells: pd.Series, missing: Collection[str]) -> pd.Series:
    return cells.isin(["", *map(str.strip, [missing] if isinstance(missing, str) else missing)])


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


def case_note(names: Iterable[str]) -> list[str]:
    """Names that look alike may be one name mistyped, which only the user can tell."""
    listed = sorted(names)
    if re.fullmatch("[a-z0-9]*", "".join(listed)):  # as most ids are, of which there can be millions
        return []
    if not (alike := [" / ".join(sorted(spellings)) for spellings in spelled_alike(listed)]):
        return []
    return [f"These differ only in letter case, spacing or punctuation, and count as different: {listing(alike)}."]
