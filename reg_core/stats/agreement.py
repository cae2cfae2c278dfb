"""Agreement on anyone's labels."""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reg_core.report import Column, Estimate, Headline, Report, Table, in_words
from reg_core.stats.analyses.reporting import ANSWERS, GROUP, TEXTS, Analysis, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import coefficients, cohen, numeric_alpha
from reg_core.stats.frames import BREAKDOWNS, breakdown, breakdown_notes, codes, size
from reg_core.stats.labels import read_labels, repeats_note, without_repeats
from reg_core.wording import count, shortened

_MAX_RATERS = 25
_RELIABLE, _TENTATIVE = 0.8, 0.667  # Krippendorff's customary bounds for alpha
_ITEMS = Column("items", "Shared items", "count")
_RATERS = Column("raters", "Raters", "count")
_OBSERVED = Column("observed", "Raw agreement", "percent")
_COHEN = Column("cohen", "Cohen's kappa", "decimal")
_NOMINAL = (Column("fleiss", "Fleiss' kappa", "decimal"), Column("ac1", "Gwet's AC1", "decimal"))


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
    """Agreement from a row per answer: `item`, `rater`, `label`, and perhaps `subdomain` and `role`.

    `group` names the column of the text that an item belongs to, whose answers the intervals then take as dependent.
    `level` is alpha's: nominal, ordinal or interval. An empty label, or one in `missing`, is a missing answer.
    `data` names the data in the tables' signatures.
    """
    answers, notes = read_labels(frame, group, level, missing, BREAKDOWNS)
    answers, repeats = without_repeats(answers, "_item", "rater", "label")
    raters = answers["rater"].nunique()
    analysis = Analysis.of(answers, seed, resamples, data, "text" if group else "item", "rater")

    alpha = Column("alpha", "Krippendorff's alpha" + ("" if level == "nominal" else f" ({level})"), "decimal")
    measures = [_OBSERVED, alpha, *_NOMINAL, *([_COHEN] if raters == 2 else [])]
    rows = [{"group": name, **_measure(part, level, analysis)} for name, part in breakdown(answers)]
    only_alpha = f"Only alpha is {level}: to the other measures, a near miss is a miss." if level != "nominal" else ""
    table = analysis.table(
        "agreement",
        "Agreement on labels",
        "Raw agreement is how often two answers to one item are the same; each coefficient is 1 for perfect agreement "
        "and 0 for what chance would give.",
        [GROUP, *([TEXTS] if group else []), _ITEMS, _RATERS, ANSWERS, *measures],
        rows,
        [only_alpha, "", *breakdown_notes(answers)],
        **({} if level == "nominal" else {"level": level}),
    )
    methods = (
        f"We analysed {count(len(answers), 'label')} by {count(raters, 'rater')} "
        f"on {count(answers['_item'].nunique(), 'item')}.",
        "We report raw agreement (the share of agreeing pairs of answers, averaged over items), Krippendorff's alpha "
        f"for {level} data, Fleiss' kappa and Gwet's AC1, both generalised to unequal numbers of raters, and Cohen's "
        "kappa for pairs of raters on the items that both answered.",
    )
    overall = {column.label: rows[0][column.key] for column in measures}
    figures = [interval_figure("coefficients", "Agreement", "Agreement (1 is perfect)", overall, reference=1)]
    report = analysis.report(
        "Agreement",
        analysis.findings("agreement"),
        Headline(_headline(rows[0], level, analysis), "coefficients"),
        [table, _pairs_table(answers, analysis.by_texts_alone()) if raters > 2 else None],
        methods,
        figures if rows[0]["items"] else [],
        repeated_answers=len(repeats),
        level=level,
    )
    return report.with_note(*filter(None, [*notes, repeats_note(repeats, "rater", "item")]))


def _headline(row: dict[str, Any], level: str, analysis: Analysis) -> list[str]:
    alpha, basis = row["alpha"], analysis.basis("label")
    if not row["items"]:
        return ["No item has answers from two raters, so agreement cannot be measured.", basis]
    raw = f"Two raters gave an item the same label {in_words(row['observed'], 'percent', 'of the time')}"
    if alpha.value is None:
        return [f"{raw}.", "They used one label only, so agreement beyond chance is undefined.", basis]
    if alpha.value >= _RELIABLE:
        verdict = f"which reaches the customary {_RELIABLE} for reliable labels"
    elif alpha.value >= _TENTATIVE:
        verdict = f"which by custom allows only tentative conclusions, as it is under {_RELIABLE}"
    else:
        verdict = f"which is under the customary minimum of {_TENTATIVE}"
    name = "Krippendorff's alpha" if level == "nominal" else f"Krippendorff's {level} alpha"
    return [f"{name} is {in_words(alpha)}, {verdict}.", f"{raw}.", basis]


def _measure(answers: pd.DataFrame, level: str, analysis: Analysis) -> dict[str, Any]:
    sample, items = analysis.sample(answers), codes(answers, "_item")
    raters = answers["rater"].unique().tolist()
    measures = coefficients(sample, items, codes(answers, "label"))
    if level != "nominal":
        measures["alpha"] = numeric_alpha(sample, items, answers["_number"].to_numpy(), level)
    if len(raters) == 2:
        first, second = (_by_item(answers[answers["rater"] == rater]) for rater in sorted(raters))
        measures["cohen"] = _compare(first, second, analysis)["cohen"]
    else:
        measures["cohen"] = Estimate(None, reason="more than two raters")
    if len(raters) < 2:
        measures = dict.fromkeys(measures, Estimate(None, reason="one rater" if raters else "no answers"))
    shared = int(np.count_nonzero(np.bincount(items) > 1))
    return {"texts": size(sample.texts), "items": shared, "raters": len(raters), "answers": len(answers), **measures}


def _pairs_table(answers: pd.DataFrame, analysis: Analysis) -> Table:
    busiest = answers["rater"].value_counts().loc[lambda counts: counts > 0].index
    raters = {rater: _by_item(answers[answers["rater"] == rater]) for rater in sorted(busiest[:_MAX_RATERS])}
    rows = []
    for first, second in combinations(raters, 2):
        if items := len(raters[first].index.intersection(raters[second].index)):
            measures = _compare(raters[first], raters[second], analysis)
            rows.append({"first": first, "second": second, "items": items, **measures})
    return analysis.table(
        "rater-pairs",
        "Agreement between pairs of raters",
        "Each row compares two raters on the items that both answered; pairs that share no item are not listed.",
        [Column("first", "Rater"), Column("second", "Other rater"), _ITEMS, _OBSERVED, _COHEN],
        rows,
        [shortened(len(raters), len(busiest), "raters with the most answers")],
    )


def _by_item(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.assign(label=answers["label"].cat.codes).set_index("_item")[["_text", "label"]]


def _compare(first: pd.DataFrame, second: pd.DataFrame, analysis: Analysis) -> dict[str, Estimate]:
    both = first.join(second["label"].rename("other"), how="inner")
    return cohen(codes(both, "_text"), both["label"].to_numpy(), both["other"].to_numpy(), analysis)
