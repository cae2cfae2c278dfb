"""Where a study's expressions come from: the corpus, a stored run, or a baseline that is fitted on the spot."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from django.db.models import QuerySet

from annotate.base.batching import batches
from annotate.corpus.selectors import gold_documents
from annotate.models import Document, Project
from experiments.models import Run, Study
from experiments.models.runs import ReferenceSplit
from experiments.versions.passages import originals
from experiments.versions.stored import join_outputs, run_documents, stored_outputs
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.evaluation import read_output_record
from reg_core.options import with_options
from reg_core.report import Caution
from reg_core.slots import Example, examples_of
from reg_core.systems import SYSTEMS, create

ORIGINAL = "original"  # what a study calls the corpus's own expressions
MAX_TRAINING_TEXTS = 5_000

_BASELINES = ("frequent-s1", "frequent-s2", "frequent-s3", "frequent-s4", "onlyname")
_BUILT_IN = {ORIGINAL: "The text as it was written"} | {name: SYSTEMS[name].summary for name in _BASELINES}

Expressions = dict[str, list[str]]  # by text id, one for each slot

_TASK_NOTES = {
    "chose": "Chose among options, which include the corpus’s own expression: {}.",
    "generated": "Generated without seeing options: {}.",
    "not stated": "Not stated whether it saw options: {}.",
}


class _Stored(NamedTuple):
    expressions: Expressions
    task: str
    trained_on: set[str]  # text ids


class UnknownSystem(InputError):
    pass


class NothingToLearnFrom(InputError):
    pass


def trained_caution(system: str, learned: int, texts: int) -> Caution:
    """A draw's notes hold the same sentence, and a report that has both says it once."""
    text = f"“{system}” was trained on {learned:,} of the study’s {texts:,} texts, which flatters it."
    return Caution(kind="trained", text=text)


def offered_systems(project: Project) -> dict[str, str]:
    """The names that a study may use, each with a few words about it."""
    return _BUILT_IN | dict.fromkeys(project.runs.order_by("pk").values_list("name", flat=True), "Your run")


class StudySystems:
    """The systems that a study names. `listed` holds the ids of its texts, if they were listed by hand."""

    def __init__(self, project: Project, names: Sequence[str], listed: Sequence[str] = ()) -> None:
        self.project, self.names = project, names
        offered = offered_systems(project)
        if unknown := [name for name in names if name not in offered]:
            known = ", ".join(offered)
            raise UnknownSystem(f"the project has no run called “{unknown[0]}”; train it first, or use {known}")
        runs = project.runs.select_related("model__split").filter(name__in=names).order_by("pk")
        self.runs = [run for run in runs if run.name not in _BUILT_IN or _covers(run, listed)]
        self._splits = list(dict.fromkeys(run.model.split for run in self.runs if run.model and run.model.split))
        self.trained_on: dict[str, set[str]] = {}  # once `expressions` has run: by system, the ids of texts it learned

    def documents(self) -> QuerySet[Document]:
        """The gold texts that every one of them can give a version of."""
        among = gold_documents(self.project)
        for run in self.runs:
            among = among & run_documents(run)
        for split in self._splits:
            among = among & split.documents("test")
        return among

    def expressions(self, texts: Sequence[Text], notes: list[str]) -> dict[str, Expressions]:
        """By system, what it wrote for these texts. Anything that flatters a system is added to `notes`."""
        stored = {run.name: _stored(run, texts, notes) for run in self.runs}
        written = {name: outputs.expressions for name, outputs in stored.items()}
        written[ORIGINAL] = {text.id: originals(text) for text in texts}
        baselines = [name for name in self.names if name not in written]
        tasks = {name: outputs.task for name, outputs in stored.items()}
        tasks |= {name: "generated" if SYSTEMS[name].options == "unused" else "chose" for name in baselines}
        notes += _task_notes(tasks)
        self.trained_on = {name: stored[name].trained_on if name in stored else set() for name in self.names}
        written |= self._baselines(baselines, texts)
        for split in self._splits:
            _keep_to_test_part(written, split, texts)
            notes.append(
                f"Systems wrote only the references in the test part of the split “{split}”. Models that were "
                "trained on it learned these texts’ other references."
            )
        return written

    def _baselines(self, names: Sequence[str], texts: Sequence[Text]) -> dict[str, Expressions]:
        if not names:
            return {}
        learns = any(SYSTEMS[name].needs_data for name in names)
        training = examples_outside(self.project, {text.id for text in texts}) if learns else []
        if learns and not training:
            raise NothingToLearnFrom("the frequent systems learn from the gold outside the sample, so leave some out")
        offered = (with_options(text, self.project.pronouns) for text in texts)
        slots = {text.id: [each.slot for each in examples_of(text)] for text in offered}
        written = {}
        for name in names:
            system = create(name)
            system.fit(training, [])
            written[name] = {key: [each.text for each in system.predict(own)] for key, own in slots.items()}
        return written


def examples_outside(project: Project, sampled: set[str]) -> list[Example]:
    """The gold outside a sample, or a fixed part of it if it is huge, as the most-frequent-choice systems read it."""
    others = [each for each in gold_documents(project).values_list("text_id", flat=True) if each not in sampled]
    others.sort(key=lambda text_id: sha256(f"0:{text_id}".encode()).digest())
    examples = []
    for batch in batches(others[:MAX_TRAINING_TEXTS]):
        for document in project.documents.filter(text_id__in=batch):
            text = document.as_text([mark | {"options": []} for mark in document.gold])
            examples += examples_of(text)
    return examples


def drafts_using(run: Run, drafts: Iterable[Study]) -> list[Study]:
    """Of the drafts that name it, those that mean this run and not a baseline of the same name."""
    return [draft for draft in drafts if run.name not in _BUILT_IN or _covers(run, draft.texts)]


def _covers(run: Run, listed: Sequence[str]) -> bool:
    """A run named like a baseline stands in for it only in a study of listed texts that it has answered."""
    return bool(listed) and set(listed) <= set(run_documents(run).values_list("text_id", flat=True))


def _stored(run: Run, texts: Sequence[Text], notes: list[str]) -> _Stored:
    """Participants see no options here, so an output that chose among a study's edited ones will do."""
    outputs = {
        text_id: read_output_record(row.output)
        for batch in batches(texts)
        for text_id, row in stored_outputs([run], batch, any_options=True)[0].items()
        if row.is_complete
    }
    if changed := next((text for text in texts if text.id not in outputs), None):
        raise InputError(
            f"the words or marks of “{changed.title}” have changed since “{run.name}” was run; run it again"
        )
    whole = join_outputs(list(outputs.values()))
    has_split = run.model and run.model.split_id  # then the study shows only references that it did not learn
    if seen := {text_id for text_id, output in outputs.items() if output.trained_on and not has_split}:
        notes.append(trained_caution(run.name, len(seen), len(texts)).text)
    if whole.upper_bound:
        notes.append(f"“{run.name}” was lent the corpus’s own descriptions, so its results are an upper bound.")
    if whole.signature:
        notes.append(f"“{run.name}” is {whole.signature}.")
    if failed := run.texts.filter(is_complete=False).values("document").distinct().count():
        notes.append(f"Texts in which “{run.name}” left a reference unanswered could not be drawn: {failed:,}.")
    expressions = {key: [each.text for each in output.predictions] for key, output in outputs.items()}
    return _Stored(expressions, whole.task, seen)


def _keep_to_test_part(written: Mapping[str, Expressions], split: ReferenceSplit, texts: Sequence[Text]) -> None:
    """A model has learned its split's other references, so there every system gets the corpus's expression."""
    for batch in batches(texts):
        for text_id, tested in split.in_part(batch, "test").items():
            for own in written.values():
                slots = zip(own[text_id], written[ORIGINAL][text_id], tested, strict=True)
                own[text_id] = [said if is_tested else original for said, original, is_tested in slots]


def _task_notes(tasks: Mapping[str, str]) -> list[str]:
    named = {task: ", ".join(name for name, own in tasks.items() if own == task) for task in _TASK_NOTES}
    return [_TASK_NOTES[task].format(names) for task, names in named.items() if names]
