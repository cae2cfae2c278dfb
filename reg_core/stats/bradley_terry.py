"""Bradley-Terry strengths with Davidson's ties, fitted to many resamples at once by Newton's method.

With d the difference of two log-strengths, a win, a tie and a loss have the odds exp(d/2) : ν : exp(-d/2).
Without ties ν is 0, which is Bradley and Terry's model.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import NegativeCycleError, bellman_ford

from reg_core.stats.bootstrap import Codes, Floats

_BATCH_CELLS = 1_000_000
_MAX_STEPS = 200


class Pairs(NamedTuple):
    """The two systems of each pair that was compared. Outcomes are the first system's."""

    first: Codes
    second: Codes
    systems: int

    def matrix(self, forward: Floats, backward: Floats) -> Floats:
        """draws × pairs, twice → draws × systems × systems."""
        matrix = np.zeros((len(forward), self.systems, self.systems))
        matrix[:, self.first, self.second] = forward
        matrix[:, self.second, self.first] = backward
        return matrix


def log_strengths(outcomes: Floats, pairs: Pairs) -> Floats:
    """draws × pairs × (wins, ties, losses) → draws × systems, centred on 0; NaN where no finite fit exists."""
    scores = np.full((len(outcomes), pairs.systems), np.nan)
    batch = max(1, _BATCH_CELLS // pairs.systems**2)
    for start in range(0, len(outcomes), batch):
        finite = start + np.flatnonzero(_has_maximum(outcomes[start : start + batch], pairs))
        scores[finite] = _fit(outcomes[finite], pairs)[:, :-1]
    return scores


def influences(outcomes: Floats, pairs: Pairs) -> Callable[[int], Floats]:
    """For pairs × (wins, ties, losses) that have a fit: a function from a system to each result's part in its score."""
    _, information, lead, tie = (part[0] for part in _derivatives(_fit(outcomes[None], pairs), outcomes[None], pairs))
    inverse = np.linalg.inv(information)
    on_gap = ([1, 0, -1] - lead[:, None]) / 2
    on_nu = ([0, 1, 0] - tie[:, None]) * outcomes[:, 1].any()

    def of_system(system: int) -> Floats:
        row = inverse[system]
        return (row[pairs.first] - row[pairs.second])[:, None] * on_gap + row[-1] * on_nu

    return of_system


def _has_maximum(outcomes: Floats, pairs: Pairs) -> np.ndarray:
    """Every system must reach every other by wins and ties, and some round trip must hold more wins than ties.

    Without such a trip, the gaps between systems and ν can grow together without end.
    """
    wins, ties, losses = np.moveaxis(outcomes, 2, 0)
    held = pairs.matrix(wins + ties, losses + ties)
    exists = _reaches_all(held) & _reaches_all(held.transpose(0, 2, 1))
    won_both_ways = ((wins > 0) & (losses > 0)).any(axis=1)
    for draw in np.flatnonzero(exists & ties.any(axis=1) & ~won_both_ways):
        beat = pairs.matrix(wins[[draw]], losses[[draw]])[0] > 0
        try:
            bellman_ford(np.where(beat, -1.0, held[draw] > 0), indices=0)
            exists[draw] = False
        except NegativeCycleError:
            pass
    return exists


def _reaches_all(edges: Floats) -> np.ndarray:
    reached = np.zeros((len(edges), 1, edges.shape[1]), dtype=bool)
    reached[..., 0] = True
    while ((further := reached | (reached @ edges > 0)) != reached).any():
        reached = further
    return reached[:, 0].sum(axis=1) == edges.shape[1]


def _fit(outcomes: Floats, pairs: Pairs) -> Floats:
    """draws × (the log-strengths, then log ν)."""
    fit = np.zeros((len(outcomes), pairs.systems + 1))
    for _ in range(_MAX_STEPS):
        gradient, information = _derivatives(fit, outcomes, pairs)[:2]
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        length = np.abs(step).max(axis=1, keepdims=True)
        fit += step / np.maximum(length / 2, 1)  # far from the maximum a full step may overshoot
        if (converged := length < 1e-6).all():
            break
    return np.where(converged, fit, np.nan)


def _derivatives(fit: Floats, outcomes: Floats, pairs: Pairs) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradient, the information matrix, and for each pair the chance of a win less a loss, and that of a tie."""
    wins, ties, losses = np.moveaxis(outcomes, 2, 0)
    games, tied = outcomes.sum(axis=2), ties.any(axis=1, keepdims=True)
    systems = np.arange(pairs.systems)

    def by_system(values: Floats) -> Floats:
        return pairs.matrix(values, -values).sum(axis=2)

    odds, nu = np.exp((fit[:, pairs.first] - fit[:, pairs.second]) / 2), np.exp(fit[:, -1:]) * tied
    total = odds + 1 / odds + nu
    lead, tie = (odds - 1 / odds) / total, nu / total
    gradient = np.column_stack([by_system(wins - losses - games * lead) / 2, (ties - games * tie).sum(axis=1)])

    curvature = games * (1 - tie - lead**2) / 4
    links = pairs.matrix(curvature, curvature)
    information = np.empty((len(fit), pairs.systems + 1, pairs.systems + 1))
    information[:, :-1, :-1] = 1 - links  # adding 1 throughout holds the mean at 0
    information[:, systems, systems] += links.sum(axis=2)
    information[:, :-1, -1] = information[:, -1, :-1] = by_system(-games * lead * tie / 2)
    information[:, -1, -1] = (games * tie * (1 - tie)).sum(axis=1) + ~tied[:, 0]
    return gradient, information, lead, tie
