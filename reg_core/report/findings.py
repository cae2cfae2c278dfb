"""What an analysis found, as typed data. Headline, tables, charts, datasheet and comparison are views of it."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer

from reg_core.report.table import Column, Estimate, cell_record

LEVEL = 0.05

# What a number is measured in. A share is a fraction of 1, and a coefficient is one like alpha, F1 or r.
Scale = Literal["points", "share", "logit", "coefficient", "seconds", "bits", "characters"]
Verdict = Literal["ahead", "behind", "unclear", "untested"]
_Estimate = Annotated[Estimate, PlainSerializer(cell_record)]
_Part = TypeVar("_Part")
_Several = Annotated[Sequence[_Part], AfterValidator(tuple)]


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_record(self) -> dict[str, Any]:
        """Plain JSON data, which `model_validate` reads."""
        return json.loads(self.model_dump_json())


class Caution(_Data):
    """Something that nobody should read the numbers without. A `Report` puts it in each of its views."""

    kind: Literal["simulated", "trained", "few_people", "few_texts", "incomplete", "spelling", "mismatch"]
    text: str

    @property
    def is_about_answers(self) -> bool:
        """Whether it also holds for someone who analyses the raw answers in their own way."""
        return self.kind in ("simulated", "trained")


class Counts(_Data):
    """What was analysed, after everything that was left out. 0 participants means that they are unknown."""

    answers: int = 0
    participants: int = 0
    texts: int = 0
    unit: str = "text"  # what stands for a text where there is none: "item" or "judgement"


class Measure(_Data):
    """One thing that was measured, such as fluency or accuracy, with the ends of its scale."""

    name: str
    label: str = ""  # for readers, where the name is a key
    scale: Scale
    lowest: float | None = None
    highest: float | None = None
    has_known_ends: bool = True  # otherwise they are the lowest and highest that occurred

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def ends(self) -> tuple[float, float]:
        return -math.inf if self.lowest is None else self.lowest, math.inf if self.highest is None else self.highest

    @property
    def column(self) -> Column:
        return Column(self.name, self.title, "percent" if self.scale == "share" else "decimal")


class Score(_Data):
    """A measure's estimate for one system or condition, or for all answers if `levels` is empty."""

    measure: str
    levels: dict[str, str] = {}  # by factor, such as {"system": "neural"}
    estimate: _Estimate
    n: int | None = None
    sd: float | None = None
    tally: dict[str, int] = {}  # counts behind it, such as wins and losses

    @property
    def name(self) -> str:
        return ", ".join(self.levels.values())


class Primary(_Data):
    """The comparison that a preregistration names: two levels, in either order, or else the effect of `factors`."""

    measure: str = ""  # the first by default
    first: str = ""
    second: str = ""
    factors: tuple[str, ...] = ()


class Contrast(_Data):
    """`first` less `second`, or without those the main effect or interaction of `factors`.

    `null` is the estimate's value if there is no difference: one half for the share of judgements that `first` won.
    """

    measure: str
    scale: Scale
    first: str = ""
    second: str = ""
    factors: tuple[str, ...] = ("system",)
    at: dict[str, str] = {}  # the levels at which other factors stay; otherwise it averages over them
    estimate: _Estimate
    null: float = 0
    se: float | None = None
    f: float | None = None  # of a joint test, which has no estimate
    numerator_df: float | None = None
    df: float | None = None
    p: float | None = None
    p_adjusted: float | None = None  # for the other tests of its family, if it has one
    role: Literal["", "primary", "exploratory"] = ""  # empty where no comparison was preregistered
    tally: dict[str, int] = {}  # counts behind it, such as the first's wins and losses

    @property
    def direction(self) -> int:
        """1 if `first` is the higher, -1 if it is the lower, and otherwise 0."""
        gap = 0 if self.estimate.value is None else round(self.estimate.value - self.null, 9)
        return (gap > 0) - (gap < 0)

    @property
    def deciding_p(self) -> float | None:
        return self.p if self.p_adjusted is None else self.p_adjusted

    @property
    def is_significant(self) -> bool:
        """The one place that decides whether a difference is more than chance."""
        return self.deciding_p is not None and self.deciding_p < LEVEL

    @property
    def verdict(self) -> Verdict:
        """For `first`. A joint test has no direction, so ask it `is_significant`."""
        if self.p is None or self.estimate.value is None:
            return "untested"
        if not self.is_significant:
            return "unclear"
        return "ahead" if self.direction > 0 else "behind"

    def seen_from(self, level: str) -> "Contrast":
        """The same comparison with `level` as its first."""
        return self if level == self.first else self.mirrored()

    def mirrored(self) -> "Contrast":
        """From the other side, and so without its tally."""
        ends = (self.estimate.value, self.estimate.high, self.estimate.low)
        value, low, high = (None if end is None else 2 * self.null - end for end in ends)
        mirrored = replace(self.estimate, value=value, low=low, high=high)
        return self.model_copy(update={"first": self.second, "second": self.first, "estimate": mirrored, "tally": {}})


class Agreement(_Data):
    """How far people agreed on `measure`. The first of a measure is the one to quote."""

    measure: str
    coefficient: str  # such as "Krippendorff's ordinal alpha"
    estimate: _Estimate
    items: int | None = None  # that two or more people answered
    answers: int | None = None  # to those


class Replacement(_Data):
    """Whether a judge could replace a participant. What cannot be tested is None."""

    judge: str
    items: int = 0  # that it was asked about, and people too
    unanswered: int = 0  # of those
    people: int = 0  # who were tested
    winning_rate: float | None = None
    advantage: float | None = None
    passes: bool | None = None
    passing_constant: str = ""  # an answer that would pass too, if a judge gave it to every item


class Findings(_Data):
    analysis: str  # such as "ratings". Findings of one analysis can be compared
    counts: Counts = Counts()
    measures: _Several[Measure] = ()  # the main one first
    scores: _Several[Score] = ()  # of systems, the best first
    contrasts: _Several[Contrast] = ()
    agreement: _Several[Agreement] = ()
    replacement: Replacement | None = None
    cautions: _Several[Caution] = ()

    @property
    def primary(self) -> Contrast | None:
        return next((contrast for contrast in self.contrasts if contrast.role == "primary"), None)

    def estimate(self, measure: str) -> Estimate:
        """Of a measure that has one score."""
        return self.scores_of(measure)[0].estimate

    def scores_of(self, measure: str) -> list[Score]:
        return [score for score in self.scores if score.measure == measure]

    def contrasts_of(self, measure: str, level: str = "") -> list[Contrast]:
        """With a `level`, only its comparisons, each from its side."""
        own = [contrast for contrast in self.contrasts if contrast.measure == measure]
        return [each.seen_from(level) for each in own if level in (each.first, each.second)] if level else own

    def agreement_on(self, measure: str = "") -> Agreement | None:
        """The coefficient to quote for a measure, or for the first that has one."""
        return next((each for each in self.agreement if measure in ("", each.measure)), None)

    def names(self) -> dict[str, list[str]]:
        """Its measures, factors and levels, under the keys "measure", "factor" and "level". A system is a level."""
        factors = [factor for score in self.scores for factor in score.levels]
        levels = [level for score in self.scores for level in score.levels.values()]
        levels += [level for each in self.contrasts if each.null for level in (each.first, each.second)]
        named = {"measure": [measure.name for measure in self.measures], "factor": factors, "level": levels}
        return {kind: list(dict.fromkeys(names)) for kind, names in named.items()}

    def renamed(self, names: Mapping[str, Mapping[str, str]]) -> "Findings":
        """With new names for old, under the keys of `names()`. Whatever gets an empty name is left out."""

        def new(kind: str, old: str) -> str:
            if not (name := names.get(kind, {}).get(old, old)) and old:
                raise LookupError
            return name

        def conditions(old: dict[str, str]) -> dict[str, str]:
            return {new("factor", factor): new("level", level) for factor, level in old.items()}

        rules: dict[str, Callable[[Any], Any]] = {
            **dict.fromkeys(("name", "measure"), partial(new, "measure")),
            **dict.fromkeys(("first", "second"), partial(new, "level")),
            **dict.fromkeys(("levels", "at"), conditions),
            "factors": lambda old: tuple(new("factor", factor) for factor in old),
        }

        def kept(parts: Iterable[_Data]) -> Iterator[_Data]:
            for part in parts:
                with suppress(LookupError):
                    yield part.model_copy(update={key: rules[key](old) for key, old in part if key in rules})

        fields = ("measures", "scores", "contrasts", "agreement")
        return self.model_copy(update={field: tuple(kept(getattr(self, field))) for field in fields})
