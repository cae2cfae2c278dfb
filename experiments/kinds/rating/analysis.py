from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest

from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Power, Response, counted_on
from experiments.kinds.base.display import sources_of
from experiments.kinds.base.task import Answer
from experiments.kinds.rating.kind import Rating
from experiments.kinds.rating.planning import rating_power
from experiments.kinds.rating.scales import as_shown, point_labels
from experiments.kinds.rating.task import RatingTask
from experiments.models import Page, StudyText
from reg_core import stats
from reg_core.report import Report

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

    def report(self, answers: "pd.DataFrame") -> Report:
        points = {scale["name"]: scale["points"] for scale in self.kind.scales}
        return stats.rating_report(
            answers.rename(columns={"answer": "rating"}), points=points, primary=self.primary, data=self.study.slug
        )

    def power(self, participants: int, per_item: float) -> Power:
        return rating_power(self.kind, participants, per_item)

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
