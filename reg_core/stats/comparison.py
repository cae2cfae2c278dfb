"""A study beside its repeat: each score in both, CV*, and whether the ranking and the differences held."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from reg_core.errors import InputError
from reg_core.report import Cell, Column, Estimate, Figure, Headline, Report, Series, Table, in_words, signature
from reg_core.report.table import Style
from reg_core.stats.analyses.reporting import MAX_LEAD_ROWS, is_significant

_METHODS = (
    "The two studies were compared by CV*, the coefficient of variation corrected for small samples (Belz, Popović and "
    "Mille 2022), with rating scales shifted to start at 0.",
    "A difference between two systems was taken to hold if it was significant in the same direction in both studies, "
    "after Holm's correction.",
)
_UNTESTED = "Not tested in the second"
# What a study without systems found: by the slug of a table, the columns of its first row.
_OVERALL = {
    "with-corpus": ("as_original", "type_as_original"),
    "among-participants": ("pairwise",),
    "forms": ("name", "pronoun", "description", "demonstrative", "empty", "entropy"),
}


class _Findings(NamedTuple):
    """Scores are by measure and system, and differences by measure, winner and loser."""

    kind: str
    style: Style
    scores: dict[tuple[str, str], Estimate]
    differences: dict[tuple[str, str, str], Cell]  # Holm's p
    lowest: dict[str, float]  # where a measure's scale starts, if not at 0


def cv_star(values: Sequence[float]) -> float | None:
    """In percent, for two or more values on a scale that starts at 0. Their mean has to be positive."""
    if (n := len(values)) < 2 or (mean := fmean(values)) <= 0:
        return None
    c4 = math.sqrt(2 / (n - 1)) * math.exp(math.lgamma(n / 2) - math.lgamma((n - 1) / 2))
    return (1 + 1 / (4 * n)) * 100 * stdev(values) / (c4 * mean)


def comparison_report(original: Report, copy: Report, names: tuple[str, str] = ("Original", "Copy")) -> Report:
    """From the reports of two studies of one kind. `names` are what the tables call them."""
    first, second = _findings(original), _findings(copy)
    if first.kind != second.kind:
        raise InputError("the two studies are of different kinds, so their results cannot be compared")
    if not (shared := [key for key in first.scores if key in second.scores]):
        raise InputError("the two studies have no score in common; both need answers, on the same systems and scales")
    scores = [_score_row(key, shared, first, second) for key in shared]
    differences = _difference_rows(first, second)
    has_systems = first.kind != "slots"
    signed = signature(original=names[0], copy=names[1], n=len(shared))
    tables = [_scores_table(scores, names, first.style, has_systems, signed)]
    if differences:
        tables.append(_differences_table(differences, names, signed))
    headline = Headline(_headline(scores, differences, names, first.style, has_systems), "both-studies")
    methods = _METHODS if has_systems else _METHODS[:1]
    figure = _figure(scores, names, first.style, has_systems)
    return Report(f"{names[0]} and {names[1]}", tables, [figure], methods, {"studies": names}, headline)


def _findings(report: Report) -> _Findings:
    rows: dict[str, Sequence[Any]] = {table.slug: table.rows for table in report.tables}
    pairs = rows.get("pairs", ())
    if "means" in rows:
        scores = {(row["scale"], row["name"]): row["mean"] for row in rows["means"]}
        gaps = {(pair["scale"], pair["first"], pair["second"]): pair["p_holm"] for pair in pairs}
        return _Findings("rating", "decimal", scores, gaps, report.settings["lowest_ratings"])
    if "identification" in rows:
        scores = {("Identified", row["name"]): row["correct"] for row in rows["identification"]}
        gaps = {("Identified", pair["first"], pair["second"]): pair["p_holm"] for pair in pairs}
        return _Findings("identification", "percent", scores, gaps, {})
    if "ranking" in rows:
        # A Bradley-Terry score has no true zero, which CV* needs.
        judged = (row for row in rows["ranking"] if row["judgements"])
        measure = "Share of wins"
        scores = {(measure, r["name"]): Estimate((r["wins"] + r["ties"] / 2) / r["judgements"]) for r in judged}
        orders = ((("first", "second") if pair["wins"] >= pair["losses"] else ("second", "first")) for pair in pairs)
        gaps = {(measure, pair[a], pair[b]): pair["p_holm"] for pair, (a, b) in zip(pairs, orders, strict=True)}
        return _Findings("preference", "percent", scores, gaps, {})
    scores = {
        (f"{column.label} (share)" if column.style == "percent" else column.label, ""): cell
        for table in report.tables
        for column in table.columns
        if column.key in _OVERALL.get(table.slug, ()) and (cell := rows[table.slug][0][column.key]).value is not None
    }
    return _Findings("slots", "decimal", scores, {}, {})


def _score_row(key: tuple[str, str], shared: list[tuple[str, str]], *studies: _Findings) -> dict[str, Any]:
    measure, system = key
    values = [{other: study.scores[other].value or 0 for other in shared if other[0] == measure} for study in studies]
    ranks = [1 + sum(value > own[key] + 1e-9 for value in own.values()) for own in values]
    lowest = min(study.lowest.get(measure, 0) for study in studies)
    variation = cv_star([own[key] - lowest for own in values])
    return {
        "measure": measure,
        "name": system,
        "original": studies[0].scores[key],
        "copy": studies[1].scores[key],
        "cv_star": Estimate(None, reason="both are 0") if variation is None else variation,
        "original_rank": ranks[0],
        "copy_rank": ranks[1],
    }


def _difference_rows(first: _Findings, second: _Findings) -> list[dict[str, Any]]:
    rows = []
    for (measure, ahead, behind), p in first.differences.items():
        is_same_way = (measure, ahead, behind) in second.differences
        is_repeated = is_same_way or (measure, behind, ahead) in second.differences
        again = second.differences.get((measure, ahead, behind) if is_same_way else (measure, behind, ahead))
        if not (is_repeated or is_significant(p)):
            continue
        if not isinstance(again, float):
            result = _UNTESTED
        elif not is_significant(p):
            result = "Significant in the second only" if is_significant(again) else "Significant in neither"
        elif is_significant(again):
            result = "Held" if is_same_way else "Reversed"
        else:
            result = "Did not hold"
        direction = ("Same" if is_same_way else "Opposite") if is_repeated else ""
        cells = {"original": p, "copy": again, "direction": direction, "result": result}
        rows.append({"measure": measure, "first": ahead, "second": behind, **cells})
    return sorted(rows, key=lambda row: not is_significant(row["original"]))


def _headline(
    scores: list[dict[str, Any]],
    differences: list[dict[str, Any]],
    names: tuple[str, str],
    style: Style,
    has_systems: bool,
) -> list[str]:
    variations = [row["cv_star"] for row in scores if isinstance(row["cv_star"], float)]
    closeness = ""
    if len(variations) == 1:
        closeness = f"Between the two studies, CV* is {variations[0]:.1f}, where 0 means the same score."
    elif variations:
        closeness = (
            f"Between the two studies, a score's CV* is {fmean(variations):.1f} on average and {max(variations):.1f} "
            "at most, where 0 means the same score."
        )
    if not has_systems or len({row["name"] for row in scores}) < 2:
        return [_largest_change(scores, names, style), closeness]
    measures = {row["measure"] for row in scores}
    changed = {row["measure"] for row in scores if row["original_rank"] != row["copy_rank"]}
    where = f" on {len(changed)} of the {len(measures)} scales" if len(measures) > 1 and changed else ""
    ranking = f"{names[1]} ranks the systems {'differently from' if changed else 'in the same order as'} {names[0]}"
    return [f"{ranking}{where}.", _what_held(differences, names[0]), closeness]


def _largest_change(scores: list[dict[str, Any]], names: tuple[str, str], style: Style) -> str:
    row = max(scores, key=lambda row: abs(row["original"].value - row["copy"].value))
    before, after = (in_words(Estimate(row[key].value), style) for key in ("original", "copy"))
    subject = f"“{row['measure']}” changed most: it" if len(scores) > 1 and before != after else f"“{row['measure']}”"
    return f"{subject} is {before} in {names[0]} and {after} in {names[1]}."


def _what_held(differences: list[dict[str, Any]], original: str) -> str:
    results = Counter(row["result"] for row in differences if is_significant(row["original"]))
    if not results:
        return f"There was no significant difference in {original} to repeat."
    if results.total() == 1:
        [result] = results
        outcome = {"Reversed": "was reversed", _UNTESTED: "could not be tested again"}.get(result, result.lower())
        return f"The one significant difference in {original} {outcome}."
    untested = f", and {results[_UNTESTED]:,} could not be tested again" if results[_UNTESTED] else ""
    return (
        f"Of the {results.total():,} significant differences in {original}, {results['Held'] or 'none'} held{untested}."
    )


def _scores_table(rows: list[Any], names: tuple[str, str], style: Style, has_systems: bool, signed: str) -> Table:
    studies = dict(zip(("original", "copy"), names, strict=True))
    columns = [Column("measure", "Measure"), *([Column("name", "System")] if has_systems else [])]
    columns += [
        *(Column(key, name, style, 2 if style == "decimal" else 1) for key, name in studies.items()),
        Column("cv_star", "CV*", "decimal", 2),
    ]
    if has_systems:
        columns += [Column(f"{key}_rank", f"Rank in {name}", "count") for key, name in studies.items()]
    reading = "CV* is how far a score varies between the two studies, in percent of its mean; 0 is no change."
    notes = ["For CV*, a rating scale is shifted to start at 0, and a share of wins counts a tie as half a win."]
    return Table("both-scores", "Scores in both studies", reading, columns, rows, signed, notes if has_systems else [])


def _differences_table(rows: list[Any], names: tuple[str, str], signed: str) -> Table:
    columns = [Column("measure", "Measure"), Column("first", f"Ahead in {names[0]}"), Column("second", "Against")]
    columns += [Column(key, f"Holm's p in {name}", "p") for key, name in zip(("original", "copy"), names, strict=True)]
    columns += [Column("direction", "Direction"), Column("result", "Result")]
    reading = "A difference held if it is significant, and in the same direction, in both studies."
    notes = ["A smaller study may miss a true difference, so one that did not hold has not been disproved."]
    return Table("both-differences", "Differences in both studies", reading, columns, rows, signed, notes)


def _figure(rows: list[Any], names: tuple[str, str], style: Style, has_systems: bool) -> Figure:
    measure = rows[0]["measure"] if has_systems else ""
    shown = [row for row in rows if not has_systems or row["measure"] == measure][: MAX_LEAD_ROWS * 3 // 5]
    series = [
        Series.of_estimates(name, [row[key] for row in shown])
        for key, name in zip(("original", "copy"), names, strict=True)
    ]
    return Figure(
        "both-studies",
        f"{measure or 'Results'} in both studies",
        "Each dot is the score in one study, and a line is its 95% interval.",
        "intervals",
        [row["name"] or row["measure"] for row in shown],
        series,
        measure,
        [f"{len(shown)} of the {len(rows)} scores are drawn."] if len(shown) < len(rows) else [],
        percent=style == "percent",
    )
