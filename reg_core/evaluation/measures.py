"""Every measure of an output, as a ratio of two sums over its references. A bootstrap then resamples whole texts."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from reg_core.evaluation.outputs import Output, check_length, output_type
from reg_core.forms import referential_form
from reg_core.languages.english.words import PERSONAL_PRONOUNS, POSSESSIVE_PRONOUNS
from reg_core.normalising import Match, normalise
from reg_core.slots import Example
from reg_core.stats.bootstrap import Floats

Ratio = tuple[Floats, Floats]  # each reference's part of the numerator and of the denominator

_SCORED_PRONOUNS = PERSONAL_PRONOUNS | POSSESSIVE_PRONOUNS


def kind_of(expression: str, example: Example) -> str:
    """GREC's type where the slot has a role, and WebNLG's form where it has none."""
    return output_type(expression, example) if example.slot.role else referential_form(expression)


def is_pronoun(expression: str, example: Example) -> bool:
    """WebNLG's published pronoun scores count `us` and `their`, which its forms do not."""
    if example.slot.role:
        return output_type(expression, example) == "pronoun"
    return normalise(expression, "case") in _SCORED_PRONOUNS


def corpus_measures(examples: Sequence[Example], output: Output, match: Match) -> dict[str, Ratio]:
    """The measures of the ProfileREG paper's Table 2, and type accuracy."""
    check_length(len(output.predictions), examples, f"the output of {output.system}")
    rows = []
    for example, prediction in zip(examples, output.predictions, strict=True):
        given, wanted = normalise(prediction.text, match), normalise(example.answer, match)
        kind = kind_of(example.answer, example)
        rows.append(
            (
                prediction.is_answer and given == wanted,
                Levenshtein.distance(given, wanted) if prediction.is_answer else max(len(wanted), 1),
                prediction.is_answer and kind_of(prediction.text, example) == kind,
                kind == "name",
                is_pronoun(example.answer, example),
                is_pronoun(prediction.text, example),
            )
        )
    right, distance, right_kind, name, pronoun, said_pronoun = np.array(rows, dtype=float).reshape(-1, 6).T
    each, found = np.ones(len(examples)), pronoun * said_pronoun
    return {
        "accuracy": (right, each),
        "edit_distance": (distance, each),
        "type_accuracy": (right_kind, each),
        "name_accuracy": (right * name, name),
        "pronoun_accuracy": (right * pronoun, pronoun),
        # A system that never says a pronoun has precision 0, as in the paper, if there were any to say.
        "pronoun_precision": (found, said_pronoun if said_pronoun.any() else pronoun),
        "pronoun_recall": (found, pronoun),
        "pronoun_f1": (2 * found, pronoun + said_pronoun),
    }


def human_measures(examples: Sequence[Example], output: Output, match: Match) -> dict[str, Ratio]:
    """An output against the participants' choices, over the slots that have any."""
    check_length(len(output.predictions), examples, f"the output of {output.system}")
    rows = np.zeros((len(examples), 4))
    for row, example, prediction in zip(rows, examples, output.predictions, strict=True):
        if chosen := _distribution(((answer, 1) for answer in example.human_answers), match):
            row[:2] = 1, chosen.get(normalise(prediction.text, match), 0)
            if expected := _distribution(prediction.probabilities.items(), match):
                row[2:] = 1, 1 - sum(min(share, expected.get(text, 0)) for text, share in chosen.items())
    answered, agreement, compared, distance = rows.T
    return {
        "mean_agreement": (agreement, answered),
        "match_any": ((agreement > 0).astype(float), answered),
        "distance": (distance.clip(min=0), compared),
    }


def humans_own_measures(examples: Sequence[Example], match: Match) -> dict[str, Ratio]:
    """Each participant against the others, over the slots that have two answers or more."""
    rows = np.zeros((len(examples), 3))
    for row, example in zip(rows, examples, strict=True):
        if (size := len(example.human_answers)) > 1:
            shared = [n for n in Counter(normalise(text, match) for text in example.human_answers).values() if n > 1]
            row[:] = 1, sum(n * (n - 1) for n in shared) / (size * (size - 1)), sum(shared) / size
    answered, agreement, matched = rows.T
    return {"mean_agreement": (agreement, answered), "match_any": (matched, answered)}


def _distribution(weighted: Iterable[tuple[str, float]], match: Match) -> dict[str, float]:
    weights: dict[str, float] = {}
    for text, weight in weighted:
        key = normalise(text, match)
        weights[key] = weights.get(key, 0) + weight
    total = sum(weights.values())
    return {text: weight / total for text, weight in weights.items()} if total else {}
