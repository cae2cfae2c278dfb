"""BLEU and chrF on whole passages: each text with a system's references, against the same text with the corpus's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from reg_core.evaluation.scoring import SYSTEM, TASK, Estimates, Scoring, system_cells
from reg_core.languages import language_of
from reg_core.realise import capitalise
from reg_core.report import Column, Estimate, Table
from reg_core.slots import Example, Slot

_FAILED = "\ufffd"  # stands where a system gave no answer, and matches nothing


@dataclass(slots=True)
class _Frame:
    """The words of one text around its references."""

    slot: Slot  # any of its slots, whose contexts give the words around the references
    examples: dict[int, int] = field(default_factory=dict)  # for each reference that is scored, its example's index

    def written(self, expressions: Sequence[str]) -> str:
        """With an expression for each example. A reference that has no example stays as the contexts give it."""
        slot = self.slot
        text, shift = slot.before + slot.after, len(slot.before)
        spans = [*(each[:2] for each in slot.earlier), (shift, shift)]
        spans += [(shift + each.start, shift + each.end) for each in slot.later]
        pieces, position = [], 0
        for place, (start, end) in enumerate(spans):
            pieces += [
                text[position:start],
                expressions[self.examples[place]] if place in self.examples else text[start:end],
            ]
            position = end
        return " ".join("".join([*pieces, text[position:]]).split())


class PassageScores(NamedTuple):
    by_output: list[Estimates]
    note: str  # with sacreBLEU's signatures


def passage_scores(scoring: Scoring) -> PassageScores:
    examples = scoring.examples
    passages = list(_passages(examples))
    # WebNLG's contexts are in lower case, so its references are compared in lower case too.
    lower = scoring.match != "exact" and all(example.slot.role is None for example in examples)
    answers = [example.answer for example in examples]
    metrics = _metrics([passage.written(answers) for passage in passages], examples, lower)
    found = []
    for output in scoring.outputs:
        pairs = zip(examples, output.predictions, strict=True)
        expressions = [_in_place(each.text, example) if each.is_answer else _FAILED for example, each in pairs]
        written = [passage.written(expressions) for passage in passages]
        found.append({key: _score(scoring, metric, written) for key, metric in metrics.items()})
    bleu, chrf = (metric.get_signature() for metric in metrics.values())
    return PassageScores(found, f"sacreBLEU on {len(passages):,} passages. BLEU: {bleu}. chrF: {chrf}.")


def passage_table(scoring: Scoring, scores: PassageScores) -> Table:
    return scoring.table(
        slug="passages",
        title="Whole passages",
        reading="Each text with the system's references, against the corpus's text; 100 means the same. The words "
        "around the references always match, so the scores are high and lie close together.",
        columns=(SYSTEM, Column("bleu", "BLEU", "decimal", 2), Column("chrf", "chrF", "decimal", 2), TASK),
        rows=[system_cells(output) | own for output, own in zip(scoring.outputs, scores.by_output, strict=True)],
        notes=[scores.note],
    )


def _passages(examples: Sequence[Example]) -> Iterator[_Frame]:
    current: dict[tuple[str, int], _Frame] = {}
    for index, example in enumerate(examples):
        slot, place = example.slot, len(example.slot.earlier)
        key = slot.text_id, place + len(slot.later)
        if key in current and place in current[key].examples:  # another text under the same id
            yield current.pop(key)
        current.setdefault(key, _Frame(slot)).examples[place] = index
    yield from current.values()


def _in_place(expression: str, example: Example) -> str:
    """Capitalised for its place, where the corpus's own expression is."""
    slot = example.slot
    if expression == example.answer or slot.role is None:
        return expression
    follows_rule = capitalise(example.answer, slot.before, slot.name, slot.language) == example.answer
    return capitalise(expression, slot.before, slot.name, slot.language) if follows_rule else expression


def _metrics(references: Sequence[str], examples: Sequence[Example], lower: bool) -> dict[str, Any]:
    from sacrebleu.metrics import BLEU, CHRF

    ((tag, _),) = Counter(example.slot.language for example in examples).most_common(1)
    language = language_of(tag)
    tokenizer = "zh" if language.code == "zh" else "13a" if language.space else "char"
    return {
        "bleu": BLEU(lowercase=lower, force=True, tokenize=tokenizer, references=[references]),
        "chrf": CHRF(lowercase=lower, references=[references]),
    }


def _score(scoring: Scoring, metric: Any, passages: Sequence[str]) -> Estimate:
    """From each passage's counts, by the two methods that sacreBLEU's own bootstrap uses."""
    counts = np.array(metric._extract_corpus_statistics(passages, None))

    def scores(sums: np.ndarray) -> np.ndarray:
        return np.array([metric._compute_score_from_stats(row).score for row in sums.astype(int).tolist()])

    return scoring.sample.resample(counts, scores).estimate()
