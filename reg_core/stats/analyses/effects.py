"""A factorial experiment: its cell means, main effects and interactions."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from reg_core.errors import InputError
from reg_core.report import (
    Column,
    Contrast,
    Estimate,
    Figure,
    Findings,
    Headline,
    Measure,
    Primary,
    Report,
    Score,
    Series,
    Table,
    in_words,
)
from reg_core.report.findings import Scale
from reg_core.stats import factorial
from reg_core.stats.analyses.reporting import ANSWERS, P_HOLM, P, Reporter, Row, p_in_words
from reg_core.stats.bootstrap import SEED, Floats
from reg_core.stats.clusters import NOBODY, Clusters
from reg_core.stats.factorial import CellMeans, Comparison, Layout, Undefined
from reg_core.stats.frames import categorical, codes, people_codes, require_filled
from reg_core.stats.inference import family
from reg_core.stats.labels import numbers, without_missing
from reg_core.wording import count, in_prose

MAX_FACTORS = 3
MAX_LEVELS = 20
MAX_CELLS = 64
_MAX_PLOTTED_LEVELS = 6  # more have no room side by side
_REASONS = {
    "empty": "there are no answers for {}",
    "none": "the share is 0% for {}, which has no log-odds",
    "all": "the share is 100% for {}, which has no log-odds",
    "one item": "there is only one item for {}",
    "one participant": "there is only one participant for {}",
    "few participants": "there are too few participants to compare groups of them",
    "no variation": "the answers do not vary",
}

Levels = Mapping[str, Sequence[str]]  # by factor


def effects_report(
    frame: pd.DataFrame,
    outcome: str,
    factors: Sequence[str] | Levels,
    *,
    success: str | Collection[str] = (),
    points: int | None = None,
    name: str = "",
    primary: Primary | None = None,
    missing: Collection[str] = (),
    data: str = "",
) -> Report:
    """The effects from a row per answer: `participant`, `text` (the item), a column for each factor, and `outcome`.

    `factors` may give each one's levels in order; a difference is a later level less an earlier one. The outcome is a
    number, from 1 to `points` if that is given. If it is 0 or 1, or if `success` names answers, it is a share.
    `name` is what to call the outcome. An empty outcome, or one in `missing`, is left out.
    """
    answers, levels, note = _read(frame, outcome, factors, missing)
    successes = [*filter(None, [success] if isinstance(success, str) else success)]
    values, measure = _outcomes(answers[outcome], successes, points, name)
    reporter = Reporter.of(answers, SEED, 0, data, unit="item")
    if answers.empty:
        findings = reporter.findings("effects", measures=[measure])
        why = f"No answer counts towards {_quantity(measure)} yet." if len(frame) else "There are no answers yet."
        return reporter.report("Effects", findings, Headline([why]), [], []).with_note(*note)
    experiment = _Experiment(answers, values, levels, measure)
    findings = reporter.findings(
        "effects", measures=[measure], scores=list(experiment.cells()), contrasts=experiment.contrasts(primary)
    )
    plot = _plot(findings)
    report = reporter.report(
        "Effects",
        findings,
        Headline([*_headline(findings), reporter.basis("answer")], plot.slug, "effects"),
        [_effects_table(findings, reporter), _cells_table(findings, reporter), *_further_tables(findings, reporter)],
        [*_methods(findings, reporter), *note],
        [plot],
        outcome=outcome,
        levels=levels,
    )
    return report.with_note(*note)


def effects_record(findings: Findings) -> dict[str, Any]:
    """The findings as `regweb effects --json` gives them."""

    def interval(estimate: Estimate, key: str, reason: str) -> dict[str, Any]:
        return {key: estimate.value, "low": estimate.low, "high": estimate.high} | (
            {"reason": reason} if reason else {}
        )

    def record(each: Contrast) -> dict[str, Any]:
        said = {"factors": list(each.factors), "comparison": _comparison(each, levels)}
        reason = each.estimate.reason if each.f is None else "a joint test has no one estimate; see the contrasts"
        said |= interval(each.estimate, "estimate", reason)
        joint = {} if each.f is None else {"f": each.f, "numerator_df": each.numerator_df}
        corrected = {"p_holm": each.p_adjusted} if each.first else {}
        return said | {"se": each.se, "df": each.df, "p": each.p} | joint | corrected

    levels = levels_of(findings)
    return {
        "scale": _tested_on(findings.measures[0]),
        "cells": [
            {"levels": cell.levels, "n": cell.n, **interval(cell.estimate, "mean", cell.estimate.reason)}
            for cell in findings.scores
        ],
        "effects": [record(each) for each in _effects(findings)],
        "contrasts": [record(each) for each in findings.contrasts if each.first and not each.at],
        "comparisons": [record(each) | {"at": each.at} for each in findings.contrasts if each.at],
    }


def levels_of(findings: Findings) -> dict[str, list[str]]:
    factors = findings.scores[0].levels if findings.scores else {}
    return {factor: list(dict.fromkeys(cell.levels[factor] for cell in findings.scores)) for factor in factors}


# Answers


def _read(
    frame: pd.DataFrame, outcome: str, factors: Sequence[str] | Levels, missing: Collection[str]
) -> tuple[pd.DataFrame, dict[str, list[str]], list[str]]:
    """The answers with `_text`, `_person` and `_cell`, each factor's levels, and any note on those left out."""
    names = [factors] if isinstance(factors, str) else list(dict.fromkeys(factors))
    if not 0 < len(names) <= MAX_FACTORS:
        raise InputError(f"name from 1 to {MAX_FACTORS} factors, not {len(names)}")
    if len({"participant", "text", outcome, *names}) < len(names) + 3:
        raise InputError("the outcome and each factor need a column of their own, not called participant or text")
    given = categorical(frame, ["text", outcome, *names], ["participant"])
    answers, note = without_missing(given, outcome, missing, "answer")
    for column in ["text", *names, *(["participant"] if (answers["participant"] != "").any() else [])]:
        require_filled(answers, column)
    levels = {
        name: list(factors[name]) if isinstance(factors, Mapping) else _in_order(given[name].unique().tolist())
        for name in names
    }
    cells = np.zeros(len(answers), dtype=np.int64)
    for name, own in levels.items():
        if len(answers) and not 2 <= len(own) <= MAX_LEVELS:
            raise InputError(f"{name} has {count(len(own), 'level')}, and a factor needs from 2 to {MAX_LEVELS}")
        places = pd.Index(own).get_indexer(pd.Index(answers[name]))
        if len(unknown := answers[name][places < 0]):
            raise InputError(f"row {unknown.index[0]}: {unknown.iloc[0]!r} is no level of {name}")
        cells = cells * len(own) + places
    if (size := math.prod(map(len, levels.values()))) > MAX_CELLS:
        raise InputError(f"the factors make {size:,} conditions, and the limit is {MAX_CELLS}")
    answers = answers.assign(_text=codes(answers, "text"), _person=people_codes(answers["participant"]), _cell=cells)
    return answers, levels, [note] if note else []


def _in_order(levels: list[str]) -> list[str]:
    """Numbers by size. Names go by length first, which puts t2 before t10, no before yes and low before high."""
    names = sorted(filter(None, levels), key=lambda level: (len(level), level))
    try:
        return sorted(names, key=float)
    except ValueError:
        return names


def _outcomes(given: pd.Series, successes: Sequence[str], points: int | None, name: str) -> tuple[Floats, Measure]:
    if successes:
        name = name or f"{given.name} = {' or '.join(successes)}"
        return given.isin(successes).to_numpy().astype(float), Measure(name=name, scale="share", lowest=0, highest=1)
    values = numbers(given, f"{given.name} must be a number")
    if not points and np.isin(values, (0, 1)).all():
        return values, Measure(name=name or f"{given.name} = 1", scale="share", lowest=0, highest=1)
    name = name or str(given.name)
    if points:
        if len(outside := given[(values < 1) | (values > points)]):
            raise InputError(f"row {outside.index[0]}: {given.name} must be from 1 to {points}")
        return values, Measure(name=name, scale="points", lowest=1, highest=points)
    return values, Measure(name=name, scale="points", lowest=values.min(), highest=values.max(), has_known_ends=False)


# Findings


class _Experiment:
    def __init__(self, answers: pd.DataFrame, values: Floats, levels: Levels, measure: Measure) -> None:
        self._cells, self._items, self._people = (answers[key].to_numpy() for key in ("_cell", "_text", "_person"))
        self._values, self._levels, self._measure = values, levels, measure
        self._factors, self._shape = list(levels), [len(own) for own in levels.values()]
        self._conditions = [dict(zip(levels, own, strict=True)) for own in product(*levels.values())]
        layout = Layout(self._shape, self._cells, self._items, self._people - NOBODY)
        self._means = CellMeans(layout, values, log_odds=measure.scale == "share")

    def cells(self) -> Iterator[Score]:
        for cell, levels in enumerate(self._conditions):
            estimate = self._mean(self._cells == cell)
            yield Score(measure=self._measure.name, levels=levels, estimate=estimate, n=int(self._means.sizes[cell]))

    def contrasts(self, primary: Primary | None) -> list[Contrast]:
        """The effects, uncorrected; each joint test's contrasts as a family; and the simple effects as another."""
        primary, terms = self._as_named(primary), factorial.terms(self._shape)
        found = family(map(self._effect, terms), primary, correct=False)
        for term in terms:
            if len(parts := list(factorial.contrasts(self._shape, term))) > 1:
                found += family(map(self._difference, parts), primary)
        if len(self._shape) > 1:
            found += family(map(self._difference, factorial.simple_effects(self._shape)), primary)
        return found

    def _as_named(self, primary: Primary | None) -> Primary | None:
        """The two levels of a factor that has no others are its main effect."""
        if primary is None:
            return None
        for factor, own in self._levels.items():
            if set(own) == {primary.first, primary.second} and primary.factors in ((), (factor,)):
                primary = Primary(measure=primary.measure, factors=(factor,))
        return primary.model_copy(update={"measure": primary.measure or self._measure.name})

    def _mean(self, rows: Any) -> Estimate:
        if not rows.any():
            return Estimate(None, reason="no answers")
        values, clusters, measure = self._values[rows], Clusters(self._items[rows], self._people[rows]), self._measure
        mean = float(values.mean())
        if not (error := clusters.error((values - mean) / len(values))):
            return Estimate(mean, reason="one item, so no interval")
        if measure.scale == "share":
            return clusters.share(values)[0]
        return error.interval(mean, 1, measure.highest or 1) if measure.has_known_ends else error.interval(mean)

    def _effect(self, term: Sequence[int]) -> Contrast:
        if all(self._shape[factor] == 2 for factor in term):
            return self._contrast(term, **self._test(next(factorial.contrasts(self._shape, term))))
        if isinstance(test := self._means.joint_test(term), Undefined):
            return self._contrast(term, estimate=Estimate(None, reason=self._reason(test)))
        return self._contrast(
            term, estimate=Estimate(None), f=test.f, numerator_df=test.numerator_df, df=test.denominator_df, p=test.p
        )

    def _difference(self, comparison: Comparison) -> Contrast:
        at = {self._factors[f]: self._levels[self._factors[f]][level] for f, level in comparison.at.items()}
        pairs = [[self._levels[self._factors[f]][level] for level in pair] for f, pair in comparison.compared.items()]
        first, second = _sides(pairs)
        return self._contrast(list(comparison.compared), first=first, second=second, at=at, **self._test(comparison))

    def _test(self, comparison: Comparison) -> dict[str, Any]:
        value, error = self._means.estimate(comparison.weights), self._means.error(comparison.weights)
        if isinstance(error, Undefined):
            return {"estimate": Estimate(value, reason=self._reason(error))}
        assert value is not None
        return {"estimate": error.interval(value), "se": error.size, "df": error.df, "p": error.p_value(value)}

    def _contrast(self, term: Sequence[int], **found: Any) -> Contrast:
        factors = tuple(self._factors[factor] for factor in term)
        return Contrast(measure=self._measure.name, scale=_tested_on(self._measure), factors=factors, **found)

    def _reason(self, undefined: Undefined) -> str:
        condition = "" if undefined.cell is None else _condition(self._conditions[undefined.cell])
        return _REASONS[undefined.problem].format(condition)


def _tested_on(measure: Measure) -> Scale:
    return "logit" if measure.scale == "share" else "points"


def _effects(findings: Findings) -> list[Contrast]:
    return [each for each in findings.contrasts if not each.first]


# Words


def _condition(levels: Mapping[str, str]) -> str:
    return " and ".join(f"{factor} = {level}" for factor, level in levels.items())


def _sides(pairs: Sequence[Sequence[str]]) -> tuple[str, str]:
    """What is taken from what, given the later and the earlier level of each factor that is compared."""
    first, second = pairs[0]
    for later, earlier in pairs[1:]:
        first, second = (f"({first} − {second}) for {level}" for level in (later, earlier))
    return first, second


def _comparison(each: Contrast, levels: Levels) -> str:
    if each.first:
        return f"{each.first} − {each.second}"
    if any(len(levels[factor]) > 2 for factor in each.factors):
        return "joint test"
    first, *others = (" − ".join(reversed(levels[factor])) for factor in each.factors)
    return " × ".join(f"({part})" for part in (first, *others)) if others else first


def _effect_name(effect: Contrast) -> str:
    kind = "main effect" if len(effect.factors) == 1 else "interaction"
    return f"the {kind} of {in_prose(effect.factors)}"


def _headline(findings: Findings) -> list[str]:
    """The preregistered comparison, or else the significant effect of the highest order; then all other effects."""
    effects = _effects(findings)
    found = sorted((each for each in effects if each.is_significant), key=lambda each: (-len(each.factors), each.p))
    lead = findings.primary or next(iter(found), None)
    if lead is None and len(effects) == 1:
        lead = effects[0]
    others = [each for each in effects if each is not lead]
    untested = [each for each in others if each.p is None]
    if lead:
        sentences = [_finding(lead, findings)]
    elif len(untested) < len(effects):
        sentences = [f"No effect on {_quantity(findings.measures[0])} is significant."]
    else:
        sentences = [f"The effects cannot be tested: {effects[0].estimate.reason}."]
    for opening, is_significant in (("Significant", True), ("Not significant", False)):
        listed = [
            f"{_effect_name(each)} ({p_in_words(each.p)})"
            for each in others
            if each.p is not None and each.is_significant == is_significant
        ]
        if lead and listed:
            exploratory = ", but exploratory" if is_significant and lead.role else ""
            sentences.append(f"{opening}{exploratory}: {'; '.join(listed)}.")
    if untested and len(untested) < len(effects):
        sentences.append(f"Not tested: {'; '.join(map(_effect_name, untested))}, as {untested[0].estimate.reason}.")
    if all(each.p is None for each in effects) and (remaining := _remaining(findings)):
        sentences.append(remaining)
    return sentences


def _remaining(findings: Findings) -> str:
    tested = [each for each in findings.contrasts if each.p is not None]
    if not tested:
        return ""
    found = sum(each.is_significant for each in tested)
    return f"The tables give the comparisons that can be made: {found} of {len(tested)} significant."


def _finding(effect: Contrast, findings: Findings) -> str:
    measure, levels, factors = findings.measures[0], levels_of(findings), effect.factors
    quantity = _quantity(measure)
    if effect.p is None:
        return f"{_capitalised(_effect_name(effect))} cannot be tested: {effect.estimate.reason}."
    p = p_in_words(effect.deciding_p or 0)

    def mean(*where: str) -> str:
        return _in_figures(_marginal(findings, dict(zip(factors, where, strict=True)) | effect.at), measure)

    if len(factors) > 1 and not effect.is_significant:
        return f"The interaction of {in_prose(factors)} on {quantity} is not significant ({p})."
    if len(factors) == 3:
        return f"How {in_prose(factors[:2])} interact on {quantity} depends on {factors[2]} ({p})."
    if len(factors) == 2:
        opening = f"The effect of {factors[0]} depends on {factors[1]} ({p})"
        (earlier, later), (one, other) = _clearest(effect, findings)
        return (
            f"{opening}. From {earlier} to {later}, {quantity} goes from {mean(earlier, one)} to {mean(later, one)} "
            f"for {one}, and from {mean(earlier, other)} to {mean(later, other)} for {other}."
        )
    compared = [effect.first, effect.second] if effect.first else levels[factors[0]]
    lowest, *_, highest = sorted(compared, key=lambda level: _marginal(findings, {factors[0]: level} | effect.at))
    verdict = "depends on" if effect.is_significant else "does not differ significantly with"
    opening = f"{_capitalised(quantity)} {verdict} {factors[0]} ({p})"
    if effect.f is not None:
        return f"{opening}: it runs from {mean(lowest)} for {lowest} to {mean(highest)} for {highest}."
    gap = (effect if effect.direction >= 0 else effect.mirrored()).estimate
    size = in_words(gap, unit="in log-odds" if measure.scale == "share" else "points")
    return f"{opening}: {mean(highest)} for {highest} against {mean(lowest)} for {lowest}, a difference of {size}."


def _clearest(interaction: Contrast, findings: Findings) -> tuple[tuple[str, str], ...]:
    """The two levels of each factor between which an interaction has its lowest p."""
    levels = levels_of(findings)
    choices = list(product(*(combinations(levels[factor], 2) for factor in interaction.factors)))
    parts = [each for each in findings.contrasts if each.first and each.factors == interaction.factors]
    if interaction in parts:
        return choices[parts.index(interaction)]
    return choices[int(np.argmin([1 if each.p is None else each.p for each in parts] or [0]))]


def _marginal(findings: Findings, where: Mapping[str, str]) -> float:
    """The unweighted mean of some cells, on the scale on which they are tested."""
    means = np.array([cell.estimate.value for cell in findings.scores if where.items() <= cell.levels.items()])
    return float(expit(logit(means).mean()) if findings.measures[0].scale == "share" else means.mean())


def _quantity(measure: Measure) -> str:
    return f"the share of {measure.name}" if measure.scale == "share" else f"mean {measure.name}"


def _in_figures(value: float, measure: Measure) -> str:
    return format(value, ".0%" if measure.scale == "share" else ".2f")


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def _methods(findings: Findings, reporter: Reporter) -> list[str]:
    measure, levels = findings.measures[0], levels_of(findings)
    design = in_prose([f"{factor} ({', '.join(own)})" for factor, own in levels.items()])
    scale = " on the log-odds scale" if measure.scale == "share" else ""
    sentences = [
        f"We analysed {_quantity(measure)} by {design}, in {reporter.analysed('answer')}.",
        f"Effects are contrasts of the unweighted cell means{scale}: a main effect is a difference, and an "
        "interaction a difference of differences.",
        f"Their two-sided t tests and 95% intervals use cluster-robust standard errors that allow for "
        f"{reporter.sources} (Cameron, Gelbach and Miller 2011), on at most the smaller number of clusters less one.",
    ]
    if any(len(own) > 2 for own in levels.values()):
        sentences.append(
            "An effect of more than two levels has a joint ANOVA-type test (Brunner, Dette and Munk 1997), and its "
            "contrasts have Holm's correction."
        )
    if len(levels) > 1:
        sentences.append("Comparisons of single conditions have Holm's correction over all of them.")
    return sentences


# Tables and the plot


def _test_cells(each: Contrast, levels: Levels) -> Row:
    words = {"effect": " × ".join(each.factors), "comparison": _comparison(each, levels), "at": _condition(each.at)}
    estimate = each.estimate if each.f is None else f"F({each.numerator_df:.1f}, {each.df:.1f}) = {each.f:.2f}"
    tested = {"estimate": estimate, "se": each.se, "df": each.df, "p": each.p, "p_holm": each.p_adjusted}
    return words | tested | {"role": each.role}


def _tests_table(
    slug: str, title: str, reading: str, contrasts: Sequence[Contrast], findings: Findings, reporter: Reporter
) -> Table:
    columns = [Column("effect", "Effect"), Column("comparison", "Comparison")]
    columns += [Column("at", "Where")] * any(each.at for each in contrasts)
    label = "Difference in log-odds" if findings.measures[0].scale == "share" else "Difference"
    columns += [Column("estimate", label, "decimal", 2), P, *[P_HOLM] * any(each.first for each in contrasts)]
    columns += [Column("se", "SE", "decimal", 2), Column("df", "df", "decimal", 1)]
    columns += [Column("role", "Role")] * any(each.role == "primary" for each in contrasts)
    levels = levels_of(findings)
    rows = (_test_cells(each, levels) for each in contrasts)
    return reporter.table(slug, title, reading, columns, ({c.key: row[c.key] for c in columns} for row in rows))


def _effects_table(findings: Findings, reporter: Reporter) -> Table:
    reading = (
        "A main effect is a difference between levels, averaged over the other factors. An interaction says that one "
        "factor's effect depends on another. A p under 0.05 is more than chance."
    )
    return _tests_table("effects", "Main effects and interactions", reading, _effects(findings), findings, reporter)


def _further_tables(findings: Findings, reporter: Reporter) -> Iterator[Table]:
    if contrasts := [each for each in findings.contrasts if each.first and not each.at]:
        reading = "The differences behind each joint test. Holm's correction is made within each effect."
        yield _tests_table("contrasts", "Contrasts between levels", reading, contrasts, findings, reporter)
    if simple := [each for each in findings.contrasts if each.at]:
        reading = "Each factor's effect while the others stay at one level. Holm's correction is over the whole table."
        yield _tests_table("simple-effects", "Comparisons of single conditions", reading, simple, findings, reporter)


def _cells_table(findings: Findings, reporter: Reporter) -> Table:
    factors = [Column(f"factor_{number}", factor) for number, factor in enumerate(levels_of(findings), 1)]
    is_share = findings.measures[0].scale == "share"
    mean = Column("mean", "Share", "percent") if is_share else Column("mean", "Mean", "decimal", 2)
    return reporter.table(
        "cells",
        f"{_capitalised(_quantity(findings.measures[0]))} in each condition",
        "Two intervals may overlap although the conditions differ: the table of effects is the test.",
        [*factors, ANSWERS, mean],
        (
            {column.key: cell.levels[column.label] for column in factors} | {"answers": cell.n, "mean": cell.estimate}
            for cell in findings.scores
        ),
    )


def _plot(findings: Findings) -> Figure:
    """The first factor runs along the axis, the second has a line for each level, and the third a panel."""
    measure, levels = findings.measures[0], levels_of(findings)
    cells = {tuple(cell.levels.values()): cell.estimate for cell in findings.scores}
    across, *others = levels
    lines, panels = (list(product(*(levels[factor] for factor in own))) for own in (others[:1], others[1:]))
    places = list(product(panels, levels[across]))

    def label(factor: int, level: tuple[str, ...]) -> str:
        return f"{others[factor]}: {level[0]}" if level else measure.name

    series = [
        Series.of_estimates(label(0, line), [cells[level, *line, *panel] for panel, level in places]) for line in lines
    ]
    axis, is_share = _capitalised(_quantity(measure).removeprefix("the ")), measure.scale == "share"
    title, reading = f"{axis} by {in_prose(list(levels))}", "Each dot is a condition, with its 95% interval."
    if not others or len(levels[across]) > _MAX_PLOTTED_LEVELS:
        categories = [", ".join((level, *panel)) for panel, level in places]
        return Figure("conditions", title, reading, "intervals", categories, series, axis, percent=is_share)
    reading += "" if is_share else " Lines that are not parallel point to an interaction."
    return Figure(
        "conditions",
        title,
        reading,
        "lines",
        [level for _, level in places],
        series,
        axis,
        percent=is_share,
        across=across,
        panels=[label(1, panel) for panel in panels if panel],
    )
