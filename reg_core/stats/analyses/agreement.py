"""Agreement on anyone's labels."""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reg_core.report import Agreement, Column, Estimate, Findings, Headline, Measure, Report, Score, Table, in_words
from reg_core.stats.analyses.reporting import (
    ANSWERS,
    BREAKDOWNS,
    GROUP,
    TEXTS,
    Reporter,
    breakdown,
    breakdown_notes,
    interval_figure,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import coefficients, cohen, numeric_alpha
from reg_core.stats.frames import codes, recode, size
from reg_core.stats.inference import Sample
from reg_core.stats.labels import missing_note, read_labels, repeats_note, without_repeats
from reg_core.wording import count, listing, shortened

_MAX_RATERS = 25
_RELIABLE, _TENTATIVE = 0.8, 0.667  # Krippendorff's customary bounds for alpha
_ITEMS = Column("items", "Shared items", "count")
_RATERS = Column("raters", "Raters", "count")
_OBSERVED = Measure(name="observed", label="Raw agreement", scale="share", lowest=0, highest=1)
_COHEN = Measure(name="cohen", label="Cohen's kappa", scale="coefficient")
_FLEISS = Measure(name="fleiss", label="Fleiss' kappa", scale="coefficient")
_AC1 = Measure(name="ac1", label="Gwet's AC1", scale="coefficient")


def agreement_report(
    frame: pd.DataFrame,
    group: str | None = None,
    *,
    level: str = "nominal",
    missing: Collection[str] = (),
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """Agreement from a row per answer: `item`, `rater`, `label`, and perhaps `subdomain`, `role` and `kind`.

    `group` names the column of the text that an item belongs to, whose answers the intervals then take as dependent.
    `level` is alpha's: nominal, ordinal or interval. An empty label, or one in `missing`, is a missing answer.
    Raters whose `kind` is model are never pooled with people. `data` names the data in the tables' signatures.
    """
    frame, on_models = _without_models(frame)
    answers, blanks, notes = read_labels(frame, group, level, missing, BREAKDOWNS)
    notes = [missing_note(blanks["label"]), *notes, on_models]
    answers, repeats = without_repeats(answers, "_item", "rater", "label")
    raters = answers["rater"].nunique()
    reporter = Reporter.of(answers, seed, resamples, data, "text" if group else "item", "rater")

    label = "Krippendorff's alpha" if level == "nominal" else f"Krippendorff's {level} alpha"
    alpha = Measure(name="alpha", label=label, scale="coefficient")
    measures = [_OBSERVED, alpha, _FLEISS, _AC1, *([_COHEN] if raters == 2 else [])]
    rows = [{"group": name, **_measure(part, level, reporter)} for name, part in breakdown(answers)]
    findings = reporter.findings(
        "agreement",
        measures=measures,
        scores=[
            Score(measure=each.name, estimate=rows[0][each.name]) for each in (_OBSERVED, alpha, _FLEISS, _AC1, _COHEN)
        ],
        agreement=[
            Agreement(measure="label", coefficient=alpha.title, estimate=rows[0]["alpha"], items=rows[0]["items"])
        ],
    )
    only_alpha = f"Only alpha is {level}: to the other measures, a near miss is a miss." if level != "nominal" else ""
    table = reporter.table(
        "agreement",
        "Agreement on labels",
        "Raw agreement is how often two answers to one item are the same; each coefficient is 1 for perfect agreement "
        "and 0 for what chance would give.",
        [GROUP, *([TEXTS] if group else []), _ITEMS, _RATERS, ANSWERS, *(each.column for each in measures)],
        rows,
        [only_alpha, *breakdown_notes(answers)],
        **({} if level == "nominal" else {"level": level}),
    )
    methods = (
        f"We analysed {count(len(answers), 'label')} by {count(raters, 'rater')} "
        f"on {count(answers['_item'].nunique(), 'item')}.",
        "We report raw agreement (the share of agreeing pairs of answers, averaged over items), Krippendorff's alpha "
        f"for {level} data, Fleiss' kappa and Gwet's AC1, both generalised to unequal numbers of raters, and Cohen's "
        "kappa for pairs of raters on the items that both answered.",
    )
    overall = {each.title: findings.estimate(each.name) for each in measures}
    figures = [interval_figure("coefficients", "Agreement", "Agreement (1 is perfect)", overall, reference=1)]
    report = reporter.report(
        "Agreement",
        findings,
        Headline(_sentences(findings, reporter), "coefficients"),
        [table, _pairs_table(answers, reporter.by_texts_alone()) if raters > 2 else None],
        methods,
        figures if rows[0]["items"] else [],
        repeated_answers=len(repeats),
        level=level,
    )
    return report.with_note(*filter(None, [*notes, repeats_note(repeats, "rater", "item")]))


def _without_models(frame: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if "kind" not in frame or "rater" not in frame:
        return frame, ""
    is_model = recode(frame["kind"], lambda kind: str(kind).strip().lower()) == "model"
    if not is_model.any() or is_model.all():
        return frame, "Every rater is a model." if is_model.any() else ""
    models = sorted(map(str, frame["rater"][is_model].unique()))
    note = f"Left out as models: {listing(models)}. The analysis of judges sets a model beside the people."
    return frame[~is_model], note


def _sentences(findings: Findings, reporter: Reporter) -> list[str]:
    quoted, basis = findings.agreement[0], reporter.basis("label")
    alpha = quoted.estimate
    if not quoted.items:
        return ["No item has answers from two raters, so agreement cannot be measured.", basis]
    raw = f"Two raters gave an item the same label {in_words(findings.estimate('observed'), 'percent', 'of the time')}"
    if alpha.value is None:
        return [f"{raw}.", "They used one label only, so agreement beyond chance is undefined.", basis]
    if alpha.value >= _RELIABLE:
        verdict = f"which reaches the customary {_RELIABLE} for reliable labels"
    elif alpha.value >= _TENTATIVE:
        verdict = f"which by custom allows only tentative conclusions, as it is under {_RELIABLE}"
    else:
        verdict = f"which is under the customary minimum of {_TENTATIVE}"
    return [f"{quoted.coefficient} is {in_words(alpha)}, {verdict}.", f"{raw}.", basis]


def _measure(answers: pd.DataFrame, level: str, reporter: Reporter) -> dict[str, Any]:
    sample, items = reporter.sample(answers), codes(answers, "_item")
    raters = answers["rater"].unique().tolist()
    measures = coefficients(sample, items, codes(answers, "label"))
    if level != "nominal":
        measures["alpha"] = numeric_alpha(sample, items, answers["_number"].to_numpy(), level)
    if len(raters) == 2:
        first, second = (_by_item(answers[answers["rater"] == rater]) for rater in sorted(raters))
        measures["cohen"] = _compare(first, second, reporter)["cohen"]
    else:
        measures["cohen"] = Estimate(None, reason="more than two raters")
    if len(raters) < 2:
        measures = dict.fromkeys(measures, Estimate(None, reason="one rater" if raters else "no answers"))
    shared = int(np.count_nonzero(np.bincount(items) > 1))
    return {"texts": size(sample.texts), "items": shared, "raters": len(raters), "answers": len(answers), **measures}


def _pairs_table(answers: pd.DataFrame, reporter: Reporter) -> Table:
    busiest = answers["rater"].value_counts().loc[lambda counts: counts > 0].index
    raters = {rater: _by_item(answers[answers["rater"] == rater]) for rater in sorted(busiest[:_MAX_RATERS])}
    rows = []
    for first, second in combinations(raters, 2):
        if items := len(raters[first].index.intersection(raters[second].index)):
            measures = _compare(raters[first], raters[second], reporter)
            rows.append({"first": first, "second": second, "items": items, **measures})
    return reporter.table(
        "rater-pairs",
        "Agreement between pairs of raters",
        "Each row compares two raters on the items that both answered; pairs that share no item are not listed.",
        [Column("first", "Rater"), Column("second", "Other rater"), _ITEMS, _OBSERVED.column, _COHEN.column],
        rows,
        [shortened(len(raters), len(busiest), "raters with the most answers")],
    )


def _by_item(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.assign(label=answers["label"].cat.codes).set_index("_item")[["_text", "label"]]


def _compare(first: pd.DataFrame, second: pd.DataFrame, reporter: Reporter) -> dict[str, Estimate]:
    both = first.join(second["label"].rename("other"), how="inner")
    return cohen(Sample(both["_text"], method=reporter.method), both["label"].to_numpy(), both["other"].to_numpy())
