from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest

from experiments.design.table import parts_of
from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Response, counted_on
from experiments.kinds.base.effects import shares_of
from experiments.kinds.base.power import Coverage, Power, SystemsPower, Variation
from experiments.kinds.base.task import Answer
from experiments.kinds.identification.kind import CANNOT_TELL, Identification
from experiments.kinds.identification.task import IdentificationTask, reference_of
from experiments.models import Page, StudyText
from experiments.phrases import say
from reg_core import stats
from reg_core.corpus import EMPTY
from reg_core.report import Headline, Report
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd

_NOTHING_MEANT = "The table does not say who is meant, so no answer is right or wrong. Items shows whom people picked."
_USUAL_RATE = 0.8  # of right answers, which the plan assumes


class IdentificationAnalysis(Analysis[Identification]):
    columns = ("system", "entity", "correct", "expression", "form", "role", "answer_number")
    asks_about_slots = True

    def listed(self, answer: Answer) -> list[str]:
        return [answer["referent"]]

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        stimulus, answer = response.stimulus, response.answer["referent"]
        _, expression, form, meant = reference_of(stimulus, self.study.language)
        system, correct = stimulus.versions[0]["system"], answer == meant if meant else None
        characters = parts_of(stimulus.cells.get("characters", ""))
        number = characters.index(answer) + 1 if answer in characters else ""
        yield stimulus.slot, answer, system, meant, correct, expression or EMPTY, form, stimulus.role, number

    def criteria(self) -> list[Criterion]:
        return [Criterion("Identification of the referent", say("Who or what is meant?"), Elicitation.TASK)]

    def report(self, answers: "pd.DataFrame", compare: bool = True) -> Report:
        if len(answers) and (answers := answers[answers["entity"] != ""]).empty:
            return Report("", headline=Headline([] if self.factors else [_NOTHING_MEANT]))
        picked = answers["answer"].where(answers["answer"] != CANNOT_TELL, "")
        answers = answers.assign(answer=picked)
        return stats.identification_report(answers, compare=compare, primary=self.primary, data=self.study.slug)

    def outcomes(self) -> list[OutcomeVariable]:
        """Items have characters of their own, so a referent is known by its place among them."""
        cells = [cell.levels for cell in self.factors.cells] if self.factors else []
        has_right = not self.factors or any(row.get("meant") for row in cells)
        most = max((len(parts_of(row["characters"])) for row in cells), default=0)
        numbers = {str(number): f"character {number} as the referent" for number in range(1, most + 1)}
        return [
            *shares_of("correct", {"True": "right answers"} if has_right else {}),
            *shares_of("answer_number", numbers),
            *shares_of("answer", {CANNOT_TELL: f"“{CANNOT_TELL}”"}),
        ]

    def beside_effects(self, answers: "pd.DataFrame") -> Report:
        """The conditions are no systems to be ranked."""
        return replace(self.report(answers, compare=False), methods=())

    def power_for_systems(self) -> Power | None:
        coverage = Coverage(self.study)
        return SystemsPower(coverage, [self.variation(self.outcomes()[0])]) if coverage.conditions > 1 else None

    def typical_variation(self, outcome: OutcomeVariable) -> Variation:
        from reg_core.stats.power import Spread

        if self.factors:
            return super().typical_variation(outcome)
        return Variation(
            outcome, Spread.of_share(_USUAL_RATE), f"About {_USUAL_RATE:.0%} of answers are taken to be right."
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
