"""An R script that fits an experiment's mixed model to the `answers.csv` of its zip."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import TYPE_CHECKING, NamedTuple

from reg_core.formats.spreadsheet import csv_lines

if TYPE_CHECKING:
    import pandas as pd

_OPENING = """\
# The mixed model that matches regweb's table of effects. Run it beside answers.csv with: Rscript analysis.R
# Its estimates are close to regweb's. Log-odds come out larger, as they are those of one person on one item.
library(lme4)

answers <- read.csv("answers.csv", colClasses = "character", check.names = FALSE, na.strings = NULL, encoding = "UTF-8")
answers <- answers[answers$status == "counted" & answers$purpose == "test", ]

# Each level is compared with its factor's first. The codes are centred, so two levels are -0.5 and 0.5.
coded <- data.frame(participant = answers$participant, item = answers$text)
"""
_RESERVED = "participant item outcome if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA"


class OutcomeVariable(NamedTuple):
    """A column of numbers, or with `success` the share of those answers in it."""

    name: str
    column: str = "answer"
    success: Sequence[str] = ()
    missing: Sequence[str] = ()  # answers that are left out, as an empty one is
    where: Mapping[str, str] = {}  # the cells of the rows that hold it, such as one scale's
    points: int | None = None  # of a scale


def lme4_script(
    answers: "pd.DataFrame", factors: Mapping[str, Sequence[str]], outcomes: Iterable[OutcomeVariable]
) -> str:
    """A model for each outcome. `answers` are one outcome's, as `effects_report` takes them, and decide the slopes."""
    variables, lines = _variables(factors), [_OPENING.rstrip()]
    for factor, levels in factors.items():
        for variable, level in zip(variables[factor], levels[1:], strict=True):
            lines.append(f"coded${variable} <- (answers[[{_in_csv(factor)}]] == {_in_csv(level)}) - 1 / {len(levels)}")
    fixed = " * ".join(own[0] if len(own) == 1 else f"({' + '.join(own)})" for own in variables.values())
    groups = {"participant": "participant", "item": "text"}
    random = [
        f"({' + '.join(['1', *slopes])} {'||' if slopes else '|'} {group})"
        for group, column in groups.items()
        if (slopes := _slopes(answers, column, variables)) is not None
    ]
    lines += [
        "",
        "# An effect has a random slope wherever the design allows one. Write | for || to fit their correlations too.",
        "formula <- " + " +\n  ".join([f"outcome ~ {fixed}", *random]),
    ]
    for outcome in outcomes:
        lines += ["", *_fit(outcome, is_mixed=bool(random))]
    return "\n".join(lines) + "\n"


def _fit(outcome: OutcomeVariable, is_mixed: bool) -> list[str]:
    column = f"answers[[{_in_csv(outcome.column)}]]"
    kept = f"!{column} %in% {_vector(['', *outcome.missing])}"
    kept += "".join(f" & answers[[{_in_csv(name)}]] == {_in_csv(cell)}" for name, cell in outcome.where.items())
    function = ("g" if outcome.success else "") + ("lmer" if is_mixed else "lm")
    options = ", family = binomial" if outcome.success else ""
    if is_mixed:
        options += f', control = {function}Control(optimizer = "bobyqa")'
    values = f"{column}[kept] %in% {_vector(outcome.success)}" if outcome.success else f"{column}[kept]"
    return [
        f'cat("\\n", {_literal(outcome.name)}, "\\n\\n")',
        f"kept <- {kept}",
        f"rows <- cbind(coded[kept, ], outcome = as.numeric({values}))",
        f"model <- {function}(formula, data = rows{options})",
        "print(summary(model), correlation = FALSE)",
    ]


def _slopes(answers: "pd.DataFrame", group: str, variables: Mapping[str, Sequence[str]]) -> list[str] | None:
    """The effects that vary within a participant or an item, or None if the group cannot even have an intercept."""
    members = answers[group].nunique()
    if not 1 < members < len(answers):
        return None
    within = [factor for factor in variables if (answers.groupby(group)[factor].nunique() > 1).any()]
    # With one answer for each member and condition, the highest slope cannot be told from the residual.
    is_repeated = len(answers) > members * math.prod(len(variables[factor]) + 1 for factor in within)
    terms = (term for order in range(1, len(within) + is_repeated) for term in combinations(within, order))
    return [":".join(parts) for term in terms for parts in product(*(variables[factor] for factor in term))]


def _variables(factors: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """A name that R accepts for each level but the first. It is the factor's own where there are two levels."""
    taken = set(_RESERVED.split())

    def variable(*words: str) -> str:
        name = "_".join(re.findall("[A-Za-z0-9]+", " ".join(words)))[:40]
        name = name if name[:1].isalpha() else f"x{name}"
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    return {
        factor: [variable(factor, level if len(levels) > 2 else "") for level in levels[1:]]
        for factor, levels in factors.items()
    }


def _vector(cells: Sequence[str]) -> str:
    return f"c({', '.join(map(_in_csv, cells))})"


def _in_csv(cell: str) -> str:
    """As R reads it from our CSV, where a level such as +animate has a leading apostrophe."""
    return _literal(next(csv.reader(csv_lines([cell, ""], [])))[0])


def _literal(text: str) -> str:
    """A string in ASCII, which R reads alike in every locale."""
    escaped = re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{ord(found[0]):08x}", text.replace("\0", ""))
    return f'"{escaped}"'
