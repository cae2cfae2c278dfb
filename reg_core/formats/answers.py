"""Anyone's CSV, TSV or XLSX file of labels, judgements or ratings, as a frame under regweb's column names."""

import re
import unicodedata
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.labels import spelled_alike
from reg_core.formats.scales import as_numbers, by_question
from reg_core.formats.spreadsheet import Columns, MissingColumnsError, Row, column_key, good_rows
from reg_core.wording import count, left_out, listing

Source = str | PathLike[str] | bytes

_BREAKDOWNS = ("subdomain", "role")
_NO_ANSWERS = {"participant", "text", "system", "item", "rater", "left", "right", "loser"}
_SUMMARY_ROWS = ("total", "sum", "mean", "average")
_ABOUT_PEOPLE = re.compile("participant|rater|annotator|worker|judge|respon(dent|seid)|subj|user|person|prolific|^pid$")
_ROW_PER_RATING = "Make a row for each rating, as in “p1,t1,neural,4” under “participant,text,system,fluency”"


class Answers(NamedTuple):
    frame: pd.DataFrame  # all text, and indexed by the row numbers that a spreadsheet shows
    notes: list[str]  # on how the file was read
    scales: Sequence[str] = ()  # the columns of ratings


@contextmanager
def named(source: Source, name: str = "") -> Iterator[str]:
    """Give the file's name, unless it has this one, and put it before any error."""
    name = name or ("" if isinstance(source, bytes) else Path(source).name)
    try:
        yield name
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from None


def read_label_file(
    source: Source,
    *,
    item: str = "item",
    rater: str = "rater",
    label: str = "label",
    group: str | None = None,
    level: str = "nominal",
    missing: Collection[str] = (),
    scale_points: str = "",
    wide: bool = False,
    encoding: str = "utf-8",
) -> Answers:
    """Read `item`, `rater` and `label`, with `text` if `group` names it, and `kind`, `system` and the breakdowns.

    A `wide` file has a row for each item, and a column for each rater. Above the nominal level, labels are numbers.
    """
    notes = []
    if wide:
        frame = _read_wide(source, item, group, encoding)
        notes.append(f"These columns were read as raters: {', '.join(frame['rater'].unique()[:30])}.")
    else:
        columns = {"item": item, "rater": rater, "label": label}
        try:
            frame = _read(source, columns, {"text": group}, [*_BREAKDOWNS, "kind", "system"], encoding)
        except MissingColumnsError as error:
            hint = ". If each rater has a column, say that the file is wide (--wide)"
            raise InputError(f"{error}{hint if {'rater', 'label'} <= {*error.missing} else ''}") from None
    if level != "nominal":
        frame["label"] = as_numbers(frame["label"], missing, scale_points)
    return Answers(frame, notes)


def read_preference_file(
    source: Source,
    *,
    left: str = "left",
    right: str = "right",
    winner: str = "winner",
    group: str | None = None,
    item: str | None = None,
    participant: str | None = None,
    encoding: str = "utf-8",
) -> Answers:
    """Read `left`, `right` and `winner`, or else `winner` and `loser`, with `participant` and the breakdowns.

    `text` and `item` decide what is resampled, so they are there only where they are named.
    """
    context = {"text": group, "item": item, "participant": participant}
    read = partial(_read, source, context=context, optional=["participant", "item", *_BREAKDOWNS], encoding=encoding)
    if winner.casefold() in (left.casefold(), right.casefold()):
        frame = read({"winner": winner, "loser": right if winner.casefold() == left.casefold() else left})
    else:
        try:
            frame = _with_sides_as_winners(read({"left": left, "right": right, "winner": winner}), left, right)
        except MissingColumnsError as error:
            if (left, right) != ("left", "right") or "loser" not in map(column_key, error.header):
                raise
            frame = read({"winner": winner, "loser": "loser"})
    if group or item:
        return Answers(frame, [])
    repeats = int((frame.duplicated() & (frame["participant"] != "") & (frame["item"] != "")).sum())
    note = (
        f"Found {count(repeats, 'row')} that a participant sent twice for one item. "
        "Each counts here; name the column of items (--item) to count it once."
    )
    return Answers(frame.drop(columns="item"), [note] if repeats else [])


def read_rating_file(
    source: Source,
    scales: Sequence[str],
    *,
    participant: str = "participant",
    text: str = "text",
    system: str = "system",
    missing: Collection[str] = (),
    scale_points: str = "",
    encoding: str = "utf-8",
) -> Answers:
    """Read `text`, `system` and a column for each scale, with `participant` unless the file names nobody."""
    scales = [scales] if isinstance(scales, str) else list(dict.fromkeys(scales))
    columns = {scale: scale for scale in scales} | {"text": text, "system": system}
    try:
        people = {"participant": participant} if participant else {}
        frame = _read(source, columns | people, {}, ["trial_type"], encoding)
    except MissingColumnsError as error:
        if error.missing != ["participant"]:
            raise InputError(f"{error}{_layout(error, text, system)}") from None
        frame = _read(source, columns, {}, ["trial_type"], encoding)
        _refuse_unnamed_people(frame, error, columns.values())
    notes = []
    # jsPsych writes a row for every screen, consent and instructions too.
    is_other_screen = (frame.pop("trial_type") != "") & (frame["text"] == "") & (frame["system"] == "")
    if is_other_screen.any():
        notes.append(f"Left out {count(int(is_other_screen.sum()), 'row')} of trials with no text and no system.")
        frame = frame[~is_other_screen].copy()
    ratings = {name: cells for scale in scales for name, cells in by_question(frame.pop(scale)).items()}
    frame = frame.assign(**{name: as_numbers(cells, missing, scale_points) for name, cells in ratings.items()})
    notes += _join_spellings(frame, "system", "system")
    return Answers(frame, notes, list(ratings))


def read_experiment_file(
    source: Source,
    outcome: str,
    factors: Sequence[str],
    *,
    success: str = "",
    participant: str = "participant",
    text: str = "text",
    missing: Collection[str] = (),
    scale_points: str = "",
    encoding: str = "utf-8",
) -> Answers:
    """Read `participant`, `text`, the outcome and the factors of an experiment's test items.

    Of columns named text and item, that with fewer values holds the items.
    The outcome is numbers, unless `success` is one of its values.
    """
    columns = {name: name for name in (outcome, *factors)}
    if len(columns) <= len(factors) or columns.keys() & {"participant", "text"}:
        raise InputError("the outcome and each factor need a column of their own, not called participant or text")
    columns |= {"participant": participant} if participant else {}
    read = partial(_read, source, context={}, optional=["item", "purpose", "status", "scale"], encoding=encoding)
    try:
        frame = read(columns | {"text": text}) if text else read(columns).assign(text="all")
    except MissingColumnsError as error:
        if text != "text" or "item" not in map(column_key, error.header):
            raise
        frame = read(columns | {"text": "item"})
    frame, notes = _test_answers(frame, outcome, factors)
    is_unclaimed = text == "text" and "item" in frame and "item" not in columns and (frame["item"] != "").all()
    if is_unclaimed and frame["item"].nunique() < frame["text"].nunique():
        notes.append("The column item was taken for the items, since the column text has several versions of each.")
        frame["text"] = frame["item"]
    for factor in factors:
        notes += _join_spellings(frame, factor, f"level of {factor}")
    if success:
        frame[outcome] = _spelled_as(frame[outcome], success)
    else:
        try:
            frame[outcome] = as_numbers(frame[outcome], missing, scale_points)
        except InputError as error:
            raise InputError(f"{error}. For the share of one answer, name that answer (--success)") from None
    return Answers(frame, notes)


def _test_answers(frame: pd.DataFrame, outcome: str, factors: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Leave out fillers and practice, and what a study's own export says does not count."""
    about = {name: frame[name].str.casefold() for name in ("purpose", "status") if name not in (outcome, *factors)}
    is_filler = (frame[list(factors)] == "").all(axis="columns")
    if "purpose" in about:
        is_filler |= about["purpose"].isin(["filler", "practice"])
    notes = [left_out(int(is_filler.sum()), "row", "of fillers or practice, or with no level of any factor")]
    frame = frame[~is_filler]
    if "status" in about and (is_counted := about["status"][~is_filler] == "counted").any():
        notes.append(left_out(int((~is_counted).sum()), "row", "whose status is not “counted”"))
        frame = frame[is_counted]
        if "scale" not in (outcome, *factors) and frame["scale"].nunique() > 1:
            raise InputError("the answers are on several scales; keep the rows of one, or name scale as a factor")
    if frame.empty:
        raise InputError("every row is a filler or practice, or has no level of any factor")
    return frame.copy(), [note for note in notes if note]


def _spelled_as(answers: pd.Series, success: str) -> pd.Series:
    """The answers, with this spelling for each that is the success, as TRUE is true and 1.0 is 1."""

    def key(answer: str) -> str:
        return unicodedata.normalize("NFC", answer).strip().casefold().removesuffix(".0")

    given = [answer for answer in answers.unique() if answer]
    if not (same := [answer for answer in given if key(answer) == key(success)]):
        raise InputError(f"no answer in {answers.name} is {success!r}; it has {listing(sorted(given), 10)}")
    return answers.mask(answers.isin(same), success)


def _layout(error: MissingColumnsError, text: str, system: str) -> str:
    """Name the layout that a file of ratings has, where the columns that it lacks point to one."""
    if system.casefold() not in error.missing or not any(error.header):
        return ""
    if text.casefold() in error.missing:
        layout = "a row for each participant and a column for each passage, as Google Forms and Qualtrics write"
    else:
        layout = "a column for each system"
    return f". Name them if they have other names. A wide file, with {layout}, is not read. {_ROW_PER_RATING}"


def _refuse_unnamed_people(frame: pd.DataFrame, error: MissingColumnsError, used: Collection[str]) -> None:
    """Intervals that overlook the participants would be too narrow, so no other column may be theirs."""
    others = {*map(column_key, error.header)} - {"", *map(column_key, used)}
    if any(map(_ABOUT_PEOPLE.search, others)) or (others and frame.duplicated(["text", "system"]).any()):
        raise InputError(f'{error}. Name the column of participants, or leave that name empty (--participant "")')


def _join_spellings(frame: pd.DataFrame, column: str, noun: str) -> list[str]:
    """Give each system or level its commonest spelling, unless someone rated both spellings on one text."""
    groups = spelled_alike(frame[column])
    usual = frame[column].map({spelling: group[0] for group in groups for spelling in group})
    rated = frame.filter(["participant", "text", column]).assign(_usual=usual).dropna().drop_duplicates()
    distinct = set(rated["_usual"][rated.drop(columns=column).duplicated()])
    frame[column] = frame[column].mask(usual.notna() & ~usual.isin(distinct), usual)
    joined = [" / ".join(group) for group in groups if group[0] not in distinct]
    return [f"These spellings were read as one {noun}: {listing(joined)}."] if joined else []


def _with_sides_as_winners(frame: pd.DataFrame, left: str, right: str) -> pd.DataFrame:
    """Some tools give the winner as the name of its column, and AlpacaEval gives a draw as 1.5."""
    sides = {left.casefold(): "left", right.casefold(): "right", "1,0": "1", "2,0": "2", "1.5": "tie", "1,5": "tie"}
    is_system = (frame["winner"] == frame["left"]) | (frame["winner"] == frame["right"])
    words = frame["winner"].map(lambda word: sides.get(word.casefold(), word))
    return frame.assign(winner=frame["winner"].where(is_system, words))


def _read_wide(source: Source, item: str, group: str | None, encoding: str) -> pd.DataFrame:
    """A row for each item and rater. Every column that does not describe the item is a rater's."""
    named = {"item": item.casefold()} | ({"text": group.casefold()} if group else {})
    described = {name: name for name in _BREAKDOWNS} | named
    required = list(dict.fromkeys(named.values()))
    with closing(_rows(source, required, _BREAKDOWNS, encoding)) as rows:
        raters = [name for row in [next(rows, None)] if row for name in row.cells if name not in described.values()]
    if len(raters) < 2 or {"rater", "label"} <= {name.casefold() for name in raters}:
        raise InputError(f"a wide file needs a column for each of two or more raters, beside the column {item}")
    table = _columns(source, [*required, *raters], _BREAKDOWNS, encoding, answers_per_row=len(raters))
    if (last := table[named["item"]].iloc[-1]).casefold() in _SUMMARY_ROWS:
        cause = f"{last!r} looks like a summary of the items; delete the row, or rename it"
        raise InputError(f"row {table.index[-1]}: {cause}")
    frame = pd.DataFrame({name: table[column].repeat(len(raters)) for name, column in described.items()})
    return frame.assign(rater=raters * len(table), label=table[raters].to_numpy().ravel()).astype(object)


def _read(
    source: Source, core: Mapping[str, str], context: Mapping[str, str | None], optional: Sequence[str], encoding: str
) -> pd.DataFrame:
    """`core` and `context` give the file's name for each of our columns. A column of `context` may serve twice."""
    if len({column.casefold() for column in core.values()}) < len(core):
        raise InputError(f"{', '.join(core)} must be different columns")
    named = {name: column.casefold() for name, column in {**core, **context}.items() if column}
    answers_per_row = max(len(core.keys() - _NO_ANSWERS), 1)  # one for each scale
    table = _columns(source, list(dict.fromkeys(named.values())), optional, encoding, answers_per_row)
    columns = {name: name for name in optional if name not in (named[key] for key in core)} | named
    return pd.DataFrame({name: table[column] for name, column in columns.items()})


def _columns(
    source: Source, required: Sequence[str], optional: Sequence[str], encoding: str, answers_per_row: int = 1
) -> pd.DataFrame:
    columns: dict[str, list[str]] = {name: [] for name in (*required, *optional)}
    composed: dict[str, str] = {}  # macOS writes accents apart; and equal cells share their memory
    numbers: list[int] = []
    characters = 0
    for row in _rows(source, required, optional, encoding):
        numbers.append(row.number)
        for name, cells in columns.items():
            if (cell := row[name]) not in composed:
                composed[cell], characters = unicodedata.normalize("NFC", cell), characters + len(cell)
            cells.append(composed[cell])
        row.check_limit(len(numbers) * answers_per_row, limits.MAX_ANSWERS_PER_FILE, "answers")
        row.check_limit(characters, limits.MAX_ANSWER_CHARACTERS, "characters in different names and labels")
    if not numbers:
        raise InputError("there are no rows under the header")
    return pd.DataFrame(columns, index=numbers, dtype=object)


def _rows(
    source: Source, required: Sequence[str], optional: Sequence[str], encoding: str
) -> Generator[Row, None, None]:
    source = source if isinstance(source, bytes) else Path(source)
    return good_rows(source, Columns(required, optional, {}), encoding)
