"""A judge beside the people: a report of its own, and one row in the study's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotate.base.reports.sources import Source
from experiments.judges.answers import HEADER, rows_as_a_participant, rows_beside_people
from experiments.judges.prompts import judging_of, wording_digest
from experiments.kinds import analysis_of, kind_of
from experiments.kinds.base.analysis import responses_of
from experiments.models import Judge, Study
from experiments.studies.selectors import answer_cautions, counted_trials, study_version
from reg_core import stats
from reg_core.report import Caution, Cell, Column, Headline, Report, Table, signature
from reg_core.stats.analyses.lme4 import OutcomeVariable
from reg_core.wording import count

if TYPE_CHECKING:
    import pandas as pd

_MODELS_INTERVALS = "Intervals are 95%. The people’s allow for participants and items, and a model’s for items alone."


class JudgeSource(Source):
    answer_header = HEADER

    def __init__(self, judge: Judge) -> None:
        self.judge, self.study, self.project = judge, judge.study, judge.study.project
        self.key = f"{judge.study.slug}.judge:{judge.pk}"

    def version(self) -> str:
        return study_version(self.study)

    def size(self) -> int:
        return round(counted_trials(self.study).count() * kind_of(self.study).decisions()) + self.judge.questions

    def answers(self) -> Iterator[Sequence[Any]]:
        return rows_beside_people(self.judge)

    def build(self) -> Report:
        judge = self.judge
        judge.refresh_from_db()  # so that the judge's and the study's settings match the report's version
        frame = _frame(judge)
        settings = {key: getattr(judge, key) for key in ("model", "temperature", "max_tokens", "seed", "wording")}
        report = Report(f"{judge} as a judge of {self.study.slug}", methods=[_method(judge)], settings=settings)
        if not _has_shared_items(frame):
            report += Report("", headline=Headline([f"No item has an answer from both {judge} and a person."]))
        else:
            report += _compared(judge, frame)
        analysis = analysis_of(self.study)
        for outcome in analysis.all_outcomes()[:1]:
            people = analysis.effects(analysis.frame(responses_of(counted_trials(self.study))), outcome)
            report += effects_beside_people([judge], outcome, people)
        return report.with_caution(*_cautions(judge), *answer_cautions(self.study))


def find_judge_source(key: str) -> Source | None:
    slug, _, number = key.partition(".judge:")
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        return None
    judge = Judge.objects.select_related("study__project").filter(study__slug=slug, pk=number).first()
    return JudgeSource(judge) if judge else None


def judges_report(study: Study) -> Report:
    """For the study's report, whose other tables know nothing of models."""
    rows: list[dict[str, Cell]] = []
    notes, signed = [], []
    for judge in study.judges.order_by("pk"):
        if _has_shared_items(frame := _frame(judge)):
            from reg_core.stats.analyses.judges import passes_cell, replacement_sentence

            findings = _compared(judge, frame).findings
            assert findings and findings.replacement
            measure = findings.measures[0].column
            own, theirs = (score.estimate for score in findings.scores[:2])
            rows.append(
                {"judge": str(judge), "own": own, "people": theirs, "passes": passes_cell(findings.replacement)}
            )
            notes += [replacement_sentence(findings.replacement), *(each.text for each in _cautions(judge))]
            signed.append(_settings(judge))
    if not rows:
        return Report("")
    columns = [
        Column("judge", "Judge"),
        replace(measure, key="own", label=f"{measure.label}: it and people"),
        replace(measure, key="people", label=f"{measure.label}: people and each other"),
        Column("passes", "Could replace a participant"),
    ]
    reading = "These answers are models’, and count in no other table. The study’s Judges tab has the details."
    signed_as = signature(data=study.slug, judges=";".join(signed))
    return Report("", [Table("judges", "Language models as judges", reading, columns, rows, signed_as, notes)])


def effects_beside_people(judges: Sequence[Judge], outcome: OutcomeVariable, people: Report) -> Report:
    """The effects and cell means of the `people`'s report again, with each model's row under theirs."""
    import pandas as pd

    reports = {"People": people}
    for judge in judges:
        analysis = analysis_of(judge.study)
        frame = pd.DataFrame(rows_as_a_participant(judge), columns=list(analysis.header))
        if (report := analysis.effects(frame, outcome)).tables:
            reports[str(judge)] = report
    if len(reports) < 2 or not people.tables:
        return Report("")

    def side_by_side(slug: str, title: str) -> Table:
        own, tables = people.table(slug), [report.table(slug) for report in reports.values()]
        rows = [
            {"role": "", **row, "who": who}
            for same in zip(*(table.rows for table in tables), strict=True)
            for who, row in zip(reports, same, strict=True)
        ]
        columns = [Column("who", "Who"), *own.columns]
        notes = [_MODELS_INTERVALS, *(each.text for judge in judges for each in _cautions(judge))]
        return replace(own, slug=f"{slug}-with-models", title=title, columns=columns, rows=rows, notes=notes)

    titles = {"effects": "Effects for people and language models", "cells": "Conditions for people and language models"}
    return Report("", [side_by_side(slug, title) for slug, title in titles.items()])


def _frame(judge: Judge) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows_beside_people(judge), columns=list(HEADER))


def _has_shared_items(frame: "pd.DataFrame") -> bool:
    is_model = frame["kind"] == "model"
    return bool(frame["item"][is_model].isin(frame["item"][~is_model]).any())


def _compared(judge: Judge, frame: "pd.DataFrame") -> Report:
    data = f"{judge.study.slug},{_settings(judge)}"
    return stats.judge_report(frame, str(judge), level=judging_of(judge.study).level, data=data)


def _settings(judge: Judge) -> str:
    return f"model={judge.model},wording={judge.wording},temperature={judge.temperature:g},seed={judge.seed}"


def _method(judge: Judge) -> str:
    return (
        f"The language model {judge.model} was given the participants’ instructions, at temperature "
        f"{judge.temperature:g}. It {judging_of(judge.study).method}."
    )


def _cautions(judge: Judge) -> Iterator[Caution]:
    failures = Counter(judge.answers.values_list("failure", flat=True))
    if (replies := failures.total()) < judge.questions:
        text = f"{judge} has replied to only {replies:,} of the {count(judge.questions, 'question')}."
        yield Caution(kind="incomplete", text=text)
    del failures[""]
    if failures:
        causes = ", ".join(f"{cause}: {number:,}" for cause, number in failures.most_common())
        text = f"{judge} gave no answer to {count(failures.total(), 'question')} ({causes})."
        yield Caution(kind="incomplete", text=text)
    if judge.wording and judge.wording != wording_digest(judge.study):
        yield Caution(kind="mismatch", text=f"The study’s wording has changed since {judge} took it.")
