"""A choice study: Tables 1 and 2 of the corpus paper for any number of participants, and beyond."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from reg_core.corpus import EMPTY
from reg_core.errors import InputError
from reg_core.forms import TYPES, referential_type
from reg_core.report import (
    Agreement,
    Column,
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
    BREAKDOWNS,
    GROUP,
    SLOTS,
    TEXTS,
    Reporter,
    Row,
    breakdown,
    breakdown_notes,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import alpha
from reg_core.stats.frames import categorical, codes, in_slot_order, recode, size
from reg_core.stats.slot_measures import SlotMeasures
from reg_core.wording import count, left_out, shortened

MAIN_MEASURES = [
    Measure(name=name, label=label, scale="share", lowest=0, highest=1)
    for name, label in (
        ("as_original", "Same expression as the author"),
        ("type_as_original", "Same type as the author"),
        ("pairwise", "Pairwise agreement"),
        ("all_same", "All exactly the same"),
    )
]

_DECISIONS = ("pronoun", "empty")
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
    answers = _read_choices(frame)
    measures = _slot_measures(answers)
    reporter = Reporter.of(answers, seed, resamples, data)
    crowds = np.bincount(answers["_slot"])
    shared = answers[crowds[answers["_slot"]] > 1]
    notes = breakdown_notes(answers)
    shared_notes = [left_out(int(np.count_nonzero(crowds == 1)), "slot", "with only one answer"), *notes]
    among = [_means(name, part, _AMONG_PARTICIPANTS, measures, reporter) for name, part in breakdown(shared)]
    with_corpus = [
        _means(name, part, _WITH_CORPUS, measures, reporter, "no answers") for name, part in breakdown(answers)
    ]
    alphas = [_alphas(name, part, measures, reporter) for name, part in breakdown(shared)]
    overall = among[0] | with_corpus[0]
    agreement = Agreement(
        measure="expression",
        coefficient="Krippendorff's alpha on the expression",
        estimate=alphas[0]["expression"],
        items=among[0]["slots"],
    )
    scores = [Score(measure=each.name, estimate=overall[each.name]) for each in MAIN_MEASURES]
    findings = reporter.findings("choices", measures=MAIN_MEASURES, scores=scores, agreement=[agreement])
    tables = [
        reporter.table(
            "among-participants",
            "Agreement among participants",
            "The share of slots at which the participants all differed or all decided alike, and how often any two of "
            "them chose the same expression.",
            [GROUP, TEXTS, SLOTS, _PER_TEXT, *_AMONG_PARTICIPANTS],
            among,
            [_group_size_note(crowds[crowds > 1]), *shared_notes],
            match="case",
        ),
        reporter.table(
            "with-corpus",
            "Agreement between participants and the corpus",
            "How often a participant decided as the text's author did, averaged over slots.",
            [GROUP, TEXTS, SLOTS, _PER_TEXT, *_WITH_CORPUS],
            with_corpus,
            notes,
            match="case",
        ),
        _alpha_table(alphas, reporter, shared_notes),
        _entropy_table(answers, measures, reporter),
    ]
    sample = (
        f"We analysed {count(len(answers), 'choice')} by {count(answers['participant'].nunique(), 'participant')} "
        f"for {count(len(crowds), 'slot')} in {count(reporter.units, 'text')}."
    )
    figures = [_types_figure(answers)] if len(answers) else []
    headline = Headline(_sentences(findings, reporter), "types-chosen", "with-corpus")
    return reporter.report("Choice study", findings, headline, tables, [sample, *_METHODS], figures, match="case")


def choice_distribution(frame: pd.DataFrame) -> pd.DataFrame:
    """From the frame of `choice_report`, a row for each expression chosen at a slot, the most chosen first.

    The columns are `text`, `slot`, `answer`, `type`, `count`, `share`, `is_original` and the slot's `entropy`.
    """
    options = _options_chosen(_read_choices(frame)).rename(columns={"_is_original": "is_original"})
    given = frame[frame["answer"].notna()] if len(frame) else frame.reindex(columns=["text", "slot"])
    places = given.iloc[options["_row"].to_numpy()][["text", "slot"]].reset_index(drop=True)  # as the caller typed them
    measures = options[["answer", "type", "count", "share", "is_original", "entropy"]].reset_index(drop=True)
    return places.join(measures.astype({"answer": object, "type": object}))


def _read_choices(frame: pd.DataFrame) -> pd.DataFrame:
    """The answers as `in_slot_order` gives them, with `_choice` as it is compared and `_row` as it was given."""
    if "answer" in frame:
        frame = frame[frame["answer"].notna()]
    required = ["text", "slot", "participant", "answer", "original"]
    answers = categorical(frame, required, ["type", "original_type", "title", *BREAKDOWNS])
    answers = in_slot_order(answers.assign(_row=np.arange(len(answers))))
    for expression, kind in (("answer", "type"), ("original", "original_type")):
        answers[expression] = recode(answers[expression], lambda text: " ".join(text.split()) or EMPTY)
        answers[kind] = _types(answers[kind], answers[expression])
    choice, original = recode(answers["answer"], str.casefold), recode(answers["original"], str.casefold)
    answers["_choice"] = choice
    answers["_is_original"] = choice.codes == original.set_categories(choice.categories).codes
    return answers


def _options_chosen(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each expression chosen at a slot, the most chosen first, with its share and the slot's entropy."""
    _, first, chosen = np.unique(codes(answers, "_slot", "_choice"), return_index=True, return_counts=True)
    options = answers.iloc[first]
    slot = options["_slot"].to_numpy()
    share = chosen / np.bincount(slot, chosen)[slot]
    entropy = np.bincount(slot, share * np.log2(1 / share))[slot]
    return options.assign(count=chosen, share=share, entropy=entropy).iloc[np.lexsort((-chosen, slot))]


def _slot_measures(answers: pd.DataFrame) -> SlotMeasures:
    """What the tables average over slots."""
    option = codes(answers, "_slot", "_choice")
    alike = np.bincount(option)[option]
    tallies = {
        "answers": np.ones(len(answers), dtype=np.int8),
        "as_original": answers["_is_original"],
        "type_as_original": answers["type"] == answers["original_type"],
    }
    for kind in _DECISIONS:
        tallies[kind] = answers["type"] == kind
        tallies[f"{kind}_as_original"] = tallies[kind] == (answers["original_type"] == kind)

    def of_option(size: np.ndarray) -> dict[str, np.ndarray]:
        return {"expressions": (size > 0) * 1.0, "agreeing": size * (size - 1.0), "surprise": xlogy(size, size)}

    # These sums are not linear in the answers, so the effect of removing one answer is computed apart.
    whole, one_fewer = of_option(alike), of_option(alike - 1)
    is_first = ~pd.Series(option).duplicated().to_numpy()
    parts = pd.DataFrame(tallies | {key: whole[key] * is_first for key in whole})
    removals = pd.DataFrame(tallies | {key: whole[key] - one_fewer[key] for key in whole})
    return SlotMeasures(answers["_slot"].to_numpy(), parts, _measures, removals)


def _measures(sums: pd.DataFrame) -> pd.DataFrame:
    people = sums["answers"].where(sums["answers"] > 0)
    shares = ["as_original", "type_as_original", *(f"{kind}_as_original" for kind in _DECISIONS)]
    return pd.DataFrame(
        {
            "all_different": sums["expressions"] == people,
            "all_same": sums["expressions"] == 1,
            "pairwise": sums["agreeing"] / np.maximum(people * (people - 1), 1),
            "entropy": ((np.log(people) - sums["surprise"] / people) / np.log(2)).where(sums["expressions"] > 1, 0),
            **{f"same_{kind}": sums[kind] % people == 0 for kind in _DECISIONS},
            **{key: sums[key] / people for key in shares},
        }
    )


def _types(given: pd.Series, expressions: pd.Series) -> pd.Categorical:
    """The given types. Where there is none, as for a typed answer, the words decide."""
    given = pd.Series(recode(given, str.lower))
    if unknown := set(given.cat.categories) - {*TYPES, ""}:
        raise InputError(f"{min(unknown)!r} is no type; use one of {', '.join(TYPES)}")
    types = given.array.set_categories(TYPES)
    if (missing := types.isna()).any():
        guessed = recode(expressions[missing], lambda text: referential_type("" if text == EMPTY else text))
        types[missing] = guessed.set_categories(TYPES)
    return types


def _sentences(findings: Findings, reporter: Reporter) -> list[str]:
    as_original, same_type, pairwise, all_same = (score.estimate for score in findings.scores)
    if not findings.counts.answers:
        return ["There are no answers yet."]
    as_author = (
        f"People chose the author's own expression {in_words(as_original, 'percent', 'of the time')}, "
        f"and one of the same type {same_type.value:.0%} of the time."
    )
    each_other = "No slot has two answers yet, so their agreement with each other is unknown."
    if pairwise.value is not None:
        each_other = (
            f"Two participants chose the same expression {in_words(pairwise, 'percent', 'of the time')}, "
            f"and all agreed at {all_same.value:.0%} of the slots that several answered."
        )
    return [as_author, each_other, reporter.basis("choice")]


def _means(
    name: str,
    answers: pd.DataFrame,
    columns: Sequence[Column],
    measures: SlotMeasures,
    reporter: Reporter,
    reason: str = "no shared slots",
) -> dict[str, Any]:
    texts, slots = answers["_text"].nunique(), answers["_slot"].nunique()
    means = measures.means(answers, [column.key for column in columns], reporter.method, reason)
    return {"group": name, "texts": texts, "slots": slots, "slots_per_text": slots / texts if texts else None, **means}


def _group_size_note(crowds: np.ndarray) -> str:
    if not len(crowds):
        return ""
    if crowds.min() == crowds.max():
        return f"Each slot has {crowds.max():,} participants."
    return (
        f"Slots have {crowds.min():,} to {crowds.max():,} participants. Only pairwise agreement is unaffected by that."
    )


def _alphas(name: str, answers: pd.DataFrame, measures: SlotMeasures, reporter: Reporter) -> dict[str, Any]:
    sample, items = reporter.sample(answers), codes(answers, "_slot")
    return {
        "group": name,
        "texts": size(sample.texts),
        "slots": size(items),
        "answers": len(answers),
        "expression": alpha(sample, items, codes(answers, "_choice"), local_labels=True),
        "type": alpha(sample, items, codes(answers, "type")),
        "pronoun": alpha(sample, items, np.where(answers["type"] == "pronoun", 1, 0)),
        **measures.means(answers, ["entropy"], reporter.method, "no shared slots", highest=np.inf),
    }


def _alpha_table(rows: Sequence[Row], reporter: Reporter, notes: list[str]) -> Table:
    return reporter.table(
        "choice-alpha",
        "Chance-corrected agreement among participants",
        "Krippendorff's alpha is 1 if participants always agree and 0 at chance, and the mean entropy of a slot's "
        "choices is 0 if they all agree.",
        [GROUP, TEXTS, SLOTS, ANSWERS, *_ALPHAS, _ENTROPY],
        rows,
        ["Texts have different names to choose from, so alpha on the expression corrects little for chance.", *notes],
        match="case",
    )


def _entropy_table(answers: pd.DataFrame, measures: SlotMeasures, reporter: Reporter) -> Table:
    sizes = {key: measures.sums[key].to_numpy(dtype=int) for key in ("answers", "expressions")}
    slots = _options_chosen(answers).drop_duplicates("_slot").assign(**sizes)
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
    return reporter.table(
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
