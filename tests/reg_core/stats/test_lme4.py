import re

import numpy as np
import pandas as pd
import pytest

from reg_core.formats.spreadsheet import csv_lines
from reg_core.stats import effects_report
from reg_core.stats.analyses.lme4 import OutcomeVariable, lme4_script
from tests.reg_core.stats.test_effects import experiment
from tests.support.rscript import fixed_effects


def fitted(folder, answers, factors, outcome):
    noise = [answers.assign(status="excluded", answer=1), answers.assign(purpose="filler", answer=1)]
    rows = pd.concat([answers, *noise]).fillna({"status": "counted", "purpose": "test"})
    (folder / "answers.csv").write_text("".join(csv_lines(list(rows), rows.to_numpy().tolist())), "utf-8", newline="")
    (folder / "analysis.R").write_text(lme4_script(answers, factors, [outcome]), "ascii")
    return fixed_effects(folder)


def test_any_names_stay_text_and_the_estimates_are_ours(tmp_path):
    factors = {'größe"); stop("x': ["+animate", "NA"], "if": ["it's \\ 😀", "=1+1"]}
    answers = experiment().rename(columns={"y": "answer"})
    for ours, (name, levels) in zip("ab", factors.items(), strict=True):
        answers[name] = answers.pop(ours).map({f"{ours}1": levels[0], f"{ours}2": levels[1]})
    ours = [each.estimate.value for each in effects_report(answers, "answer", factors).findings.contrasts[:3]]
    assert fitted(tmp_path, answers, factors, OutcomeVariable('a "scale"\n')) == pytest.approx(ours, abs=0.01)


def test_a_share_is_fitted_on_log_odds(tmp_path):
    answers = experiment(18, 12, (3,), (-1, 0, 1))
    answers["answer"] = np.where(answers.pop("y") > 0, "she", "Ada")
    second, third = fitted(tmp_path, answers, {"a": ["a1", "a2", "a3"]}, OutcomeVariable("she", success=["she"]))
    assert 0.5 < second < third < 6


@pytest.mark.parametrize(
    ("change", "random"),
    [
        (lambda frame: frame, "(1 + a + b + a:b || participant) + (1 + a + b + a:b || item)"),
        (lambda frame: frame.assign(a=frame["participant"] % 2), "(1 + b || participant) + (1 + a + b + a:b || item)"),
        (lambda frame: frame[frame["text"] < 4], "(1 + a + b || participant) + (1 + a + b + a:b || item)"),
        (lambda frame: frame[frame["text"] == 0], ""),
    ],
)
def test_slopes_are_those_that_the_design_allows(change, random):
    script = lme4_script(change(experiment()), {"a": ["a1", "a2"], "b": ["b1", "b2"]}, [])
    assert re.sub(r"\s+", " ", script.partition("outcome ~ a * b")[2]).strip(" +") == random
