"""A study beside its repeat: each score in both, CV*, and whether the ranking and the differences held."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from statistics import correlation, fmean, stdev
from typing import NamedTuple

from scipy.stats import rankdata

from reg_core.errors import InputError
from reg_core.formats.labels import spelled_alike
from reg_core.report import (
    Caution,
    Column,
    Contrast,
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
    signature,
)
from reg_core.stats.analyses.earlier import findings_of
from reg_core.stats.analyses.reporting import Row
from reg_core.wording import count, in_prose

Names = tuple[str, str]  # of the original and its repeat

_CV_STAR = (
    "The two studies were compared by CV*, the coefficient of variation corrected for small samples (Belz, Popović and "
    "Mille 2022), with rating scales shifted to start at 0."
)
_HELD = (
    "A difference was taken to hold if it was significant in the same direction in both studies, each with its own "
    "correction for the number of tests."
)
_STUDIES = ("original", "copy")
_MAX_DRAWN = 6


class _Result(StrEnum):
    HELD = "Held"
    REVERSED = "Reversed"
    FAILED = "Did not hold"
    UNTESTED = "Not tested in the second"
    SECOND_ONLY = "Significant in the second only"
    NEITHER = "Significant in neither"


class _PairedScore(NamedTuple):
    """One number in both studies. `measure` is the copy's, and `converted` the original on the copy's scale."""

    measure: Measure
    name: str
    original: Estimate
    copy: Estimate
    converted: Estimate
    zero: float | None  # where the scale starts, if it has a start
    ranks: tuple[int, int] | None = None

    @property
    def cv_star(self) -> float | None:
        if self.zero is None or self.converted.value is None or self.copy.value is None:
            return None
        return cv_star([self.converted.value - self.zero, self.copy.value - self.zero])


class _PairedContrast(NamedTuple):
    """A contrast of the original, and the same one in the copy."""

    original: Contrast
    copy: Contrast | None

    @property
    def is_same_way(self) -> bool | None:
        first, second = (each.direction if each else 0 for each in self)
        return first == second if first and second else None

    @property
    def result(self) -> _Result:
        if not self.copy or self.copy.p is None:
            return _Result.UNTESTED
        if not self.original.is_significant:
            return _Result.SECOND_ONLY if self.copy.is_significant else _Result.NEITHER
        if not self.copy.is_significant:
            return _Result.FAILED
        return _Result.REVERSED if self.is_same_way is False else _Result.HELD


def cv_star(values: Sequence[float]) -> float | None:
    """In percent, for two or more values on a scale that starts at 0. Their mean has to be positive."""
    if (n := len(values)) < 2 or (mean := fmean(values)) <= 0:
        return None
    c4 = math.sqrt(2 / (n - 1)) * math.exp(math.lgamma(n / 2) - math.lgamma((n - 1) / 2))
    return (1 + 1 / (4 * n)) * 100 * stdev(values) / (c4 * mean)


def comparison_report(original: Report, copy: Report, names: Names = ("Original", "Copy")) -> Report:
    """From the reports of two studies of one kind. `names` are what the tables call them.

    Systems and scales are matched by name, whatever its case and punctuation. For other names, see `Findings.renamed`.
    """
    first, second = findings_of(original), findings_of(copy)
    if first.analysis != second.analysis:
        raise InputError("the two studies are of different kinds, so their results cannot be compared")
    first = first.renamed(matching(first, second))
    repeats = list(_repeats(first, second))
    if not (both := [*_scores(first, second), *_shares(repeats, second)]):
        raise InputError("the two studies have no score in common; both need answers, on the same systems and scales")

    signed = signature(original=names[0], copy=names[1], n=len(both))
    with_zero = [row for row in both if row.zero is not None]
    tested = [repeat for repeat in repeats if repeat.original.p is not None]
    tables = [
        _scores_table("both-scores", "Scores in both studies", with_zero, names, signed),
        _scores_table("both-rankings", "Rankings in both studies", [r for r in both if r.zero is None], names, signed),
        _differences_table(tested, second, names, signed),
    ]
    sentences = [
        _order(both, repeats, first, second, names),
        _what_held(tested, second, names[0]),
        _closeness(with_zero),
    ]
    cautions = [
        *_scale_cautions(first, second, names),
        *(
            Caution(kind=caution.kind, text=f"{name}: {caution.text}")
            for name, study in zip(names, (first, second), strict=True)
            for caution in study.cautions
        ),
    ]
    return Report(
        f"{names[0]} and {names[1]}",
        [table for table in tables if table.rows],
        [_figure(with_zero or both, names)],
        [_CV_STAR, *([_HELD] if tested else [])],
        {"studies": names},
        Headline(sentences, "both-studies"),
        cautions=cautions,
    ).with_note(*filter(None, [_sizes(first, second, names), *_unmatched(first, second, names)]))


def matching(original: Findings, copy: Findings) -> dict[str, dict[str, str]]:
    """For `Findings.renamed`: the copy's name for each of the original's that is spelled like just one of them."""
    matched: dict[str, dict[str, str]] = {}
    for (kind, theirs), ours in zip(original.names().items(), copy.names().values(), strict=True):
        matched[kind] = {name: name for name in theirs if name in ours}
        for spellings in spelled_alike([*{*theirs} ^ {*ours}]):
            match [name for name in spellings if name in theirs], [name for name in spellings if name in ours]:
                case [their], [our]:
                    matched[kind][their] = our
    return matched


def _shared_measures(first: Findings, second: Findings) -> Iterator[tuple[Measure, Measure]]:
    theirs = {measure.name: measure for measure in first.measures}
    return (
        (theirs[ours.name], ours)
        for ours in second.measures
        if ours.name in theirs and theirs[ours.name].scale == ours.scale
    )


def _scores(first: Findings, second: Findings) -> Iterator[_PairedScore]:
    for theirs, ours in _shared_measures(first, second):
        before, after = (
            {frozenset(score.levels.items()): score for score in study.scores_of(ours.name)}
            for study in (first, second)
        )
        shared = [[score for key, score in own.items() if key in before and key in after] for own in (before, after)]
        is_ranked = len(shared[0]) > 1 and all([*score.levels] == ["system"] for score in shared[0])
        for score in shared[0]:
            again = after[frozenset(score.levels.items())]
            if score.levels or None not in (score.estimate.value, again.estimate.value):
                ranks = (_rank(score, shared[0]), _rank(again, shared[1])) if is_ranked else None
                yield _PairedScore(
                    ours,
                    score.name,
                    score.estimate,
                    again.estimate,
                    *_on_one_scale(score.estimate, theirs, ours),
                    ranks,
                )


def _rank(score: Score, scores: list[Score]) -> int:
    """Its place on its own study's page. Equal scores share one."""

    def standing(estimate: Estimate) -> float | str:
        return estimate.reason if estimate.value is None else round(estimate.value, 9)

    if all(each.estimate.value is not None for each in scores):  # otherwise the study's own order holds
        scores = sorted(scores, key=lambda each: -(each.estimate.value or 0))
    return 1 + [standing(each.estimate) for each in scores].index(standing(score.estimate))


def _on_one_scale(estimate: Estimate, theirs: Measure, ours: Measure) -> tuple[Estimate, float | None]:
    """The original's estimate on the copy's scale, and where that starts."""
    if theirs.lowest is None or ours.lowest is None:
        return estimate, None
    if not _is_converted(theirs, ours):
        return estimate, min(theirs.lowest, ours.lowest)
    (their_low, their_high), (low, high) = theirs.ends, ours.ends
    value, start, end = (
        None if part is None else low + (part - their_low) * (high - low) / (their_high - their_low)
        for part in (estimate.value, estimate.low, estimate.high)
    )
    return replace(estimate, value=value, low=start, high=end), low


def _is_converted(theirs: Measure, ours: Measure) -> bool:
    is_known = all(each.has_known_ends and all(map(math.isfinite, each.ends)) for each in (theirs, ours))
    return is_known and theirs.ends != ours.ends


def _scale_cautions(first: Findings, second: Findings, names: Names) -> Iterator[Caution]:
    differing: dict[tuple[str, str], list[str]] = {}
    for theirs, ours in _shared_measures(first, second):
        if theirs.ends != ours.ends and all(map(math.isfinite, theirs.ends + ours.ends)):
            before, after = (f"from {low:g} to {high:g}" for low, high in (theirs.ends, ours.ends))
            ranges = f"{before} in {names[0]}, and {after} in {names[1]}"
            what = "Unless that is one scale, the means cannot be compared"
            if _is_converted(theirs, ours):
                what = "For the chart and CV*, the first are converted linearly, which is only a rough match"
            differing.setdefault((ranges, what), []).append(ours.title)
    for (ranges, what), scales in differing.items():
        yield Caution(kind="mismatch", text=f"Ratings of {in_prose(scales)} run {ranges}. {what}.")


def _repeats(first: Findings, second: Findings) -> Iterator[_PairedContrast]:
    def key(contrast: Contrast) -> tuple[object, ...]:
        at = frozenset(contrast.at.items())
        return contrast.measure, frozenset(contrast.factors), frozenset((contrast.first, contrast.second)), at

    again = {key(contrast): contrast for contrast in second.contrasts}
    for contrast in first.contrasts:
        if contrast.first and contrast.direction < 0:
            contrast = contrast.seen_from(contrast.second)
        if (copy := again.get(key(contrast))) and (copy := _as_in_the_original(copy, contrast, first, second)):
            yield _PairedContrast(contrast, copy)
        elif contrast.is_significant:
            yield _PairedContrast(contrast, None)


def _as_in_the_original(copy: Contrast, original: Contrast, first: Findings, second: Findings) -> Contrast | None:
    """The copy's contrast from the same side. An effect over other levels than the original's is another effect."""
    if original.first:
        return copy.seen_from(original.first)
    for factor in original.factors:
        theirs, ours = ([*dict.fromkeys(score.levels.get(factor) for score in each.scores)] for each in (first, second))
        if {*theirs} != {*ours}:
            return None
        if theirs != ours:  # an effect is a later level less an earlier one
            copy = copy.mirrored()
    return copy


def _shares(repeats: Iterable[_PairedContrast], second: Findings) -> Iterator[_PairedScore]:
    """A contrast that is a share of wins is a score too."""
    measures = {measure.name: measure for measure in second.measures}
    for original, copy in repeats:
        if copy and original.null and None not in (original.estimate.value, copy.estimate.value):
            name = f"{original.first} against {original.second}"
            yield _PairedScore(measures[copy.measure], name, original.estimate, copy.estimate, original.estimate, 0)


def _order(
    both: list[_PairedScore], repeats: list[_PairedContrast], first: Findings, second: Findings, names: Names
) -> str:
    if not (ranked := [(row.measure.name, *row.ranks) for row in both if row.ranks]):
        return _largest_change(both, names)
    measures = list(dict.fromkeys(measure for measure, _, _ in ranked))
    changed = {measure for measure, before, after in ranked if before != after}
    theirs, ours = (set(study.names()["level"]) for study in (first, second))
    shared = len(theirs & ours)
    systems = "the systems" if theirs == ours else f"the {shared} systems that both have"
    sentence = f"{names[1]} ranks {systems} {'differently from' if changed else 'in the same order as'} {names[0]}"
    if len(measures) > 1 and changed:
        sentence += f" on {len(changed)} of the {len(measures)} scales"
    orders = [
        [rankdata([row[side] for row in ranked if row[0] == measure]).tolist() for side in (1, 2)]
        for measure in measures
    ]
    if changed and shared > 3 and all(len({*order}) > 1 for pair in orders for order in pair):
        rho = fmean(correlation(*pair) for pair in orders)
        sentence += f" (Spearman's rho {rho:z.2f}{' on average' if len(measures) > 1 else ''})"
    turned = [each.copy for each in repeats if each.copy and each.original.null and each.is_same_way is False]
    if turned and not changed:  # a ranking pools all pairs, so it can hide a change in one
        sentence += f", but head to head it prefers {in_prose([f'{each.second} to {each.first}' for each in turned])}"
    return f"{sentence}."


def _largest_change(both: list[_PairedScore], names: Names) -> str:
    row = max(both, key=lambda row: abs((row.converted.value or 0) - (row.copy.value or 0)))
    before, after = (in_words(Estimate(each.value), row.measure.column.style) for each in (row.original, row.copy))
    subject = f"“{row.measure.title}”" + (f" for {row.name}" if row.name else "")
    if len(both) > 1 and before != after:
        subject += " changed most: it"
    return f"{subject} is {before} in {names[0]} and {after} in {names[1]}."


def _what_held(tested: list[_PairedContrast], second: Findings, original: str) -> str:
    if not tested:
        return f"There is no test in {original} to repeat." if second.contrasts else ""
    results = Counter(repeat.result for repeat in tested if repeat.original.is_significant)
    if not results:
        return f"There was no significant difference in {original} to repeat."
    if results.total() == 1:
        [result] = results
        outcomes = {_Result.REVERSED: "was reversed", _Result.UNTESTED: "could not be tested again"}
        return f"The one significant difference in {original} {outcomes.get(result, result.lower())}."
    untested = f", and {results[_Result.UNTESTED]:,} could not be tested again" if results[_Result.UNTESTED] else ""
    held = results[_Result.HELD] or "none"
    return f"Of the {results.total():,} significant differences in {original}, {held} held{untested}."


def _closeness(both: list[_PairedScore]) -> str:
    variations = [row.cv_star for row in both if row.cv_star is not None]
    if len(variations) < 2:
        return "".join(
            f"Between the two studies, CV* is {one:.1f}, where 0 means the same score." for one in variations
        )
    return (
        f"Between the two studies, a score's CV* is {fmean(variations):.1f} on average and {max(variations):.1f} "
        "at most, where 0 means the same score."
    )


def _sizes(first: Findings, second: Findings, names: Names) -> str:
    before, after = first.counts.participants, second.counts.participants
    if not (before and after):
        return ""
    return f"After exclusions, {names[0]} has {count(before, 'participant')} and {names[1]} has {after:,}."


def _unmatched(first: Findings, second: Findings, names: Names) -> Iterator[str]:
    for name, own, other in zip(names, (first, second), (second, first), strict=True):
        theirs = other.names()
        alone = [level for level in own.names()["level"] if level not in theirs["level"]]
        alone += [each.title for each in own.measures if each.scale == "points" and each.name not in theirs["measure"]]
        if alone:
            yield f"Only in {name}, and so not compared: {in_prose(alone, 12)}."


def _scores_table(slug: str, title: str, both: list[_PairedScore], names: Names, signed: str) -> Table:
    studies = dict(zip(_STUDIES, names, strict=True))
    are_shares = all(row.measure.scale == "share" for row in both)
    number = Column("", "", "percent") if are_shares else Column("", "", "decimal", 2)
    columns = [Column("measure", "Measure")]
    if any(row.name for row in both):
        columns.append(Column("name", "System" if any(row.ranks for row in both) else "For"))
    columns += [replace(number, key=key, label=name) for key, name in studies.items()]
    if any(row.converted != row.original for row in both):
        columns.insert(-1, replace(number, key="converted", label=f"{names[0]}, converted"))
    reading = "Each number is the one on that study's own page."
    if any(row.zero is not None for row in both):
        columns.append(Column("cv_star", "CV*", "decimal", 2))
        reading += (
            " CV* is how far it varies between the two, in percent of their mean, counted from the scale's start."
        )
    if any(row.ranks for row in both):
        columns += [Column(f"{key}_rank", f"Rank in {name}", "count") for key, name in studies.items()]

    def cells(row: _PairedScore) -> Row:
        is_defined = None not in (row.original.value, row.copy.value)
        undefined = Estimate(None, reason="both are 0" if is_defined else "no score")
        every: Row = {
            "measure": row.measure.title + (" (share)" if row.measure.scale == "share" and not are_shares else ""),
            "name": row.name,
            "original": row.original,
            "converted": row.converted,
            "copy": row.copy,
            "cv_star": undefined if row.cv_star is None else row.cv_star,
            **dict(zip(("original_rank", "copy_rank"), row.ranks or (None, None), strict=True)),
        }
        return {column.key: every[column.key] for column in columns}

    return Table(slug, title, reading, columns, [*map(cells, both)], signed)


def _differences_table(repeats: list[_PairedContrast], second: Findings, names: Names, signed: str) -> Table:
    titles: Mapping[str, str] = {measure.name: measure.title for measure in second.measures}

    def cells(repeat: _PairedContrast) -> Row:
        original, copy = repeat
        return {
            "measure": titles.get(original.measure, original.measure),
            "first": " ".join(
                [original.first or " × ".join(original.factors), *(f"({at})" for at in original.at.values())]
            ),
            "second": original.second,
            "original": original.deciding_p,
            "copy": copy.deciding_p if copy else None,
            "direction": {True: "Same", False: "Opposite", None: ""}[repeat.is_same_way],
            "result": repeat.result.value,
        }

    are_pairs = all(repeat.original.first for repeat in repeats)
    ahead = Column("first", f"Ahead in {names[0]}" if are_pairs else "Effect")
    columns = [Column("measure", "Measure"), ahead, Column("second", "Against"), Column("result", "Result")]
    columns += [Column(key, f"p in {name}", "p") for key, name in zip(_STUDIES, names, strict=True)]
    columns.append(Column("direction", "Direction"))
    reading = "A difference held if it is significant, and in the same direction, in both studies."
    notes = [
        "Each p is the one that its study decides by, with Holm's correction where that study makes it.",
        "A smaller study may miss a true difference, so one that did not hold has not been disproved.",
    ]
    rows = [cells(repeat) for repeat in sorted(repeats, key=lambda repeat: not repeat.original.is_significant)]
    return Table("both-differences", "Differences in both studies", reading, columns, rows, signed, notes)


def _figure(both: list[_PairedScore], names: Names) -> Figure:
    measure = both[0].measure.title if both[0].name else ""
    shown = [row for row in both if measure in ("", row.measure.title)][:_MAX_DRAWN]
    is_converted = any(row.converted != row.original for row in shown)
    series = [
        Series.of_estimates(f"{names[0]}, converted" if is_converted else names[0], [row.converted for row in shown]),
        Series.of_estimates(names[1], [row.copy for row in shown]),
    ]
    return Figure(
        "both-studies",
        f"{measure or 'Results'} in both studies",
        "Each dot is the score in one study, and a line is its 95% interval.",
        "intervals",
        [row.name or row.measure.title for row in shown],
        series,
        measure,
        [f"{len(shown)} of the {len(both)} scores are drawn."] if len(shown) < len(both) else [],
        percent=all(row.measure.scale == "share" for row in shown),
    )
