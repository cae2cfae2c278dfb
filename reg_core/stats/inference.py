"""Every interval and test starts here.

A `Sample` picks the method from who gave the answers: two-way cluster-robust errors where enough people are known, and
otherwise a bootstrap of whole texts. `family` corrects a set of contrasts, whose `verdict` then says if a lead is real.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr

from reg_core.report import Contrast, Estimate, Primary
from reg_core.stats import bootstrap
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.clusters import MIN_CLUSTERS, NOBODY, Clusters
from reg_core.wording import count

Influences = Callable[[], tuple[Floats, Floats | None]]  # the arguments of `Clusters.error`


@dataclass(frozen=True, slots=True, kw_only=True)
class Method:
    """What the samples of one analysis share. `people` is the number in the whole study, or 0 if that is unknown."""

    seed: int = SEED
    resamples: int = RESAMPLES
    people: int = 0
    person: str = "participant"


class Tested(NamedTuple):
    """An estimate with its two-sided test. The fields are those of a `Contrast`."""

    estimate: Estimate
    p: float | None = None
    se: float | None = None
    df: float | None = None


class Sample:
    """Answers, each with its text (any id) and perhaps its person (a number from 0, or `NOBODY`)."""

    def __init__(self, texts: ArrayLike, people: ArrayLike | None = None, method: Method | None = None) -> None:
        self.texts = pd.factorize(np.asarray(texts), sort=True)[0]
        self._people = np.full(len(self.texts), NOBODY) if people is None else np.asarray(people)
        self._method = method or Method()
        may_have_enough = not 0 < self._method.people < MIN_CLUSTERS and (self._people != NOBODY).any()
        self.is_two_way = bool(may_have_enough) and self.clusters.people >= MIN_CLUSTERS
        self._resamples = 0 if self.is_two_way else self._method.resamples

    @classmethod
    def of(cls, answers: pd.DataFrame, method: Method) -> "Sample":
        """From a frame with `_text` and `_person`."""
        return cls(answers["_text"], answers["_person"], method)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.texts, self._people)

    def mean(
        self,
        values: ArrayLike,
        sizes: ArrayLike = 1.0,
        *,
        reason: str = "no answers",
        n: int | None = None,
        lowest: float = -math.inf,
        highest: float = math.inf,
    ) -> Estimate:
        """sum(values) / sum(sizes), with one of each for every answer."""
        draws, influence = self._ratio(values, sizes)
        return self.interval(draws.estimate(reason=reason, n=n), lambda: (influence, None), lowest, highest)

    def share(self, hits: ArrayLike, weights: ArrayLike = 1.0, reason: str = "no answers") -> Estimate:
        """The weighted mean of a value from 0 to 1 for each answer."""
        values = np.asarray(hits, dtype=float)
        parts = np.broadcast_to(np.asarray(weights, dtype=float), values.shape)
        if not parts.any():
            return Estimate(None, reason=reason)
        if self.is_two_way and self._method.resamples:
            return self.clusters.share(values, parts)[0]
        return self.mean(parts * values, parts)

    def paired(self, differences: ArrayLike, sizes: ArrayLike = 1.0) -> Tested:
        """As `mean`, for the difference between two systems on each answer, with the test that it is 0."""
        draws, influence = self._ratio(differences, sizes)
        estimate = draws.estimate(reason="no answers")
        if self.is_two_way and estimate.value is not None:
            return self.linear(estimate.value, influence)
        p = draws.p_value()
        if p is not None and estimate.value and not estimate.has_interval:
            # Texts that are all alike make every resample alike, however few they are.
            p = max(p, sign_test(draws.texts, 0) or 1)
        return Tested(estimate, p)

    def linear(
        self,
        value: float,
        influence: Floats,
        parameters: int = 1,
        lowest: float = -math.inf,
        highest: float = math.inf,
        floor: float = 0,
    ) -> Tested:
        """Cluster-robust t for a measure whose error is the sum of the answers' `influence`, such as an effect.

        It never resamples: with too few people it clusters by text. `parameters` is the number of fitted means.
        """
        if not (error := self.clusters.error(influence, parameters=parameters, floor=floor)):
            return Tested(Estimate(value, reason="one text, so no interval"))
        return Tested(error.interval(value, lowest, highest), error.p_value(value), error.size, error.df)

    def majority_p(self, won: ArrayLike) -> float | None:
        """The test that one side wins half of the answers: two-way, or else the sign test on a net vote per text."""
        return self.clusters.share(won)[1] if self.is_two_way else sign_test(*self.net_votes(won))

    def net_votes(self, won: ArrayLike) -> tuple[int, int]:
        """How many texts had more wins than losses, and how many had fewer."""
        net = np.bincount(self.texts, np.where(won, 1, -1))
        return int(np.count_nonzero(net > 0)), int(np.count_nonzero(net < 0))

    def resample(self, counts: Any, formula: bootstrap.Formula) -> bootstrap.Draws:
        """Any other measures, as a formula over counts by text. Pass each of their estimates through `interval`."""
        return bootstrap.resample(counts, formula, seed=self._method.seed, resamples=self._resamples)

    def ratios(self, numerators: ArrayLike, denominators: ArrayLike) -> bootstrap.Draws:
        """`resample` for ratios of sums by text."""
        return bootstrap.ratios(numerators, denominators, seed=self._method.seed, resamples=self._resamples)

    def interval(
        self, estimate: Estimate, influences: Influences, lowest: float = -math.inf, highest: float = math.inf
    ) -> Estimate:
        """The estimate with its two-way interval, if it takes one."""
        if estimate.value is None or not self._method.resamples:
            return estimate
        if self.is_two_way and (error := self.clusters.error(*influences())):
            return replace(error.interval(estimate.value, lowest, highest), n=estimate.n)
        if self._method.people >= MIN_CLUSTERS and estimate.low is not None and self.clusters.people:
            # This row rests on few of a study's many people, which no caution on the whole study says.
            return replace(estimate, reason=f"for {count(self.clusters.people, self._method.person)} only")
        return estimate

    def _ratio(self, values: ArrayLike, sizes: ArrayLike) -> tuple[bootstrap.Draws, Floats]:
        above = np.asarray(values, dtype=float)
        below = np.broadcast_to(np.asarray(sizes, dtype=float), above.shape)
        draws = self.ratios(np.bincount(self.texts, above), np.bincount(self.texts, below))
        with np.errstate(divide="ignore", invalid="ignore"):
            return draws, (above - draws.values[0] * below) / below.sum()


def family(contrasts: Iterable[Contrast], primary: Primary | None = None, *, correct: bool = True) -> list[Contrast]:
    """The contrasts of one measure with their roles, and with Holm's correction unless `correct` is off.

    The `primary` one, whose measure must be named, stands alone and uncorrected. All others are then exploratory.
    """
    listed = list(contrasts)
    is_primary = [primary is not None and _is_named(contrast, primary) for contrast in listed]
    adjusted = holm([None if alone or not correct else each.p for each, alone in zip(listed, is_primary, strict=True)])
    others = "exploratory" if primary else ""
    return [
        each.model_copy(update={"p_adjusted": p, "role": "primary" if alone else others})
        for each, alone, p in zip(listed, is_primary, adjusted, strict=True)
    ]


def sign_test(wins: int, losses: int) -> float | None:
    """The exact two-sided p that wins and losses are equally likely, or None if there are neither."""
    if not wins + losses:
        return None
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that could not be made (None) stays None and is not counted."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = floor = max(floor, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def _is_named(contrast: Contrast, primary: Primary) -> bool:
    return (
        primary.measure == contrast.measure
        and {primary.first, primary.second} == {contrast.first, contrast.second}
        and set(primary.factors or contrast.factors) == set(contrast.factors)
    )
