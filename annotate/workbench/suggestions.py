"""A project's suggested marks, and the detector that it learns from its gold."""

import tempfile
from functools import lru_cache
from pathlib import Path

from django.core.files.storage import default_storage

from annotate.base import jobs
from annotate.base.storage import store_folder, stored_folder
from annotate.corpus.selectors import gold_documents, texts_of
from annotate.models import Assignment, Document, Project
from reg_core.errors import InputError
from reg_core.records import Record, mention_records
from reg_core.systems.detector import Detector, suggest
from reg_core.wording import count

_MAX_TRAINING_TEXTS = 5_000  # the newest; more would cost minutes and gigabytes


def undecided_suggestions(assignment: Assignment) -> list[Record]:
    project = assignment.project
    if not assignment.suggested or assignment.finished_at or project.suggestions == Project.Suggestions.OFF:
        return []
    if assignment.undecided is not None:
        return assignment.undecided
    detector = _detector(project.detector) if project.suggestions == Project.Suggestions.DETECTOR else None
    return mention_records(suggest(assignment.document.as_text([]), detector))


@jobs.named("train_detector")
def train_detector(attempt: jobs.Attempt) -> jobs.Outcome:
    """A job: learn from the gold outside the test split, and suggest with the result from now on."""
    project = Project.objects.get(jobs=attempt.job)
    newest = gold_documents(project).exclude(split="test").order_by("-pk")[:_MAX_TRAINING_TEXTS]
    texts = list(texts_of(Document.objects.filter(pk__in=newest)))
    if not texts:
        raise InputError("The detector learns from gold outside the test split, and there is none. Review some texts.")
    detector = Detector()
    detector.fit(texts, on_progress=lambda progress: attempt.progress(progress.done, progress.total))
    with tempfile.TemporaryDirectory() as folder:
        detector.save(Path(folder))
        stored = store_folder(project, Path(folder))
    Project.objects.filter(pk=project.pk).update(detector=stored, suggestions=Project.Suggestions.DETECTOR)
    if project.detector:
        default_storage.delete(project.detector)
    summary = f"The detector learnt from {count(len(texts), 'gold text')}, and now makes the suggestions."
    return jobs.Outcome(summary, project.get_absolute_url())


def _detector(stored: str) -> Detector | None:
    """None, which means the rules, if there is no usable detector: annotators should not have to wait for one."""
    try:
        return _load(stored) if stored else None
    except (OSError, InputError):
        return None


@lru_cache(maxsize=8)
def _load(stored: str) -> Detector:
    with stored_folder(stored) as folder:
        return Detector.load(folder)
