"""The base of choice and production studies: an item is a text, and people give an expression for each slot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from django.db.models import Avg, QuerySet
from django.http import HttpRequest, HttpResponse

from annotate.base.batching import batches
from annotate.models import Document
from experiments.design.table import TEST, StimulusRow
from experiments.kinds.base.analysis import Analysis, counted_on, responses_of
from experiments.kinds.base.kind import Kind
from experiments.kinds.base.material import Material, study_text
from experiments.kinds.base.task import Answer
from experiments.models import Stimulus, StudyText
from reg_core import stats
from reg_core.corpus import EMPTY, Mention, Text, outermost
from reg_core.errors import InputError
from reg_core.records import read_text, text_record
from reg_core.report import Report, in_words
from reg_core.slots import gaps
from reg_core.tokens import word_count

if TYPE_CHECKING:
    import pandas as pd

MAX_TYPED = 200
_NOTHING = "(nothing)"


class SlotsKind(Kind):
    items_label = "Texts"

    def add_text(self, material: Material, document_pk: int, text: Text) -> None:
        """Add the text as one item, without its annotators' comments or any answers from an earlier study."""
        marks = (replace(mention, answers=(), answer_forms=(), comment="") for mention in text.mentions)
        sampled = study_text(document_pk, text)
        sampled.record = text_record(replace(text, mentions=tuple(marks)))
        material.texts.append(sampled)
        material.stimuli.append(Stimulus(text=sampled, label=text.id, words=word_count(text.body)))

    def decisions(self) -> float:
        return self.study.sampled.aggregate(mean=Avg("slots"))["mean"] or 0

    def with_own_text(self, row: StimulusRow, body: str, marks: list[dict[str, Any]], **more: Any) -> Stimulus:
        record = {"id": row["item"], "title": row["item"], "body": body, "language": self.study.language}
        try:
            text = read_text(record | {"mentions": marks} | more)
        except InputError as error:
            raise row.error(str(error)) from None
        return Stimulus(record=text_record(text))

    def table_stimuli(self, sampled: StudyText, rows: Sequence[StimulusRow]) -> Iterator[Stimulus]:
        for stimulus in super().table_stimuli(sampled, rows):
            sampled.slots = max(sampled.slots, len(stimulus.frozen.mentions))
            yield stimulus


S = TypeVar("S", bound=SlotsKind)


class SlotsAnalysis(Analysis[S]):
    """An answer has `expressions`, one for each slot."""

    makes_test_set = True
    asks_about_slots = True

    def listed(self, answer: Answer) -> list[str]:
        return answer["expressions"]

    def beside_effects(self, answers: "pd.DataFrame") -> Report:
        """Only agreement, within each condition: they are meant to differ, and there is no author to agree with."""
        findings = self.report(answers.assign(slot=answers.groupby(["item", "slot"]).ngroup() + 1)).findings
        methods = [
            f"With one gap in one condition as the unit, {each.coefficient} was {in_words(each.estimate)}."
            for each in (findings.agreement if findings else ())
            if each.estimate.value is not None
        ]
        return Report("", methods=methods, findings=findings)

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any] | HttpResponse:
        return {"versions": self.versions_of(sampled)}

    def versions_of(self, sampled: StudyText) -> list[dict[str, Any]]:
        """Each version of the text, with the counted answers at each slot."""
        versions = []
        for stimulus in sampled.stimuli.order_by("pk"):
            responses = list(responses_of(counted_on([sampled]).filter(stimulus=stimulus)))
            slots, tail = _shown_slots(stimulus.frozen, self.frame(responses) if responses else None)
            versions.append({"condition": stimulus.condition, "text": stimulus.frozen, "slots": slots, "tail": tail})
        return versions

    def test_set(self, documents: QuerySet[Document] | None = None) -> Iterator[Text]:
        return (text for _, text in self.with_answers(documents))

    def with_answers(self, documents: QuerySet[Document] | None) -> Iterator[tuple[Stimulus, Text]]:
        stimuli = self.study.stimuli.filter(purpose=TEST).select_related("text").order_by("pk")
        if documents is not None:
            stimuli = stimuli.filter(text__document__in=documents)
        for batch in batches(stimuli.iterator(200)):
            given: dict[object, list[list[str]]] = defaultdict(list)
            for pk, answer in (
                counted_on([each.text for each in batch]).order_by("pk").values_list("stimulus", "answer")
            ):
                given[pk].append(answer["expressions"])
            yield from ((each, _answered(replace(each.frozen, id=each.label), given[each.pk])) for each in batch)


class ShownSlot(NamedTuple):
    number: int
    before: str
    original: str
    mention: Mention
    chosen: list[dict[str, Any]]  # rows of `choice_distribution`, the most chosen first, and always the original


def _shown_slots(text: Text, answers: "pd.DataFrame | None") -> tuple[list[ShownSlot], str]:
    """The slots, and the text after the last one."""
    chosen = defaultdict(list)
    if answers is not None:
        rows: list[Any] = stats.choice_distribution(answers).to_dict("records")
        for row in rows:
            chosen[row["slot"]].append(row | {"words": _NOTHING if row["answer"] == EMPTY else row["answer"]})
    *befores, tail = gaps(text)
    slots = []
    for number, (before, mention) in enumerate(zip(befores, outermost(text.mentions), strict=True), 1):
        original = text.expression(mention)
        if not any(row["is_original"] for row in chosen[number]):
            chosen[number].append({"words": original or _NOTHING, "is_original": True, "count": 0, "share": 0})
        slots.append(ShownSlot(number, before, original, mention, chosen[number]))
    return slots, tail


def _answered(text: Text, trials: list[list[str]]) -> Text:
    slots = enumerate(outermost(text.mentions))
    answers = {mention.key: tuple(trial[index] for trial in trials) for index, mention in slots}
    return replace(text, mentions=tuple(replace(m, answers=answers.get(m.key, ())) for m in text.mentions))
