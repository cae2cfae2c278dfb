"""Each system's mean score, and the differences between systems."""

from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import Contrast, Estimate, Measure, Primary, Score
from reg_core.stats.bootstrap import Floats
from reg_core.stats.clusters import MIN_CLUSTERS
from reg_core.stats.factorial import CellMeans, Layout
from reg_core.stats.inference import Sample, Tested, family

_MAX_SYSTEMS = 60


class SystemMeans:
    """From answers with `system`, `_text` and `_person`, and a value for each. `names` has the highest mean first."""

    def __init__(self, answers: pd.DataFrame, values: Floats, measure: Measure) -> None:
        systems, names = pd.factorize(answers["system"].astype(object), sort=True)
        if len(names) > _MAX_SYSTEMS:
            raise InputError(f"there are {len(names):,} systems, and the limit is {_MAX_SYSTEMS}; are they passages?")
        sizes = np.bincount(systems)
        means = np.bincount(systems, values) / sizes
        self._means: dict[str, float] = dict(zip(names, means.tolist(), strict=True))
        self.names = sorted(self._means, key=lambda name: -round(self._means[name], 9))
        self._measure, self._values, self._systems = measure, values, systems
        self._texts, self._people = answers["_text"].to_numpy(), answers["_person"].to_numpy()
        self._sample = Sample(self._texts, self._people)
        self._rows = {name: systems == place for place, name in enumerate(names)}
        self._influence = (values - means[systems]) / sizes[systems]

    def scores(self) -> list[Score]:
        """The highest first. An interval keeps within the ends of the scale, if they are known."""
        return [self._score(name) for name in self.names]

    def contrasts(self, against: str = "", primary: Primary | None = None) -> list[Contrast]:
        """Every pair with the higher mean first, or only `against` less each of the others and the primary pair."""
        planned = {primary.first, primary.second} if primary and primary.measure == self._measure.name else set()
        pairs = [pair for pair in combinations(self.names, 2) if not against or against in pair or {*pair} == planned]
        pairs = [(second, first) if second == against else (first, second) for first, second in pairs]
        name, scale = self._measure.name, self._measure.scale
        contrasts = (
            Contrast(measure=name, scale=scale, first=first, second=second, **self._tested(first, second)._asdict())
            for first, second in pairs
        )
        return family(contrasts, primary)

    def _score(self, name: str) -> Score:
        rows, measure = self._rows[name], self._measure
        ends = [end for end in (measure.lowest, measure.highest) if end is not None and measure.has_known_ends]
        own = Sample(self._texts[rows], self._people[rows])
        mean, values = own.linear(self._means[name], self._influence[rows], 1, *ends).estimate, self._values[rows]
        sd = float(values.std(ddof=1)) if len(values) > 1 else None
        return Score(measure=measure.name, levels={"system": name}, estimate=mean, n=len(values), sd=sd)

    def _tested(self, first: str, second: str) -> Tested:
        gap, everyone = self._means[first] - self._means[second], self._sample.clusters
        # A system with one text, or with one of the study's many people, shows nothing of how those vary.
        for rows in (self._rows[first], self._rows[second]):
            for size, clusters in ((everyone.texts, self._texts), (everyone.people, self._people)):
                if size >= MIN_CLUSTERS and np.ptp(clusters[rows]) == 0:
                    return Tested(Estimate(gap, reason="too few data for an interval"))
        signs = self._rows[first] * 1.0 - self._rows[second]
        return self._sample.linear(gap, signs * self._influence, len(self.names), floor=self._floor(first, second))

    def _floor(self, first: str, second: str) -> float:
        """Where systems have mostly different texts or people, the plain two-way variance finds false differences."""
        for clusters in (self._texts, self._people):
            one, other = (set(clusters[self._rows[name]].tolist()) for name in (first, second))
            if 2 * len(one & other) < min(len(one), len(other)):
                weights = np.array([(name == first) - (name == second) for name in self._rows], dtype=float)
                return float(self._cells.least_covariance(weights))
        return 0

    @cached_property
    def _cells(self) -> CellMeans:
        return CellMeans(Layout([len(self.names)], self._systems, self._texts, self._people), self._values)
