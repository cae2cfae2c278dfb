"""Tables 3 and 4 of the corpus paper, on GREC."""

from dataclasses import replace
from pathlib import Path

from reg_core.errors import InputError
from reg_core.evaluation.data import load_examples
from reg_core.evaluation.frequencies import frequency_table, frequent_choice_table, frequent_outputs
from reg_core.evaluation.scores import score_table
from reg_core.normalising import Match
from reg_core.report import Column, Report

_PUBLISHED = (0.296, 0.489, 0.474, 0.539)  # S1 to S4


def reproduce_grec(data: Path, match: Match = "case", seed: int = 1) -> Report:
    if not all((data / split).is_dir() for split in ("train", "test")):
        raise InputError(f"{data} must hold the folders train and test, as regweb fetch grec makes them")
    train, test = (load_examples(data / split, options=True) for split in ("train", "test"))
    name = data.resolve().name
    scores = score_table(test, frequent_outputs(train, test), match, seed, f"{name}/test")
    beside_the_paper = replace(
        scores,
        slug="beside-the-paper",
        title="S1 to S4 beside the paper",
        columns=(
            *(column for column in scores.columns if column.key in ("system", "accuracy", "type_accuracy")),
            Column("paper", "Accuracy in the paper", "percent"),
        ),
        rows=[{**row, "paper": figure} for row, figure in zip(scores.rows, _PUBLISHED, strict=True)],
        reading="Accuracy is the share of choices that equal the corpus's expression.",
        notes=[*scores.notes, "The paper used an earlier, smaller release of the corpus, without mountains."],
    )
    frequencies = frequency_table(train, f"{name}/train")
    choices = frequent_choice_table(train, test, match, seed, f"{name}/test")
    return Report(
        "The main-subject reference corpus",
        [
            replace(frequencies, title=f"Table 3. {frequencies.title}"),
            replace(choices, title=f"Table 4. {choices.title}"),
            beside_the_paper,
        ],
    )
