"""Scores on the choice of form: precision, recall and F1, the confusion matrix, and the distance from people."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from reg_core.answer_forms import FIVE_FORMS, form_of, human_forms
from reg_core.evaluation.measures import Ratio, kind_of
from reg_core.evaluation.outputs import Output, output_type
from reg_core.evaluation.scoring import SYSTEM, TASK, Estimates, Scoring, system_cells
from reg_core.report import Cell, Column, Table
from reg_core.slots import Example
from reg_core.stats.bootstrap import Floats, sum_by_text
from reg_core.systems import Prediction

ALL_FORMS = "macro average"
_NO_ANSWER = "no answer"

FormScores = dict[str, tuple[Estimates, int]]  # by form, and for `ALL_FORMS`: the estimates, and the references


def form_scores(scoring: Scoring, output: Output) -> FormScores:
    gold, said = map(np.array, _labels(scoring.examples, output))
    forms = [form for form in FIVE_FORMS if form in gold or form in said]
    is_gold, is_said = (labels[:, None] == np.array(forms) for labels in (gold, said))
    counts = sum_by_text(scoring.sample.texts, np.hstack([is_gold & is_said, is_gold, is_said]))
    draws, supports = scoring.sample.resample(counts, _scores), [*is_gold.sum(axis=0).tolist(), len(gold)]
    keys = ("precision", "recall", "f1")
    return {
        form: ({key: draws.estimate(part * len(supports) + index) for part, key in enumerate(keys)}, support)
        for index, (form, support) in enumerate(zip([*forms, ALL_FORMS], supports, strict=True))
    }


def form_table(scoring: Scoring, by_output: Sequence[FormScores]) -> Table:
    rows: list[dict[str, Cell]] = [
        {**system_cells(output), "form": form, **estimates, "support": support}
        for output, scores in zip(scoring.outputs, by_output, strict=True)
        for form, (estimates, support) in scores.items()
    ]
    return scoring.table(
        slug="forms",
        title="The choice of form",
        reading="How well each system chose the corpus's form, whatever its words; the macro average weighs the "
        "forms equally.",
        columns=(
            SYSTEM,
            Column("form", "Form"),
            Column("precision", "Precision", "decimal", 3),
            Column("recall", "Recall", "decimal", 3),
            Column("f1", "F1", "decimal", 3),
            Column("support", "References", "count"),
            TASK,
        ),
        rows=rows,
        notes=[
            "A form that a system never gave has precision 0. The average is over the forms that either side used.",
        ],
    )


def confusion_table(scoring: Scoring) -> Table:
    counts = [Counter(zip(*_labels(scoring.examples, output), strict=True)) for output in scoring.outputs]
    gold, said = ({pair[side] for count in counts for pair in count} for side in (0, 1))
    columns = {form.replace(" ", "_"): form for form in (*FIVE_FORMS, _NO_ANSWER) if form in gold | said}
    return scoring.table(
        slug="confusion",
        title="Confusion between forms",
        reading="Each row is a form in the corpus, and the columns count the forms that the system gave for it.",
        columns=(
            SYSTEM,
            Column("corpus", "In the corpus"),
            *(Column(key, form.capitalize(), "count") for key, form in columns.items()),
            TASK,
        ),
        rows=[
            {**system_cells(output), "corpus": form, **{key: count[form, given] for key, given in columns.items()}}
            for output, count in zip(scoring.outputs, counts, strict=True)
            for form in FIVE_FORMS
            if form in gold
        ],
    )


def form_distance(examples: Sequence[Example], output: Output) -> Ratio:
    """The Jensen-Shannon distance between the system's forms and the participants', for each slot that has any."""
    rows = np.zeros((len(examples), 2))
    for row, example, prediction in zip(rows, examples, output.predictions, strict=True):
        if (people := _counts(human_forms(example))).any():
            row[:] = _distance(people, _expected(prediction, example)) if prediction.is_answer else 1, 1
    return rows[:, 0], rows[:, 1]


def distance_between_halves(examples: Sequence[Example]) -> Ratio:
    """The same between a slot's first, third, fifth… answers and the others."""
    rows = np.zeros((len(examples), 2))
    for row, example in zip(rows, examples, strict=True):
        if len(forms := [form for form in human_forms(example) if form in FIVE_FORMS]) > 1:
            row[:] = _distance(_counts(forms[::2]), _counts(forms[1::2])), 1
    return rows[:, 0], rows[:, 1]


def _labels(examples: Sequence[Example], output: Output) -> tuple[list[str], list[str]]:
    """The corpus's forms and the system's. GREC's `common` is a description."""

    def label(expression: str, example: Example) -> str:
        return kind_of(expression, example).replace("common", "description")

    pairs = zip(examples, output.predictions, strict=True)
    said = [label(prediction.text, example) if prediction.is_answer else _NO_ANSWER for example, prediction in pairs]
    return [label(example.answer, example) for example in examples], said


def _scores(sums: Floats) -> Floats:
    """From each form's hits, references and outputs: precisions, recalls and F1s, each followed by its average."""
    right, gold, said = np.split(sums, 3, axis=1)
    used = np.where(gold + said > 0, 1.0, np.nan)
    measures = right / np.maximum(said, 1), right / np.maximum(gold, 1), 2 * right / np.maximum(gold + said, 1)
    means = [np.nansum(each * used, axis=1) / np.nansum(used, axis=1) for each in measures]
    return np.column_stack([part for each, mean in zip(measures, means, strict=True) for part in (each * used, mean)])


def _counts(forms: Sequence[str]) -> Floats:
    return np.array([forms.count(form) for form in FIVE_FORMS], dtype=float)


def _expected(prediction: Prediction, example: Example) -> Floats:
    """A system without probabilities puts all its weight on the form that it gave."""
    shares = np.zeros(len(FIVE_FORMS))
    weighted = prediction.probabilities if any(prediction.probabilities.values()) else {prediction.text: 1.0}
    for text, share in weighted.items():
        shares[FIVE_FORMS.index(form_of(text, output_type(text, example), example.slot.language))] += share
    return shares


def _distance(first: Floats, second: Floats) -> float:
    shares = np.array([first / first.sum(), second / second.sum()])
    ratios = np.divide(shares, shares.mean(axis=0), out=np.ones_like(shares), where=shares > 0)
    return float(np.sqrt(max((shares * np.log2(ratios)).sum() / 2, 0)))
