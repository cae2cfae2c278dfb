"""What a researcher chooses for a training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from experiments.models.runs import ReferenceSplit
from reg_core.errors import InputError
from reg_core.slots import Context
from reg_core.systems.registry import system_info

Size = Literal["standard", "tiny", "paper"]

RECOMMENDED = "ranker"


@dataclass(frozen=True)
class TrainingChoices:
    system: str = RECOMMENDED
    name: str = ""  # by default, the system's
    size: Size = "standard"
    context: Context = "names"
    epochs: int | None = None
    seed: int = 1
    other_settings: Mapping[str, Any] = field(default_factory=dict)
    answers_from: Sequence[str] = ()  # the studies whose participants it learns from
    split: ReferenceSplit | None = None  # in place of the texts' own splits
    free: bool = False  # whether its first runs are without options
    encoding: str = "utf-8"  # of an uploaded corpus
    stem: str = ""  # the default name, where that is not the system's

    def settings(self) -> dict[str, Any]:
        """The system's keywords. It gets a size, a seed and epochs only if it declares that it takes them."""
        declared = system_info(self.system)
        if self.size == "paper" and self.size not in declared.sizes:
            raise InputError(f"{self.system} has no published size; choose standard or tiny")
        common = {"seed": self.seed, "epochs": self.epochs}
        taken = {key: value for key, value in common.items() if key in declared.settings and value is not None}
        return {**declared.sizes.get(self.size, {}), **taken, **self.other_settings}
