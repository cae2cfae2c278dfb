"""A judge beside the people: a report of its own, and one row in the study's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotate.base.reports.sources import Source
from experiments.judges.answers import HEADER, rows_beside_people
from experiments.judges.prompts import judging_of, wording_digest
from experiments.kinds import kind_of
from experiments.models import Judge, Study
from experiments.studies.selectors import answer_cautions, counted_trials, study_version
from reg_core import stats
from reg_core.report import Caution, Column, Headline, Report, Table, signature
from reg_core.wording import count

if TYPE_CHECKING:
    import pandas as pd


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
        return report.with_caution(*_cautions(judge), *answer_cautions(self.study))


def find_judge_source(key: str) -> Source | None:
    slug, _, number = key.partition(".judge:")
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        return None
    judge = Judge.objects.select_related("study__project").filter(study__slug=slug, pk=number).first()
    return JudgeSource(judge) if judge else None


def judges_report(study: Study) -> Report:
    """For the study's report, whose other tables know nothing of models."""
    rows, notes, signed = [], [], []
    for judge in study.judges.order_by("pk"):
        if _has_shared_items(frame := _frame(judge)):
            from reg_core.stats.analyses.judges import passes_cell, replacement_sentence

            findings = _compared(judge, frame).findings
            assert findings and findings.replacement
            own, theirs = (score.estimate for score in findings.scores[:2])
            rows.append(
                {"judge": str(judge), "own": own, "people": theirs, "passes": passes_cell(findings.replacement)}
            )
            notes += [replacement_sentence(findings.replacement), *(each.text for each in _cautions(judge))]
            signed.append(_settings(judge))
    if not rows:
        return Report("")
    measure = findings.measures[0].column
    columns = [
        Column("judge", "Judge"),
        replace(measure, key="own", label=f"{measure.label}: it and people"),
        replace(measure, key="people", label=f"{measure.label}: people and each other"),
        Column("passes", "Could replace a participant"),
    ]
    reading = "These answers are models’, and count in no other table. The study’s Judges tab has the details."
    signed_as = signature(data=study.slug, judges=";".join(signed))
    return Report("", [Table("judges", "Language models as judges", reading, columns, rows, signed_as, notes)])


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
