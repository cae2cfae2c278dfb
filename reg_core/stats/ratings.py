"""The tables of a rating study."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import Column, Estimate, Figure, Headline, Report, Series, Table, in_words
from reg_core.stats.analyses.reporting import MAX_LEAD_ROWS, P_HOLM, Analysis, P, Row
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.clusters import Clusters
from reg_core.stats.coefficients import numeric_alpha
from reg_core.stats.frames import case_note, categorical, codes, people_codes, require_filled
from reg_core.stats.labels import numbers, repeats_note, without_missing, without_repeats
from reg_core.stats.means import SystemMeans, lead_sentence
from reg_core.wording import count, in_prose, shortened

_WHO_AND_WHAT = ("participant", "text", "system")
_MAX_POINTS = 11
_BANDS = 5  # for a scale with more points, such as a slider
_SCALE = Column("scale", "Scale")
_RATINGS = Column("ratings", "Ratings", "count")


@dataclass(frozen=True)
class _Scale:
    name: str
    ratings: pd.DataFrame
    systems: SystemMeans
    lowest: float
    highest: float
    has_known_ends: bool

    def mean(self, system: str) -> Estimate:
        return self.systems.mean(system, *((self.lowest, self.highest) if self.has_known_ends else ()))


def rating_report(
    frame: pd.DataFrame,
    scales: Sequence[str],
    *,
    points: Mapping[str, int] | None = None,
    missing: Collection[str] = (),
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """The tables from a row per rated passage: `participant`, `text`, `system`, and a column for each of `scales`.

    `points` says of a scale that it runs from 1 to that number; otherwise the ratings show its range. An empty rating,
    or one in `missing`, is left out.
    """
    by_scale, notes = read_ratings(frame, scales, missing)
    rated = [_scale(name, ratings, (points or {}).get(name)) for name, ratings in by_scale.items() if len(ratings)]
    every = pd.concat(by_scale.values())
    analysis = Analysis.of(every, seed, resamples, data)
    pairs = [{"scale": scale.name, **pair} for scale in rated for pair in scale.systems.pairs()]
    means = _means_table(rated, analysis)
    tables = [means, _pairs_table(pairs, analysis), _alpha_table(rated, analysis), _correlation_table(rated, analysis)]
    figures = [_distribution_figure(scale, place) for place, scale in enumerate(rated, 1)]
    methods = [
        f"We analysed {count(len(every), 'rating')} by {count(analysis.people, 'participant')} of "
        f"{count(every['system'].nunique(), 'system')} on {count(analysis.units, 'text')}, "
        f"for {in_prose(list(by_scale), len(by_scale))}.",
        "We report each system's mean rating, and two-sided t tests of the differences between means, with Holm's "
        "correction over the pairs of systems within each scale.",
        "Agreement is Krippendorff's ordinal alpha, with one system's version of one text as the unit.",
    ]
    by_text = (
        "Means and differences have 95% intervals from standard errors clustered by text, and alpha has a "
        "percentile interval from resampling whole texts."
    )
    report = analysis.report(
        "Rating study",
        analysis.findings("ratings"),
        Headline(_headline(rated, pairs, analysis), figures[0].slug if figures else "", "means"),
        tables,
        methods,
        [*figures, _means_figure(rated, means)] if rated else [],
        "" if analysis.is_two_way else by_text,
        lowest_ratings={scale.name: scale.lowest for scale in rated},
    )
    return report.with_note(*notes)


def read_ratings(
    frame: pd.DataFrame, scales: Sequence[str], missing: Collection[str] = ()
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each scale's ratings as `_number`, with `_text`, `_item` and `_person`; and notes on those left out."""
    names = [scales] if isinstance(scales, str) else list(dict.fromkeys(scales))
    if not names or set(names) & {*_WHO_AND_WHAT}:
        raise InputError("name the column of at least one scale, which is none of participant, text and system")
    given = categorical(frame, [*_WHO_AND_WHAT, *names])
    by_scale, notes = {}, case_note(given["system"].unique()) + case_note(given["participant"].unique())
    passages = given[list(_WHO_AND_WHAT)].assign(
        _text=codes(given, "text"),
        _item=codes(given, "text", "system"),
        _person=people_codes(given["participant"]),
        _passage=codes(given, *_WHO_AND_WHAT),
    )
    for name in names:
        ratings, missing_note = without_missing(passages.assign(_given=given[name]), "_given", missing, "rating")
        for column in _WHO_AND_WHAT:
            require_filled(ratings, column)
        ratings = ratings.assign(_number=numbers(ratings["_given"], f"a rating of {name} must be a number"))
        ratings = ratings.assign(_rank=pd.factorize(ratings["_number"])[0]).sort_values("_passage", kind="stable")
        by_scale[name], repeats = without_repeats(ratings, "_item", "_person", "_rank")
        remarks = filter(None, [missing_note, repeats_note(repeats, "participant", "text")])
        notes += [f"{name}. {remark}" if len(names) > 1 else remark for remark in remarks]
    return by_scale, notes


def _scale(name: str, ratings: pd.DataFrame, points: int | None) -> _Scale:
    scores = ratings["_number"].to_numpy()
    lowest, highest = (1, points) if points else (float(scores.min()), float(scores.max()))
    if len(outside := ratings[(scores < lowest) | (scores > highest)]):
        raise InputError(f"row {outside.index[0]}: a rating of {name} must be from 1 to {points}")
    return _Scale(name, ratings, SystemMeans(ratings, scores), lowest, highest, has_known_ends=bool(points))


def _headline(scales: list[_Scale], pairs: list[dict[str, Any]], analysis: Analysis) -> list[str]:
    if not scales:
        return ["There are no ratings yet."]
    first, systems = scales[0], scales[0].systems
    best, mean = systems.names[0], in_words(first.mean(systems.names[0]))
    tied = _leaders(first)
    basis = analysis.basis("rating")
    if len(systems.names) == 1:
        return [f"{best} has a mean rating of {mean} for {first.name}.", basis]
    if len(tied) > 1:
        return [f"{in_prose(tied)} share the highest mean for {first.name}, {systems.means[best]:.2f}.", basis]
    second, lead = systems.names[1], lead_sentence(best, [pair for pair in pairs if pair["scale"] == first.name])
    return [
        f"{best} was rated highest for {first.name}, with a mean of {mean} against {systems.means[second]:.2f} "
        f"for {second}.",
        f"{lead} {_on_other_scales(best, scales[1:])}".strip(),
        basis,
    ]


def _leaders(scale: _Scale) -> list[str]:
    means = scale.systems.means
    return [name for name in scale.systems.names if np.isclose(means[name], max(means.values()))]


def _on_other_scales(best: str, scales: list[_Scale]) -> str:
    led = [scale.name for scale in scales if _leaders(scale) == [best]]
    if others := [scale.name for scale in scales if scale.name not in led]:
        return f"It does not lead for {in_prose(others)}."
    return f"It also has the highest mean for {in_prose(led)}." if led else ""


def _means_table(scales: list[_Scale], analysis: Analysis) -> Table:
    def row(scale: _Scale, name: str) -> Row:
        spread = scale.ratings.loc[scale.ratings["system"] == name, "_number"].std()
        sizes = {"ratings": scale.systems.sizes[name], "sd": float(spread) if np.isfinite(spread) else None}
        return {"scale": scale.name, "name": name, "mean": scale.mean(name), **sizes}

    mean, sd = Column("mean", "Mean", "decimal", 2), Column("sd", "SD", "decimal", 2)
    return analysis.table(
        "means",
        "Mean ratings",
        "Each system's mean rating, the highest first. Two intervals may overlap although the systems differ, since "
        "the same people rated both: the table of differences is the test.",
        [_SCALE, Column("name", "System"), _RATINGS, mean, sd],
        (row(scale, name) for scale in scales for name in scale.systems.names),
        [""],
    )


def _pairs_table(pairs: list[dict[str, Any]], analysis: Analysis) -> Table:
    gap = [Column("difference", "Difference", "decimal", 2), Column("se", "Standard error", "decimal")]
    return analysis.table(
        "pairs",
        "Differences between systems",
        "The first system's mean less the second's. A Holm's p under 0.05 says that the gap is more than chance.",
        [_SCALE, Column("first", "System"), Column("second", "Against"), *gap, P, P_HOLM],
        pairs,
        ["Holm's correction is made within each scale, and the intervals are not corrected.", ""],
    )


def _alpha_table(scales: list[_Scale], analysis: Analysis) -> Table:
    def row(scale: _Scale) -> Row:
        sample, items, scores = analysis.sample(scale.ratings), codes(scale.ratings, "_item"), scale.ratings["_number"]
        return {
            "scale": scale.name,
            "items": int(np.count_nonzero(np.bincount(items) > 1)),
            "alpha": numeric_alpha(sample, items, scores.to_numpy(), "ordinal"),
            "interval": numeric_alpha(sample, items, scores.to_numpy(), "interval"),
        }

    alphas = [Column("alpha", "Ordinal alpha", "decimal"), Column("interval", "Interval alpha", "decimal")]
    return analysis.table(
        "rating-agreement",
        "Agreement between participants",
        "Krippendorff's alpha is 1 if everyone gives a passage the same rating, and 0 at chance.",
        [_SCALE, Column("items", "Passages rated twice or more", "count"), *alphas],
        map(row, scales),
        [""],
    )


def _correlation_table(scales: list[_Scale], analysis: Analysis) -> Table | None:
    def row(first: _Scale, second: _Scale) -> Row:
        both = first.ratings.merge(second.ratings[["_passage", "_number"]], on="_passage", suffixes=("", "_other"))
        return {"first": first.name, "second": second.name, "ratings": len(both), "r": _correlation(both)}

    if len(scales) < 2:
        return None
    return analysis.table(
        "scale-correlation",
        "Correlation between scales",
        "Pearson's r between the two ratings that one person gave one passage. Near 1, the scales measure one thing.",
        [Column("first", "Scale"), Column("second", "Other scale"), _RATINGS, Column("r", "r", "decimal", 2)],
        (row(*pair) for pair in combinations(scales, 2)),
        [""],
    )


def _correlation(both: pd.DataFrame) -> Estimate:
    scores = both[["_number", "_number_other"]].to_numpy()
    if len(scores) < 3 or not np.ptp(scores, axis=0).all():
        return Estimate(None, reason="the ratings do not vary")
    x, y = ((scores - scores.mean(axis=0)) / scores.std(axis=0)).T
    r = float(np.mean(x * y))
    clusters = Clusters(both["_text"].to_numpy(), both["_person"].to_numpy())
    error = clusters.error((x * y - r * (x**2 + y**2) / 2) / len(x))
    return error.interval(r, -1, 1) if error else Estimate(r, reason="one text, so no interval")


def _distribution_figure(scale: _Scale, place: int) -> Figure:
    names = scale.systems.names[:MAX_LEAD_ROWS]
    labels, bands = _bands(scale.ratings["_number"].to_numpy(), scale.lowest, scale.highest)
    counts = [np.bincount(bands[scale.ratings["system"] == name], minlength=len(labels)) for name in names]
    return Figure(
        "-".join(["ratings", str(place), *re.findall("[a-z0-9]+", scale.name.lower())[:4]]),
        f"Ratings of {scale.name}",
        "Each bar counts a system's ratings, with the low ones left of the line and the high ones right of it. "
        "Its mean is in brackets.",
        "diverging",
        [f"{name} ({scale.systems.means[name]:.2f})" for name in names],
        [Series(label, [int(row[band]) for row in counts]) for band, label in enumerate(labels)],
        axis=f"Share of ratings of {scale.name}",
        notes=[*filter(None, [shortened(len(names), len(scale.systems.names), "systems with the highest means")])],
    )


def _bands(scores: Floats, lowest: float, highest: float) -> tuple[list[str], Any]:
    """The labels of a scale's points, or of equal bands of it, and the one that each score falls in."""
    if highest == lowest or (highest - lowest < _MAX_POINTS and not ((scores - lowest) % 1).any()):
        return [f"{point:g}" for point in np.arange(lowest, highest + 0.5)], (scores - lowest).astype(int)
    edges = np.linspace(lowest, highest, _BANDS + 1)
    return [f"{edges[band]:.3g} to {edges[band + 1]:.3g}" for band in range(_BANDS)], np.digitize(scores, edges[1:-1])


def _means_figure(scales: list[_Scale], means: Table) -> Figure:
    cells = {(row["scale"], row["name"]): row["mean"] for row in means.rows}
    names = list(dict.fromkeys(name for scale in scales for name in scale.systems.names))
    series = [Series.of_estimates(scale.name, [cells.get((scale.name, name)) for name in names]) for scale in scales]
    reading = "Each dot is a system's mean on one scale, and its line the 95% interval."
    return Figure("mean-ratings", "Means with their intervals", reading, "intervals", names, series, "Mean rating")
