import html
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString, mark_safe

from experiments.kinds.base.judging import Judging, Label, Option, Question
from experiments.kinds.base.slots import MAX_TYPED
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.choice.kind import Choice
from experiments.models import Page, Stimulus
from experiments.phrases import phrase, say
from reg_core.chat.questions import letters
from reg_core.corpus import EMPTY, outermost
from reg_core.slots import gaps

OTHER = "other"


@dataclass
class Gap:
    name: str
    label: str
    options: list[str]
    before: str = ""
    chosen: int | None = None
    is_other: bool = False
    typed: str = ""
    problem: str = ""

    def option_tags(self) -> SafeString:
        """A loop in the template took a third of the page's time."""
        tags = []
        for index, words in enumerate(self.options):
            selected = " selected" if index == self.chosen else ""
            tags.append(f'<option value="{index}"{selected}>{html.escape(words or say("(nothing)"))}</option>')
        return mark_safe("".join(tags))

    def answer(self) -> str:
        if self.chosen is not None:
            return self.options[self.chosen]
        typed = "" if self.typed == EMPTY else self.typed
        return next((option for option in self.options if option.casefold() == typed.casefold()), typed)


class ChoiceTask(Task[Choice]):
    """A text with a drop-down for each slot."""

    longest = MAX_TYPED
    check_problem = phrase("The last question: choose from the list")

    def __init__(self, kind: Choice, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        self.text, self.allow_other = self.stimulus.frozen, kind.allow_other
        self.slots = outermost(self.text.mentions)
        *befores, self.tail = gaps(self.text)
        self.gaps = [
            Gap(f"slot-{number}", say("Gap {number}", number=number), [option.text for option in slot.options], before)
            for number, (slot, before) in enumerate(zip(self.slots, befores, strict=True), 1)
        ]
        self.gaps[0].before = self.gaps[0].before.lstrip()
        for gap in self.gaps:
            self._fill(gap)

    def own_answer(self) -> Answer:
        return {"expressions": [gap.answer() for gap in self.gaps]}

    def own_problems(self) -> list[Problem]:
        return [Problem.about(gap.name, gap.label, gap.problem) for gap in self.gaps if gap.problem]

    def check_options(self) -> list[str]:
        """The empty option comes first, so it is never the one asked for."""
        return ["", *([words for words in self.gaps[0].options if words] or [self.text.title])]

    @property
    def check_gap(self) -> Gap:
        """The attention check as one more drop-down."""
        assert self.check
        problem = say(self.check_problem) if self.check.chosen is None else ""
        return Gap(
            "check", say("The last question"), list(self.check.options), chosen=self.check.chosen, problem=problem
        )

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(text, mention)` gives the words of one of the mention's options."""
        form = {}
        for gap, slot in zip(self.gaps, self.slots, strict=True):
            if decide:
                words = decide(self.text, slot)
            else:
                words = rng.choice([self.text.expression(slot), rng.choice(gap.options)])
            form[gap.name] = str([each.casefold() for each in gap.options].index(" ".join(words.casefold().split())))
        return form

    def _fill(self, gap: Gap) -> None:
        gap.chosen = self.index(gap.name, len(gap.options))
        gap.is_other = self.allow_other and self.form.get(gap.name) == OTHER
        if gap.is_other:
            gap.typed, gap.problem = self.typed(f"{gap.name}-other", MAX_TYPED)
            if not gap.typed:
                gap.problem = say("type your own words, or choose from the list")
        elif gap.chosen is None:
            gap.problem = say("choose from the list")


class ChoiceJudging(Judging[Choice]):
    method = "saw every text with all its gaps, and chose among the listed options for one gap a request"
    reply_with = "Reply with the letter of your choice for this one gap, and nothing else."

    def questions(self, stimulus: Stimulus) -> Iterator[Question]:
        page = ChoiceTask(self.kind, Page(stimulus=stimulus), {})
        title = "" if self.kind.study.has_table else page.text.title
        body = "".join(f"{gap.before}[{gap.label}]" for gap in page.gaps) + page.tail
        task = say("Choose the best words for each gap.")
        criterion = say("Consider {criterion}.", criterion=self.kind.study.criterion)
        for position, gap in enumerate(page.gaps):
            lettered = zip(letters(len(gap.options)), gap.options, strict=True)
            options = [Option(letter, words or say("(nothing)"), words) for letter, words in lettered]
            yield Question([title, body.strip(), f"{task} {criterion}", f"[{gap.label}]"], options, position)

    def label(self, stimulus: Stimulus, order: Sequence[int], position: int, answer: str) -> Label:
        return Label(f"{stimulus.label}: {position + 1}", answer or EMPTY)

    def answer(self, stimulus: Stimulus, order: Sequence[int], replies: Mapping[int, str]) -> Answer:
        return {"expressions": [replies.get(place, "") for place in range(len(outermost(stimulus.frozen.mentions)))]}
