"""The effects of a factorial experiment, as contrasts of its cell means.

The means' covariance is two-way, by participant and item, as in `clusters`. Shares are compared as log-odds.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations, product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import helmert
from scipy.sparse.csgraph import connected_components
from scipy.special import fdtrc, logit

from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.clusters import MIN_CLUSTERS, StandardError, satterthwaite_df

Problem = Literal["empty", "none", "all", "one item", "one participant", "few participants", "no variation"]
_LEAST_OF_CENTRED = 0.8  # a two-way variance is at least this share of the one from centred residuals
_ROUNDING = 1e-20  # a variance below this share of the squared means is rounding error


class Undefined(NamedTuple):
    """Why there is no test, and the cell that is at fault, if one is. `none` and `all` are shares of 0% and 100%."""

    problem: Problem
    cell: int | None = None


class JointTest(NamedTuple):
    f: float
    numerator_df: float
    denominator_df: float
    p: float


@dataclass(frozen=True)
class Comparison:
    """A weighted sum of cell means. For each factor it compares two levels, stays at one, or averages over all."""

    weights: Floats
    compared: dict[int, tuple[int, int]]  # by factor: the later level, and the earlier one that is taken from it
    at: dict[int, int]


class Layout:
    """The cell, item and participant of each answer. Cells are numbered as `np.ndindex(shape)` lists them."""

    def __init__(self, shape: Sequence[int], cells: Codes, items: Codes, people: Codes) -> None:
        self.shape, self.cells = tuple(shape), cells
        self.sizes = np.bincount(cells, minlength=math.prod(shape))
        self.items, self.people = (_Clustering(clusters, cells, len(self.sizes)) for clusters in (items, people))
        pairs = np.unique(self.items.codes * self.people.count + self.people.codes, return_inverse=True)[1]
        self._pairs, self._order = int(pairs.max()) + 1, np.argsort(pairs, kind="stable")
        self._starts = np.searchsorted(pairs[self._order], np.arange(self._pairs + 1))

    def covariance_by_pair(self, influence: Floats) -> Floats:
        """The part of the means' covariance that clustering by item and by participant both count."""
        by_pair = sparse.csr_array(
            (influence[self._order], self.cells[self._order], self._starts), shape=(self._pairs, len(self.sizes))
        )
        return (by_pair.T @ by_pair).toarray() * self._pairs / max(self._pairs - 1, 1)


class CellMeans:
    """The mean outcome in each cell, and tests of contrasts between them. `log_odds` is for outcomes of 0 and 1."""

    def __init__(self, layout: Layout, outcomes: Floats, log_odds: bool = False) -> None:
        cells, self.shape, self.sizes = layout.cells, layout.shape, layout.sizes
        self.means = np.bincount(cells, outcomes, len(self.sizes)) / np.maximum(self.sizes, 1)
        self._log_odds, self._items, self._people = log_odds, layout.items, layout.people
        self._is_finite = (self.means > 0) & (self.means < 1) if log_odds else self.sizes > 0
        means = np.where(self._is_finite, self.means, 0.5)
        self._values = logit(means) if log_odds else means
        sd = (np.sqrt(means * (1 - means)) if log_odds else np.ones(len(means)))[cells]
        residuals = (outcomes - self.means[cells]) / sd
        scale = (
            math.sqrt((len(cells) - 1) / max(len(cells) - int(np.count_nonzero(self.sizes)), 1))
            / sd
            / self.sizes[cells]
        )
        items, people, influence = layout.items, layout.people, residuals * scale
        self._parts = np.array(
            [items.covariance(influence), people.covariance(influence), layout.covariance_by_pair(influence)]
        )
        # The same sum, with each part cleared of the means that are not its own.
        self._centred = (
            items.covariance(people.centred(residuals) * scale)
            + people.covariance(items.centred(residuals) * scale)
            - layout.covariance_by_pair(items.centred(people.centred(residuals)) * scale)
        )

    def estimate(self, weights: Floats) -> float | None:
        return float(weights @ self._values) if self._is_finite[weights != 0].all() else None

    def error(self, weights: Floats) -> StandardError | Undefined:
        """The standard error of a contrast."""
        found = self._covariance(weights[np.newaxis])
        return found if isinstance(found, Undefined) else StandardError(math.sqrt(found[0].item()), found[1])

    def joint_test(self, factors: Sequence[int]) -> JointTest | Undefined:
        """The test that a main effect or an interaction is absent, whatever the numbers of levels.

        It is the ANOVA-type statistic (Brunner, Dette and Munk 1997). A Wald test would invert the covariance, and
        with a few dozen clusters that finds far too much.
        """
        rows = _hypothesis(self.shape, tuple(factors))
        if isinstance(found := self._covariance(rows), Undefined):
            return found
        covariance, df = found
        f = float(np.sum((rows @ self._values) ** 2) / np.trace(covariance))
        dimensions = max(float(np.trace(covariance) ** 2 / np.sum(covariance**2)), 1)
        if not self._items.group_of_cell.any() and not self._people.group_of_cell.any():
            df *= dimensions  # where every factor is within, each cluster shows the variance of each dimension
        return JointTest(f, dimensions, df, float(fdtrc(dimensions, df, f)))

    def least_covariance(self, rows: Floats) -> Floats:
        """The floor of some contrasts' two-way covariance.

        People's and items' means often cancel out of a contrast, and yet make up most of each part. The subtraction
        may then leave too little: by chance, or always where everyone sees the same items.
        """
        return _LEAST_OF_CENTRED * rows @ self._centred @ rows.T

    def _covariance(self, rows: Floats) -> tuple[Floats, float] | Undefined:
        """The covariance of some contrasts, and its degrees of freedom. Too few items or people are taken as fixed."""
        by_people = self._people.count >= MIN_CLUSTERS
        by_items = self._items.count >= MIN_CLUSTERS or not by_people
        if undefined := self._problem(np.abs(rows).sum(axis=0) > 0, by_items, by_people):
            return undefined
        nothing = _ROUNDING * float(np.sum(rows**2 @ self._values**2))
        if by_items and by_people:
            covariance, df = self._two_way(rows, nothing)
        else:
            covariance, df = (
                rows @ self._parts[int(by_people)] @ rows.T,
                (self._items, self._people)[by_people].df(rows),
            )
        return (covariance, df) if np.trace(covariance) > nothing else Undefined("no variation")

    def _two_way(self, rows: Floats, nothing: float) -> tuple[Floats, float]:
        of_items, of_people, of_pairs = rows @ self._parts @ rows.T
        covariance = max(of_items + of_people - of_pairs, self.least_covariance(rows), key=np.trace)
        variance, item_df, people_df = max(np.trace(covariance), 0), self._items.df(rows), self._people.df(rows)
        if variance > np.trace(of_pairs):
            return covariance, min(item_df, people_df)
        df = satterthwaite_df(variance, np.trace(of_items), item_df + 1, np.trace(of_people), people_df + 1)
        return covariance if variance > nothing else max(of_items, of_people, key=np.trace), float(df)

    def _problem(self, needed: NDArray[np.bool_], by_items: bool, by_people: bool) -> Undefined | None:
        faults: dict[Problem, Any] = {
            "empty": self.sizes == 0,
            "none": self._log_odds & (self.means == 0),
            "all": self._log_odds & (self.means == 1),
            "one item": by_items & (self._items.per_cell == 1),
            "one participant": by_people & (self._people.per_cell == 1),
        }
        for problem, is_faulty in faults.items():
            if len(cells := np.flatnonzero(needed & is_faulty)):
                return Undefined(problem, int(cells[0]))
        if not by_people and np.ptp(self._people.group_of_cell[needed]):
            return Undefined("few participants")  # the groups' difference would be that of two or three people
        return None


class _Clustering:
    """One way of clustering the answers: by item, or by participant."""

    def __init__(self, clusters: Codes, cells: Codes, width: int) -> None:
        self.codes = np.unique(clusters, return_inverse=True)[1]
        self.count = int(self.codes.max()) + 1
        self._places, self._width = self.codes * width + cells, width
        self._meets = self._sums(np.ones(len(cells))) > 0
        self.per_cell = self._meets.sum(axis=0)
        # Cells that share no cluster belong to different groups, such as the levels of a between-participants factor.
        self.group_of_cell = connected_components(self._meets.T @ self._meets.astype(float), directed=False)[1]
        self._group_of_cluster = self.group_of_cell[self._meets.argmax(axis=1)]

    def covariance(self, influence: Floats) -> Floats:
        """G/(G-1) counts the clusters in each cell, which are fewer than all where a factor lies between them."""
        sums = self._sums(influence) * np.sqrt(self.per_cell / np.maximum(self.per_cell - 1, 1))
        return sums.T @ sums

    def centred(self, values: Floats) -> Floats:
        """Less the mean of their cluster."""
        return values - (np.bincount(self.codes, values) / np.bincount(self.codes))[self.codes]

    def df(self, rows: Floats) -> float:
        """Each group's clusters less one, combined by Welch's rule."""
        weights = np.sum(rows**2, axis=0)
        shares = np.bincount(self.group_of_cell, weights / np.maximum(self.per_cell, 1))
        clusters = np.bincount(self._group_of_cluster, self._meets @ weights > 0, len(shares))
        return float(shares.sum() ** 2 / np.sum(shares**2 / np.maximum(clusters - 1, 1)))

    def _sums(self, values: Floats) -> Floats:
        """A row for each cluster, and a column for each cell."""
        sums = np.bincount(self._places, values, self.count * self._width)
        return np.asarray(sums, dtype=float).reshape(self.count, self._width)


def terms(shape: Sequence[int]) -> list[tuple[int, ...]]:
    """The factors of each main effect, and then of each interaction."""
    return [term for order in range(len(shape)) for term in combinations(range(len(shape)), order + 1)]


def contrasts(shape: Sequence[int], factors: Sequence[int]) -> Iterator[Comparison]:
    """Every difference, or difference of differences, between these factors' levels, averaged over the others."""
    for pairs in product(*(_pairs(shape[factor]) for factor in factors)):
        yield _comparison(shape, dict(zip(factors, pairs, strict=True)), {})


def simple_effects(shape: Sequence[int]) -> Iterator[Comparison]:
    """Every difference between two cells that differ in one factor."""
    for factor, levels in enumerate(shape):
        others = [other for other in range(len(shape)) if other != factor]
        for pair, at in product(_pairs(levels), np.ndindex(*(shape[other] for other in others))):
            yield _comparison(shape, {factor: pair}, dict(zip(others, at, strict=True)))


def _pairs(levels: int) -> list[tuple[int, int]]:
    return [(later, earlier) for earlier, later in combinations(range(levels), 2)]


def _comparison(shape: Sequence[int], compared: dict[int, tuple[int, int]], at: dict[int, int]) -> Comparison:
    def weights(factor: int) -> Floats:
        levels = np.eye(shape[factor])
        if factor in compared:
            return levels[compared[factor][0]] - levels[compared[factor][1]]
        return levels[at[factor]] if factor in at else levels.mean(axis=0)

    return Comparison(reduce(np.kron, map(weights, range(len(shape)))), compared, at)


@cache
def _hypothesis(shape: tuple[int, ...], factors: tuple[int, ...]) -> Floats:
    """Orthogonal contrasts of equal length that together make up an effect."""
    return reduce(np.kron, [helmert(n) if f in factors else np.full((1, n), 1 / n) for f, n in enumerate(shape)])
