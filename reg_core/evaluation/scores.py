"""Outputs against the corpus and against participants, as tables. The command and the web app both call these."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reg_core.errors import InputError
from reg_core.evaluation.breakdowns import role_table, seen_table, subdomain_table, switch_figure, switch_table
from reg_core.evaluation.by_form import (
    ALL_FORMS,
    FormScores,
    confusion_table,
    distance_between_halves,
    form_distance,
    form_scores,
    form_table,
)
from reg_core.evaluation.headline import accuracy_figure, scores_headline
from reg_core.evaluation.measures import human_measures, humans_own_measures
from reg_core.evaluation.outputs import Output, corpus_output
from reg_core.evaluation.passages import PassageScores, passage_scores, passage_table
from reg_core.evaluation.scoring import COMPARED, SYSTEM, TASK, Estimates, Scoring, system_cells
from reg_core.normalising import Match
from reg_core.report import (
    Agreement,
    Caution,
    Cell,
    Column,
    Counts,
    Estimate,
    Findings,
    Headline,
    Measure,
    Report,
    Score,
    Table,
)
from reg_core.report.findings import Scale
from reg_core.slots import Example
from reg_core.stats.bootstrap import RESAMPLES, SEED, too_few_note

SCORE_COLUMNS = (
    Column("accuracy", "Accuracy", "percent"),
    Column("edit_distance", "Edit distance", "decimal", 2),
    Column("type_accuracy", "Type accuracy", "percent"),
    Column("name_accuracy", "Name accuracy", "percent"),
    Column("pronoun_accuracy", "Pronoun accuracy", "percent"),
    Column("pronoun_precision", "Pronoun P", "decimal", 2),
    Column("pronoun_recall", "Pronoun R", "decimal", 2),
    Column("pronoun_f1", "Pronoun F1", "decimal", 2),
)
_HUMAN_COLUMNS = (
    Column("mean_agreement", "Mean agreement", "percent"),
    Column("match_any", "Match with any", "percent"),
    Column("distance", "Distance", "decimal", 3),
    Column("form_distance", "Form distance", "decimal", 3),
)
_SCALES: dict[str, Scale] = {  # of the measures that are no share
    "edit_distance": "characters",
    **dict.fromkeys(("pronoun_f1", "macro_f1", "distance", "form_distance"), "coefficient"),
    **dict.fromkeys(("bleu", "chrf"), "points"),
}
_LOWER_IS_BETTER = ("edit_distance", "distance", "form_distance")
_MATCHING = {
    "loose": "ignoring case, accents and punctuation",
    "case": "ignoring case",
    "exact": "character for character",
}


class _AgainstPeople(NamedTuple):
    by_output: list[Estimates]
    corpus: Estimates
    each_other: Estimates


def score_report(
    examples: Sequence[Example], outputs: Sequence[Output], match: Match = "loose", seed: int = SEED, data: str = ""
) -> Report:
    """The findings, and every table and figure that these examples and outputs allow, the scores first."""
    if not examples:
        raise InputError("there are no references to score")
    scoring = Scoring(examples, outputs, match, seed, data)
    people = _against_people(scoring) if any(example.human_answers for example in examples) else None
    forms, passages = [form_scores(scoring, output) for output in outputs], passage_scores(scoring)
    findings = _findings(scoring, people, forms, passages)
    tables = [
        corpus_table(scoring),
        *([_human_table(scoring, people)] if people else []),
        *(build(scoring) for build in (comparison_table, seen_table, switch_table)),
        form_table(scoring, forms),
        confusion_table(scoring),
        passage_table(scoring, passages),
        role_table(scoring),
        subdomain_table(scoring),
    ]
    switched = [output for output in outputs if any(each.switches for each in output.predictions)]
    figures = [switch_figure(examples, output, number) for number, output in enumerate(switched, 1)]
    methods = [
        f"Outputs for {len(examples):,} references were compared with the corpus's expressions, {_MATCHING[match]}.",
        f"The 95% intervals and the paired tests come from {RESAMPLES:,} bootstrap resamples of whole texts.",
    ]
    headline = Headline()
    if outputs:
        headline = scores_headline(findings, {output.label: output.task for output in outputs})
        figures.append(accuracy_figure(findings))
    settings = {"match": match, "seed": seed, "resamples": RESAMPLES}
    return Report("Scores", [table for table in tables if table.rows], figures, methods, settings, headline, findings)


def summary(report: Report, output: Output) -> dict[str, Any]:
    """One output's figures in a `score_report`, as plain numbers beside their intervals."""
    scores = report.findings.scores if report.findings else ()
    found = {score.measure: score.estimate for score in scores if score.name == output.label}
    return {
        **{key: estimate.value for key, estimate in found.items()},
        "intervals": {key: [each.low, each.high] for key, each in found.items() if each.low is not None},
        "signature": report.tables[0].signature,
        "notes": list(report.tables[0].notes),
    }


def score_table(
    examples: Sequence[Example], outputs: Sequence[Output], match: Match = "loose", seed: int = SEED, data: str = ""
) -> Table:
    """The main table of `score_report`, by itself."""
    return corpus_table(Scoring(examples, outputs, match, seed, data))


def corpus_table(scoring: Scoring) -> Table:
    return scoring.table(
        slug="scores",
        title="Systems against the corpus",
        reading=f"Accuracy is the share of outputs that equal the corpus's expression, {_MATCHING[scoring.match]}; "
        "edit distance is in characters, and lower is better.",
        columns=(SYSTEM, *SCORE_COLUMNS, TASK),
        rows=[system_cells(output) | own for output, own in zip(scoring.outputs, scoring.against_corpus, strict=True)],
    )


def _findings(
    scoring: Scoring, people: _AgainstPeople | None, forms: Sequence[FormScores], passages: PassageScores
) -> Findings:
    by_measure: dict[str, list[Score]] = {}
    for index, output in enumerate(scoring.outputs):
        own = scoring.against_corpus[index] | (people.by_output[index] if people else {}) | passages.by_output[index]
        for key, estimate in (own | {"macro_f1": forms[index][ALL_FORMS][0]["f1"]}).items():
            by_measure.setdefault(key, []).append(
                Score(measure=key, levels={"system": output.label}, estimate=estimate)
            )
    for key, scores in by_measure.items():
        scores.sort(key=lambda score: score.estimate.value or 0, reverse=key not in _LOWER_IS_BETTER)
    texts, agreement, cautions = len({each.slot.text_id for each in scoring.examples}), [], list(scoring.cautions)
    if people:
        estimate = people.each_other["mean_agreement"]
        agreement.append(Agreement(measure="mean_agreement", coefficient="pairwise agreement", estimate=estimate))
    if few := too_few_note(texts):
        cautions.append(Caution(kind="few_texts", text=few))
    return Findings(
        analysis="scores",
        counts=Counts(answers=len(scoring.examples), texts=texts),
        measures=tuple(Measure(name=key, scale=_SCALES.get(key, "share")) for key in by_measure),
        scores=tuple(score for scores in by_measure.values() for score in scores),
        contrasts=tuple(scoring.contrasts),
        agreement=tuple(agreement),
        cautions=tuple(cautions),
    )


def _against_people(scoring: Scoring) -> _AgainstPeople:
    examples, match = scoring.examples, scoring.match
    found = []
    for output in (*scoring.outputs, corpus_output(examples)):
        measures = human_measures(examples, output, match) | {"form_distance": form_distance(examples, output)}
        found.append(own := scoring.estimates(measures))
        if own["distance"].value is None:
            own["distance"] = Estimate(None, reason="no probabilities")
    own = scoring.estimates(humans_own_measures(examples, match) | {"form_distance": distance_between_halves(examples)})
    if own["mean_agreement"].value is None:
        own = dict.fromkeys(own, Estimate(None, reason="no slot has two answers"))
    return _AgainstPeople(found[:-1], found[-1], own)


def _human_table(scoring: Scoring, people: _AgainstPeople) -> Table:
    answered = sum(bool(example.human_answers) for example in scoring.examples)
    rows: list[dict[str, Cell]] = [
        *({**system_cells(output), **own} for output, own in zip(scoring.outputs, people.by_output, strict=True)),
        {"system": "The corpus", "task": "", **people.corpus},
        {"system": "Participants, with each other", "task": "", **people.each_other, "distance": None},
    ]
    return scoring.table(
        slug="against-participants",
        title="Systems against the participants",
        reading="Mean agreement is the share of a slot's participants who chose the system's expression, "
        "and the last row shows how far people agree with one another.",
        columns=(SYSTEM, *_HUMAN_COLUMNS, TASK),
        rows=rows,
        notes=[
            f"{answered:,} of {len(scoring.examples):,} slots have participants' answers.",
            "Distance is the total variation between a system's probabilities and the participants' choices: "
            "0 where they are the same, and 1 where they share nothing.",
            "Form distance is the Jensen-Shannon distance, from 0 to 1, between the system's and the participants' "
            "shares of name, pronoun, description, demonstrative and empty. In the last row it is between two halves "
            "of each slot's answers. Answers whose form is “other” are left out of it.",
            "A participant is matched with the others alone, and so has one answer fewer to match than a system has.",
        ],
    )


def comparison_table(scoring: Scoring) -> Table:
    tasks = {output.label: output.task for output in scoring.outputs}
    rows: list[dict[str, Cell]] = [
        {
            "first": each.first,
            "second": each.second,
            "tasks": f"{tasks[each.first]}, {tasks[each.second]}",
            "measure": COMPARED[each.measure],
            "difference": each.estimate,
            "p": each.p,
        }
        for each in scoring.contrasts
    ]
    return scoring.table(
        slug="paired-tests",
        title="Differences between systems",
        reading="A positive difference favours the first system, and is a clear lead if p is below 0.05.",
        columns=(
            Column("first", "First"),
            Column("second", "Second"),
            Column("measure", "Measure"),
            Column("difference", "Difference", "percent"),
            Column("p", "p", "p"),
            Column("tasks", "Tasks"),
        ),
        rows=rows,
        notes=["The tests are two-sided, and not corrected for their number."],
    )
