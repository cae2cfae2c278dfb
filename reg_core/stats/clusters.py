"""Standard errors that allow for participants as well as texts: two-way cluster-robust variance.

A measure is described by each answer's *influence*, which is its part in the measure's error. For a mean, that is
(answer - mean) / n. Answers that share a text or a person may err together, so influences are summed within each
before they are squared: V = V(text) + V(person) - V(text × person), after Cameron, Gelbach and Miller (2011).
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from reg_core.report import Estimate
from reg_core.stats.bootstrap import Codes, Floats

MIN_CLUSTERS = 5  # fewer people, or fewer texts, cannot show how others would differ
NOBODY = -1  # the person of an answer whose participant is unknown
_NOTHING = 1e-24  # a variance that is only rounding error


class StandardError(NamedTuple):
    size: float
    df: float  # the degrees of freedom of t

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.df, 0.975))

    def interval(self, value: float, lowest: float = -math.inf, highest: float = math.inf) -> Estimate:
        margin = self.quantile * self.size
        return Estimate(value, max(value - margin, lowest), min(value + margin, highest))

    def p_value(self, difference: float) -> float | None:
        """Two-sided, against 0. Answers that do not vary at all give no test."""
        return float(2 * stdtr(self.df, -abs(difference) / self.size)) if self.size else None


class Clusters:
    """The text and the person of each answer. Whichever has too few members is taken as fixed, the people first."""

    def __init__(self, texts: Codes, people: Codes) -> None:
        self._known = people != NOBODY
        self._texts = pd.factorize(texts, sort=True)[0]
        self._people = pd.factorize(people[self._known], sort=True)[0]
        self.texts, self.people = int(self._texts.max(initial=-1)) + 1, int(self._people.max(initial=-1)) + 1
        self._cells = pd.factorize(self._texts[self._known] * self.people + self._people, sort=True)[0]

    def error(
        self, influence: Floats, by_person: Floats | None = None, parameters: int = 1, floor: float = 0
    ) -> StandardError | None:
        """None where one text is all there is to go by. `parameters` is the number of means that were fitted.

        In a measure of agreement a person also sways the others' parts, so `by_person` gives their whole influence.
        `floor` is the least that a two-way variance can be.
        """
        scale = (len(influence) - 1) / max(len(influence) - parameters, 1)
        of_texts = scale * _variance(self._texts, influence)
        if self.people < MIN_CLUSTERS:
            return _error(of_texts, self.texts - 1) if self.texts > 1 else None
        personal = (influence if by_person is None else by_person)[self._known]
        of_people = scale * _variance(self._people, personal)
        if self.texts < MIN_CLUSTERS:
            return _error(of_people, self.people - 1)
        variance = max(of_texts + of_people - scale * _variance(self._cells, personal), floor)
        if by_person is not None:
            variance = max(variance, of_texts)
        if variance < _NOTHING:  # the subtraction can overshoot
            variance = max(of_texts, of_people)
        return _error(variance, satterthwaite_df(variance, of_texts, self.texts, of_people, self.people))

    def share(self, hits: ArrayLike, weights: ArrayLike = 1.0) -> tuple[Estimate, float | None]:
        """A mean of values from 0 to 1 with its interval, and the p of the test that it is one half.

        Both are Wilson's, on the effective sample size. So they hold up near 0 and 1 too.
        """
        values = np.asarray(hits, dtype=float)
        parts = np.broadcast_to(np.asarray(weights, dtype=float), values.shape)
        share = float(parts @ values / parts.sum())
        influence = parts * (values - share) / parts.sum()
        if not (error := self.error(influence)):
            return Estimate(share, reason="one text, so no interval"), None
        variance = max(error.size**2, float(influence @ influence))
        effective_n = share * (1 - share) / variance if variance > _NOTHING else parts.sum()
        shrinkage = error.quantile**2 / effective_n
        centre = (share + shrinkage / 2) / (1 + shrinkage)
        margin = math.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
        p = StandardError(0.5 / math.sqrt(effective_n), error.df).p_value(share - 0.5)
        return Estimate(share, max(min(centre - margin, share), 0), min(max(centre + margin, share), 1)), p


def satterthwaite_df(variance: float, of_texts: float, texts: float, of_people: float, people: float) -> float:
    """The smaller cluster count less one, lowered by Satterthwaite's rule where the variance is a small difference.

    Without that, a variance that came out small by chance makes one of many pairs of systems look different.
    """
    noise = of_texts**2 / (texts - 1) + of_people**2 / (people - 1)
    most = min(texts, people) - 1
    return min(max(variance**2 / noise, MIN_CLUSTERS - 1), most) if noise else most


def _variance(clusters: Codes, influence: Floats) -> float:
    sums = np.bincount(clusters, influence)
    return float(sums @ sums) * len(sums) / max(len(sums) - 1, 1)


def _error(variance: float, df: float) -> StandardError:
    return StandardError(math.sqrt(variance) if variance > _NOTHING else 0.0, df)
