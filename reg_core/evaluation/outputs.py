"""A system's output for a set of references: made by a model, or read from a file with a line for each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from reg_core.corpus import EMPTY
from reg_core.errors import InputError
from reg_core.evaluation.output_files import expressions_in
from reg_core.formats.lines import read_json, write_json, write_lines
from reg_core.forms import RefType, referential_type
from reg_core.normalising import normalise, one_line
from reg_core.slots import Example
from reg_core.systems import Model, Prediction

_FORMAT = 1
_EDGES = re.compile(r"^eos (.*) eos$")


@dataclass(frozen=True, slots=True)
class Output:
    """Everything after `predictions` is known only where regweb ran the model."""

    system: str
    predictions: Sequence[Prediction]
    context: str = ""
    trained_on: Sequence[str] = ()  # the fingerprints of these texts that the model learned from
    seen_entities: Sequence[str] = ()  # those of these entities that it learned from
    reads_profile: bool = False
    upper_bound: bool = False
    had_options: bool | None = None  # None where nobody has said
    learned_answers: Sequence[str] = field(default_factory=list)  # those of `trained_on` that came with answers
    signature: str = ""  # what identifies the system beyond its name, such as a language model's prompt

    @property
    def label(self) -> str:
        return f"{self.system} (upper bound)" if self.upper_bound else self.system

    @property
    def task(self) -> str:
        """Options hold the corpus's expression, so choosing among them is easier than generating."""
        return {True: "chose", False: "generated", None: "not stated"}[self.had_options]


def run_model(model: Model, examples: Sequence[Example], label: str = "") -> Output:
    """Predict from the slots alone. An `upper_bound` system then gets the corpus's descriptions, and says so."""
    kind = model.system.info
    slots = [each.slot.without_options() if kind.options == "unused" else each.slot for each in examples]
    predictions = model.system.predict(slots)
    if len(predictions) != len(slots) or not all(isinstance(each, Prediction) for each in predictions):
        raise InputError(f"{model.info.system} must give one Prediction for each of the {len(slots):,} slots")
    if kind.upper_bound:
        from reg_core.systems.ferreira import with_gold_descriptions

        predictions = with_gold_descriptions(predictions, examples)
    return Output(
        system=label or model.info.system,
        predictions=predictions,
        context=model.info.context,
        trained_on=model.info.learned_from(examples),
        seen_entities=sorted({slot.entity for slot in slots}.intersection(model.info.entities)),
        reads_profile=kind.reads_profile,
        upper_bound=kind.upper_bound,
        had_options=any(slot.options for slot in slots),
        learned_answers=model.info.learned_from(examples, model.info.answered) if model.info.answered else [],
        signature=model.system.signature(),
    )


def corpus_output(examples: Sequence[Example]) -> Output:
    return Output("The corpus", [Prediction(example.answer, example.type) for example in examples])


def output_type(expression: str, example: Example) -> RefType:
    """The type of the option that it matches, and failing that a guess from its words."""
    typed = [(example.answer, example.type), *((option.text, option.type) for option in example.slot.options)]
    wanted = normalise(expression, "case")
    return next(
        (kind for text, kind in typed if normalise(text, "case") == wanted),
        referential_type(expression, example.slot.language),
    )


def read_output(path: Path, examples: Sequence[Example], encoding: str = "utf-8") -> Output:
    """An output file, with the details that were written beside it unless its lines have changed since."""
    try:
        lines = expressions_in(path.name, path.read_bytes(), len(examples), encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    output = output_of(lines, examples, path.stem, str(path))
    if _details_path(path).is_file():
        detailed = read_output_record(read_json(_details_path(path)))
        if _lines(detailed) == _lines(output):
            return detailed
    return output


def write_output(output: Output, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_lines(path, _lines(output))
    if path.is_file() and not path.is_symlink():  # not beside /dev/stdout
        write_json(_details_path(path), output_record(output))


def output_record(output: Output) -> dict[str, Any]:
    """The output as plain JSON."""
    return {"format": _FORMAT, **asdict(output)}


def read_output_record(record: Mapping[str, Any]) -> Output:
    try:
        if record["format"] > _FORMAT:
            raise InputError("the output's details were written by a later regweb: upgrade to read them")
        output = Output(**{key: value for key, value in record.items() if key != "format"})
        predictions = [
            Prediction(**{**prediction, "switches": tuple(map(tuple, prediction["switches"]))})
            for prediction in record["predictions"]
        ]
    except (KeyError, TypeError):
        raise InputError("the output's details are damaged: run the system again") from None
    return replace(output, predictions=predictions)


def check_length(found: int, examples: Sequence[Example], what: str) -> None:
    if found != len(examples):
        raise InputError(f"{what} has {found} lines, but the data has {len(examples)} references")


def output_of(lines: list[str], examples: Sequence[Example], system: str, what: str = "the output") -> Output:
    check_length(len(lines), examples, what)
    pairs = zip(map(expression_in, lines), examples, strict=True)
    return Output(system, [Prediction(text, output_type(text, example)) for text, example in pairs])


def expression_in(line: str) -> str:
    """NeuralREG's files put `eos` on each side."""
    return "" if line.strip() == EMPTY else _EDGES.sub(r"\1", line.strip())


def _lines(output: Output) -> list[str]:
    return [one_line(prediction.text) or EMPTY for prediction in output.predictions]


def _details_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.details.json")
