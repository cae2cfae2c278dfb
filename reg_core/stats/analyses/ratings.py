"""A rating study: each system's mean on each scale, and the differences between systems."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import (
    Agreement,
    Column,
    Estimate,
    Figure,
    Findings,
    Headline,
    Measure,
    Primary,
    Report,
    Series,
    Table,
    in_words,
)
from reg_core.stats.analyses.reporting import (
    MAX_LEAD_ROWS,
    Reporter,
    Row,
    contrasts_table,
    lead_sentence,
    leaders,
    planned,
    spelling_cautions,
    with_primary_first,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.coefficients import numeric_alpha
from reg_core.stats.frames import categorical, codes, people_codes, require_filled
from reg_core.stats.labels import case_note, numbers, repeats_note, without_missing, without_repeats
from reg_core.stats.means import SystemMeans
from reg_core.wording import count, in_prose, listing, shortened

Points = int | tuple[float, float]  # a scale from 1 to that number, or its two ends

_MAX_POINTS = 11
_BANDS = 5  # for a scale with more points, such as a slider
_SCALE = Column("scale", "Scale")
_RATINGS = Column("ratings", "Ratings", "count")
_BY_TEXT = (
    "Means and differences have 95% intervals from standard errors clustered by text, and alpha has a percentile "
    "interval from resampling whole texts."
)


class _Scale(NamedTuple):
    measure: Measure
    ratings: pd.DataFrame


def rating_report(
    frame: pd.DataFrame,
    scales: Sequence[str] | None = None,
    *,
    points: Mapping[str, Points] | None = None,
    missing: Collection[str] = (),
    compare: bool = True,
    against: str = "",
    primary: Primary | None = None,
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """From a row per rated passage: `text`, `system`, a column for each of `scales`, and `participant` if known.

    Without `scales`, a row is one rating: `scale` and `rating` replace those columns, and `points` orders the scales.
    `points` gives a scale's ends, which are otherwise the ratings' own. An empty rating, or one in `missing`, is left
    out. With `against`, only that system is compared with each of the others. With `compare` off, the report only
    describes the ratings: their spread, agreement and correlation.
    """
    points = points or {}
    by_scale, notes = read_ratings(frame, scales, missing)
    names = [name for name in dict.fromkeys([*(points if scales is None else ()), *by_scale]) if name in by_scale]
    rated = [_scale(name, by_scale[name], points.get(name)) for name in names if len(by_scale[name])]
    every = pd.concat(by_scale.values())
    reporter, systems = Reporter.of(every, seed, resamples, data), sorted(every["system"].unique())
    primary = planned(primary, names)
    means = [SystemMeans(ratings, ratings["_number"].to_numpy(), measure) for measure, ratings in rated]
    findings = reporter.findings(
        "ratings",
        spelling_cautions(systems),
        measures=[scale.measure for scale in rated],
        scores=[score for each in means for score in each.scores()],
        contrasts=[contrast for each in means for contrast in each.contrasts(against, primary)] if compare else [],
        agreement=[alpha for scale in rated for alpha in _alphas(scale, reporter)],
    )
    if rated and not reporter.people:
        notes.append("No participants are named, so tests and intervals allow for differences between texts alone.")
    described = [_alpha_table(findings, reporter), _correlation_table(rated, reporter)]
    figures = [_distribution_figure(scale, findings, place) for place, scale in enumerate(rated, 1)]
    if not compare:
        return reporter.report("Rating study", findings, Headline(), described, [], figures).with_note(*notes)

    pairs = f"of {against} with each other system" if against else "of systems"
    methods = [
        f"We analysed {reporter.analysed('rating')}, of {count(len(systems), 'system')}"
        + (f", for {in_prose(names, len(names))}." if rated else "."),
        "We report each system's mean rating, and two-sided t tests of the differences between means, with Holm's "
        f"correction over the pairs {pairs} within each scale.",
        "Agreement is Krippendorff's ordinal alpha, with one system's version of one text as the unit.",
    ]
    tables = [_means_table(findings, reporter), contrasts_table(findings, reporter, "mean", _SCALE), *described]
    sentences = with_primary_first(_sentences(findings, against, reporter), findings, primary)
    report = reporter.report(
        "Rating study",
        findings,
        Headline(sentences, figures[0].slug if figures else "", "means"),
        tables,
        methods,
        [*figures, _means_figure(findings)] if rated else [],
        "" if reporter.is_two_way else _BY_TEXT,
        **({"against": against} if against else {}),
    )
    return report.with_note(*notes)


def read_ratings(
    frame: pd.DataFrame, scales: Sequence[str] | None, missing: Collection[str] = ()
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each scale's ratings as `_number`, with `_text`, `_item`, `_person` and `_passage`; and notes on the rest."""
    given = categorical(frame, ["text", "system"], ["participant"])
    is_anonymous = (given["participant"] == "").all()
    given = given.assign(
        _text=codes(given, "text"), _item=codes(given, "text", "system"), _person=people_codes(given["participant"])
    )
    by_scale, notes, columns = {}, case_note(given["participant"].unique()), list(_columns(frame, scales))
    for name, rows, cells in columns:
        own = given[rows]
        # Without names, the nth rating of a passage on one scale goes with its nth on another.
        rater = (own.groupby("_item").cumcount() if is_anonymous else own["_person"]).to_numpy()
        own = own.assign(_rater=rater, _passage=rater * len(given) + own["_item"].to_numpy())
        ratings, missing_note = _with_numbers(own, cells, name, missing)
        for column in ("text", "system") if is_anonymous else ("participant", "text", "system"):
            require_filled(ratings, column)
        ratings = ratings.assign(_rank=pd.factorize(ratings["_number"])[0]).sort_values("_passage", kind="stable")
        by_scale[name], repeats = without_repeats(ratings, "_item", "_rater", "_rank")
        remarks = filter(None, [missing_note, repeats_note(repeats, "participant", "text")])
        notes += [f"{name}. {remark}" if len(columns) > 1 else remark for remark in remarks]
    return by_scale, notes


def _columns(frame: pd.DataFrame, scales: Sequence[str] | None) -> Iterator[tuple[str, Any, pd.Series]]:
    """Each scale's name, which rows are its own, and their cells."""
    names = ["scale", "rating"] if scales is None else [scales] if isinstance(scales, str) else list(scales)
    if not names or {*names} & {"participant", "text", "system"}:
        raise InputError("name the column of at least one scale, which is none of participant, text and system")
    if len(frame) and (absent := [name for name in names if name not in frame]):
        raise InputError(f"there is no column {absent[0]!r}; the columns are {listing([*map(str, frame)], 30)}")
    cells = frame.reindex(columns=list(dict.fromkeys(names)))
    if scales is not None:
        yield from ((str(name), slice(None), column) for name, column in cells.items())
        return
    for name in cells["scale"].unique() if len(cells) else [""]:
        rows = (cells["scale"] == name).to_numpy()
        yield str(name), rows, cells["rating"][rows]


def _with_numbers(
    rows: pd.DataFrame, cells: pd.Series, name: str, missing: Collection[str]
) -> tuple[pd.DataFrame, str]:
    """The rows that have a rating, and a note on the others. Only what is not yet a number is parsed."""
    if cells.dtype.kind in "iuf" and not missing and np.isfinite(values := cells.to_numpy(dtype=float)).all():
        return rows.assign(_number=values), ""
    written = categorical(cells.to_frame("cell"), ["cell"])["cell"].array
    ratings, note = without_missing(rows.assign(_given=written), "_given", missing, "rating")
    return ratings.assign(_number=numbers(ratings["_given"], f"a rating of {name} must be a number")), note


def _scale(name: str, ratings: pd.DataFrame, points: Points | None) -> _Scale:
    values = ratings["_number"].to_numpy()
    lowest, highest = points if isinstance(points, tuple) else (1, points) if points else (values.min(), values.max())
    if len(outside := ratings[(values < lowest) | (values > highest)]):
        raise InputError(f"row {outside.index[0]}: a rating of {name} must be from {lowest:g} to {highest:g}")
    return _Scale(
        Measure(name=name, scale="points", lowest=lowest, highest=highest, has_known_ends=bool(points)), ratings
    )


def _alphas(scale: _Scale, reporter: Reporter) -> Iterator[Agreement]:
    sample, items = reporter.sample(scale.ratings), codes(scale.ratings, "_item")
    for level in ("ordinal", "interval"):
        yield Agreement(
            measure=scale.measure.name,
            coefficient=f"Krippendorff's {level} alpha",
            estimate=numeric_alpha(sample, items, scale.ratings["_number"].to_numpy(), level),
            items=int(np.count_nonzero(np.bincount(items) > 1)),
        )


def _sentences(findings: Findings, against: str, reporter: Reporter) -> list[str]:
    if not findings.measures:
        return ["There are no ratings yet."]
    scale, basis = findings.measures[0].name, reporter.basis("rating")
    scores = findings.scores_of(scale)
    best = next((score for score in scores if score.name == against), scores[0])
    mean, tied = in_words(best.estimate), leaders(scores)
    if against or len(scores) == 1:
        return [f"{best.name} has a mean rating of {mean} for {scale}.", _against(findings, scale, against), basis]
    if len(tied) > 1:
        return [f"{in_prose(tied)} share the highest mean for {scale}, {best.estimate.value:.2f}.", basis]
    return [
        f"{best.name} was rated highest for {scale}, with a mean of {mean} against {scores[1].estimate.value:.2f} "
        f"for {scores[1].name}.",
        f"{lead_sentence(findings.contrasts_of(scale, best.name))} {_on_other_scales(best.name, findings)}".strip(),
        basis,
    ]


def _against(findings: Findings, scale: str, system: str) -> str:
    if not system:
        return ""
    if not (contrasts := findings.contrasts_of(scale, system)):
        return f"There are no ratings to compare {system} on yet."
    words = {
        "ahead": "significantly higher than",
        "behind": "significantly lower than",
        "unclear": "not significantly different from",
        "untested": "not yet comparable with",
    }
    others = {verdict: [each.second for each in contrasts if each.verdict == verdict] for verdict in words}
    parts = [f"{words[verdict]} {in_prose(names)}" for verdict, names in others.items() if names]
    corrected = "After Holm's correction, that" if len(contrasts) > 1 else "That"
    return f"{corrected} is {'; '.join(parts)}."


def _on_other_scales(best: str, findings: Findings) -> str:
    names = [measure.name for measure in findings.measures[1:]]
    if others := [name for name in names if leaders(findings.scores_of(name)) != [best]]:
        return f"It does not lead for {in_prose(others)}."
    return f"It also has the highest mean for {in_prose(names)}." if names else ""


def _means_table(findings: Findings, reporter: Reporter) -> Table:
    mean, sd = Column("mean", "Mean", "decimal", 2), Column("sd", "SD", "decimal", 2)
    return reporter.table(
        "means",
        "Mean ratings",
        "Each system's mean rating, the highest first. Two intervals may overlap although the systems differ, since "
        "the same people rated both: the table of differences is the test.",
        [_SCALE, Column("name", "System"), _RATINGS, mean, sd],
        (
            {"scale": score.measure, "name": score.name, "mean": score.estimate, "ratings": score.n, "sd": score.sd}
            for score in findings.scores
        ),
    )


def _alpha_table(findings: Findings, reporter: Reporter) -> Table:
    alphas = [Column("alpha", "Ordinal alpha", "decimal"), Column("interval", "Interval alpha", "decimal")]
    return reporter.table(
        "rating-agreement",
        "Agreement between participants",
        "Krippendorff's alpha is 1 if everyone gives a passage the same rating, and 0 at chance.",
        [_SCALE, Column("items", "Passages rated twice or more", "count"), *alphas],
        (
            {"scale": ordinal.measure, "items": ordinal.items, "alpha": ordinal.estimate, "interval": interval.estimate}
            for ordinal, interval in zip(findings.agreement[::2], findings.agreement[1::2], strict=True)
        ),
    )


def _correlation_table(scales: list[_Scale], reporter: Reporter) -> Table | None:
    def row(first: _Scale, second: _Scale) -> Row:
        both = first.ratings.merge(second.ratings[["_passage", "_number"]], on="_passage", suffixes=("", "_other"))
        names = {"first": first.measure.name, "second": second.measure.name}
        return {**names, "ratings": len(both), "r": _correlation(both, reporter)}

    if len(scales) < 2:
        return None
    return reporter.table(
        "scale-correlation",
        "Correlation between scales",
        "Pearson's r between the two ratings that one person gave one passage. Near 1, the scales measure one thing.",
        [Column("first", "Scale"), Column("second", "Other scale"), _RATINGS, Column("r", "r", "decimal", 2)],
        (row(*pair) for pair in combinations(scales, 2)),
    )


def _correlation(both: pd.DataFrame, reporter: Reporter) -> Estimate:
    values = both[["_number", "_number_other"]].to_numpy()
    if len(values) < 3 or not np.ptp(values, axis=0).all():
        return Estimate(None, reason="the ratings do not vary")
    x, y = ((values - values.mean(axis=0)) / values.std(axis=0)).T
    r = float(np.mean(x * y))
    return reporter.sample(both).linear(r, (x * y - r * (x**2 + y**2) / 2) / len(x), lowest=-1, highest=1).estimate


def _distribution_figure(scale: _Scale, findings: Findings, place: int) -> Figure:
    name, (lowest, highest) = scale.measure.name, scale.measure.ends
    scores = findings.scores_of(name)
    shown = scores[:MAX_LEAD_ROWS]
    labels, bands = _bands(scale.ratings["_number"].to_numpy(), lowest, highest)
    counts = [np.bincount(bands[scale.ratings["system"] == score.name], minlength=len(labels)) for score in shown]
    return Figure(
        "-".join(["ratings", str(place), *re.findall("[a-z0-9]+", name.lower())[:4]]),
        f"Ratings of {name}",
        "Each bar counts a system's ratings, with the low ones left of the line and the high ones right of it. "
        "Its mean is in brackets.",
        "diverging",
        [f"{score.name} ({score.estimate.value:.2f})" for score in shown],
        [Series(label, [int(row[band]) for row in counts]) for band, label in enumerate(labels)],
        axis=f"Share of ratings of {name}",
        notes=[*filter(None, [shortened(len(shown), len(scores), "systems with the highest means")])],
    )


def _bands(values: Floats, lowest: float, highest: float) -> tuple[list[str], Any]:
    """The labels of a scale's points, or of equal bands of it, and the one that each rating falls in."""
    if highest == lowest or (highest - lowest < _MAX_POINTS and not ((values - lowest) % 1).any()):
        return [f"{point:g}" for point in np.arange(lowest, highest + 0.5)], (values - lowest).astype(int)
    edges = np.linspace(lowest, highest, _BANDS + 1)
    return [f"{edges[band]:.3g} to {edges[band + 1]:.3g}" for band in range(_BANDS)], np.digitize(values, edges[1:-1])


def _means_figure(findings: Findings) -> Figure:
    means = {(score.measure, score.name): score.estimate for score in findings.scores}
    names = list(dict.fromkeys(score.name for score in findings.scores))
    series = [
        Series.of_estimates(scale.name, [means.get((scale.name, name)) for name in names])
        for scale in findings.measures
    ]
    reading = "Each dot is a system's mean on one scale, and its line the 95% interval."
    return Figure("mean-ratings", "Means with their intervals", reading, "intervals", names, series, "Mean rating")
