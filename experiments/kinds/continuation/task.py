import random
from collections.abc import Mapping

from experiments.design.table import parts_of
from experiments.kinds.base.display import shown, sources_of
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.continuation.kind import Continuation
from experiments.models import Page
from experiments.phrases import say
from reg_core.tokens import word_count


class ContinuationTask(Task[Continuation]):
    """The start of a story, and a box in which to go on."""

    longest = 2_000

    def __init__(self, kind: Continuation, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        self.passage, self.sources = shown(self.stimulus.versions[0]), sources_of(self.stimulus.versions)
        self.is_pasted = bool(form.get("pasted"))
        self.words, self.problem = self.typed("continuation", self.longest)
        if not self.problem and not self.words:
            self.problem = say("type your answer")
        elif not self.problem and word_count(self.words) < kind.min_words:
            self.problem = say("write a little more (fewest words: {number})", number=kind.min_words)

    def own_answer(self) -> Answer:
        return {"continuation": self.words, "pasted": self.is_pasted}

    def own_problems(self) -> list[Problem]:
        return [Problem.about("continuation", say("Your continuation"), self.problem)] if self.problem else []

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(prompt, cells)` gives the words to type. The cells are those of the table's row."""
        if decide:
            return {"continuation": decide(self.stimulus.versions[0]["passage"], self.stimulus.cells)}
        who = rng.choice(parts_of(self.stimulus.cells.get("characters", "")) or ["Someone"])
        return {"continuation": f"{who} went on{' and on' * (self.kind.min_words // 2)}."}
