"""A trial as a participant meets it: what its page shows, and what a filled-in page says."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from experiments.design.sequences import Order, every_order
from experiments.design.table import parts_of
from experiments.kinds.base.kind import Kind
from experiments.models import Page, Stimulus
from experiments.phrases import phrase, say
from reg_core.errors import InputError
from reg_core.limits import MAX_COMMENT_LENGTH
from reg_core.records import clean_string

K = TypeVar("K", bound=Kind)
Answer = dict[str, Any]  # by names of the kind's own, with `question` and `question_correct` if the item has a question
Decide = Callable[..., Any]  # how a simulated person answers; each kind says what it is given


class Problem(NamedTuple):
    field: str  # the id of the element to lead to
    message: str

    @classmethod
    def about(cls, field: str, label: str, advice: str) -> "Problem":
        return cls(field, say("{question}: {advice}", question=label, advice=advice))


class Check(NamedTuple):
    """An attention check: one more question on the page, which itself says what to answer."""

    options: Sequence[str]
    instructed: int
    chosen: int | None

    @property
    def instruction(self) -> str:
        return self.options[self.instructed]


class ItemQuestion(NamedTuple):
    """The question that a table's row puts under its item."""

    words: str
    choices: Sequence[str]  # with none, it is a text box
    answer: str
    problem: str


class Task(ABC, Generic[K]):
    """Made from a page, which may be unsaved, and a form, which is empty, a draft or what was sent.

    Its template is `templates/kinds/NAME/trial.html`.
    """

    check_problem = phrase("The last question: choose the answer that it names")

    def __init__(self, kind: K, page: Page, form: Mapping[str, str]) -> None:
        assert page.stimulus
        self.kind, self.page, self.stimulus, self.form = kind, page, page.stimulus, form

    @abstractmethod
    def own_answer(self) -> Answer:
        """What to store, once there are no problems."""

    @abstractmethod
    def own_problems(self) -> list[Problem]:
        """What is missing or wrong in the form, leaving aside the item's question and any attention check."""

    @abstractmethod
    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """Its fields as a simulated person fills them in: by `decide`, or else at random."""

    def check_options(self) -> Sequence[str]:
        """Two or more answers for the attention check to offer, like those of the task if it has any."""
        return [say("Red"), say("Green"), say("Blue"), say("Yellow")]

    @classmethod
    def orders(cls, stimulus: Stimulus, rng: random.Random) -> list[Order]:
        """The orders of its versions that the design may choose among."""
        return every_order(len(stimulus.versions), rng)

    @cached_property
    def check(self) -> Check | None:
        if not self.page.has_check:
            return None
        options = self.check_options()
        # Seeded, so that a reload asks the same. Never the first option, which careless participants pick.
        instructed = random.Random(f"{self.page.participant_id}:{self.page.number}").randrange(1, len(options))
        return Check(options, instructed, self.index("check", len(options)))

    @cached_property
    def question(self) -> ItemQuestion | None:
        if not (words := self.stimulus.cells.get("question")):
            return None
        if choices := parts_of(self.stimulus.cells.get("choices", "")):
            chosen = self.index("question", len(choices))
            answer, problem = ("", say("choose from the list")) if chosen is None else (choices[chosen], "")
        else:
            answer, problem = self.typed("question", MAX_COMMENT_LENGTH)
            problem = problem or ("" if answer else say("type your answer"))
        return ItemQuestion(words, choices, answer, problem)

    @property
    def problems(self) -> list[Problem]:
        problems = self.own_problems()
        if self.question and self.question.problem:
            problems.append(Problem.about("question", self.question.words, self.question.problem))
        if self.check and self.check.chosen is None:
            problems.append(Problem("check", say(self.check_problem)))
        return problems

    @property
    def answer(self) -> Answer:
        answer = self.own_answer()
        if self.question:
            answer["question"] = self.question.answer
            if correct := self.stimulus.cells.get("correct"):
                answer["question_correct"] = self.question.answer == correct
        return answer

    @property
    def passed(self) -> bool | None:
        return self.check.chosen == self.check.instructed if self.check else None

    def simulated(self, rng: random.Random, decide: Decide | None = None) -> dict[str, str]:
        """The whole form of an attentive person."""
        form = self.own_simulation(rng, decide)
        if self.question and (choices := list(self.question.choices)):
            form["question"] = str(choices.index(self.stimulus.cells.get("correct") or rng.choice(choices)))
        elif self.question:
            form["question"] = "A simulated answer."
        return form | {"check": str(self.check.instructed)} if self.check else form

    def index(self, name: str, count: int) -> int | None:
        """Which of `count` options the field holds, if any."""
        value = self.form.get(name, "")
        return int(value) if value in map(str, range(count)) else None

    def typed(self, name: str, longest: int) -> tuple[str, str]:
        """What the field holds, on one line, and what is wrong with it."""
        given = self.form.get(name, "")
        try:
            return " ".join(clean_string(given, name, longest).split()), ""
        except InputError:
            return given.replace("\x00", ""), say("use at most {number} ordinary characters", number=longest)
