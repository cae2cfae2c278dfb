"""Ratings as survey tools write them: with words, inside JSON, and among codes for a missing answer."""

import re
from collections.abc import Collection

import pandas as pd

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.decoding import parse_json

_NUMBER = r"[-+]?[0-9]{1,30}(?:[.,][0-9]+)?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:\.\.|to|[-–])\s*({_NUMBER})\s*")
_WORDS = r"[^\W\d_]\D*"
_NUMBER_WITH_WORDS = re.compile(rf"\(?({_NUMBER})(?:\s*[-–—=:.)(]\s*|\s+){_WORDS}|{_WORDS}[\s(\[]({_NUMBER})[)\]]?")
_MISSING_CODE = re.compile(r"-[1-9]|-?(9+[6-9]?|6{2,}|7{2,}|8{2,})")  # those of SPSS users, Qualtrics and big surveys
_MAX_QUESTIONS = 50
_AS_MISSING = "name it with --missing, or under “Missing answers” on the upload page"
_AS_POINTS = "with --scale-points, or under “Points of the scale” on the upload page"


def by_question(cells: pd.Series) -> dict[str, pd.Series]:
    """The column under its own name, or one for each question where jsPsych put several answers into each cell."""
    if not all(cell.startswith("{") for cell in cells.unique() if cell):
        return {str(cells.name): cells}
    answers = {}
    for row, cell in cells[cells != ""].drop_duplicates().items():
        try:
            answers[cell] = parse_json(cell, parse_float=str)
        except InputError as error:
            raise InputError(f"row {row}: {error}") from None
    questions = list(dict.fromkeys(question for answer in answers.values() for question in answer))
    if len(questions) > _MAX_QUESTIONS:
        raise InputError(f"{cells.name} answers {len(questions):,} questions, and the limit is {_MAX_QUESTIONS}")
    if len(questions) * len(cells) > limits.MAX_ANSWERS_PER_FILE:
        raise InputError(f"the table has more than {limits.MAX_ANSWERS_PER_FILE:,} answers, which is the limit")
    columns = {}
    for question in questions:
        given = {cell: str(answer[question]) for cell, answer in answers.items() if answer.get(question) is not None}
        columns[question if len(questions) > 1 else str(cells.name)] = cells.map(given).fillna("")
    return columns or {str(cells.name): cells}


def as_numbers(cells: pd.Series, missing: Collection[str], scale_points: str) -> pd.Series:
    """Write each rating as a bare number, and refuse what is no point of the scale. Missing answers stay as they are.

    `scale_points` is a range, as in "1..7", or the words for 1, 2, 3 and so on, as in "Poor | Fair | Good".
    """
    markers = {"", *map(str.strip, [missing] if isinstance(missing, str) else missing)}
    first_rows = {cell: row for row, cell in cells.drop_duplicates().items() if cell not in markers}
    words, ends = read_points(scale_points)
    numbers = {cell: words.get(_folded(cell)) or _number_in(cell) for cell in first_rows}
    if unread := [cell for cell, number in numbers.items() if not number]:
        raise InputError(f"row {first_rows[unread[0]]}: {_advice_on_words(unread, len(numbers), bool(words))}")
    values = {cell: _value(number) for cell, number in numbers.items() if number not in markers}  # "9 - No answer"
    if ends:
        outside = [cell for cell, value in values.items() if not ends[0] <= value <= ends[1]]
        cause = f"is outside the scale, {ends[0]:g} to {ends[1]:g}; if it marks a missing answer, {_AS_MISSING}"
    else:
        outside = _missing_codes(values)
        cause = (
            f"lies far from the other answers, like a code for a missing one. If it is that, {_AS_MISSING}. "
            f"If it is a real answer, give the scale's range, such as 0..100, {_AS_POINTS}"
        )
    if outside:
        raise InputError(f"row {first_rows[outside[0]]}: {outside[0][:40]!r} {cause}")
    return cells.map(lambda cell: numbers.get(cell, cell))


def read_points(scale_points: str) -> tuple[dict[str, str], tuple[float, float] | None]:
    if not scale_points.strip():
        return {}, None
    if found := _RANGE.fullmatch(scale_points):
        return {}, (_value(found[1]), _value(found[2]))
    words = [_folded(word) for word in scale_points.split("|" if "|" in scale_points else ",")]
    if len(words) < 2 or not all(words) or len(set(words)) < len(words):
        raise InputError("give the scale's points as a range, such as 1..7, or each once, as in Poor | Fair | Good")
    return {word: str(point) for point, word in enumerate(words, 1)}, (1, len(words))


def _number_in(cell: str) -> str:
    """The number in "5", "5 - Very good" or "Very good (5)", and otherwise nothing."""
    cell = cell.replace("\u2212", "-")
    if re.fullmatch(rf"({_NUMBER}\.?|[-+]?\.[0-9]+)([eE][-+]?[0-9]{{1,2}})?", cell):
        return cell
    return (found[1] or found[2]) if (found := _NUMBER_WITH_WORDS.fullmatch(cell)) else ""


def _advice_on_words(unread: list[str], distinct: int, has_points: bool) -> str:
    first = repr(unread[0][:40])
    if has_points:
        return f"{first} is none of the scale's points; add it to them or, if it marks a missing answer, {_AS_MISSING}"
    if len(unread) == 1 and distinct > 1:
        return f"the answers must be numbers, and {first} is none; if it marks a missing answer, {_AS_MISSING}"
    found = " | ".join(cell[:40] for cell in unread[:12])
    return (
        f"{first} is no number. For a scale in words, give their order from the lowest to the highest, with | between, "
        f"{_AS_POINTS}. This file has: {found}. A word that marks a missing answer goes under --missing instead"
    )


def _missing_codes(values: dict[str, float]) -> list[str]:
    """The answers that are usual codes for a missing one, and stand apart from all the others."""
    codes = {value for value in values.values() if _MISSING_CODE.fullmatch(f"{value:.10g}")}
    others = set(values.values()) - codes
    if not others:
        return []
    low, high = min(others), max(others)
    # A scale has no gaps, so -1 beside 0 is on it, and then -2 too.
    while low - 1 in codes:
        low -= 1
    while high + 1 in codes:
        high += 1
    width = max(high - low, 3)
    apart = {code for code in codes if code - high >= width or low - code > width}
    if low >= 0 and -high not in codes:  # a scale with negative points is as long below 0 as above
        apart |= {code for code in codes if code < low}
    return [cell for cell, value in values.items() if value in apart]


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _folded(words: str) -> str:
    return " ".join(words.casefold().split())
