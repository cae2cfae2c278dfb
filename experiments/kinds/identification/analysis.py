from collections import Counter, defaultdict
from collections.abc import Iterator
from math import comb
from typing import TYPE_CHECKING, Any

from django.db.models import Count
from django.http import HttpRequest

from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Power, Response, counted_on
from experiments.kinds.base.task import Answer
from experiments.kinds.identification.kind import CANNOT_TELL, Identification
from experiments.kinds.identification.task import IdentificationTask, reference_of
from experiments.models import Page, StudyText
from experiments.phrases import say
from reg_core import stats
from reg_core.corpus import EMPTY
from reg_core.report import Report

if TYPE_CHECKING:
    import pandas as pd

# The plan's assumptions: standard deviations of the chance of a right answer, where four answers in five are right.
_RATE, _BY_PERSON, _BY_TASTE, _BY_TEXT = 0.8, 0.08, 0.03, 0.12


class IdentificationAnalysis(Analysis[Identification]):
    columns = ("system", "entity", "correct", "expression", "form", "role")
    asks_about_slots = True

    def listed(self, answer: Answer) -> list[str]:
        return [answer["referent"]]

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        stimulus, answer = response.stimulus, response.answer["referent"]
        _, expression, form, meant = reference_of(stimulus, self.study.language)
        system, correct = stimulus.versions[0]["system"], answer == meant if meant else None
        yield stimulus.slot, answer, system, meant, correct, expression or EMPTY, form, stimulus.role

    def criteria(self) -> list[Criterion]:
        return [Criterion("Identification of the referent", say("Who or what is meant?"), Elicitation.TASK)]

    def report(self, answers: "pd.DataFrame") -> Report:
        if len(answers) and (answers := answers[answers["entity"] != ""]).empty:
            return Report("")  # no answer is right or wrong
        picked = answers["answer"].where(answers["answer"] != CANNOT_TELL, "")
        return stats.identification_report(answers.assign(answer=picked), primary=self.primary, data=self.study.slug)

    def power(self, participants: int, per_item: float) -> Power:
        from reg_core.stats.power import Spread, detectable_difference

        systems = len(self.kind.systems)
        if systems < 2:
            return Power(
                "With one system there is no difference to detect. The report gives its rate with an interval."
            )
        sizes = self.study.stimuli.exclude(item=None).aggregate(texts=Count("text", distinct=True), items=Count("pk"))
        answers = round(sizes["items"] // systems * per_item)
        noise = (_RATE * (1 - _RATE) - _BY_PERSON**2 - _BY_TASTE**2 - _BY_TEXT**2) ** 0.5
        spread = Spread(noise, _BY_PERSON, _BY_TASTE, _BY_TEXT)
        gap = detectable_difference(sizes["texts"], participants, answers, spread, comb(systems, 2))
        if gap is None or gap > 2 * (1 - _RATE):
            finding = "**There are too few answers to detect a likely difference at 80% power.** Sample more texts."
        else:
            finding = (
                f"At 80% power, the study can detect a difference of **{100 * gap:.0f} percentage points** between "
                "two systems’ rates of identification."
            )
        corrected = "Power allows for testing every pair of systems. " if systems > 2 else ""
        return Power(
            finding,
            f"{corrected}About {_RATE:.0%} of answers are taken to be right, with standard deviations of "
            f"{100 * _BY_PERSON:.0f} percentage points between people and {100 * _BY_TEXT:.0f} between texts.",
        )

    def texts_hint(self) -> str:
        return f"Open a text to see its references{'' if self.study.is_draft else ' and what people took them for'}."

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any]:
        given: dict[int, Counter[str]] = defaultdict(Counter)
        for stimulus_pk, answer in counted_on([sampled]).values_list("stimulus", "answer"):
            given[stimulus_pk][answer["referent"]] += 1
        items = []
        for stimulus in sampled.stimuli.order_by("pk"):
            task = IdentificationTask(self.kind, Page(stimulus=stimulus), {})
            items.append({"stimulus": stimulus, "task": task, "tally": given[stimulus.pk].most_common()})
        return {"items": items}
