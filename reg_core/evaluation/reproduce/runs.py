"""The runs behind the ProfileREG paper's tables, kept in a work folder so that none is made twice."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reg_core.errors import InputError
from reg_core.evaluation.data import load_examples
from reg_core.evaluation.outputs import Output, read_output, run_model, write_output
from reg_core.evaluation.splits import split_folder
from reg_core.evaluation.training import train_folder
from reg_core.formats import webnlg
from reg_core.formats.lines import read_lines
from reg_core.slots import Context, Example
from reg_core.systems import SYSTEMS, load_model, read_model_info
from reg_core.systems.base import OnProgress, ignore_progress
from reg_core.systems.model import MANIFEST

Split = Literal["original", "entity", "random", "mixed"]


class Condition(NamedTuple):
    """One trained model behind the tables."""

    split: Split
    system: str
    context: Context = "names"


@dataclass(slots=True)
class Workspace:
    data: Path
    work: Path
    seed: int = 1
    settings: Mapping[str, Any] = field(default_factory=dict)  # for the neural systems
    train: bool = True  # whether to train the neural models that are missing
    # Given the name of each model that has to be trained.
    progress: Callable[[str], AbstractContextManager[OnProgress]] = lambda name: nullcontext(ignore_progress)
    _tests: dict[tuple[Split, Context], list[Example]] = field(default_factory=dict, init=False)

    def name(self, condition: Condition) -> str:
        return f"{self._split_name(condition.split)}-{condition.context}-{condition.system}"

    def test(self, split: Split, context: Context = "names") -> Sequence[Example]:
        if (split, context) not in self._tests:
            self._tests[split, context] = load_examples(self._folder(split) / "test", context)
        return self._tests[split, context]

    def output(self, condition: Condition) -> Output | None:
        """The model's output on its test set, or None if the model is missing and may not be trained."""
        model, path = self.work / "models" / self.name(condition), self.work / "outputs" / f"{self.name(condition)}.txt"
        data, has_epochs = self._folder(condition.split), "epochs" in SYSTEMS[condition.system].settings
        if not (model / MANIFEST).is_file():
            if has_epochs and not self.train:
                return None
            with self.progress(self.name(condition)) as on_progress:
                settings = self.settings if has_epochs else {}
                train_folder(
                    condition.system,
                    data,
                    model,
                    context=condition.context,
                    seed=self.seed,
                    settings=settings,
                    on_progress=on_progress,
                )
        info = read_model_info(model)
        entities = set(read_lines(data / "train" / "entity.txt")) - {""}
        if (info.system, info.context, set(info.entities)) != (condition.system, condition.context, entities):
            raise InputError(f"{model} was not trained on {data} as its name says: delete it to train it again")
        if not path.is_file() or path.stat().st_mtime < (model / MANIFEST).stat().st_mtime:
            write_output(run_model(load_model(model), self.test(condition.split, condition.context)), path)
        return read_output(path, self.test(condition.split, condition.context))

    def _split_name(self, split: Split) -> str:
        return split if split == "original" else f"{split}-{self.seed}"

    def _folder(self, split: Split) -> Path:
        if split == "original":
            return self.data
        folder = self.work / "splits" / self._split_name(split)
        if not (folder / "test" / webnlg.PASSAGE_FILE).is_file():
            split_folder(self.data, split, self.seed, folder)
        return folder
