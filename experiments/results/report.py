"""A study's tables, for its page, the downloads, `regweb report` and the API."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.utils import timezone

from annotate.base.reports.sources import Source
from annotate.base.reports.store import report_now
from annotate.base.snapshots import snapshot
from annotate.models import Place
from experiments.coding.report import coding_report
from experiments.judges.report import effects_beside_people, judges_report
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
from experiments.studies.wording import as_shown
from reg_core.errors import InputError
from reg_core.formats import stream_texts
from reg_core.report import BundleFile, Headline, Report
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd

_OUTCOME = ".outcome:"


class StudySource(Source):
    """`outcome` is the place, among the study's outcomes, of the one whose effects lead."""

    def __init__(self, study: Study, outcome: int = 0) -> None:
        self.study, self.project, self._outcome = study, study.project, outcome
        self.key = f"{study.slug}{_OUTCOME}{outcome}" if outcome else study.slug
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
        answers, outcomes = self._counted(), self._outcomes()
        results = self._with_effects(answers, outcomes) if outcomes else self.analysis.report(answers)
        results += coding_report(self.analysis)
        if not counted_trials(study).exists():  # nothing was analysed, whatever the kind would say
            finding = "None of the answers counts." if answered_trials(study).exists() else "There are no answers yet."
            results = replace(results, methods=(), figures=(), headline=Headline([finding]))
        report = Report(as_shown(study).title, methods=study_methods(study)) + results.with_note(left_out, *study.notes)
        if study.corpus_tables:
            report += Report.from_record(study.corpus_tables)
        report = replace(report + judges_report(study) + people, settings=self._settings(report))
        return report.with_caution(*answer_cautions(study))

    def answers(self) -> Iterator[Sequence[Any]]:
        return exports.answer_rows(self.study)

    def files(self, report: Report) -> Iterator[BundleFile]:
        study = self.study
        people = exports.participants_csv(study, is_public=True)
        yield BundleFile(
            "participants.csv", "everyone, by pseudonym and without what they typed about themselves", people
        )
        yield BundleFile("wordings.json", "each version of the words that they read", [exports.wordings_json(study)])
        if study.preregistration:
            yield BundleFile("preregistration.md", "the plan, as opening the study froze it", [study.preregistration])
        if self.analysis.makes_test_set:
            test_set = stream_texts(exports.texts_with_answers(study), "jsonl", [])
            yield BundleFile("test-set.jsonl", "each text, with the answers that count", test_set)
        if outcomes := self._outcomes():
            script = self.analysis.factors.script(self._counted(), outcomes)
            yield BundleFile("analysis.R", "fits the matching mixed model to answers.csv, with lme4", [script])
        datasheet = datasheet_of(study, report)
        yield BundleFile("datasheet.md", "the Human Evaluation Datasheet (HEDS 3.0)", [datasheet.as_markdown()])
        yield BundleFile("datasheet.json", "the same, for the form at nlp-heds.github.io", [datasheet.as_json()])
        if not study.drawing:
            yield from files_to_repeat(study)

    def _counted(self) -> "pd.DataFrame":
        return self.analysis.frame(chain(responses_of(counted_trials(self.study)), self.analysis.unasked()))

    def _outcomes(self) -> list[OutcomeVariable]:
        """The one that leads, and then any other scales."""
        offered = self.analysis.all_outcomes()
        chosen = offered[self._outcome : self._outcome + 1]
        return chosen + [each for each in offered if each.points and each not in chosen]

    def _with_effects(self, answers: "pd.DataFrame", outcomes: list[OutcomeVariable]) -> Report:
        first, *others = outcomes
        try:
            effects = self.analysis.effects(answers, first)
        except InputError as error:
            return self.analysis.report(answers).with_note(f"There is no table of effects: {error}.")
        described = self.analysis.beside_effects(answers)
        if effects.findings and described.findings:
            agreement = {"agreement": described.findings.agreement}
            effects = replace(effects, findings=effects.findings.model_copy(update=agreement))
        of_models = effects_beside_people(list(self.study.judges.order_by("pk")), first, effects)
        further = [
            replace(table, slug=f"{table.slug}-{number}", title=f"{outcome.name}: {table.title}")
            for number, outcome in enumerate(others, 2)
            for table in self.analysis.effects(answers, outcome).tables
        ]
        rest = replace(described, findings=None, cautions=())  # the effects have their own
        return effects + of_models + Report("", further) + rest

    def _settings(self, analysed: Report) -> dict[str, Any]:
        # The zip gets published, and a completion code in it would let anyone claim the pay.
        own = {key: value for key, value in settings_of(as_shown(self.study)).items() if key not in ENDINGS}
        of_analysis = {"resampling_seed" if key == "seed" else key: value for key, value in analysed.settings.items()}
        return own | {"copied_from": self.study.copied_from} | of_analysis


def current_datasheet(study: Study) -> Datasheet:
    with snapshot():
        return datasheet_of(study, report_now(StudySource(study)))


def find_study_source(key: str) -> Source | None:
    slug, _, outcome = key.partition(_OUTCOME)
    if not (study := Study.objects.select_related("project", "pool").filter(slug=slug).first()):
        return None
    if slug == key:
        return StudySource(study)
    return StudySource(study, int(outcome)) if outcome in offered_outcomes(study) else None


def offered_outcomes(study: Study) -> dict[str, str]:
    """For a researcher to pick from, by their places."""
    return {
        str(place): f"Share of {each.name}" if each.success else f"Mean {each.name}"
        for place, each in enumerate(analysis_of(study).all_outcomes())
    }
