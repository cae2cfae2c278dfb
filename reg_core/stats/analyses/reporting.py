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
    Report,
    Series,
    Table,
    signature,
)
from reg_core.report.findings import LEVEL
from reg_core.stats import bootstrap
from reg_core.stats.clusters import MIN_CLUSTERS, NOBODY
from reg_core.stats.inference import Method, Sample
from reg_core.version import VERSION
from reg_core.wording import count, in_prose

Row = Mapping[str, Cell]

ALL = "All"
GROUP = Column("group", "Group")
TEXTS = Column("texts", "Texts", "count")
SLOTS = Column("slots", "Slots", "count")
ANSWERS = Column("answers", "Answers", "count")
P = Column("p", "p", "p")
P_HOLM = Column("p_holm", "Holm's p", "p")
MAX_GROUPS = 30
MAX_LEAD_ROWS = 10  # of the chart that has to fit beside the headline


@dataclass(frozen=True, slots=True)
class Analysis:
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
    ) -> "Analysis":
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

    def by_texts_alone(self) -> "Analysis":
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
        closing = [method, f"Statistics were computed with regweb {VERSION}."]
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


def is_significant(p: Cell) -> bool:
    return isinstance(p, float) and p < LEVEL


def group_name(column: str, value: str) -> str:
    return f"{column.capitalize()}: {value or '(none)'}"


def lead_sentence(contrasts: Sequence[Contrast], everyone: bool = True) -> str:
    """Which systems one system is shown to beat, from its contrasts. `everyone` says that these are all the others."""
    beaten = [each.second for each in contrasts if each.verdict == "ahead"]
    level = [each.second for each in contrasts if each.verdict != "ahead"]
    corrected = " after Holm's correction" if any(each.deciding_p != each.p for each in contrasts) else ""
    is_many = everyone and len(contrasts) > 2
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
