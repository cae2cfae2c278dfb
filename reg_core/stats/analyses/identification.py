"""An identification study: how often readers could tell who or what was meant, and how soon."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from reg_core.corpus import EMPTY
from reg_core.report import Column, Estimate, Findings, Headline, Measure, Primary, Report, Score, Table, in_words
from reg_core.stats.analyses.reporting import (
    ANSWERS,
    Reporter,
    Row,
    contrasts_table,
    interval_figure,
    lead_sentence,
    leaders,
    planned,
    with_primary_first,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.frames import categorical, codes, people_codes, require_filled
from reg_core.stats.labels import numbers
from reg_core.stats.means import SystemMeans
from reg_core.wording import count, in_prose, shortened

IDENTIFIED = Measure(name="correct", label="Identified", scale="share", lowest=0, highest=1)

_MAX_REFERENCES = 50
_SYSTEM = Column("name", "System")
_RESULTS = (
    ANSWERS,
    IDENTIFIED.column,
    Column("wrong", "Mistaken", "percent"),
    Column("unsure", "Could not tell", "percent"),
    Column("seconds", "Seconds", "decimal", 1),
)
_TIME = "Seconds are the geometric mean over all answers, which a few long pauses do not sway."


def identification_report(
    frame: pd.DataFrame,
    *,
    compare: bool = True,
    primary: Primary | None = None,
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """The tables from a row per answer: `text`, `slot`, `system`, `participant`, `entity` and `answer`.

    `entity` is the one that was meant, and `answer` the one that was picked, or "" for "cannot tell". `seconds`,
    `form`, `expression`, `title`, `entity_name` and `answer_name` are optional. With `compare` off, the report has only
    the tables that describe each system.
    """
    answers = _read(frame)
    reporter = Reporter.of(answers, seed, resamples, data)
    systems = SystemMeans(answers, answers["_correct"].to_numpy(dtype=float), IDENTIFIED)
    by_system = {name: answers[answers["system"] == name] for name in systems.names}
    rows = [_results(name, part, reporter) for name, part in by_system.items()]
    scores = [
        Score(measure=IDENTIFIED.name, levels={"system": row["name"]}, estimate=row["correct"], n=row["answers"])
        for row in rows
    ]
    primary = planned(primary, [IDENTIFIED.name])
    contrasts = systems.contrasts(primary=primary) if compare else []
    findings = reporter.findings("identification", measures=[IDENTIFIED], scores=scores, contrasts=contrasts)
    tables = [
        reporter.table(
            "identification",
            "Identification by system",
            "How often readers picked the entity that was meant, picked another, or could not tell.",
            [_SYSTEM, *_RESULTS],
            rows,
            [_TIME],
        ),
        contrasts_table(findings, reporter, "rate of identification") if compare else None,
        _form_table(by_system, reporter),
        _misleading_table(answers, reporter),
    ]
    if not compare:
        return reporter.report("Identification study", findings, Headline(), tables, [])
    rates = {score.name: score.estimate for score in scores}
    figure = interval_figure("identified", "References identified", "Share of answers", rates, percent=True)
    methods = [
        f"We analysed {count(len(answers), 'answer')} by {count(reporter.people, 'participant')} on the references of "
        f"{count(len(rows), 'system')} in {count(reporter.units, 'text')}.",
        "We report each system's rate of correct identification, with “cannot tell” as a failure, and the geometric "
        "mean of the time taken; rates were compared by two-sided t tests with cluster-robust standard errors and "
        "Holm's correction.",
    ]
    headline = Headline(with_primary_first(_sentences(findings, reporter), findings, primary), "identified")
    return reporter.report("Identification study", findings, headline, tables, methods, [figure] if rows else [])


def _read(frame: pd.DataFrame) -> pd.DataFrame:
    required = ["text", "slot", "system", "participant", "entity", "answer"]
    answers = categorical(frame, required, ["seconds", "form", "expression", "title", "entity_name", "answer_name"])
    for column in required[:-1]:
        require_filled(answers, column)
    is_timed, seconds = (answers["seconds"] != "").to_numpy(), np.full(len(answers), np.nan)
    seconds[is_timed] = numbers(answers["seconds"][is_timed], "seconds must be a number")
    return answers.assign(
        _text=codes(answers, "text"),
        _person=people_codes(answers["participant"]),
        _correct=answers["answer"].astype(object) == answers["entity"].astype(object),
        _unsure=answers["answer"] == "",
        _seconds=seconds,
    )


def _results(name: str, answers: pd.DataFrame, reporter: Reporter) -> dict[str, Any]:
    sample, correct, unsure = reporter.sample(answers), answers["_correct"], answers["_unsure"]
    shares = {"correct": correct, "wrong": ~correct & ~unsure, "unsure": unsure}
    rates = {key: sample.share(hits) for key, hits in shares.items()}
    return {
        "name": name,
        "answers": len(answers),
        **rates,
        "seconds": _time(answers[answers["_seconds"] > 0], reporter),
    }


def _time(timed: pd.DataFrame, reporter: Reporter) -> Estimate:
    if not len(timed):
        return Estimate(None, reason="not timed")
    mean = reporter.sample(timed).mean(np.log(timed["_seconds"].to_numpy()))
    value, low, high = (None if part is None else float(np.exp(part)) for part in (mean.value, mean.low, mean.high))
    return Estimate(value, low, high, mean.reason)


def _sentences(findings: Findings, reporter: Reporter) -> list[str]:
    if not (scores := findings.scores):
        return ["There are no answers yet."]
    best, worst, basis = scores[0], scores[-1], reporter.basis("answer")
    if len(tied := leaders(scores)) > 1:
        return [f"Readers identified {best.estimate.value:.0%} of the references of {in_prose(tied)} alike.", basis]
    finding = f"Readers identified the references of {best.name} {in_words(best.estimate, 'percent', 'of the time')}"
    if len(scores) > 1:
        finding += f", against {worst.estimate.value:.0%} for {worst.name}{', the lowest' if len(scores) > 2 else ''}"
    return [f"{finding}.", lead_sentence(findings.contrasts_of(IDENTIFIED.name, best.name)), basis]


def _form_table(by_system: dict[str, pd.DataFrame], reporter: Reporter) -> Table | None:
    rows = [
        {"form": str(form).capitalize(), **_results(name, part, reporter)}
        for name, answers in by_system.items()
        for form, part in answers[answers["form"] != ""].groupby("form", observed=True)
    ]
    if not rows:
        return None
    return reporter.table(
        "identification-by-form",
        "Identification by form",
        "The same, for each form that a system gave its references.",
        [_SYSTEM, Column("form", "Form"), *_RESULTS],
        rows,
        [_TIME],
    )


def _misleading_table(answers: pd.DataFrame, reporter: Reporter) -> Table:
    reference, is_wrong = codes(answers, "text", "slot", "system"), ~answers["_correct"] & ~answers["_unsure"]
    wrong, unsure, total = (np.bincount(reference, part) for part in (is_wrong, answers["_unsure"], None))
    misled = np.flatnonzero(wrong + unsure)
    worst = misled[np.lexsort((-unsure[misled], -wrong[misled], -wrong[misled] / total[misled]))][:_MAX_REFERENCES]

    def row(number: int) -> Row:
        first, mistakes = answers[reference == number].iloc[0], answers[(reference == number) & is_wrong]
        picked = Counter(name or key for name, key in zip(mistakes["answer_name"], mistakes["answer"], strict=True))
        return {
            "text": first["text"],
            "title": first["title"] or first["text"],
            "slot": first["slot"],
            "name": first["system"],
            "expression": first["expression"] or EMPTY,
            "meant": first["entity_name"] or first["entity"],
            "taken_for": min(picked, key=lambda name: (-picked[name], name), default=""),
            "answers": int(total[number]),
            "wrong": int(wrong[number]),
            "unsure": int(unsure[number]),
        }

    words = [Column("expression", "Expression"), Column("meant", "Meant"), Column("taken_for", "Most often taken for")]
    counts = [ANSWERS, Column("wrong", "Mistaken", "count"), Column("unsure", "Could not tell", "count")]
    return reporter.table(
        "misleading",
        "References that misled most",
        "Those where the largest share of readers picked another entity come first.",
        [Column("title", "Text", link="text"), Column("slot", "Slot"), _SYSTEM, *words, *counts],
        map(row, worst),
        [shortened(len(worst), len(misled), "most misleading references")],
    )
