"""A study's typed answers, each once, with their codes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from annotate.base.batching import batches
from annotate.models import Place, Project
from experiments.design.table import TEST
from experiments.kinds import analysis_of
from experiments.kinds.base.coding import Coded, CodedAnalysis, Typed
from experiments.models import Page, Stimulus, Study


def coded_analysis(study: Study) -> CodedAnalysis[Any]:
    analysis = analysis_of(study)
    if not isinstance(analysis, CodedAnalysis):
        raise Http404
    return analysis


def studies_to_code(project: Project) -> list[Study]:
    opened = project.studies.exclude(state=Study.State.DRAFT).filter(kind_settings__has_key="coders")
    return [study for study in opened.defer("corpus_tables").order_by("pk") if coded_analysis(study).needs_people]


def typed_on(analysis: CodedAnalysis[Any], stimuli: QuerySet[Stimulus]) -> Iterator[list[tuple[Typed, bool]]]:
    """Each group of equal answers, with whether each counts. They come by prompt, the commonest first."""
    for batch in batches(stimuli.select_related("text").order_by("pk").iterator(200)):
        answered = Page.objects.filter(stimulus__in=batch, answered_at__isnull=False).order_by("pk")
        trials = defaultdict(list)
        for pk, answer, state in answered.values_list("stimulus", "answer", "place__state"):
            trials[pk].append((answer, state == Place.State.COUNTED))
        for stimulus in batch:
            equal = defaultdict(list)
            for answer, counts in trials[stimulus.pk]:
                for typed in analysis.typed_in(stimulus, answer):
                    equal[typed.key].append((typed, counts and stimulus.purpose == TEST))
            yield from sorted(equal.values(), key=lambda group: (group[0][0].entity, -len(group)))


def distinct_answers(analysis: CodedAnalysis[Any]) -> list[Coded]:
    """Each in its commonest spelling. Those that do not count are among them, since exports give their codes too."""
    answers = []
    for group in typed_on(analysis, analysis.study.stimuli.all()):
        [(typed, _)] = Counter(typed for typed, _ in group).most_common(1)
        answers.append(coded := analysis.coded(typed))
        coded.times, coded.counted = len(group), sum(counts for _, counts in group)
    return answers
