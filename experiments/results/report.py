"""A study's tables, for its page, the downloads, `regweb report` and the API."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from django.utils import timezone

from annotate.base.reports.sources import Source
from annotate.base.reports.store import report_now
from annotate.base.snapshots import snapshot
from annotate.models import Place
from experiments.judges.report import judges_report
from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import responses_of
from experiments.models import Study
from experiments.results import exports
from experiments.results.archive import files_to_repeat
from experiments.results.datasheet import Datasheet, datasheet_of
from experiments.results.methods import study_methods
from experiments.results.people import people_report
from experiments.studies.selectors import answer_cautions, answered_trials, counted_trials, study_version
from experiments.studies.settings import ENDINGS, settings_of
from reg_core.formats import stream_texts
from reg_core.report import BundleFile, Headline, Report


class StudySource(Source):
    def __init__(self, study: Study) -> None:
        self.study, self.project, self.key = study, study.project, study.slug
        self.analysis = analysis_of(study)
        self.answer_header = exports.answer_header(study)

    def version(self) -> str:
        return study_version(self.study)

    def size(self) -> int:
        return round(counted_trials(self.study).count() * self.analysis.kind.decisions())

    def is_busy(self) -> bool:
        return self.study.pool.places.filter(state=Place.State.HELD, expires_at__gt=timezone.now()).exists()

    def build(self) -> Report:
        study = self.study
        study.refresh_from_db()  # its settings, too, as they are at this version
        people, left_out = people_report(study)
        responses = chain(responses_of(counted_trials(study)), self.analysis.unasked())
        results = self.analysis.report(self.analysis.frame(responses))
        if not counted_trials(study).exists():  # nothing was analysed, whatever the kind would say
            finding = "None of the answers counts." if answered_trials(study).exists() else "There are no answers yet."
            results = replace(results, methods=(), figures=(), headline=Headline([finding]))
        report = Report(study.title, methods=study_methods(study)) + results.with_note(left_out, *study.notes)
        if study.corpus_tables:
            report += Report.from_record(study.corpus_tables)
        report = replace(report + judges_report(study) + people, settings=self._settings(report))
        return report.with_caution(*answer_cautions(study))

    def answers(self) -> Iterator[Sequence[Any]]:
        return exports.answer_rows(self.study)

    def files(self, report: Report) -> Iterator[BundleFile]:
        study = self.study
        yield BundleFile("participants.csv", "every participant, by pseudonym", exports.participants_csv(study))
        if self.analysis.makes_test_set:
            test_set = stream_texts(exports.texts_with_answers(study), "jsonl", [])
            yield BundleFile("test-set.jsonl", "each text, with the answers that count", test_set)
        datasheet = datasheet_of(study, report)
        yield BundleFile("datasheet.md", "the Human Evaluation Datasheet (HEDS 3.0)", [datasheet.as_markdown()])
        yield BundleFile("datasheet.json", "the same, for the form at nlp-heds.github.io", [datasheet.as_json()])
        if not study.drawing:
            yield from files_to_repeat(study)

    def _settings(self, analysed: Report) -> dict[str, Any]:
        # The zip gets published, and a completion code in it would let anyone claim the pay.
        own = {key: value for key, value in settings_of(self.study).items() if key not in ENDINGS}
        of_analysis = {"resampling_seed" if key == "seed" else key: value for key, value in analysed.settings.items()}
        return own | {"copied_from": self.study.copied_from} | of_analysis


def current_datasheet(study: Study) -> Datasheet:
    with snapshot():
        return datasheet_of(study, report_now(StudySource(study)))


def find_study_source(key: str) -> Source | None:
    study = Study.objects.select_related("project", "pool").filter(slug=key).first()
    return StudySource(study) if study else None
