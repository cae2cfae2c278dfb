import random
from collections.abc import Mapping
from typing import NamedTuple

from experiments.design.table import parts_of
from experiments.kinds.base.display import shown
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.identification.kind import CANNOT_TELL, Identification
from experiments.models import Page, Stimulus
from experiments.phrases import say
from reg_core.answer_forms import form_of
from reg_core.corpus import AnswerForm, Mention, outermost
from reg_core.forms import referential_type


class Reference(NamedTuple):
    """The one that an item asks about, as its system wrote it."""

    span: tuple[int, int]  # in the system's passage
    expression: str
    form: AnswerForm
    meant: str  # the entity's name; a table need not give one


class IdentificationTask(Task[Identification]):
    """One passage with one reference highlighted. An answer's `referent` is an entity's name, or CANNOT_TELL."""

    def __init__(self, kind: Identification, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        [self.version] = self.stimulus.versions
        self.reference = reference_of(self.stimulus, kind.study.language)
        self.passage = shown(self.version, [self.reference.span])
        self.candidates = candidates_for(self.stimulus, kind.candidates)
        self._answers = [*self.candidates, CANNOT_TELL]
        self.chosen = self.index("entity", len(self._answers))

    @property
    def options(self) -> list[str]:
        return [*self.candidates, say("I cannot tell")]

    def own_answer(self) -> Answer:
        assert self.chosen is not None
        return {"referent": self._answers[self.chosen]}

    def own_problems(self) -> list[Problem]:
        if self.chosen is None:
            return [Problem("entity", say("Choose who or what is meant, or say that you cannot tell"))]
        return []

    def check_options(self) -> list[str]:
        return self.options

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(version, reference, candidates)` gives one of the candidates, or CANNOT_TELL."""
        answer = decide(self.version, self.reference, self.candidates) if decide else rng.choice(self._answers)
        return {"entity": str(self._answers.index(answer))}


def reference_of(stimulus: Stimulus, language: str) -> Reference:
    """`language` is the study's, which holds for a table."""
    [version] = stimulus.versions
    start, end = version["spans"][_index(stimulus)]
    expression, language = version["passage"][start:end], version.get("language", language)
    reference_type, meant = referential_type(expression, language), stimulus.cells.get("meant", "")
    if stimulus.text.record:
        text, mention = stimulus.frozen, _mention(stimulus)
        meant = text.entities_by_id()[mention.entity].name
        if expression.casefold() == text.expression(mention).casefold():
            reference_type = mention.type
    return Reference((start, end), expression, form_of(expression, reference_type, language), meant)


def candidates_for(stimulus: Stimulus, most: int) -> list[str]:
    """The entity that is meant and its likeliest rivals, by alphabet so that their order gives nothing away.

    The rivals are those mentioned last before the reference, and then those mentioned first after it.
    """
    if characters := parts_of(stimulus.cells.get("characters", "")):
        return sorted(characters, key=str.casefold)
    text, asked = stimulus.text.frozen, _mention(stimulus)
    entities = text.entities_by_id()
    nearest = sorted(text.mentions, key=lambda each: (each.start >= asked.start, abs(each.start - asked.start)))
    names = {CANNOT_TELL: CANNOT_TELL}
    for mention in (asked, *nearest):
        name = entities[mention.entity].name
        names.setdefault(name.casefold(), name)
    return sorted(list(names.values())[1 : most + 1], key=str.casefold)


def _index(stimulus: Stimulus) -> int:
    assert stimulus.slot
    return stimulus.slot - 1


def _mention(stimulus: Stimulus) -> Mention:
    return outermost(stimulus.text.frozen.mentions)[_index(stimulus)]
