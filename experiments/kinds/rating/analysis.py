from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest

from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Response, counted_on
from experiments.kinds.base.display import sources_of
from experiments.kinds.base.power import Coverage, Power, SystemsPower, Variation
from experiments.kinds.base.task import Answer
from experiments.kinds.rating.kind import Rating
from experiments.kinds.rating.scales import as_shown, point_labels
from experiments.kinds.rating.task import RatingTask
from experiments.models import Page, StudyText
from reg_core import stats
from reg_core.report import Report
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd


class RatingAnalysis(Analysis[Rating]):
    columns = ("system", "scale")

    def listed(self, answer: Answer) -> list[str]:
        return [str(answer["ratings"][scale["name"]]) for scale in self.kind.scales]

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        ratings, [version] = response.answer["ratings"], response.stimulus.versions
        return ((None, ratings[scale["name"]], version["system"], scale["name"]) for scale in self.kind.scales)

    def criteria(self) -> list[Criterion]:
        return [
            Criterion(
                as_shown(scale["name"]),
                as_shown(scale["question"]),
                Elicitation.RATING,
                [f"{point} {as_shown(label)}".strip() for point, label in enumerate(point_labels(scale), 1)],
                scale["name"],
            )
            for scale in self.kind.scales
        ]

    def report(self, answers: "pd.DataFrame", compare: bool = True) -> Report:
        points = {scale["name"]: scale["points"] for scale in self.kind.scales}
        return stats.rating_report(
            answers.rename(columns={"answer": "rating"}),
            points=points,
            compare=compare,
            against=self.kind.against,
            primary=self.primary,
            data=self.study.slug,
        )

    def outcomes(self) -> list[OutcomeVariable]:
        scales = self.kind.scales
        return [
            OutcomeVariable(scale["name"], where={"scale": scale["name"]}, points=scale["points"]) for scale in scales
        ]

    def beside_effects(self, answers: "pd.DataFrame") -> Report:
        """The conditions are no systems to be ranked, so only what describes the ratings stays."""
        method = "Agreement is Krippendorff’s ordinal alpha, with one item in one condition as the unit."
        return replace(self.report(answers, compare=False), methods=[method])

    def power_for_systems(self) -> Power | None:
        if (coverage := Coverage(self.study)).conditions < 2:
            return None
        return SystemsPower(coverage, list(map(self.variation, self.outcomes())), self.kind.against)

    def typical_variation(self, outcome: OutcomeVariable) -> Variation:
        from reg_core.stats.power import Spread

        if not outcome.points:
            return super().typical_variation(outcome)
        if self.factors:
            spread, source = Spread.typical_of_conditions(outcome.points), "Beller’s experiment on epithets"
        else:
            spread, source = Spread.typical(outcome.points), "the NeuralREG study (Castro Ferreira et al. 2018)"
        return Variation(outcome, spread, f"Ratings are taken to vary as in {source}.")

    def texts_hint(self) -> str:
        return f"Open a text to see its versions{'' if self.study.is_draft else ' and their mean ratings'}."

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any]:
        given = defaultdict(list)
        for stimulus_pk, answer in counted_on([sampled]).values_list("stimulus", "answer"):
            given[stimulus_pk].append(map(int, self.listed(answer)))
        stimuli, names = list(sampled.stimuli.order_by("pk")), [scale["name"] for scale in self.kind.scales]
        versions = [
            {
                "system": stimulus.condition or stimulus.purpose.capitalize(),
                "passage": RatingTask(self.kind, Page(stimulus=stimulus), {}).passage,
                "ratings": len(given[stimulus.pk]),
                "means": list(zip(names, map(fmean, zip(*given[stimulus.pk], strict=True)), strict=False)),
            }
            for stimulus in stimuli
        ]
        return {"versions": versions, "sources": sources_of(stimulus.versions[0] for stimulus in stimuli)}
