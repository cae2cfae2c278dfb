"""The kinds of study. Code outside this package asks for a study's parts, and never which kind it is."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from experiments.kinds.base.analysis import Analysis
from experiments.kinds.base.judging import Judging
from experiments.kinds.base.kind import Kind
from experiments.kinds.base.task import Task
from experiments.kinds.choice.analysis import ChoiceAnalysis
from experiments.kinds.choice.kind import Choice
from experiments.kinds.choice.task import ChoiceJudging, ChoiceTask
from experiments.kinds.continuation.analysis import ContinuationAnalysis
from experiments.kinds.continuation.kind import Continuation
from experiments.kinds.continuation.task import ContinuationTask
from experiments.kinds.identification.analysis import IdentificationAnalysis
from experiments.kinds.identification.kind import Identification
from experiments.kinds.identification.task import IdentificationTask
from experiments.kinds.preference.analysis import PreferenceAnalysis
from experiments.kinds.preference.kind import Preference
from experiments.kinds.preference.task import PreferenceJudging, PreferenceTask
from experiments.kinds.production.analysis import ProductionAnalysis
from experiments.kinds.production.kind import Production
from experiments.kinds.production.task import ProductionTask
from experiments.kinds.rating.analysis import RatingAnalysis
from experiments.kinds.rating.kind import Rating
from experiments.kinds.rating.task import RatingJudging, RatingTask
from experiments.models import Page, Study


class Parts(NamedTuple):
    kind: type[Kind]  # for the builder: its settings and material
    task: type[Task[Any]]  # for participants: one page
    analysis: type[Analysis[Any]]  # for results: its exports and findings
    judging: type[Judging[Any]] | None = None  # for language models, if one can take it


KINDS: dict[str, Parts] = {
    Choice.name: Parts(Choice, ChoiceTask, ChoiceAnalysis, ChoiceJudging),
    Production.name: Parts(Production, ProductionTask, ProductionAnalysis),
    Continuation.name: Parts(Continuation, ContinuationTask, ContinuationAnalysis),
    Preference.name: Parts(Preference, PreferenceTask, PreferenceAnalysis, PreferenceJudging),
    Rating.name: Parts(Rating, RatingTask, RatingAnalysis, RatingJudging),
    Identification.name: Parts(Identification, IdentificationTask, IdentificationAnalysis),
}


def kind_of(study: Study) -> Kind:
    return KINDS[study.kind].kind(study)


def task_of(study: Study, page: Page, form: Mapping[str, str]) -> Task[Any]:
    return KINDS[study.kind].task(kind_of(study), page, form)


def analysis_of(study: Study) -> Analysis[Any]:
    return KINDS[study.kind].analysis(kind_of(study))


def judging_for(study: Study) -> Judging[Any] | None:
    judging = KINDS[study.kind].judging
    return judging(kind_of(study)) if judging else None
