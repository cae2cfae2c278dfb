"""Takes the sample through the loop, by the services that the pages use."""

import random
from collections.abc import Callable
from functools import partial

from django.contrib.auth.models import User

from annotate.base.accounts.names import stand_in
from annotate.base.projects.services import change_settings, create_project, free_slug
from annotate.corpus.gold import store_gold
from annotate.corpus.importing import import_texts
from annotate.models import Project
from annotate.workbench.assigning import next_assignment
from annotate.workbench.services import Save, save_marks
from experiments.coding.services import SavedCodes, next_answers, save_codes
from experiments.kinds.base.task import Decide
from experiments.models import Study
from experiments.participants.simulation import fill
from experiments.sample import people
from experiments.sample.texts import sample_texts, stimulus_table, story_prompts, texts_with_entities
from experiments.studies.services import create_study, open_study
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import train
from reg_core.corpus import Text
from reg_core.records import mention_records

_ANNOTATORS = ("simulated-1", "simulated-2", "simulated-3")
_SYSTEMS = ("ranker", "frequent-s4")
_TO_ANNOTATE = "mekong"
_TO_REVIEW = ("ghana", "kyoto")
_IN_STUDIES = ["ada-lovelace", "gregor-mendel", "danube", "zambezi"]


def create_sample(researcher: User, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Project:
    project = create_project(free_slug("sample"), "Sample project", researcher)
    change_settings(project, simulated=True)
    steps = (
        _annotate,
        _run_choice_study,
        _run_production_study,
        _run_preference_study,
        _run_rating_study,
        _run_identification_study,
        _run_experiment,
        _run_continuation_study,
    )
    for done, step in enumerate(steps):
        on_progress(done, len(steps))
        step(project)
    return project


def _annotate(project: Project) -> None:
    """This leaves some work for the visitor, in the workbench and in the review."""
    texts = {text.id: text for text in sample_texts()}
    left = texts.pop(_TO_ANNOTATE)
    change_settings(project, per_text=len(_ANNOTATORS), suggestions=Project.Suggestions.OFF)
    import_texts(project, texts.values(), unmarked=True)
    for name in _ANNOTATORS:
        _mark_all(project, name, texts)
    for document in project.documents.exclude(text_id__in=_TO_REVIEW):
        store_gold(document, mention_records(texts[document.text_id].mentions))
    import_texts(project, [left], unmarked=True)
    change_settings(project, suggestions=Project.Suggestions.RULES)


def _mark_all(project: Project, name: str, texts: dict[str, Text]) -> None:
    annotator = stand_in(project, name)
    while assignment := next_assignment(project, annotator):
        text = texts[assignment.document.text_id]
        rng = random.Random(f"{name} {text.id}")  # the order of the texts is random, and the slips need not be
        marks = mention_records(people.imperfect_marks(text, rng))
        save_marks(assignment, Save(assignment.revision, marks, done=True, active_seconds=rng.randint(50, 140)))


def _run_choice_study(project: Project) -> None:
    study = _run(project, "choice", people.choose, title="Choose the expressions", per_item=6, per_participant=2)
    for system in _SYSTEMS:
        run(train(project, TrainingChoices(system)), f"study-{study.slug}")


def _run_production_study(project: Project) -> None:
    study = _run(project, "production", people.choose, title="Type the expressions", per_item=6, per_participant=4)
    for model in project.trained_models.all():
        run(model, f"study-{study.slug}")


def _run_preference_study(project: Project) -> None:
    design = {"systems": ["original", *_SYSTEMS], "per_item": 5, "per_participant": 4}
    _run(project, "preference", people.prefer, title="Compare two versions", **design)


def _run_rating_study(project: Project) -> None:
    design = {"systems": ["original", *_SYSTEMS], "per_item": 3, "per_participant": 3}
    _run(project, "rating", people.rate, title="Rate the versions", **design)


def _run_identification_study(project: Project) -> None:
    """It brings texts of its own, since the annotators marked only main subjects."""
    texts = texts_with_entities()
    import_texts(project, texts)
    design = {"texts": [text.id for text in texts], "systems": ["original", "onlyname"], "per_participant": 5}
    _run(project, "identification", people.identify, per_item=2, **design)


def _run_experiment(project: Project) -> None:
    """The repeated-name penalty: a name reads worse than a pronoun, but only where it refers to the last subject."""
    design = {"passages": stimulus_table(), "factors": ["expression", "antecedent"], "participants": 12, "texts": []}
    slug = free_slug(f"{project.slug}-experiment")
    _run(project, "rating", people.rate_in_context, slug=slug, title="Rate the stories", scales=["Fluency"], **design)


def _run_continuation_study(project: Project) -> None:
    """Implicit causality. The rule and one simulated coder code it, which leaves the visitor some answers to code."""
    design = {"passages": story_prompts(), "factors": ["verb", "connective"], "participants": 12, "texts": []}
    study = _run(project, "continuation", people.go_on, title="Continue the stories", coding_rule="coder", **design)
    coder = stand_in(project, _ANNOTATORS[0])
    while answers := next_answers(study, coder):
        saves = [SavedCodes(each.stored.pk, people.labels_for(each)) for each in answers if each.stored]
        save_codes(study, coder, saves)


def _run(project: Project, kind: str, decide: Decide, **settings: object) -> Study:
    slug = free_slug(f"{project.slug}-{kind}")
    study = create_study({"slug": slug, "kind": kind, "texts": _IN_STUDIES, "sample": "100%", **settings}, project)
    open_study(study)
    rng = random.Random(1)
    fill(study, rng, partial(decide, rng=rng))
    return study
