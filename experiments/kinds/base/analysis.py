"""A kind of study as its results see it: its answers in long form, and what is made of them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from annotate.base.batching import batches
from annotate.models import Document, Place
from experiments.design.table import SYSTEM, TEST, parts_of
from experiments.kinds.base.effects import Factors, recurring, rows_of, shares_of
from experiments.kinds.base.power import EffectsPower, Power, Variation
from experiments.kinds.base.task import Answer, K
from experiments.models import Page, Stimulus, StudyText
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.report import Primary, Report
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd

    from reg_core.stats.power import Spread

UNFINISHED = "unfinished"  # the status of answers on a list that their participant has not finished
_FIRST_COLUMNS = ("participant", "item", "slot", "answer", "status")
_TRIAL_COLUMNS = ("text", "title", "subdomain", "seconds", "simulated", "trial", "purpose", "list")
_LAST_COLUMNS = ("question_answer", "question_correct")
_RESPONSE = (
    *("stimulus", "answer", "order", "place__state", "participant__exclusion", "participant__pseudonym"),
    *("number", "seconds", "participant__simulated", "participant__platform_id", "place__group"),
)


class Response(NamedTuple):
    """What was answered in one trial."""

    stimulus: Stimulus
    answer: Answer
    order: list[int]  # the stimulus's versions, as they were shown
    status: str
    participant: str = ""
    number: int | None = None  # among that participant's trials
    seconds: float | None = None
    simulated: bool = False
    platform_id: str = ""
    group: str | None = None  # its place's; where there are lists, the list's number


class Elicitation(Enum):
    """The datasheet's forms of response, each as its form words it."""

    RATING = "2. Direct quality estimation"
    RANKING = "3. Relative quality estimation (including ranking)"
    EDITING = "6. Evaluation through post-editing/annotation"
    TASK = "9. Task performance measurements"


class Criterion(NamedTuple):
    """What a study measures, in the terms of the Human Evaluation Datasheet."""

    name: str
    question: str  # word for word as each page asks it
    elicitation: Elicitation
    values: Sequence[str] = ()  # the possible answers, if they are the same for every item
    measure: str = ""  # its name in the findings, if it is one of several


class Analysis(ABC, Generic[K]):
    """The page of one text is `templates/kinds/NAME/text.html`, if the kind has one."""

    columns: ClassVar[tuple[str, ...]] = ()  # its own, in exports
    coding_tab: ClassVar[str] = ""  # if its answers are coded, the name of the study's tab for that
    makes_test_set: ClassVar[bool] = False
    asks_about_slots: ClassVar[bool] = False  # each row of its exports is about a slot of its text's `record`

    def __init__(self, kind: K) -> None:
        self.kind, self.study = kind, kind.study
        self.factors = Factors(kind, self.table_columns)

    @abstractmethod
    def listed(self, answer: Answer) -> list[str]:
        """An answer in words, one for each question of its page."""

    @abstractmethod
    def cells(self, response: Response) -> Iterable[Sequence[Any]]:
        """For each row that the response gives in exports: its slot or None, its answer, and then `columns`."""

    @abstractmethod
    def report(self, answers: "pd.DataFrame") -> Report:
        """The findings and their tables, from a `frame` of the answers that count."""

    @property
    def primary(self) -> Primary | None:
        """The comparison that its findings lead with."""
        return Primary(**self.study.primary) if self.study.primary else None

    def unasked(self) -> Iterable[Response]:
        return ()

    def test_set(self, documents: QuerySet[Document] | None = None) -> Iterable[Text]:
        """If it `makes_test_set`: its texts, with the counted answers on their outermost mentions."""
        return ()

    def opening_tables(self) -> Report | None:
        """Tables about the corpus as it is on opening, which the study's report keeps."""
        return None

    def criteria(self) -> list[Criterion]:
        """What it measures, for the datasheet. With none, the datasheet leaves those questions open."""
        return []

    def outcomes(self) -> list[OutcomeVariable]:
        """What factors may have an effect on. Results begins with the first."""
        return []

    def beside_effects(self, answers: "pd.DataFrame") -> Report:
        """What stands in place of its `report` where the effects of factors lead."""
        return self.report(answers)

    def power(self) -> Power | None:
        """None if the study compares nothing."""
        if not (outcomes := self.all_outcomes()):
            return self.power_for_systems()
        return EffectsPower(self.factors, self.variation(outcomes[0]), self.primary.factors if self.primary else ())

    def power_for_systems(self) -> Power | None:
        return None

    def typical_variation(self, outcome: OutcomeVariable) -> Variation:
        """What the plan assumes without a pilot."""
        from reg_core.stats.power import Spread

        basis = "The share is taken to lie near 50%, where differences are hardest to detect."
        return Variation(outcome, Spread.of_share(), basis)

    def variation(self, outcome: OutcomeVariable) -> Variation:
        typical, pilot = self.typical_variation(outcome), self.kind.pilot
        try:
            basis = f"Answers are taken to vary as in the pilot “{pilot}”."
            return Variation(outcome, self._pilot_spread(outcome), basis) if pilot else typical
        except InputError as error:
            return typical._replace(basis=f"The pilot was not used: {error}. {typical.basis}")

    def _pilot_spread(self, wanted: OutcomeVariable) -> "Spread":
        from reg_core.stats.power import pilot_spread

        pilot, answers = self._pilot
        same = [o for o in pilot.outcomes() if (o.name.casefold(), o.points) == (wanted.name.casefold(), wanted.points)]
        if not same:
            points = f" on {wanted.points} points" if wanted.points else ""
            raise InputError(f"“{pilot.study.slug}” did not measure {wanted.name}{points}")
        rows = rows_of(answers, outcome := same[0]).dropna(subset=outcome.column)
        given = rows[outcome.column].astype(str)
        values = given.isin(outcome.success).astype(int) if outcome.success else given
        rows = rows.assign(_value=values)[~given.isin(outcome.missing)]
        return pilot_spread(rows, "_value", pilot.factors.columns or [SYSTEM] * (SYSTEM in rows))

    @cached_property
    def _pilot(self) -> tuple["Analysis[K]", "pd.DataFrame"]:
        if not (study := self.kind.pilots().filter(slug=self.kind.pilot).first()):
            raise InputError(f"the project has no {self.kind.name} study “{self.kind.pilot}” with answers")
        pilot = type(self)(type(self.kind)(study))
        counted = Page.objects.filter(place__pool=study.pool_id, place__state=Place.State.COUNTED, purpose=TEST)
        return pilot, pilot.frame(responses_of(counted))

    def all_outcomes(self) -> list[OutcomeVariable]:
        """For a study with factors: its own and the answers to the items' questions, any primary one first."""
        if not self.factors:
            return []
        own, cells = self.outcomes(), self.factors.cells
        once = own[0].where if own and own[0].points else {"slot": "1"} if self.asks_about_slots else {}
        right = {"True": "right answers to the question"} if any(cell.levels.get("correct") for cell in cells) else {}
        choices = recurring((item, choice) for item, row in cells for choice in parts_of(row.get("choices", "")))
        asked = shares_of("question_correct", right)
        asked += shares_of("question_answer", {choice: f"“{choice}” as the question’s answer" for choice in choices})
        planned = self.primary and self.primary.measure
        return sorted(own + [each._replace(where=once) for each in asked], key=lambda each: each.name != planned)

    def effects(self, answers: "pd.DataFrame", outcome: OutcomeVariable) -> Report:
        """From a `frame` of answers to test items."""
        primary = self.primary
        if primary and not primary.measure:
            primary = primary.model_copy(update={"measure": self.all_outcomes()[0].name})
        return self.factors.report(answers, outcome, primary)

    def texts_hint(self) -> str:
        return "Open a text to see its items."

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any] | HttpResponse:
        """The context of one text's page, or where to go after its form was saved."""
        given = counted_on([sampled]).values_list("stimulus", "answer")
        tally = Counter((stimulus, " · ".join(self.listed(answer))) for stimulus, answer in given).most_common()
        items = [
            (stimulus, [(answer, people) for (pk, answer), people in tally if pk == stimulus.pk])
            for stimulus in sampled.stimuli.order_by("pk")
        ]
        return {"items": items}

    @property
    def added_columns(self) -> list[str]:
        """Those that its settings add after its own `columns`."""
        return []

    @classmethod
    def fixed_columns(cls) -> tuple[str, ...]:
        """Those of an export that are not the table's."""
        return (*_FIRST_COLUMNS, *cls.columns, *_TRIAL_COLUMNS, *_LAST_COLUMNS, "platform_id", "version")

    @cached_property
    def table_columns(self) -> dict[str, str]:
        """The table's columns that exports pass on, each with its name there."""
        taken = self.fixed_columns()
        shown = self.kind.held_columns | {SYSTEM}.intersection(taken)
        return {name: f"table_{name}" if name in taken else name for name in self.study.columns if name not in shown}

    @property
    def header(self) -> tuple[str, ...]:
        own = (*self.columns, *self.added_columns)
        return (*_FIRST_COLUMNS, *own, *_TRIAL_COLUMNS, *self.table_columns.values(), *_LAST_COLUMNS)

    def rows(self, responses: Iterable[Response]) -> Iterator[tuple[Any, ...]]:
        has_lists = self.study.has_lists
        for each in responses:
            stimulus, text = each.stimulus, each.stimulus.text
            about = (
                *(text.text_id, text.title, text.subdomain, each.seconds, each.simulated, each.number),
                *(stimulus.purpose, each.group if has_lists else None),
                *(stimulus.cells.get(column, "") for column in self.table_columns),
                *(each.answer.get("question", ""), each.answer.get("question_correct")),
            )
            for slot, answer, *own in self.cells(each):
                yield (each.participant, stimulus.label, slot, answer, each.status, *own, *about)

    def frame(self, responses: Iterable[Response]) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows(responses), columns=list(self.header))


def responses_of(trials: QuerySet[Page]) -> Iterator[Response]:
    """In order of stimulus, so that each is read once."""
    for batch in batches(trials.order_by("stimulus", "pk").values_list(*_RESPONSE).iterator(2000)):
        stimuli = Stimulus.objects.select_related("text").in_bulk({row[0] for row in batch})
        for pk, answer, order, state, exclusion, *rest in batch:
            yield Response(stimuli[pk], answer, order, status_of(state, exclusion), *rest)


def status_of(place_state: str | None, exclusion: str) -> str:
    """Of an answered trial. One without a place is a filler or practice, which no quota limits."""
    if exclusion:
        return Place.State.EXCLUDED.value
    if place_state in (Place.State.COUNTED, Place.State.SURPLUS, None):
        return place_state or Place.State.COUNTED.value
    return UNFINISHED


def counted_on(texts: Sequence[StudyText]) -> QuerySet[Page]:
    is_counted = Q(place__state=Place.State.COUNTED) | Q(place=None, participant__exclusion="")
    return Page.objects.filter(is_counted, stimulus__text__in=texts, purpose__in=Page.TRIALS, answered_at__isnull=False)
