"""The alternative annotator test (Calderon, Reichart and Dror 2025): could a judge stand in for one of the people?

Each person is set aside in turn, and their answers and the judge's are scored against the other people's.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr
from scipy.stats import false_discovery_control

from reg_core.report.findings import LEVEL
from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.coefficients import agreement_by_answer, squared_distance

MIN_ITEMS = 30  # that a person must share with the judge and another person, to be tested


class Closeness(NamedTuple):
    """For each person's answer: how close it is to the other people's on its item, and how close the judge's is."""

    person: Floats
    judge: Floats


class Result(NamedTuple):
    people: list[dict[str, Any]]  # those who were tested
    winning_rate: float | None  # the share of them that the judge can stand in for
    advantage: float | None  # the chance that the judge is at least as close to the others as one of them

    @property
    def passes(self) -> bool | None:
        return None if self.winning_rate is None else self.winning_rate >= 0.5


def on_labels(items: Codes, labels: Codes, judged: Codes) -> Closeness:
    """The share of the others who gave the same label. `judged` is the judge's label for each answer's item."""
    raters, agreeing = agreement_by_answer(items, labels)
    as_judge = labels == judged
    return Closeness(agreeing, (np.bincount(items, as_judge)[items] - as_judge) / (raters - 1))


def on_numbers(items: Codes, numbers: Floats, judged: Floats) -> Closeness:
    """The negative root mean squared distance from the others."""
    off = (numbers - judged) ** 2
    from_judge = (np.bincount(items, off)[items] - off) / (np.bincount(items)[items] - 1)
    return Closeness(
        *(-np.sqrt(np.maximum(part, 0).round(12)) for part in (squared_distance(items, numbers), from_judge))
    )


def alternative_annotator_test(raters: pd.Series, closeness: Closeness, epsilon: float) -> Result:
    """`epsilon` is how much more often a person may be the closer one, which allows for the judge being cheaper."""
    lead = (closeness.person - closeness.judge).round(9)
    marks = pd.DataFrame({"gap": np.sign(lead), "judge": lead <= 0}).groupby(raters.to_numpy(dtype=object))
    people = marks.agg(items=("gap", "size"), gap=("gap", "mean"), error=("gap", "sem"), advantage=("judge", "mean"))
    people = people[people["items"] >= MIN_ITEMS]
    if not len(people):
        return Result([], None, None)
    gap, error = people["gap"].to_numpy() - epsilon, people["error"].to_numpy()
    p = np.where(error > 0, stdtr(people["items"] - 1, gap / np.where(error > 0, error, 1)), gap >= 0)
    people = people.assign(p=p, p_corrected=false_discovery_control(p, method="by"))
    rows: list[Any] = people.drop(columns=["gap", "error"]).reset_index(names="rater").to_dict("records")
    return Result(rows, float((people["p_corrected"] <= LEVEL).mean()), float(people["advantage"].mean()))
