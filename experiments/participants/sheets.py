"""A trial as a form: what its page shows, and what a filled-in page says."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from experiments.models import TIE, Study, Trial
from experiments.participants.highlights import Run, differences
from reg_core.corpus import EMPTY, Option, outermost
from reg_core.errors import InputError
from reg_core.options import distinct
from reg_core.records import clean_string
from reg_core.slots import gaps

OTHER = "other"
MAX_TYPED = 200
_CHECK_WORDS = 50
_FILLERS = (Option("it", "pronoun"), Option("they", "pronoun"))


class Problem(NamedTuple):
    field: str
    message: str


@dataclass
class Gap:
    name: str
    label: str
    options: list[str]
    before: str = ""
    value: str = ""  # an option's index, or OTHER
    typed: str = ""
    problem: str = ""

    @property
    def index(self) -> int | None:
        return int(self.value) if self.value.isdecimal() else None

    def answer(self) -> str:
        if self.index is not None:
            return self.options[self.index]
        typed = "" if self.typed == EMPTY else self.typed
        return next((option for option in self.options if option.casefold() == typed.casefold()), typed)


class ChoiceSheet:
    """A text with a drop-down for each slot. An attention check is one more, which says what to choose."""

    side = ""

    def __init__(self, study: Study, trial: Trial, form: Mapping[str, str]) -> None:
        self.trial, text = trial, trial.stimulus.text.frozen
        *befores, self.tail = gaps(text)
        slots = outermost(text.mentions)
        self.title = text.title
        self.gaps = [
            Gap(f"slot-{number}", f"Gap {number}", [option.text for option in slot.options], before)
            for number, (slot, before) in enumerate(zip(slots, befores, strict=True), 1)
        ]
        self.gaps[0].before = self.gaps[0].before.lstrip()
        self.check, self.instructed = None, ""
        if trial.has_check:
            options = [option.text for option in distinct([*slots[0].options, *_FILLERS]) if option.text]
            self.check = Gap("check", "The last question", options)
            self.instructed = _dice(trial).choice(options[1:])  # never the first, which the careless pick
        self.fields = [*self.gaps, *filter(None, [self.check])]
        for gap in self.fields:
            _fill(gap, form, study.allow_other and gap is not self.check)

    @property
    def problems(self) -> list[Problem]:
        return [Problem(gap.name, f"{gap.label}: {gap.problem}") for gap in self.fields if gap.problem]

    @property
    def draft(self) -> dict[str, str]:
        chosen = {gap.name: gap.value for gap in self.fields if gap.value}
        return chosen | {f"{gap.name}-other": gap.typed for gap in self.gaps if gap.typed}

    @property
    def answers(self) -> list[str]:
        return [gap.answer() for gap in self.gaps]

    @property
    def passed(self) -> bool | None:
        return self.check.answer() == self.instructed if self.check else None


class PreferenceSheet:
    """Two passages. In an attention check, one is the opening of the passage just judged, and the other is broken."""

    draft: dict[str, str] = {}

    def __init__(self, study: Study, trial: Trial, form: Mapping[str, str]) -> None:
        self.trial = trial
        stimulus, order = trial.stimulus, -1 if trial.flipped else 1
        passages = [stimulus.first_passage, stimulus.second_passage]
        if trial.has_check:
            passages = _sound_and_broken(stimulus.first_passage, _dice(trial))
        runs = differences(*passages) if study.highlight and not trial.has_check else [[Run(p)] for p in passages]
        self.left, self.right = runs[::order]
        systems = dict(zip(("left", "right")[::order], (stimulus.first, stimulus.second), strict=True)) | {TIE: TIE}
        self.side = form.get("choice", "")
        self.problems = [] if self.side in systems else [Problem("choice", "Choose a version, or say they are equal")]
        self.answers = [systems.get(self.side, "")]
        self.passed = self.answers == [stimulus.first] if trial.has_check else None


Sheet = ChoiceSheet | PreferenceSheet


def sheet_of(study: Study, trial: Trial, form: Mapping[str, str]) -> Sheet:
    return (ChoiceSheet if study.is_choice else PreferenceSheet)(study, trial, form)


def _fill(gap: Gap, form: Mapping[str, str], allow_other: bool) -> None:
    value = form.get(gap.name, "")
    if value in map(str, range(len(gap.options))):
        gap.value = value
    elif value == OTHER and allow_other:
        gap.value = OTHER
        try:
            gap.typed = " ".join(clean_string(form.get(f"{gap.name}-other", ""), "what you typed", MAX_TYPED).split())
            gap.problem = "" if gap.typed else "type your own words, or choose from the list"
        except InputError as error:
            gap.problem = str(error)
    else:
        gap.problem = "choose from the list"


def _sound_and_broken(passage: str, dice: random.Random) -> list[str]:
    words = passage.split()
    ends = (index for index, word in enumerate(words, 1) if index >= _CHECK_WORDS and word.endswith("."))
    words = words[: next(ends, len(words))]
    shuffled = dice.sample(words, len(words))
    return [" ".join(words), " ".join(word if index % 4 else f"{word} {word}" for index, word in enumerate(shuffled))]


def _dice(trial: Trial) -> random.Random:
    """The same at every reload of a trial."""
    return random.Random(f"{trial.participant_id}:{trial.number}")
