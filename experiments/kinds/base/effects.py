"""The effects of a study's factors on one of its outcomes, whatever its kind."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from experiments.design.lists import ItemCell, between_items
from experiments.design.table import TEST
from experiments.kinds.base.kind import Kind
from reg_core import stats
from reg_core.report import Primary, Report
from reg_core.stats.analyses.lme4 import OutcomeVariable, lme4_script

if TYPE_CHECKING:
    import pandas as pd

_MOST_ANSWERS = 12  # that are offered as outcomes


class Factors:
    """The factors of which a trial shows one level. A study without lists has none."""

    def __init__(self, kind: Kind, exported: Mapping[str, str]) -> None:
        self.study, self._exported = kind.study, exported
        self.names = kind.trial_factors if kind.study.has_lists else []

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def columns(self) -> list[str]:
        """In exports, which have a `form` or a `prompt` of their own."""
        return [self._exported.get(name, name) for name in self.names]

    @cached_property
    def cells(self) -> list[ItemCell]:
        tests = self.study.stimuli.filter(purpose=TEST).order_by("pk")
        return [ItemCell(*row) for row in tests.values_list("text__text_id", "cells")]

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """In the table's order."""
        return {name: list(dict.fromkeys(cell.levels[name] for cell in self.cells)) for name in self.names}

    @property
    def between_items(self) -> list[str]:
        return between_items(self.cells, self.names)

    def report(self, answers: "pd.DataFrame", outcome: OutcomeVariable, primary: Primary | None) -> Report:
        rows = rows_of(answers, outcome).dropna(subset=outcome.column)
        rows = rows[rows[outcome.column] != ""]  # not empty answers: these have no code yet, or no question
        measured = f"{outcome.column} given" if outcome.column in self.names else outcome.column
        factors = {name: rows[column] for name, column in zip(self.names, self.columns, strict=True)}
        return stats.effects_report(
            rows.assign(**{measured: rows[outcome.column]} | factors),
            measured,
            self.levels,
            success=outcome.success,
            points=outcome.points,
            name=outcome.name,
            primary=primary,
            missing=outcome.missing,
            data=self.study.slug,
        )

    def script(self, answers: "pd.DataFrame", outcomes: list[OutcomeVariable]) -> str:
        levels = dict(zip(self.columns, self.levels.values(), strict=True))
        return lme4_script(rows_of(answers, outcomes[0]), levels, outcomes)


def rows_of(answers: "pd.DataFrame", outcome: OutcomeVariable) -> "pd.DataFrame":
    """The counted answers that hold the outcome."""
    for column, value in {"status": "counted", **outcome.where}.items():
        answers = answers[answers[column].astype(str) == value]
    return answers


def recurring(offered: Iterable[tuple[str, str]]) -> list[str]:
    """Of pairs of an item and an answer, the answers that at least half of the items offer, the commonest first."""
    pairs = list(dict.fromkeys(offered))
    items, uses = len({item for item, _ in pairs}), Counter(answer for _, answer in pairs)
    return [answer for answer, times in uses.most_common(_MOST_ANSWERS) if 2 * times >= items]


def shares_of(column: str, names: Mapping[str, str], missing: Iterable[str] = ()) -> list[OutcomeVariable]:
    """An outcome for each value of the column, which `names` puts in words that follow “the share of”."""
    return [OutcomeVariable(name, column, (value,), tuple(missing)) for value, name in names.items()]
