"""Some runs on one selection of texts: what they wrote, and the report that scores them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotate.base.batching import batches
from annotate.base.reports.sources import Source
from annotate.models import Document, Project
from experiments.models.runs import Run, RunText
from experiments.studies.selectors import SIMULATED_NOTE
from experiments.systems.outputs.store import scores_prefix
from experiments.systems.selections import Selection, find_selection
from experiments.versions.stored import join_outputs, stored_outputs
from reg_core.corpus import EMPTY, Text
from reg_core.errors import InputError
from reg_core.evaluation import MATCHES, Match, Output, read_output_record, score_report, text_examples
from reg_core.report import Caution, Headline, Report, Table

MOST_RUNS = 10

_SLOTS_A_TEXT = 7
_READ_FOR_A_PAGE = 1_000  # texts
_KEY = re.compile(
    rf"([\w-]+):runs:([\w-]+):({'|'.join(MATCHES)}):(\d{{1,18}}(?:-\d{{1,18}}){{0,{MOST_RUNS - 1}}})", re.A
)


class Answered(NamedTuple):
    text: Text
    outputs: list[Output]  # one for each run
    scored: list[bool]  # for each slot: a split of the references tests only some

    @property
    def was_learned(self) -> bool:
        """Whether a system learned from the participants' answers to it, and so may not be scored on it."""
        return any(output.learned_answers for output in self.outputs)


@dataclass
class Comparison(Source):
    """Only the texts that every run has answered count, so that the scores can be set side by side."""

    project: Project
    runs: Sequence[Run]
    selection: Selection
    match: Match = "loose"

    answer_header = ("text", "title", "slot", "role", "source", "name", "expression", "trained")

    def __post_init__(self) -> None:
        ids = "-".join(str(run.pk) for run in self.runs)
        self.key = f"{scores_prefix(self.project)}{self.selection.key}:{self.match}:{ids}"

    def documents(self) -> QuerySet[Document]:
        return self.selection.documents.filter(*map(_has_output, self.runs))

    def without_absent_runs(self) -> "Comparison":
        """A run that has nothing for these texts would leave no text to compare the others on."""
        rows = RunText.objects.filter(run=OuterRef("pk"), document__in=self.selection.documents)
        present = self.project.runs.filter(Exists(rows), pk__in=[run.pk for run in self.runs])
        return replace(self, runs=list(present.select_related("model").order_by("pk")) or self.runs)

    def lacking(self) -> list[tuple[Run, int]]:
        """Each run that has no output for some of the selection's texts, and for how many.

        Only a small selection is read, to find the texts that have changed. For a large one, the report says so.
        """
        answered: Counter[int] = Counter()
        if self.selection.size <= _READ_FOR_A_PAGE:
            total = 0
            for batch in batches(text for text in self.selection.texts() if text.mentions):
                total += len(batch)
                stored = zip(self.runs, stored_outputs(self.runs, batch), strict=True)
                answered.update({run.pk: len(rows) for run, rows in stored})
        else:
            total = self.selection.documents.exclude(gold=[]).count()
            rows = RunText.objects.filter(run__in=self.runs, document__in=self.selection.documents)
            answered.update(dict(rows.values_list("run").annotate(Count("document", distinct=True))))
        return [(run, total - answered[run.pk]) for run in self.runs if answered[run.pk] < total]

    def answered(self, documents: QuerySet[Document] | None = None) -> Iterator[Answered]:
        """The texts whose present words, marks and options every run has answered."""
        for batch in batches(self.selection.texts(self.documents() if documents is None else documents)):
            stored, scored = stored_outputs(self.runs, batch), self.selection.scored_slots(batch)
            for text in batch:
                if any(scored[text.id]) and all(text.id in rows for rows in stored):
                    outputs = [self._output(run, rows[text.id]) for run, rows in zip(self.runs, stored, strict=True)]
                    # The notes on profiles are about what the systems were given, not what was fetched since.
                    pairs = zip(outputs, stored, strict=True)
                    had_profile = all(rows[text.id].had_profile for output, rows in pairs if output.reads_profile)
                    yield Answered(text if had_profile else replace(text, profile=""), outputs, scored[text.id])

    def version(self) -> str:
        return " ".join([self.selection.version(), *(str(run.version) for run in self.runs)])

    def size(self) -> int:
        return _SLOTS_A_TEXT * self.documents().count() * len(self.runs)

    def build(self) -> Report:
        every = list(self.answered())
        answered = [each for each in every if not each.was_learned]
        settings = {"project": self.project.slug, "texts": self.selection.key, "systems": self._systems()}
        report = Report(f"Scores on {self.selection.phrase}", settings=settings)
        if not answered:
            empty = Table("scores", "Systems against the corpus", "There is nothing to score.", [], [])
            report += Report("", [empty], headline=Headline([empty.reading]))
        else:
            examples = text_examples((each.text for each in answered), options=True, pronouns=self.project.pronouns)
            outputs = [join_outputs(parts) for parts in zip(*(each.outputs for each in answered), strict=True)]
            scored = [is_scored for each in answered for is_scored in each.scored]
            outputs = [replace(each, predictions=list(compress(each.predictions, scored))) for each in outputs]
            data = f"{self.project.slug}/{self.selection.key}"
            report += score_report(list(compress(examples, scored)), outputs, self.match, data=data)
        return report.with_note(*self._notes(len(every), len(answered))).with_caution(*self.cautions())

    def answers(self) -> Iterator[Sequence[Any]]:
        for text, outputs, scored in (each for each in self.answered() if not each.was_learned):
            for index, example in compress(enumerate(text_examples([text])), scored):
                given = [
                    ("corpus", "", example.answer, ""),
                    *(
                        ("system", output.system, output.predictions[index].text, "yes" if output.trained_on else "no")
                        for output in outputs
                    ),
                    *(("participant", "", answer, "") for answer in example.human_answers),
                ]
                for source, name, expression, trained in given:
                    yield text.id, text.title, index + 1, example.slot.role, source, name, expression or EMPTY, trained

    def cautions(self) -> Iterator[Caution]:
        if self.selection.is_simulated() and not self.project.simulated:  # the sample's reports all say so already
            yield Caution(kind="simulated", text=SIMULATED_NOTE)
        split = self.selection.split
        for run in self.runs:
            if split and run.model and run.model.text_count and run.model.split_id != split.pk:
                text = f"{run.name} was not trained on this split, so it may have learned the very references scored."
                yield Caution(kind="trained", text=text)

    def _output(self, run: Run, row: RunText) -> Output:
        output = replace(read_output_record(row.output), system=run.name)
        is_own_split = self.selection.split and run.model and run.model.split_id == self.selection.split.pk
        return replace(output, trained_on=()) if is_own_split else output

    def _systems(self) -> dict[str, Any]:
        return {
            run.name: {"system": model.system, "context": model.context, "settings": model.settings}
            if (model := run.model)
            else "uploaded"
            for run in self.runs
        }

    def _notes(self, current: int, scored: int) -> Iterator[str]:
        if split := self.selection.split:
            yield (
                f"The split “{split}” divides texts. A model that was trained on it learned their other references, "
                "and none of those that are scored."
            )
        total, shared = self.selection.size, self.documents().count()
        if shared < total:
            yield f"{total - shared:,} of {total:,} texts are left out, because not every system has output for them."
        if current < shared:
            yield (
                f"{shared - current:,} of {total:,} texts are left out, because a system answered them with other "
                "words, marks or options. Run it on these texts to bring them back."
            )
        if scored < current:
            yield f"{current - scored:,} of {total:,} texts are left out, because a system learned from their answers."


def find_comparison(key: str) -> Source | None:
    found = _KEY.fullmatch(key)
    if not found or not (project := Project.objects.select_related("pool").filter(slug=found[1]).first()):
        return None
    ids = sorted({int(pk) for pk in found[4].split("-")})
    runs = list(project.runs.select_related("model").filter(pk__in=ids).order_by("pk"))
    if len(runs) < len(ids):
        raise InputError("one of these runs has been deleted")
    return Comparison(project, runs, find_selection(project, found[2]), MATCHES[MATCHES.index(found[3])])


def _has_output(run: Run) -> Exists:
    return Exists(run.texts.filter(document=OuterRef("pk")))
