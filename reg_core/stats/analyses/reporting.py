"""What the analyses share as they show their findings: signatures, cautions, and sentences on a lead."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from reg_core.report import (
    Caution,
    Cell,
    Column,
    Contrast,
    Counts,
    Estimate,
    Figure,
    Findings,
    Headline,
    Primary,
    Report,
    Score,
    Series,
    Table,
    in_words,
    signature,
)
from reg_core.roles import ROLES
from reg_core.stats import bootstrap
from reg_core.stats.clusters import MIN_CLUSTERS, NOBODY
from reg_core.stats.inference import Method, Sample
from reg_core.stats.labels import case_note
from reg_core.version import VERSION
from reg_core.wording import count, in_prose, shortened

Row = Mapping[str, Cell]

ALL = "All"
BREAKDOWNS = ("subdomain", "role")
GROUP = Column("group", "Group")
TEXTS = Column("texts", "Texts", "count")
SLOTS = Column("slots", "Slots", "count")
ANSWERS = Column("answers", "Answers", "count")
P = Column("p", "p", "p")
P_HOLM = Column("p_holm", "Holm's p", "p")
MAX_GROUPS = 30
MAX_LEAD_ROWS = 10  # of the chart that has to fit beside the headline
_PRIMARY = "The preregistered comparison was tested by itself, with no correction, and all others are exploratory."


@dataclass(frozen=True, slots=True)
class Reporter:
    """Writes one analysis's tables and report. `counts` are of the answers that were analysed, and of no others."""

    counts: Counts
    seed: int = bootstrap.SEED
    resamples: int = bootstrap.RESAMPLES
    data: str = ""
    person: str = "participant"

    @classmethod
    def of(
        cls,
        answers: pd.DataFrame,
        seed: int,
        resamples: int,
        data: str,
        unit: str = "text",
        person: str = "participant",
    ) -> "Reporter":
        """From a frame with `_text` and `_person`."""
        people, texts = answers.loc[answers["_person"] != NOBODY, "_person"].nunique(), answers["_text"].nunique()
        counts = Counts(answers=len(answers), participants=people, texts=texts, unit=unit)
        return cls(counts, seed, resamples, data, person)

    @property
    def method(self) -> Method:
        return Method(seed=self.seed, resamples=self.resamples, people=self.people, person=self.person)

    @property
    def people(self) -> int:
        return self.counts.participants

    @property
    def units(self) -> int:
        return self.counts.texts

    @property
    def unit(self) -> str:
        return self.counts.unit

    @property
    def is_two_way(self) -> bool:
        """Whether there are enough people for intervals and tests to allow for them."""
        return self.people >= MIN_CLUSTERS

    def by_texts_alone(self) -> "Reporter":
        """For a table about particular people, or about a model."""
        return replace(self, counts=self.counts.model_copy(update={"participants": 0}))

    def sample(self, answers: pd.DataFrame) -> Sample:
        return Sample.of(answers, self.method)

    def findings(self, name: str, cautions: Iterable[Caution] = (), **found: Any) -> Findings:
        """With these counts, and with a caution if there were too few people or texts."""
        return Findings(analysis=name, counts=self.counts, cautions=(*cautions, *self._cautions()), **found)

    def resample(self, counts: Any, formula: bootstrap.Formula) -> bootstrap.Draws:
        return bootstrap.resample(counts, formula, seed=self.seed, resamples=self.resamples)

    def ratios(self, numerators: ArrayLike, denominators: ArrayLike) -> bootstrap.Draws:
        return bootstrap.ratios(numerators, denominators, seed=self.seed, resamples=self.resamples)

    def table(
        self,
        slug: str,
        title: str,
        reading: str,
        columns: Sequence[Column],
        rows: Iterable[Row],
        notes: Iterable[str] = (),
        **settings: object,
    ) -> Table:
        source = {"data": self.data} if self.data else {}
        people = {"people": self.people} if self.is_two_way else {}
        signed = signature(
            **source, **settings, seed=self.seed, resamples=self.resamples, by=self.unit, **people, n=self.units
        )
        listed = list(rows)
        if _has_intervals(listed):
            notes = [f"Intervals are 95%, and allow for differences between {self.sources}.", *notes]
        return Table(slug, title, reading, columns, listed, signed, [note for note in notes if note])

    def report(
        self,
        title: str,
        findings: Findings,
        headline: Headline,
        tables: Sequence[Table | None],
        methods: Sequence[str],
        figures: Sequence[Figure] = (),
        intervals: str = "",
        **settings: object,
    ) -> Report:
        """`intervals` is the methods' sentence on them, where the usual one would not be true."""
        kept = [table for table in tables if table]
        method = (intervals or self._interval_method) if any(_has_intervals(table.rows) for table in kept) else ""
        closing = [method, _PRIMARY if findings.primary else "", f"Statistics were computed with regweb {VERSION}."]
        settings = {"seed": self.seed, "resamples": self.resamples, "resampled_by": self.unit, **settings}
        return Report(title, kept, figures, [*filter(None, [*methods, *closing])], settings, headline, findings)

    def basis(self, noun: str) -> str:
        """A headline's last sentence, such as "This rests on 90 ratings by 9 participants on 30 texts."."""
        return f"This rests on {self.analysed(noun)}."

    def analysed(self, noun: str) -> str:
        """The counts in words, for the headline and the methods alike."""
        by = f" by {count(self.people, self.person)}" if self.people else ""
        on = "" if self.unit == "judgement" else f" on {count(self.units, self.unit)}"
        return f"{count(self.counts.answers, noun)}{by}{on}"

    def _cautions(self) -> Iterator[Caution]:
        if 0 < self.people < MIN_CLUSTERS:
            whom = "that person" if self.people == 1 else "those people"
            text = f"With {count(self.people, self.person)}, the result holds for {whom} only."
            yield Caution(kind="few_people", text=text)
        if self.is_two_way and self.units < MIN_CLUSTERS:
            which = f"that {self.unit}" if self.units == 1 else f"those {self.unit}s"
            text = f"With {count(self.units, self.unit)}, the result holds for {which} only."
            yield Caution(kind="few_texts", text=text)
        if self.resamples and not self.is_two_way and (text := bootstrap.too_few_note(self.units, self.unit)):
            yield Caution(kind="few_texts", text=text)

    @property
    def sources(self) -> str:
        if not self.is_two_way:
            return f"{self.unit}s"
        if self.units < MIN_CLUSTERS or self.unit == "judgement":
            return f"{self.person}s"
        return f"{self.person}s as well as {self.unit}s"

    @property
    def _interval_method(self) -> str:
        if not self.resamples:
            return ""
        if self.is_two_way:
            return (
                f"Intervals are 95% intervals from cluster-robust standard errors that allow for {self.sources} "
                "(Cameron, Gelbach and Miller 2011), with t on at most the smaller number of clusters less one."
            )
        return (
            f"Intervals are 95% percentile intervals from {count(self.resamples, 'bootstrap resample')} "
            f"of whole {self.unit}s (seed {self.seed})."
        )


def _has_intervals(rows: Iterable[Row]) -> bool:
    return any(isinstance(cell, Estimate) and cell.low is not None for row in rows for cell in row.values())


def interval_figure(
    slug: str,
    title: str,
    axis: str,
    estimates: Mapping[str, Cell],
    percent: bool = False,
    reference: float | None = None,
) -> Figure:
    """A dot and its interval for each of the first few labels."""
    shown = dict(list(estimates.items())[:MAX_LEAD_ROWS])
    series = Series.of_estimates(axis, list(shown.values()))
    has_intervals = any(low is not None for low in series.lows)
    reading = "Each dot is an estimate" + (", and its line the 95% interval." if has_intervals else ".")
    notes = [f"The first {len(shown)} of {len(estimates):,} are drawn."] if len(shown) < len(estimates) else []
    return Figure(slug, title, reading, "intervals", list(shown), [series], axis, notes, percent, reference)


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def breakdown(frame: pd.DataFrame, columns: Sequence[str] = BREAKDOWNS) -> Iterator[tuple[str, pd.DataFrame]]:
    """All rows, then the rows of each value of these columns, where a column has several."""
    yield ALL, frame
    for column in columns:
        sizes = frame[column].value_counts().loc[lambda counts: counts > 0]
        order = {role: place for place, role in enumerate(ROLES)} if column == "role" else {}
        values = sorted(sizes.index[:MAX_GROUPS], key=lambda value: (order.get(value, len(order)), value))
        for value in values if len(sizes) > 1 else ():
            yield group_name(column, value), frame[frame[column] == value]


def breakdown_notes(frame: pd.DataFrame) -> list[str]:
    return [shortened(MAX_GROUPS, frame[column].nunique(), f"largest {column}s") for column in BREAKDOWNS]


def group_name(column: str, value: str) -> str:
    return f"{column.capitalize()}: {value or '(none)'}"


def lead_sentence(contrasts: Sequence[Contrast]) -> str:
    """Which systems one system is shown to beat, from its contrasts."""
    beaten = [each.second for each in contrasts if each.verdict == "ahead"]
    level = [each.second for each in contrasts if each.verdict != "ahead"]
    corrected = " after Holm's correction" if any(each.deciding_p != each.p for each in contrasts) else ""
    is_many = len(contrasts) > 2
    if all(each.verdict == "untested" for each in contrasts):
        return "The data are too few or too alike to test the difference." if contrasts else ""
    if not level:
        return f"Its lead over {'every other system' if is_many else in_prose(beaten)} is significant{corrected}."
    if not beaten:
        return f"Its lead over {'the others' if is_many else in_prose(level)} is not significant{corrected}."
    return f"Its lead is significant{corrected} over {in_prose(beaten)}, but not over {in_prose(level)}."


def verdict_sentence(contrast: Contrast) -> str:
    if contrast.deciding_p is None:
        return "The difference cannot be tested."
    corrected = " after Holm's correction" if contrast.deciding_p != contrast.p else ""
    significant = "significant" if contrast.is_significant else "not significant"
    return f"The difference is {significant} ({p_in_words(contrast.deciding_p)}{corrected})."


def leaders(scores: Sequence[Score]) -> list[str]:
    """The best of `scores`, and any that are level with it."""
    values = [None if score.estimate.value is None else round(score.estimate.value, 9) for score in scores]
    return [score.name for score, value in zip(scores, values, strict=True) if value == values[0]]


def planned(primary: Primary | None, measures: Sequence[str]) -> Primary | None:
    """The primary comparison with its measure named: the first, unless it names another of several."""
    if not primary or (primary.measure and len(measures) > 1):
        return primary
    return primary.model_copy(update={"measure": measures[0]})


def with_primary_first(sentences: list[str], findings: Findings, primary: Primary | None) -> list[str]:
    """The headline of a preregistered study answers its own question, whatever else it found. The basis stays last."""
    if not primary or not findings.counts.answers:
        return sentences
    rest = "Every other comparison is exploratory."
    if not (contrast := findings.primary) or contrast.estimate.value is None:
        return [
            f"The preregistered comparison, of {primary.first} with {primary.second}, cannot be made yet.",
            rest,
            sentences[-1],
        ]
    if contrast.direction < 0:
        contrast = contrast.seen_from(contrast.second)
    first, second, estimate = contrast.first, contrast.second, contrast.estimate
    if contrast.null:
        finding = f"{first} was preferred to {second} in {in_words(estimate, 'percent', 'of decided judgements')}"
    elif contrast.scale == "share":
        finding = f"{first} leads {second} by {in_words(estimate, 'percent', 'of answers')}"
    else:
        finding = f"{first} leads {second} by {in_words(estimate, unit='points')} for {contrast.measure}"
    return [f"In the preregistered comparison, {finding}.", f"{verdict_sentence(contrast)} {rest}", sentences[-1]]


def spelling_cautions(systems: Iterable[str]) -> list[Caution]:
    return [Caution(kind="spelling", text=note) for note in case_note(systems)]


def contrasts_table(findings: Findings, reporter: Reporter, what: str, by: Column | None = None) -> Table:
    """The differences between systems in `what`. `by` is the column for their measures, if they need one."""

    def row(contrast: Contrast) -> Row:
        names = ({by.key: contrast.measure} if by else {}) | {"first": contrast.first, "second": contrast.second}
        tests = {"se": contrast.se, "p": contrast.p, "p_holm": contrast.p_adjusted}
        return {**names, "difference": contrast.estimate, **tests, **role_cell(contrast)}

    gap = [Column("difference", "Difference", "decimal", 2), Column("se", "Standard error", "decimal")]
    if any(contrast.scale == "share" for contrast in findings.contrasts):
        gap = [Column("difference", "Difference", "percent")]
    columns = [*filter(None, [by]), Column("first", "System"), Column("second", "Against"), *gap, P, P_HOLM]
    return reporter.table(
        "pairs",
        "Differences between systems",
        f"The first system's {what} less the second's. A Holm's p under 0.05 says that the gap is more than chance.",
        [*columns, *role_columns(findings.contrasts)],
        map(row, sorted(findings.contrasts, key=lambda contrast: contrast.role != "primary")),
        [f"Holm's correction is made within each {by.key}, and the intervals are not corrected." if by else ""],
    )


def role_columns(contrasts: Iterable[Contrast]) -> list[Column]:
    return [Column("role", "Comparison")] if any(contrast.role for contrast in contrasts) else []


def role_cell(contrast: Contrast) -> Row:
    return {"role": contrast.role.capitalize()} if contrast.role else {}
