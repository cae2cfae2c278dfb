"""A model's answers beside people's."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from reg_core.errors import InputError
from reg_core.report import (
    Caution,
    Column,
    Estimate,
    Findings,
    Headline,
    Measure,
    Replacement,
    Report,
    Score,
    Table,
    in_words,
)
from reg_core.stats import alternative_annotator as alt
from reg_core.stats.alternative_annotator import MIN_ITEMS, Closeness
from reg_core.stats.analyses.judgements import read_judgements
from reg_core.stats.analyses.preferences import side_table
from reg_core.stats.analyses.ranking import rank
from reg_core.stats.analyses.reporting import P, Reporter, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.clusters import NOBODY
from reg_core.stats.frames import codes, recode
from reg_core.stats.labels import missing_note, read_labels, repeats_note, without_repeats
from reg_core.stats.means import SystemMeans
from reg_core.wording import count, left_out, listing

SAME_ANSWER = Measure(name="agreement", label="Same answer", scale="share", lowest=0, highest=1)
DISTANCE = Measure(name="agreement", label="Distance", scale="points", lowest=0)

_MOST_UNANSWERED = 0.1  # a judge that gives no answer to more of the items than this replaces nobody
_KINDS = ("human", "model", "")
_RATING = Measure(name="rating", scale="points")
_POOLED = "Each scale of each version counts as an item, though the ratings of one version tend to go together."


class _Answers(NamedTuple):
    """The people's answers to the items that the judge answered too, and the judge's one answer to each."""

    people: pd.DataFrame
    verdicts: pd.DataFrame
    judge: str
    level: str

    @property
    def is_pairwise(self) -> bool:
        return bool(len(self.people)) and bool((self.people["left"] != "").all())


def judge_report(
    frame: pd.DataFrame,
    judge: str,
    *,
    level: str = "nominal",
    epsilon: float = 0.1,
    missing: Collection[str] = (),
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """The rater called `judge` beside the people, from a row per answer: `item`, `rater` and `label`.

    `kind` (human or model) keeps other models apart from the people, and `text` groups the items. With `system`, the
    labels are ratings, perhaps each on a `scale`. With `left` and `right`, a label is the system preferred or "tie",
    and the judge may have a row for each order. A row of the judge's with no label is a question that it refused.
    """
    if not 0 <= epsilon <= 1:
        raise InputError("epsilon must be from 0 to 1; 0.1 is usual for a crowd, and 0.2 for experts")
    judge, group = judge.strip(), "text" if "text" in frame else None
    given, blanks, notes = read_labels(frame, group, level, missing, ["kind", "system", "scale", "left", "right"])
    people, judged = _split(given, blanks, judge)
    is_pairwise = bool(len(given)) and (given["left"] != "").all()
    people, repeats = without_repeats(people, "_item", "rater", "label")
    verdicts, own_repeats = without_repeats(_one_verdict(judged) if is_pairwise else judged, "_item", "rater", "label")
    is_answered = people["_item"].isin(verdicts["_item"])
    refused = people[people["_item"].isin(blanks["_item"][blanks["rater"] == judge]) & ~is_answered]
    answers = _Answers(people[is_answered], verdicts[verdicts["_item"].isin(people["_item"])], judge, level)
    shared = _shared(answers.people)
    reporter = Reporter.of(shared, seed, resamples, data, "text" if group else "item")

    replacement, tested = _replacement(answers, refused, epsilon)
    measure = SAME_ANSWER if level == "nominal" else DISTANCE
    scores = _agreement(answers, reporter)
    findings = reporter.findings(
        "judges", _refusals(replacement), measures=[measure], scores=scores, replacement=replacement
    )

    untested = _shared(people[is_answered | people["_item"].isin(refused["_item"])])["rater"].nunique() - len(tested)
    ranking, order = _ranking_table(answers, reporter)
    tables = [
        _test_table(replacement, untested, epsilon, level, reporter),
        _agreement_table(scores, measure, reporter),
        _people_table(tested, judge, reporter),
        _sides_table(answers, judged, reporter),
        ranking,
        *_tables_by_scale(answers, measure, reporter),
    ]
    axis = measure.title if level == "nominal" else "Distance from the others (less is closer)"
    estimates = {score.name: score.estimate for score in scores[:2]}
    figure = interval_figure("judge-agreement", "Agreement with people", axis, estimates, percent=level == "nominal")
    sentences = [replacement_sentence(replacement), f"{_agreement_sentence(findings)} {order}".strip()]
    headline = Headline([*sentences, reporter.basis("answer") if len(shared) else ""], figure.slug, "judge-test")
    methods = [_method(judge, level, epsilon)]
    report = reporter.report(
        f"{judge} as a judge", findings, headline, tables, methods, [figure] if len(shared) else []
    )
    notes += [
        missing_note(blanks["label"][blanks["rater"] != judge]),
        repeats_note(pd.concat([repeats, own_repeats]), "rater", "item"),
        left_out(
            len(answers.people) - len(shared), "item", "that only one person answered, from agreement and the test"
        ),
        _POOLED if given["scale"].nunique() > 1 else "",
    ]
    return report.with_note(*filter(None, notes))


def replacement_sentence(found: Replacement) -> str:
    judge = found.judge
    if found.unanswered > _MOST_UNANSWERED * found.items:
        refused = f"{found.unanswered:,} of the {count(found.items, 'item')}"
        return f"{judge} cannot replace a participant here: it gave no answer to {refused}."
    if found.winning_rate is None:
        return (
            f"Whether {judge} could replace a participant here cannot be tested, as nobody shares {MIN_ITEMS} items "
            "with it and with another person."
        )
    if found.passing_constant:
        return (
            f"{judge} could replace a participant here by the alternative annotator test, but that says little: a "
            f"judge that always answered “{found.passing_constant}” would pass it too."
        )
    won = round(found.winning_rate * found.people)
    return (
        f"{judge} {'could' if found.passes else 'was not shown to be able to'} replace a participant here: it stands "
        f"in for {won:,} of the {found.people:,} tested, and the alternative annotator test asks for half."
    )


def passes_cell(found: Replacement) -> str:
    return {True: "Yes", False: "No", None: "Not tested"}[found.passes]


def _split(answers: pd.DataFrame, blanks: pd.DataFrame, judge: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    kinds = pd.Series(recode(answers["kind"], str.lower), index=answers.index)
    if len(unknown := answers[~kinds.isin(_KINDS)]):
        raise InputError(f"row {unknown.index[0]}: the kind {unknown['kind'].iloc[0][:40]!r} is not human or model")
    if not (is_judge := answers["rater"] == judge).any() and not (blanks["rater"] == judge).any():
        raters = answers["rater"][kinds == "model"] if (kinds == "model").any() else answers["rater"]
        raise InputError(f"no rater is called {judge!r}; there are {listing(sorted(raters.unique()), 12) or 'none'}")
    return answers[~is_judge & (kinds != "model")], answers[is_judge]


def _one_verdict(judged: pd.DataFrame) -> pd.DataFrame:
    """A row for each pair of passages. A judge that changes its mind with their order has called a tie."""
    wavers = judged.groupby("_item")["label"].transform("nunique") > 1
    return judged.assign(label=judged["label"].astype(object).mask(wavers, "tie")).drop_duplicates("_item")


def _shared(people: pd.DataFrame) -> pd.DataFrame:
    return people[people.groupby("_item")["_item"].transform("size") > 1]


def _closeness(people: pd.DataFrame, verdicts: pd.DataFrame, level: str) -> Closeness:
    items, judged = codes(people, "_item"), verdicts.set_index("_item").loc[people["_item"]]
    if level != "nominal":
        return alt.on_numbers(items, people["_number"].to_numpy(), judged["_number"].to_numpy())
    labels = pd.factorize(np.concatenate([part["label"].to_numpy(dtype=object) for part in (people, judged)]))[0]
    return alt.on_labels(items, *np.split(labels, 2))


def _replacement(answers: _Answers, refused: pd.DataFrame, epsilon: float) -> tuple[Replacement, list[dict[str, Any]]]:
    """The test, and its result for each person. On an item that the judge refused, the person is the closer one."""
    people, lost = _shared(answers.people), _shared(refused)
    person, own = _closeness(people, answers.verdicts, answers.level)
    closeness = Closeness(np.r_[person, np.ones(len(lost))], np.r_[own, np.zeros(len(lost))])
    result = alt.alternative_annotator_test(pd.concat([people["rater"], lost["rater"]]), closeness, epsilon)
    unanswered = refused["_item"].nunique()
    items = len(answers.verdicts) + unanswered
    passes = False if unanswered > _MOST_UNANSWERED * items else result.passes
    replacement = Replacement(
        judge=answers.judge,
        items=items,
        unanswered=unanswered,
        people=len(result.people),
        winning_rate=result.winning_rate,
        advantage=result.advantage,
        passes=passes,
        passing_constant=_passing_constant(people, answers.verdicts, answers.level, epsilon) if passes else "",
    )
    return replacement, result.people


def _passing_constant(people: pd.DataFrame, verdicts: pd.DataFrame, level: str, epsilon: float) -> str:
    """The people's most typical label, if a judge that gave it to every item would pass. It can where they disagree."""
    if level == "nominal":
        constant = verdicts.assign(label=people["label"].mode().iloc[0])
    else:
        typical = people.iloc[np.abs(people["_number"].to_numpy() - people["_number"].mean()).argmin()]
        constant = verdicts.assign(label=typical["label"], _number=typical["_number"])
    result = alt.alternative_annotator_test(people["rater"], _closeness(people, constant, level), epsilon)
    return str(constant["label"].iloc[0]) if result.passes else ""


def _refusals(found: Replacement) -> Iterator[Caution]:
    if found.unanswered:
        text = (
            f"The test counts each item without an answer from {found.judge} against it ({found.unanswered:,} of "
            f"{found.items:,}). Its other figures are on the items that it answered."
        )
        yield Caution(kind="incomplete", text=text)


def _agreement(answers: _Answers, reporter: Reporter) -> list[Score]:
    """The judge with people, people with each other, and the difference."""
    people, is_nominal = _shared(answers.people), answers.level == "nominal"
    closeness, sample = _closeness(people, answers.verdicts, answers.level), reporter.sample(people)
    items, sign = codes(people, "_item"), 1 if is_nominal else -1
    own, theirs = sign * closeness.judge, sign * closeness.person
    # A person sways the judge's figure through the other answers to the item, and the people's through their own too.
    others = np.bincount(items, own)[items] - (np.bincount(items)[items] - 1) * own

    def mean(between: str, values: Floats, swayed: Floats, lowest: float) -> Score:
        def influences() -> tuple[Floats, Floats]:
            return (values - values.mean()) / len(values), (swayed - swayed.mean()) / len(values)

        draws = sample.ratios(np.bincount(sample.texts, values), np.bincount(sample.texts))
        estimate = sample.interval(
            draws.estimate(reason="no shared items"), influences, lowest, 1 if is_nominal else np.inf
        )
        return Score(measure=SAME_ANSWER.name, levels={"between": between}, estimate=estimate, n=len(values))

    return [
        mean(f"{answers.judge} with people", own, others, 0),
        mean("People with each other", theirs, 2 * theirs, 0),
        mean("Difference", own - theirs, others - 2 * theirs, -np.inf),
    ]


def _agreement_sentence(findings: Findings) -> str:
    judge, people = (score.estimate for score in findings.scores[:2])
    if judge.value is None:
        return "No item has answers from it and from two people."
    if findings.measures[0].scale == "share":
        own = in_words(judge, "percent", "of the time")
        return f"It gives a person's answer {own}, where two people agree {people.value:.0%} of the time."
    return f"Its distance from people's answers is {in_words(judge)}, and theirs from each other {people.value:.2f}."


def _method(judge: str, level: str, epsilon: float) -> str:
    score = "agreement" if level == "nominal" else "root mean squared error"
    return (
        f"{judge} was compared with the people by the alternative annotator test (Calderon, Reichart and Dror 2025), "
        f"scored by {score}, with epsilon {epsilon:g}, the Benjamini-Yekutieli correction at 0.05, and at least "
        f"{MIN_ITEMS} items a person and two people an item."
    )


def _test_table(found: Replacement, left: int, epsilon: float, level: str, reporter: Reporter) -> Table:
    untested = Estimate(None, reason="too few items a person")
    row: dict[str, Any] = {
        "judge": found.judge,
        "people": found.people,
        "winning_rate": untested if found.winning_rate is None else found.winning_rate,
        "advantage": untested if found.advantage is None else found.advantage,
        "passes": passes_cell(found),
    }
    rates = [Column("winning_rate", "Winning rate", "decimal", 2), Column("advantage", "Advantage", "decimal")]
    return reporter.table(
        "judge-test",
        "Alternative annotator test",
        "The winning rate is the share of people that the judge can stand in for, and 0.5 passes. The advantage is the "
        "chance that the judge is at least as close to the other people as a person is.",
        [Column("judge", "Judge"), Column("people", "People tested", "count"), *rates, Column("passes", "Passes")],
        [row],
        [left_out(left, "participant", f"with fewer than {MIN_ITEMS} shared items")],
        epsilon=epsilon,
        level=level,
    )


def _agreement_table(scores: list[Score], measure: Measure, reporter: Reporter) -> Table:
    how = (
        "the share of them with the same answer"
        if measure is SAME_ANSWER
        else "the root mean squared distance from them"
    )
    return reporter.table(
        "judge-agreement",
        "Agreement with people",
        f"Each person's answer, and the judge's in its place, is set against the other people on that item: {how}.",
        [Column("who", "Between"), measure.column],
        ({"who": score.name, measure.name: score.estimate} for score in scores),
    )


def _people_table(tested: list[dict[str, Any]], judge: str, reporter: Reporter) -> Table | None:
    if not tested:
        return None
    sizes = [Column("rater", "Person"), Column("items", "Items", "count"), Column("advantage", "Advantage", "decimal")]
    return reporter.table(
        "judge-people",
        "The test, person by person",
        f"A corrected p of 0.05 or less says that {judge} can stand in for that person.",
        [*sizes, P, Column("p_corrected", "Corrected p", "p")],
        tested,
    )


def _sides_table(answers: _Answers, judged: pd.DataFrame, reporter: Reporter) -> Table | None:
    if not answers.is_pairwise:
        return None
    by_item = judged.assign(_left=codes(judged, "left")).groupby("_item")[["_left", "label"]].nunique()
    both = by_item[by_item["_left"] > 1]
    changed = (
        f"{answers.judge} saw {len(both):,} of the pairs in both orders, and changed its answer on "
        f"{(both['label'] > 1).sum():,} of them. In the other tables those count as ties."
    )
    groups = {"People": _judgements(answers.people), answers.judge: _judgements(judged).assign(_person=NOBODY)}
    return side_table(groups, [changed if len(both) else ""], reporter, "judge-side-bias")


def _ranking_table(answers: _Answers, reporter: Reporter) -> tuple[Table | None, str]:
    """Each system's score from the people and from the judge on the same items, and a sentence on the two orders."""
    are_ratings = answers.level != "nominal" and len(answers.people) and (answers.people["system"] != "").all()
    if not (answers.is_pairwise or are_ratings):
        return None, ""

    def estimates(rows: pd.DataFrame, of: Reporter) -> dict[str, Estimate]:
        if answers.is_pairwise:
            return {score.name: score.estimate for score in rank(_judgements(rows), "half", of.method)[0]}
        return {each.name: each.estimate for each in SystemMeans(rows, rows["_number"].to_numpy(), _RATING).scores()}

    by_people = estimates(answers.people, reporter)
    by_judge = estimates(answers.verdicts.assign(_person=NOBODY), reporter.by_texts_alone())
    both = [(score.value, by_judge.get(name, Estimate(None)).value) for name, score in by_people.items()]
    sentence = _order_sentence(np.array(both, dtype=float).round(9))
    what = "Bradley-Terry score, with a tie as half a win," if answers.is_pairwise else "mean rating"
    table = reporter.table(
        "judge-ranking",
        "Ranking of systems",
        f"Each system's {what} by the people and by the judge. The people's best comes first.",
        [
            Column("name", "System"),
            Column("people", "People", "decimal", 2),
            Column("judge", answers.judge, "decimal", 2),
        ],
        ({"name": name, "people": score, "judge": by_judge.get(name)} for name, score in by_people.items()),
        [sentence, "The judge's intervals allow for differences between texts alone."],
    )
    return table, sentence


def _order_sentence(scores: Floats) -> str:
    """`scores` is systems × (people, judge)."""
    if len(scores) < 2 or np.isnan(scores).any() or not np.ptp(scores[:, 0]):
        return ""
    if not np.ptp(scores[:, 1]):
        return "It gives every system the same score."
    if (tau := kendalltau(*scores.T).statistic) > 1 - 1e-9:
        return f"It ranks the {len(scores)} systems as people do."
    return f"It ranks the {len(scores)} systems differently from people (Kendall's tau {tau:z.2f})."


def _judgements(answers: pd.DataFrame) -> pd.DataFrame:
    sides = answers[["left", "right"]]
    return read_judgements(
        sides.assign(winner=answers["label"], text=answers["_text"], participant=answers["rater"])
    ).rows


def _tables_by_scale(answers: _Answers, measure: Measure, reporter: Reporter) -> Iterator[Table]:
    scales = answers.people["scale"].unique()
    for place, scale in enumerate(scales if len(scales) > 1 else (), 1):
        people, verdicts = (rows[rows["scale"] == scale] for rows in (answers.people, answers.verdicts))
        own = answers._replace(people=people, verdicts=verdicts)
        suffix = scale.lower() if re.fullmatch("[A-Za-z]{1,12}", scale) else place
        tables = (_agreement_table(_agreement(own, reporter), measure, reporter), _ranking_table(own, reporter)[0])
        yield from (replace(one, slug=f"{one.slug}-{suffix}", title=f"{one.title}: {scale}") for one in tables if one)
