"""A study beside another run of it, which is a study of the same project or the findings of one from elsewhere."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast, Length

from annotate.base.reports.sources import Source
from annotate.base.reports.store import SAMPLE_DATA, report_now
from experiments.models import ImportedResults, Page, Study
from experiments.results.exports import answer_header, answer_rows
from experiments.results.report import StudySource
from experiments.studies.material import material_checksum
from reg_core.errors import InputError
from reg_core.report import Headline, Report
from reg_core.wording import in_prose

_KEY = re.compile(r"comparison:([\w-]+):((?:zip:)?[\w-]+)")


class _Compared(NamedTuple):
    name: str
    report: Report
    checksum: str
    copied_from: str | None
    left_out: list[str]  # its names that the researcher matched to none


class StudyComparison(Source):
    def __init__(self, study: Study, other: Study | ImportedResults) -> None:
        self.study, self.other, self.project = study, other, study.project
        self.key = f"comparison:{study.slug}:{address_of(other)}"
        self.answer_header = ("study", *answer_header(study))
        self._here = [StudySource(each) for each in (other, study) if isinstance(each, Study)]

    def version(self) -> str:
        imported = [self.other.imported_at.isoformat()] if isinstance(self.other, ImportedResults) else []
        return " ".join([*imported, *(source.version() for source in self._here)])

    def size(self) -> int:
        return sum(source.size() for source in self._here) + imported_kilobytes(self.other)

    def build(self) -> Report:
        from reg_core.stats.analyses.comparison import comparison_report

        title = f"{name_of(self.other)} and {self.study.slug}"
        try:
            first, second = _as_compared(self.other), _as_compared(self.study)
            if first.copied_from == self.study.slug:
                first, second = second, first
            report = comparison_report(first.report, second.report, (first.name, second.name))
        except InputError as error:
            return Report(title, headline=Headline([f"Nothing can be compared: {error}."]))
        left_out = [
            f"Left out of {each.name}: {in_prose(each.left_out, 12)}." for each in (first, second) if each.left_out
        ]
        return report.with_note(_material_note(first, second), *left_out)

    def answers(self) -> Iterator[Sequence[Any]]:
        return ((source.study.slug, *row) for source in self._here for row in answer_rows(source.study))


def comparable_with(study: Study) -> list[Study | ImportedResults]:
    """The other runs that have results. The study's original and its copies come first."""
    has_answers = Exists(
        Page.objects.filter(participant__study=OuterRef("pk"), purpose__in=Page.TRIALS, answered_at__isnull=False)
    )
    here = study.project.studies.filter(has_answers, kind=study.kind).exclude(pk=study.pk).order_by("-pk")
    imported = study.imported_results.defer("report").order_by("-imported_at")
    others: list[Study | ImportedResults] = [*imported, *here.defer("corpus_tables")]

    def is_related(other: Study | ImportedResults) -> bool:
        return other.slug == study.copied_from or (isinstance(other, Study) and other.copied_from == study.slug)

    return sorted(others, key=is_related, reverse=True)


def address_of(other: Study | ImportedResults) -> str:
    """A study from another regweb may have the slug of one here."""
    return other.slug if isinstance(other, Study) else f"zip:{other.slug}"


def name_of(other: Study | ImportedResults) -> str:
    return other.slug if isinstance(other, Study) else other.name or f"{other.slug} (zip)"


def find_study_comparison(key: str) -> Source | None:
    found = _KEY.fullmatch(key)
    if not found or not (study := Study.objects.select_related("project", "pool").filter(slug=found[1]).first()):
        return None
    other = next((each for each in comparable_with(study) if address_of(each) == found[2]), None)
    return StudyComparison(study, other) if other else None


def imported_kilobytes(other: Study | ImportedResults) -> int:
    """Large tables from a zip are for a worker to load."""
    if isinstance(other, Study):
        return 0
    stored = ImportedResults.objects.filter(pk=other.pk)
    return sum(stored.values_list(Length(Cast("report", TextField())), flat=True)) // 1024


def _as_compared(study: Study | ImportedResults) -> _Compared:
    from reg_core.stats.analyses.earlier import findings_of

    if isinstance(study, Study):
        report, checksum, matched = report_now(StudySource(study)), material_checksum(study), {}
    else:
        report, checksum, matched = Report.from_record(study.report), study.checksum, study.matched
    findings = findings_of(report).renamed(matched)
    if isinstance(study, Study):  # the comparison is in the same project, and gets that caution itself
        findings = findings.model_copy(update={"cautions": tuple(c for c in findings.cautions if c != SAMPLE_DATA)})
    left_out = [name for names in matched.values() for name, ours in names.items() if not ours]
    return _Compared(
        name_of(study), Report("", findings=findings), checksum, report.settings.get("copied_from"), left_out
    )


def _material_note(first: _Compared, second: _Compared) -> str:
    if not (first.checksum and second.checksum):
        return "Whether both studies showed the same items is not known."
    if first.checksum == second.checksum:
        return "Both studies had the very same texts and items."
    return "The two studies’ texts or items differ, which may account for different results."
