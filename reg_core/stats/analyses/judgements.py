"""The judgements of a preference study, turned from sides into systems."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.stats.analyses.reporting import BREAKDOWNS
from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.frames import categorical, codes, people_codes, recode, require_filled
from reg_core.stats.labels import repeats_note, without_repeats
from reg_core.wording import count, left_out, listing

WIN, TIE, LOSS, IDENTICAL = range(4)
_MAX_SYSTEMS = 300
_WINNERS = {"left": WIN, "tie": TIE, "equal": TIE, "equally good": TIE, "right": LOSS, "identical": IDENTICAL}
# Other tools' words for an outcome. A system with one of these names takes precedence.
_OTHER_SPELLINGS = {
    WIN: re.compile(r"((model|system|option|text|passage)[ _-]?)?(a|1(\.0)?)|first"),
    LOSS: re.compile(r"((model|system|option|text|passage)[ _-]?)?(b|2(\.0)?)|second"),
    TIE: re.compile(r"draw|both|neither|same|no preference|both[ _]?(bad|good)|tie ?\(.*\)"),
}


class Judgements(NamedTuple):
    """In `rows`, `first` and `second` are a pair's systems in alphabetical order.

    `outcome` is the first system's, `side` is the left passage's, and `_weight` is how many judgements a row counts as.
    """

    rows: pd.DataFrame
    unit: str  # what groups them: "text", "item" or "judgement"
    has_sides: bool
    notes: list[str]


def read_judgements(frame: pd.DataFrame) -> Judgements:
    has_sides = "left" in frame or "loser" not in frame
    if not has_sides:
        ends = categorical(frame, ["winner", "loser"])
        frame = frame.assign(
            left=ends["winner"], right=ends["loser"], winner=np.where(ends["winner"] == "", "", "left")
        )
    given = categorical(frame, ["left", "right", "winner"], ["text", "item", "participant", *BREAKDOWNS])
    rows = given[given["winner"] != ""]
    unit = next((column for column in ("text", "item") if (rows[column] != "").any()), "")
    for column in filter(None, ("left", "right", unit)):
        require_filled(rows, column)
    systems = sorted({*rows["left"].unique(), *rows["right"].unique()}, key=lambda name: (name.casefold(), name))
    if len(systems) > _MAX_SYSTEMS:
        raise InputError(
            f"left and right name {len(systems):,} systems, and the limit is {_MAX_SYSTEMS}; do they hold passages?"
        )
    left, right = (rows[column].cat.set_categories(systems).cat.codes.to_numpy() for column in ("left", "right"))
    side, side_note = _sides(rows, systems, left, right)
    judgements = rows.assign(
        first=pd.Categorical.from_codes(np.minimum(left, right), pd.Index(systems, dtype=object)),
        second=pd.Categorical.from_codes(np.maximum(left, right), pd.Index(systems, dtype=object)),
        side=side,
        outcome=np.where((left > right) & (side != IDENTICAL), LOSS - side, side),
        _text=codes(rows, unit) if unit else np.arange(len(rows)),
        _person=people_codes(rows["participant"].where(side != IDENTICAL, "")),
    )[left != right]
    notes = [
        left_out(len(given) - len(rows), "row", "with no winner"),
        left_out(len(rows) - len(judgements), "row", "comparing a system with itself"),
        side_note,
    ]
    judgements, repeats = _without_double_submits(judgements, has_sides)
    notes += [repeats_note(repeats, "participant", "item")]
    if not unit and len(judgements):
        notes.append("No column of texts was named, so tests and intervals cannot allow for texts that recur.")
    judgements = judgements.assign(_weight=_weights(judgements))
    return Judgements(judgements, unit or "judgement", has_sides, [note for note in notes if note])


def _sides(rows: pd.DataFrame, systems: list[str], left: Codes, right: Codes) -> tuple[Codes, str]:
    """Each row's outcome for the left passage, and a note if a winner could have been meant another way."""

    def spelled(word: str) -> int:
        return next((side for side, words in _OTHER_SPELLINGS.items() if words.fullmatch(word)), -1)

    words, names = recode(rows["winner"], str.casefold), {system.casefold() for system in systems}
    side = np.array([_WINNERS.get(word, -1 if word in names else spelled(word)) for word in words.categories])
    side, named = side[words.codes], rows["winner"].cat.set_categories(systems).cat.codes.to_numpy()
    either = sorted(name for name in rows["winner"][side < 0].unique() if spelled(name.casefold()) >= 0)
    side = np.select([side >= 0, named == left, named == right], [side, WIN, LOSS], -1)
    if len(unknown := rows[side < 0]):
        row = unknown.iloc[0]
        raise InputError(f"row {row.name}: {row['winner'][:40]!r} is no winner; use left, right or tie")
    return side, f"These winners were read as systems' names, not as sides: {listing(either)}." if either else ""


def _without_double_submits(rows: pd.DataFrame, has_sides: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Only a named item tells a repeat from a second judgement on the same text. The other order is no repeat."""
    is_known = ((rows["item"] != "") & (rows["_person"] >= 0)).to_numpy()
    if not is_known.any():
        return rows, rows[:0]
    shown = codes(rows, "_text", "item", *(("left", "right") if has_sides else ("first", "second")))
    turns = rows.assign(_shown=np.where(is_known, shown, len(rows) + np.arange(len(rows))))
    return without_repeats(turns, "_shown", "participant", "outcome")


def _weights(rows: pd.DataFrame) -> Floats:
    """An item with identical passages counts for as many judgements as its systems' judged items got on average."""
    is_identical = (rows["outcome"] == IDENTICAL).to_numpy()
    if not is_identical.any():
        return np.ones(len(rows))
    pair, item = codes(rows, "first", "second"), codes(rows, "first", "second", "_text", "item")
    judged, identical = np.bincount(item, ~is_identical), np.bincount(item, is_identical)
    if ((judged > 0) & (identical > 0)).any():  # a text has several items, and nothing tells them apart
        return np.ones(len(rows))
    items = np.bincount(pair, ~is_identical / np.maximum(judged[item], 1))
    usual = np.maximum(np.bincount(pair, ~is_identical) / np.maximum(items, 1), 1).round(9)
    return np.where(is_identical, usual[pair] / np.maximum(identical[item], 1), 1)


def identical_sentence(rows: pd.DataFrame) -> str:
    if not len(identical := rows[rows["outcome"] == IDENTICAL]):
        return ""
    return (
        f"Identical passages ({count(len(identical), 'pair')}) were not judged. They count as "
        f"{count(round(identical['_weight'].sum()), 'tie')}, so that each weighs as much as a judged item, and are "
        "kept out of the ranking and of participants' agreement."
    )
