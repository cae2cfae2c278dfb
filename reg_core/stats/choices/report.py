"""The tables of a choice study: Tables 1 and 2 of the corpus paper for any number of participants, and beyond."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reg_core.forms import TYPES
from reg_core.report import Column, Figure, Headline, Report, Series, Table, in_words
from reg_core.stats.analyses.reporting import ANSWERS, GROUP, SLOTS, TEXTS, Analysis, Row
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.choices.slots import options_chosen, read_choices, slot_measures
from reg_core.stats.coefficients import alpha
from reg_core.stats.frames import breakdown, breakdown_notes, codes, size
from reg_core.stats.slot_measures import SlotMeasures
from reg_core.wording import count, left_out, shortened

_MAX_SLOTS = 1000
_PER_TEXT = Column("slots_per_text", "Slots per text", "decimal", 1)
_AMONG_PARTICIPANTS = (
    Column("all_different", "All different", "percent"),
    Column("all_same", "All exactly the same", "percent"),
    Column("same_pronoun", "All same pronominalisation", "percent"),
    Column("same_empty", "All same non-realisation", "percent"),
    Column("pairwise", "Pairwise agreement", "percent"),
)
_WITH_CORPUS = (
    Column("as_original", "Same expression", "percent"),
    Column("type_as_original", "Same type", "percent"),
    Column("pronoun_as_original", "Same pronominalisation", "percent"),
    Column("empty_as_original", "Same non-realisation", "percent"),
)
_ALPHAS = (
    Column("expression", "Alpha on expression", "decimal"),
    Column("type", "Alpha on type", "decimal"),
    Column("pronoun", "Alpha on pronominalisation", "decimal"),
)
_ENTROPY = Column("entropy", "Entropy (bits)", "decimal", 2)
_METHODS = (
    "Expressions were compared regardless of letter case.",
    "Agreement among participants is reported over the slots with two or more answers, as the share of slots where all "
    "made the same decision, as mean pairwise agreement, and as Krippendorff's alpha on the expression, on its "
    "referential type and on pronominalisation; variation at a slot is the entropy of its choices in bits.",
    "Agreement with the corpus is the share of a slot's answers that match the original, averaged over slots.",
)


def choice_report(frame: pd.DataFrame, *, seed: int = SEED, resamples: int = RESAMPLES, data: str = "") -> Report:
    """The tables from a row per answer: `text`, `slot`, `participant`, `answer` and `original`.

    `type`, `original_type`, `subdomain`, `role` and `title` are optional. The empty expression is "" or "_".
    """
    answers = read_choices(frame)
    measures = slot_measures(answers)
    analysis = Analysis.of(answers, seed, resamples, data)
    crowds = np.bincount(answers["_slot"])
    shared = answers[crowds[answers["_slot"]] > 1]
    notes = ["", *breakdown_notes(answers)]
    shared_notes = [left_out(int(np.count_nonzero(crowds == 1)), "slot", "with only one answer"), *notes]
    among = [_means(name, part, _AMONG_PARTICIPANTS, measures, analysis) for name, part in breakdown(shared)]
    with_corpus = [
        _means(name, part, _WITH_CORPUS, measures, analysis, "no answers") for name, part in breakdown(answers)
    ]
    tables = [
        analysis.table(
            "among-participants",
            "Agreement among participants",
            "The share of slots at which the participants all differed or all decided alike, and how often any two of "
            "them chose the same expression.",
            [GROUP, TEXTS, SLOTS, _PER_TEXT, *_AMONG_PARTICIPANTS],
            among,
            [_group_size_note(crowds[crowds > 1]), *shared_notes],
            match="case",
        ),
        analysis.table(
            "with-corpus",
            "Agreement between participants and the corpus",
            "How often a participant decided as the text's author did, averaged over slots.",
            [GROUP, TEXTS, SLOTS, _PER_TEXT, *_WITH_CORPUS],
            with_corpus,
            notes,
            match="case",
        ),
        _alpha_table(shared, measures, analysis, shared_notes),
        _entropy_table(answers, measures, analysis),
    ]
    sample = (
        f"We analysed {count(len(answers), 'choice')} by {count(answers['participant'].nunique(), 'participant')} "
        f"for {count(len(crowds), 'slot')} in {count(analysis.units, 'text')}."
    )
    figures = [_types_figure(answers)] if len(answers) else []
    headline = Headline(_headline(among[0], with_corpus[0], len(answers), analysis), "types-chosen", "with-corpus")
    return analysis.report(
        "Choice study", analysis.findings("choices"), headline, tables, [sample, *_METHODS], figures, match="case"
    )


def choice_distribution(frame: pd.DataFrame) -> pd.DataFrame:
    """From the frame of `choice_report`, a row for each expression chosen at a slot, the most chosen first.

    The columns are `text`, `slot`, `answer`, `type`, `count`, `share`, `is_original` and the slot's `entropy`.
    """
    options = options_chosen(read_choices(frame)).rename(columns={"_is_original": "is_original"})
    given = frame[frame["answer"].notna()] if len(frame) else frame.reindex(columns=["text", "slot"])
    places = given.iloc[options["_row"].to_numpy()][["text", "slot"]].reset_index(drop=True)  # as the caller typed them
    measures = options[["answer", "type", "count", "share", "is_original", "entropy"]].reset_index(drop=True)
    return places.join(measures.astype({"answer": object, "type": object}))


def _headline(among: dict[str, Any], with_corpus: dict[str, Any], answers: int, analysis: Analysis) -> list[str]:
    if not answers:
        return ["There are no answers yet."]
    as_author = (
        f"People chose the author's own expression {in_words(with_corpus['as_original'], 'percent', 'of the time')}, "
        f"and one of the same type {with_corpus['type_as_original'].value:.0%} of the time."
    )
    each_other = "No slot has two answers yet, so their agreement with each other is unknown."
    if among["slots"]:
        each_other = (
            f"Two participants chose the same expression {in_words(among['pairwise'], 'percent', 'of the time')}, "
            f"and all agreed at {among['all_same'].value:.0%} of the slots that several answered."
        )
    return [as_author, each_other, analysis.basis("choice")]


def _means(
    name: str,
    answers: pd.DataFrame,
    columns: Sequence[Column],
    measures: SlotMeasures,
    analysis: Analysis,
    reason: str = "no shared slots",
) -> dict[str, Any]:
    texts, slots = answers["_text"].nunique(), answers["_slot"].nunique()
    means = measures.means(answers, [column.key for column in columns], analysis.method, reason)
    return {"group": name, "texts": texts, "slots": slots, "slots_per_text": slots / texts if texts else None, **means}


def _group_size_note(crowds: np.ndarray) -> str:
    if not len(crowds):
        return ""
    if crowds.min() == crowds.max():
        return f"Each slot has {crowds.max():,} participants."
    return (
        f"Slots have {crowds.min():,} to {crowds.max():,} participants. Only pairwise agreement is unaffected by that."
    )


def _alpha_table(answers: pd.DataFrame, measures: SlotMeasures, analysis: Analysis, notes: list[str]) -> Table:
    rows: list[Row] = []
    for name, part in breakdown(answers):
        sample, items = analysis.sample(part), codes(part, "_slot")
        rows.append(
            {
                "group": name,
                "texts": size(sample.texts),
                "slots": size(items),
                "answers": len(part),
                "expression": alpha(sample, items, codes(part, "_choice"), local_labels=True),
                "type": alpha(sample, items, codes(part, "type")),
                "pronoun": alpha(sample, items, np.where(part["type"] == "pronoun", 1, 0)),
                **measures.means(part, ["entropy"], analysis.method, "no shared slots", highest=np.inf),
            }
        )
    return analysis.table(
        "choice-alpha",
        "Chance-corrected agreement among participants",
        "Krippendorff's alpha is 1 if participants always agree and 0 at chance, and the mean entropy of a slot's "
        "choices is 0 if they all agree.",
        [GROUP, TEXTS, SLOTS, ANSWERS, *_ALPHAS, _ENTROPY],
        rows,
        ["Texts have different names to choose from, so alpha on the expression corrects little for chance.", *notes],
        match="case",
    )


def _entropy_table(answers: pd.DataFrame, measures: SlotMeasures, analysis: Analysis) -> Table:
    sizes = {key: measures.sums[key].to_numpy(dtype=int) for key in ("answers", "expressions")}
    slots = options_chosen(answers).drop_duplicates("_slot").assign(**sizes)
    listed = slots.iloc[np.argsort(-slots["entropy"].to_numpy().round(9), kind="stable")[:_MAX_SLOTS]]
    columns = [
        Column("title", "Text", link="text"),
        Column("slot", "Slot"),
        Column("original", "Original"),
        Column("answer", "Most chosen"),
        Column("share", "Its share", "percent"),
        ANSWERS,
        Column("expressions", "Expressions", "count"),
        _ENTROPY,
    ]
    records: list[Any] = listed[["text", *(column.key for column in columns)]].to_dict("records")
    return analysis.table(
        "slot-entropy",
        "Entropy per slot",
        "The slots where choices varied most come first; 0 bits means that everyone chose alike, and 1 bit is an even "
        "split between two expressions.",
        columns,
        ({**record, "title": record["title"] or record["text"]} for record in records),
        [shortened(len(listed), len(slots), "slots with the highest entropy")],
        match="case",
    )


def _types_figure(answers: pd.DataFrame) -> Figure:
    chosen = answers.groupby(["original_type", "type"], observed=False).size().unstack()
    chosen = chosen[chosen.sum(axis=1) > 0]
    return Figure(
        "types-chosen",
        "Types chosen, by the type of the original",
        "Each bar takes the slots whose original has one type, and splits their answers by the type chosen.",
        "stacked",
        [f"Original: {kind}" for kind in chosen.index],
        [Series(kind.capitalize(), chosen[kind].tolist()) for kind in TYPES],
        axis="Share of answers",
    )
