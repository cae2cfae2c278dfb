"""A model's answers beside people's."""

import re
from collections.abc import Collection
from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import Column, Estimate, Headline, Report, Table, in_words
from reg_core.stats.analyses.reporting import Analysis, P, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.frames import codes, recode
from reg_core.stats.judges import alternative, systems
from reg_core.stats.judges.alternative import MIN_ITEMS, Closeness, Result
from reg_core.stats.labels import read_labels, repeats_note, without_repeats
from reg_core.wording import left_out, listing

EPSILON = 0.1  # what the test's authors advise where the people are crowd workers
_KINDS = ("human", "model", "")


def judge_report(
    frame: pd.DataFrame,
    judge: str,
    *,
    level: str = "nominal",
    epsilon: float = EPSILON,
    missing: Collection[str] = (),
    about: str = "",
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """The rater called `judge` beside the people, from a row per answer: `item`, `rater` and `label`.

    `kind` (human or model) keeps other models apart from the people, and `text` groups the items. With `system`, the
    labels are ratings. With `left` and `right`, a label is the system preferred or "tie", and the judge may have a row
    for each order. `about` goes into every title and slug, so that several such reports can be added up.
    """
    if not 0 <= epsilon <= 1:
        raise InputError("epsilon must be from 0 to 1; 0.1 is usual for a crowd, and 0.2 for experts")
    group = "text" if "text" in frame else None
    answers, notes = read_labels(frame, group, level, missing, ["kind", "system", "left", "right"])
    people, judged = _split(answers, judge.strip())
    is_pairwise = bool(len(people)) and (answers["left"] != "").all()
    verdicts = systems.one_verdict(judged) if is_pairwise else judged
    (people, repeats), (verdicts, own_repeats) = (
        without_repeats(x, "_item", "rater", "label") for x in (people, verdicts)
    )
    people, verdicts = (
        people[people["_item"].isin(verdicts["_item"])],
        verdicts[verdicts["_item"].isin(people["_item"])],
    )
    shared = people[people.groupby("_item")["_item"].transform("size") > 1]
    unit = "text" if group else "item"
    analysis = Analysis.of(shared, seed, resamples, data, unit)

    closeness = _closeness(shared, verdicts, level)
    result = alternative.alternative_annotator_test(shared["rater"], closeness, epsilon)
    agreement = _agreement_table(shared, closeness, judge, level, analysis)
    tables = [_test_table(result, judge, shared["rater"].nunique(), epsilon, level, analysis), agreement]
    tables += [_people_table(result, judge, analysis)] if result.people else []
    order = ""
    if is_pairwise and len(people):
        tables.append(systems.sides_table(people, judged, judge, analysis))
    if len(people) and (is_pairwise or (level != "nominal" and (answers["system"] != "").all())):
        ranking, order = systems.ranking_table(people, verdicts, judge, analysis)
        tables.append(ranking)
    estimates = {str(row["who"]): row["agreement"] for row in agreement.rows[:2]}
    axis = "Same answer" if level == "nominal" else "Distance from the others (less is closer)"
    figure = interval_figure("agreement", "Agreement with people", axis, estimates, percent=level == "nominal")
    constant = _passing_constant(shared, verdicts, level, epsilon) if result.passes else ""
    sentences = [_verdict(result, judge, constant), f"{_agreement_sentence(agreement, level)} {order}".strip()]
    headline = Headline([*sentences, analysis.basis("answer") if len(shared) else ""])
    methods = [_method(judge, level, epsilon)]
    report = analysis.report(
        f"{judge} as a judge", analysis.findings("judges"), headline, tables, methods, [figure] if len(shared) else []
    )
    notes += [repeats_note(pd.concat([repeats, own_repeats]), "rater", "item")]
    notes += [left_out(len(people) - len(shared), "item", "that only one person answered, from agreement and the test")]
    return _named(report, about).with_note(*filter(None, notes))


def _split(answers: pd.DataFrame, judge: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    kinds = pd.Series(recode(answers["kind"], str.lower), index=answers.index)
    if len(unknown := answers[~kinds.isin(_KINDS)]):
        raise InputError(f"row {unknown.index[0]}: the kind {unknown['kind'].iloc[0][:40]!r} is not human or model")
    if not (is_judge := answers["rater"] == judge).any():
        raters = answers["rater"][kinds == "model"] if (kinds == "model").any() else answers["rater"]
        raise InputError(f"no rater is called {judge!r}; there are {listing(sorted(raters.unique()), 12) or 'none'}")
    return answers[~is_judge & (kinds != "model")], answers[is_judge]


def _closeness(people: pd.DataFrame, verdicts: pd.DataFrame, level: str) -> Closeness:
    items, judged = codes(people, "_item"), verdicts.set_index("_item").loc[people["_item"]]
    if level != "nominal":
        return alternative.on_numbers(items, people["_number"].to_numpy(), judged["_number"].to_numpy())
    labels = pd.factorize(np.concatenate([part["label"].to_numpy(dtype=object) for part in (people, judged)]))[0]
    return alternative.on_labels(items, *np.split(labels, 2))


def _passing_constant(people: pd.DataFrame, verdicts: pd.DataFrame, level: str, epsilon: float) -> str:
    """The people's most typical label, if a judge that gave it to every item would pass. It can where they disagree."""
    if level == "nominal":
        constant = verdicts.assign(label=people["label"].mode().iloc[0])
    else:
        typical = people.iloc[np.abs(people["_number"].to_numpy() - people["_number"].mean()).argmin()]
        constant = verdicts.assign(label=typical["label"], _number=typical["_number"])
    result = alternative.alternative_annotator_test(people["rater"], _closeness(people, constant, level), epsilon)
    return str(constant["label"].iloc[0]) if result.passes else ""


def _verdict(result: Result, judge: str, passing_constant: str) -> str:
    if result.winning_rate is None:
        return (
            f"Whether {judge} could replace a participant here cannot be tested, as nobody shares {MIN_ITEMS} items "
            "with it and with another person."
        )
    if passing_constant:
        return (
            f"{judge} could replace a participant here by the alternative annotator test, but that says little: a "
            f"judge that always answered “{passing_constant}” would pass it too."
        )
    won = round(result.winning_rate * len(result.people))
    return (
        f"{judge} {'could' if result.passes else 'was not shown to be able to'} replace a participant here: it stands "
        f"in for {won:,} of the {len(result.people):,} tested, and the alternative annotator test asks for half."
    )


def _agreement_sentence(table: Table, level: str) -> str:
    judge, people = (row["agreement"] for row in table.rows[:2])
    if not isinstance(judge, Estimate) or not isinstance(people, Estimate) or judge.value is None:
        return "No item has answers from it and from two people."
    if level == "nominal":
        own = in_words(judge, "percent", "of the time")
        return f"It gives a person's answer {own}, where two people agree {people.value:.0%} of the time."
    return f"Its distance from people's answers is {in_words(judge)}, and theirs from each other {people.value:.2f}."


def _agreement_table(people: pd.DataFrame, closeness: Closeness, judge: str, level: str, analysis: Analysis) -> Table:
    sample, is_nominal = analysis.sample(people), level == "nominal"
    items, sign = codes(people, "_item"), 1 if is_nominal else -1
    own, theirs = sign * closeness.judge, sign * closeness.person
    # A person sways the judge's figure through the other answers to the item, and the people's through their own too.
    others = np.bincount(items, own)[items] - (np.bincount(items)[items] - 1) * own

    def mean(values: Floats, swayed: Floats, lowest: float) -> Estimate:
        draws = sample.ratios(np.bincount(sample.texts, values), np.bincount(sample.texts))

        def influences() -> tuple[Floats, Floats]:
            return (values - values.mean()) / len(values), (swayed - swayed.mean()) / len(values)

        return sample.interval(
            draws.estimate(reason="no shared items"), influences, lowest, 1 if is_nominal else np.inf
        )

    rows: list[dict[str, Any]] = [
        {"who": f"{judge} with people", "agreement": mean(own, others, 0)},
        {"who": "People with each other", "agreement": mean(theirs, 2 * theirs, 0)},
        {"who": "Difference", "agreement": mean(own - theirs, others - 2 * theirs, -np.inf)},
    ]
    column = Column("agreement", "Same answer", "percent") if is_nominal else Column("agreement", "Distance", "decimal")
    how = "the share of them with the same answer" if is_nominal else "the root mean squared distance from them"
    return analysis.table(
        "agreement",
        "Agreement with people",
        f"Each person's answer, and the judge's in its place, is set against the other people on that item: {how}.",
        [Column("who", "Between"), column],
        rows,
        [""],
    )


def _test_table(result: Result, judge: str, people: int, epsilon: float, level: str, analysis: Analysis) -> Table:
    untested = Estimate(None, reason="too few items a person")
    row: dict[str, Any] = {
        "judge": judge,
        "people": len(result.people),
        "winning_rate": untested if result.winning_rate is None else result.winning_rate,
        "advantage": untested if result.advantage is None else result.advantage,
        "passes": {True: "Yes", False: "No", None: "Not tested"}[result.passes],
    }
    rates = [Column("winning_rate", "Winning rate", "decimal", 2), Column("advantage", "Advantage", "decimal")]
    return analysis.table(
        "test",
        "Alternative annotator test",
        "The winning rate is the share of people that the judge can stand in for, and 0.5 passes. The advantage is the "
        "chance that the judge is at least as close to the other people as a person is.",
        [Column("judge", "Judge"), Column("people", "People tested", "count"), *rates, Column("passes", "Passes")],
        [row],
        [left_out(people - len(result.people), "participant", f"with fewer than {MIN_ITEMS} shared items")],
        epsilon=epsilon,
        level=level,
    )


def _people_table(result: Result, judge: str, analysis: Analysis) -> Table:
    sizes = [Column("rater", "Person"), Column("items", "Items", "count"), Column("advantage", "Advantage", "decimal")]
    return analysis.table(
        "people",
        "The test, person by person",
        f"A corrected p of 0.05 or less says that {judge} can stand in for that person.",
        [*sizes, P, Column("p_corrected", "Corrected p", "p")],
        result.people,
    )


def _method(judge: str, level: str, epsilon: float) -> str:
    score = "agreement" if level == "nominal" else "root mean squared error"
    return (
        f"{judge} was compared with the people by the alternative annotator test (Calderon, Reichart and Dror 2025), "
        f"scored by {score}, with epsilon {epsilon:g}, the Benjamini-Yekutieli correction at 0.05, and at least "
        f"{MIN_ITEMS} items a person and two people an item."
    )


def _named(report: Report, about: str) -> Report:
    """Give the report's tables and figures unique slugs, so that it can be added to other reports."""
    suffix = f"-{about.lower()}" if re.fullmatch("[A-Za-z0-9]{1,12}", about) else ""
    if about and not suffix:
        suffix = f"-{sha256(about.encode()).hexdigest()[:8]}"

    def named(part: Any) -> Any:
        return replace(part, slug=f"judge-{part.slug}{suffix}", title=f"{part.title}: {about}" if about else part.title)

    tables, figures = [*map(named, report.tables)], [*map(named, report.figures)]
    headline = replace(report.headline, figure=f"judge-agreement{suffix}", table=tables[0].slug)
    return replace(report, tables=tables, figures=figures, headline=headline)
