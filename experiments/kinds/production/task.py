import random
from collections.abc import Mapping
from dataclasses import dataclass

from experiments.kinds.base.slots import MAX_TYPED
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.production.kind import Production
from experiments.models import Page
from experiments.phrases import say
from reg_core.answer_forms import NOTHING
from reg_core.corpus import outermost
from reg_core.slots import gaps


@dataclass
class Box:
    name: str
    label: str
    meant: str  # the entity's name
    before: str
    typed: str = ""
    is_ticked: bool = False  # “no words”
    problem: str = ""

    @property
    def answer(self) -> str:
        return "" if self.typed in NOTHING else self.typed


class ProductionTask(Task[Production]):
    """A text with a box to type in at each slot."""

    longest = MAX_TYPED

    def __init__(self, kind: Production, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        self.text = self.stimulus.frozen
        self.slots, entities = outermost(self.text.mentions), self.text.entities_by_id()
        *befores, self.tail = gaps(self.text)
        befores[0] = befores[0].lstrip()
        self.boxes = [
            Box(f"slot-{number}", say("Gap {number}", number=number), entities[slot.entity].name, before)
            for number, (slot, before) in enumerate(zip(self.slots, befores, strict=True), 1)
        ]
        self.has_one_entity = len({slot.entity for slot in self.slots}) == 1
        for box in self.boxes:
            self._fill(box)

    def own_answer(self) -> Answer:
        return {"expressions": [box.answer for box in self.boxes]}

    def own_problems(self) -> list[Problem]:
        return [Problem.about(box.name, box.label, box.problem) for box in self.boxes if box.problem]

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(text, mention)` gives the words to type, or "" for none."""
        form: dict[str, str] = {}
        for box, slot in zip(self.boxes, self.slots, strict=True):
            words = decide(self.text, slot) if decide else rng.choice([self.text.expression(slot), box.meant])
            form |= {box.name: words} if words else {f"{box.name}-nothing": "on"}
        return form

    def _fill(self, box: Box) -> None:
        box.is_ticked = bool(self.form.get(f"{box.name}-nothing"))
        box.typed, box.problem = self.typed(box.name, MAX_TYPED)
        if box.problem:
            return
        if box.is_ticked and box.answer:
            box.problem = say("either type some words or tick “{no_words}”, but not both", no_words=say("no words"))
        elif not (box.is_ticked or box.typed):
            box.problem = say("type some words, or tick “{no_words}”", no_words=say("no words"))
