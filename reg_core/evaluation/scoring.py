"""Outputs set against one test set. Each estimate and test is computed here, once, for all that show it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import combinations
from typing import TYPE_CHECKING

from reg_core.evaluation.caveats import cautions, remarks
from reg_core.evaluation.measures import Ratio, corpus_measures, human_measures
from reg_core.evaluation.outputs import Output
from reg_core.normalising import Match
from reg_core.report import Caution, Cell, Column, Contrast, Estimate, Table, signature
from reg_core.slots import Example
from reg_core.stats.bootstrap import RESAMPLES, SEED

if TYPE_CHECKING:
    from reg_core.stats.inference import Sample

SYSTEM = Column("system", "System")
TASK = Column("task", "Task")  # the last column of every table with a row for each system
COMPARED = {"accuracy": "Accuracy", "type_accuracy": "Type accuracy", "mean_agreement": "Agreement with participants"}

_WITHOUT_N = ("pronoun_precision", "pronoun_recall", "pronoun_f1")

Estimates = dict[str, Estimate]  # by measure


@dataclass
class Scoring:
    examples: Sequence[Example]
    outputs: Sequence[Output]
    match: Match = "loose"
    seed: int = SEED
    data: str = ""  # a name for the signature

    @cached_property
    def sample(self) -> "Sample":
        from reg_core.stats.inference import Method, Sample  # brings pandas, which most pages do without

        return Sample([example.slot.text_id for example in self.examples], method=Method(seed=self.seed))

    @cached_property
    def measured(self) -> list[dict[str, Ratio]]:
        """Each output's measures against the corpus, reference by reference."""
        return [corpus_measures(self.examples, output, self.match) for output in self.outputs]

    @cached_property
    def against_corpus(self) -> list[Estimates]:
        return [self.estimates(measures) for measures in self.measured]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """A paired test for each two outputs, on each measure of `COMPARED` that has data."""
        if len(self.outputs) < 2:
            return []
        measured = [
            (output.label, own | human_measures(self.examples, output, self.match))
            for output, own in zip(self.outputs, self.measured, strict=True)
        ]
        found = []
        for (first, ours), (second, theirs) in combinations(measured, 2):
            for key in (key for key in COMPARED if ours[key][1].any()):
                tested = self.sample.paired(ours[key][0] - theirs[key][0], ours[key][1])
                found.append(Contrast(measure=key, scale="share", first=first, second=second, **tested._asdict()))
        return found

    @cached_property
    def cautions(self) -> list[Caution]:
        return cautions(self.examples, self.outputs)

    @cached_property
    def notes(self) -> list[str]:
        """What stands under every table, since one may be asked for without its report."""
        return [*(caution.text for caution in self.cautions), *remarks(self.examples, self.outputs)]

    @cached_property
    def signature(self) -> str:
        """The data is known by a digest of its answers, after its name if it has one."""
        answers = repr([(each.slot.entity, each.answer, sorted(each.human_answers)) for each in self.examples])
        digest = sha256(answers.encode()).hexdigest()[:8]
        contexts = "+".join(sorted({output.context for output in self.outputs if output.context}))
        return signature(
            data=f"{self.data}@{digest}" if self.data else digest,
            **({"context": contexts} if contexts else {}),
            match=self.match,
            seed=self.seed,
            resamples=RESAMPLES,
            n=len(self.examples),
            **{f"system[{output.system}]": output.signature for output in self.outputs if output.signature},
        )

    def estimates(self, measures: Mapping[str, Ratio]) -> Estimates:
        """Each measure with its 95% interval, and with its n where it is a share of only some of the references."""
        found = {}
        for key, (above, below) in measures.items():
            n = int(below.sum()) if not below.all() and key not in _WITHOUT_N else None
            found[key] = self.sample.mean(above, below, reason="no such references", n=n or None)
        return found

    def table(
        self,
        slug: str,
        title: str,
        reading: str,
        columns: Sequence[Column],
        rows: Sequence[Mapping[str, Cell]],
        notes: Iterable[str] = (),
    ) -> Table:
        return Table(slug, title, reading, columns, rows, self.signature, [*notes, *self.notes])


def system_cells(output: Output) -> dict[str, Cell]:
    """A row's cells under `SYSTEM` and `TASK`."""
    return {"system": output.label, "task": output.task}
