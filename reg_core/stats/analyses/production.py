"""A production study: the forms that people typed, and how much they varied."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from reg_core.corpus import ANSWER_FORMS, EMPTY
from reg_core.errors import InputError
from reg_core.report import (
    Agreement,
    Column,
    Estimate,
    Figure,
    Findings,
    Headline,
    Measure,
    Report,
    Score,
    Series,
    Table,
    in_words,
)
from reg_core.stats.analyses.reporting import (
    ANSWERS,
    GROUP,
    MAX_LEAD_ROWS,
    SLOTS,
    Reporter,
    breakdown,
    breakdown_notes,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import coefficients
from reg_core.stats.frames import categorical, codes, in_slot_order, recode
from reg_core.stats.slot_measures import SlotMeasures
from reg_core.wording import count, left_out, shortened

_FORMS = [form for form in ANSWER_FORMS if form != "other"]
_BREAKDOWNS = ("mention", "role", "subdomain")
_MAX_SLOTS = 1000
MEASURES = [
    *(Measure(name=form, label=form.capitalize(), scale="share", lowest=0, highest=1) for form in _FORMS),
    Measure(name="entropy", label="Entropy", scale="coefficient", lowest=0, highest=1),
]
_COLUMNS = [measure.column for measure in MEASURES]
_PLURALS: dict[str, str] = {form: f"{form}s" for form in _FORMS}
_PLURALS |= {"empty": "empty references"}
_METHODS = (
    "Each answer was given one of five forms (name, pronoun, description, demonstrative or empty), and answers of no "
    "such form were left out.",
    "Variation at a slot is the entropy of its forms divided by log 5, averaged with equal weight over slots, and "
    "agreement is Krippendorff's alpha on the form.",
)


def production_report(frame: pd.DataFrame, *, seed: int = SEED, resamples: int = RESAMPLES, data: str = "") -> Report:
    """The tables from a row per answer: `text`, `slot`, `participant` and `form`.

    `original`, `original_form`, `title`, `role`, `subdomain` and `mention` (first or later) are optional.
    """
    answers, others = _read(frame)
    reporter = Reporter.of(answers, seed, resamples, data)
    tallies = pd.DataFrame({form: answers["form"] == form for form in _FORMS}, dtype=float)
    measures = SlotMeasures(answers["_slot"].to_numpy(), tallies, _slot_measures)
    groups = dict(breakdown(answers, _BREAKDOWNS))
    notes = breakdown_notes(answers)
    rows = [_forms_row(name, part, measures, reporter) for name, part in groups.items()]
    agreement = [_agreement_row(name, part, reporter) for name, part in groups.items()]
    shared = measures.by_slot["entropy"][measures.sums.sum(axis=1) > 1]
    tally = {"shared": len(shared), "varied": int((shared > 0).sum())}
    findings = reporter.findings(
        "production",
        measures=MEASURES,
        scores=[
            *(Score(measure=form, estimate=rows[0][form]) for form in _FORMS),
            Score(measure="entropy", estimate=rows[0]["entropy"], n=rows[0]["slots"], tally=tally),
        ],
        agreement=[
            Agreement(
                measure="form",
                coefficient="Krippendorff's alpha on the form",
                estimate=agreement[0]["alpha"],
                items=len(shared),
            )
        ],
    )
    tables = [
        reporter.table(
            "forms",
            "Forms that people wrote",
            "The share of answers in each form, and the mean entropy of a slot: 0 if everyone chose one form, and 1 "
            "if all five were as common.",
            [GROUP, SLOTS, ANSWERS, *_COLUMNS],
            rows,
            notes,
        ),
        _agreement_table(agreement, reporter, notes),
        _slot_table(answers, measures, reporter),
    ]
    sample = (
        f"We analysed {count(len(answers), 'expression')} of these forms, by {count(reporter.people, 'participant')} "
        f"for {count(rows[0]['slots'], 'slot')} in {count(reporter.units, 'text')}."
    )
    headline = Headline(_sentences(findings, reporter), "forms-written")
    figures = [_forms_figure(dict(breakdown(answers, ("mention", "role"))))] if len(answers) else []
    report = reporter.report(
        "Production study",
        findings,
        headline,
        tables,
        [_METHODS[0], sample, _METHODS[1]],
        figures,
    )
    return report.with_note(*filter(None, [left_out(others, "answer", "whose form is “other”")]))


def _read(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The answers that have one of the five forms, and the number of those that do not."""
    optional = ["original", "original_form", "title", *_BREAKDOWNS]
    given = categorical(frame, ["text", "slot", "participant", "form"], optional)
    for column in ("form", "original_form"):
        given[column] = recode(given[column], str.lower)
    if len(unknown := given[~given["form"].isin(ANSWER_FORMS)]):
        form = unknown["form"].iloc[0]
        raise InputError(f"row {unknown.index[0]}: {form[:40]!r} is no form; use one of {', '.join(ANSWER_FORMS)}")
    answers = in_slot_order(given[given["form"] != "other"])
    return answers, len(given) - len(answers)


def _slot_measures(counts: pd.DataFrame) -> pd.DataFrame:
    shares = counts.div(counts.sum(axis=1), axis=0)
    return shares.assign(entropy=np.abs(xlogy(shares, shares).sum(axis=1)) / np.log(len(_FORMS)))


def _forms_row(name: str, answers: pd.DataFrame, measures: SlotMeasures, reporter: Reporter) -> dict[str, Any]:
    sample = reporter.sample(answers)
    shares: dict[str, Estimate] = {form: sample.share(answers["form"] == form) for form in _FORMS}
    entropy = measures.means(answers, ["entropy"], reporter.method, "no answers")
    return {"group": name, "slots": answers["_slot"].nunique(), "answers": len(answers), **shares, **entropy}


def _sentences(findings: Findings, reporter: Reporter) -> list[str]:
    if not findings.counts.answers:
        return ["There are no answers with a form yet."]
    *shares, entropy = findings.scores
    first, second = sorted(shares, key=lambda share: -(share.estimate.value or 0))[:2]
    commonest = f"People wrote {_PLURALS[first.measure]} in {in_words(first.estimate, 'percent', 'of answers')}"
    if second.estimate.value:
        commonest += f", and {_PLURALS[second.measure]} in {second.estimate.value:.0%}"
    shared, varied = entropy.tally["shared"], entropy.tally["varied"]
    variation = (
        f"They differed on the form at {varied:,} of the {count(shared, 'slot')} that two or more answered, and a "
        f"slot's mean entropy is {in_words(entropy.estimate)} on a scale from 0 to 1."
    )
    return [f"{commonest}.", variation if shared else "", reporter.basis("answer")]


def _agreement_row(name: str, answers: pd.DataFrame, reporter: Reporter) -> dict[str, Any]:
    sample, original = reporter.sample(answers), answers["original_form"].astype(object)
    among = coefficients(sample, codes(answers, "_slot"), codes(answers, "form"))
    as_original = sample.share(answers["form"].astype(object) == original, original != "", "no original")
    return {"group": name, "observed": among["observed"], "alpha": among["alpha"], "as_original": as_original}


def _agreement_table(rows: list[dict[str, Any]], reporter: Reporter, notes: list[str]) -> Table:
    return reporter.table(
        "form-agreement",
        "Agreement on the form",
        "How often two participants wrote the same form at a slot, raw and corrected for chance, and how often a "
        "participant wrote the form that the text's author did.",
        [
            GROUP,
            Column("observed", "Pairwise agreement", "percent"),
            Column("alpha", "Krippendorff's alpha", "decimal"),
            Column("as_original", "Same as the original", "percent"),
        ],
        rows,
        notes,
    )


def _slot_table(answers: pd.DataFrame, measures: SlotMeasures, reporter: Reporter) -> Table:
    facts = answers.drop_duplicates("_slot")[["text", "title", "slot", "original"]].reset_index(drop=True)
    slots = facts.join(measures.by_slot).assign(answers=measures.sums.sum(axis=1).astype(int))
    listed = slots.iloc[np.argsort(-slots["entropy"].to_numpy().round(9), kind="stable")[:_MAX_SLOTS]]
    records: list[Any] = listed.to_dict("records")
    has_originals = (facts["original"] != "").any()
    places = [Column("title", "Text", link="text"), Column("slot", "Slot")]
    return reporter.table(
        "slot-forms",
        "Forms at each slot",
        "Each slot's distribution of forms, the slots where people varied most first.",
        [*places, *([Column("original", "Original")] if has_originals else []), ANSWERS, *_COLUMNS],
        ({**slot, "title": slot["title"] or slot["text"], "original": slot["original"] or EMPTY} for slot in records),
        [shortened(len(listed), len(slots), "slots with the highest entropy")],
    )


def _forms_figure(groups: dict[str, pd.DataFrame]) -> Figure:
    shown = dict(list(groups.items())[:MAX_LEAD_ROWS])
    return Figure(
        "forms-written",
        "Forms written",
        "Each bar splits a group's answers by their form.",
        "stacked",
        list(shown),
        [Series(form.capitalize(), [int((part["form"] == form).sum()) for part in shown.values()]) for form in _FORMS],
        axis="Share of answers",
        notes=[f"The first {len(shown)} of {len(groups)} groups are drawn."] if len(shown) < len(groups) else [],
    )
