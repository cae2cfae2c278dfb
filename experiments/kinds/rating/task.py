import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.kinds.base.display import shown, sources_of
from experiments.kinds.base.judging import Judging, Label, Option, Question, as_markdown, source_paragraphs
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.rating.kind import Rating
from experiments.kinds.rating.scales import Scale, as_shown, point_labels
from experiments.models import Page, Stimulus
from experiments.phrases import say

_CHECK_POINTS = 5


class Point(NamedTuple):
    value: int  # what the form sends
    number: int  # what the page shows
    label: str = ""


class PointRow(NamedTuple):
    field: str
    name: str
    question: str
    points: list[Point]
    chosen: int | None

    @property
    def anchors(self) -> list[str]:
        """The labels, if they are few enough to stand under a row of points. Otherwise each point gets a line."""
        labels = [point.label for point in self.points if point.label]
        return labels if len(labels) < len(self.points) else []

    @property
    def is_list(self) -> bool:
        return all(point.label for point in self.points)


class RatingTask(Task[Rating]):
    """One passage, and a row of points for each scale. An answer has `ratings`, by the scales' names."""

    def __init__(self, kind: Rating, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        self.scales, [self.version] = kind.scales, self.stimulus.versions
        # A highlight on a non-realised reference would put something on the page that the system did not write.
        references = [(start, end) for start, end in self.version["spans"] if start < end]
        self.passage = shown(self.version, references if kind.highlight else [])
        self.sources = sources_of([self.version]) if kind.show_source else []
        self.rows = [self._row(f"scale-{number}", scale) for number, scale in enumerate(self.scales, 1)]

    @property
    def hint(self) -> str:
        """An experiment highlights only the words that it is about, which its instructions explain."""
        is_explained = self.kind.highlight and not self.kind.study.has_lists
        return say("The words that refer to people, places and things are highlighted.") if is_explained else ""

    def own_answer(self) -> Answer:
        return {"ratings": {scale["name"]: row.chosen for scale, row in zip(self.scales, self.rows, strict=True)}}

    def own_problems(self) -> list[Problem]:
        missing = [each for each in self.rows if each.chosen is None]
        return [Problem(each.field, say("{scale}: choose a rating", scale=each.name)) for each in missing]

    def check_options(self) -> list[str]:
        """As many points as the first scale has, with a minimum that makes a lucky guess unlikely."""
        return [str(number) for number in range(1, max(self.scales[0]["points"], _CHECK_POINTS) + 1)]

    @property
    def check_row(self) -> PointRow:
        """The attention check as one more row of points."""
        assert self.check
        question = say("To show that you are reading closely, choose “{answer}” here.", answer=self.check.instruction)
        points = [Point(index, index + 1) for index in range(len(self.check.options))]
        return PointRow("check", "", question, points, self.check.chosen)

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(version, scale)` gives a number, which goes to the nearest point of the scale."""
        form = {}
        for question, scale in zip(self.rows, self.scales, strict=True):
            rating = decide(self.version, scale) if decide else rng.randint(1, scale["points"])
            form[question.field] = str(min(max(round(rating), 1), scale["points"]))
        return form

    def _row(self, field: str, scale: Scale) -> PointRow:
        points = [Point(number, number, as_shown(label)) for number, label in enumerate(point_labels(scale), 1)]
        chosen = self.index(field, scale["points"] + 1) or None
        return PointRow(field, as_shown(scale["name"]), as_shown(scale["question"]), points, chosen)


class RatingJudging(Judging[Rating]):
    method = "rated every version, on one scale a request"
    level = "ordinal"
    reply_with = "Reply with the number of your rating, and nothing else."

    def questions(self, stimulus: Stimulus) -> Iterator[Question]:
        rated = RatingTask(self.kind, Page(stimulus=stimulus), {})
        task = f"{say('Read the text and rate it')}:\n{as_markdown(rated.passage)}"
        for position, asked in enumerate(rated.rows):
            points = [Option(str(point.number), point.label, str(point.number)) for point in asked.points]
            page = [rated.hint, *source_paragraphs(rated.sources), task, f"{asked.name}: {asked.question}"]
            yield Question(page, points, position)

    def label(self, stimulus: Stimulus, order: Sequence[int], position: int, answer: str) -> Label:
        scale = self.kind.scales[position]["name"]
        return Label(f"{stimulus.label}: {scale}", answer, scale, stimulus.versions[0]["system"])

    def answer(self, stimulus: Stimulus, order: Sequence[int], replies: Mapping[int, str]) -> Answer:
        return {"ratings": {scale["name"]: replies.get(place) for place, scale in enumerate(self.kind.scales)}}
