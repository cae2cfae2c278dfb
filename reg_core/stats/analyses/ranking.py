"""A ranking of the systems that the judgements can place, and an explanation for each of the rest."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import breadth_first_order, connected_components

from reg_core.report import Estimate, Measure, Score
from reg_core.stats.analyses.judgements import IDENTICAL
from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.bradley_terry import Pairs, influences, log_strengths
from reg_core.stats.frames import codes, size, tally
from reg_core.stats.inference import Method, Sample
from reg_core.wording import listing

STRENGTH = Measure(name="score", label="Bradley-Terry score", scale="logit")

# The resamples without a finite fit are the most extreme ones, so an interval can do without only a few of them.
_FINITE_RESAMPLES = 0.9


def rank(rows: pd.DataFrame, ties: str, method: Method) -> tuple[list[Score], list[str]]:
    """A score for each system, the strongest first, and notes on the systems that have no score."""
    names = rows["first"].cat.categories
    judged = rows[rows["outcome"] != IDENTICAL]
    first, second = (judged[column].cat.codes.to_numpy(dtype=np.int64) for column in ("first", "second"))
    results = np.zeros((3, len(names), len(names)), dtype=np.int64)
    np.add.at(results, (judged["outcome"].to_numpy(), first, second), 1)
    beat, tied = results[0] + results[2].T, results[1] + results[1].T
    wins, draws, losses = beat.sum(axis=1), tied.sum(axis=1), beat.sum(axis=0)

    ranked, reasons, notes = _rankable(beat, tied, names)
    scores = {system: Estimate(None, reason=reason) for system, reason in enumerate(reasons)}
    if len(ranked):
        fitted = _fit(judged[np.isin(first, ranked) & np.isin(second, ranked)], ranked, ties, method)
        scores |= dict(zip(ranked.tolist(), fitted, strict=True))
        if fitted[0].value is None:
            notes.append("With so few losses Davidson's model has no finite fit. Counting a tie as half a win has one.")
            for system in ranked:
                reason = _extreme(wins[system], losses[system]) or "too few losses"
                scores[system] = Estimate(None, reason=reason)

    def standing(system: int) -> tuple[int, float]:
        value = scores[system].value
        return (int(np.sign(losses[system] - wins[system])) or 2, 0) if value is None else (0, -round(value, 9))

    present = np.union1d(rows["first"].cat.codes, rows["second"].cat.codes).tolist()

    def scored(system: int) -> Score:
        tally = {"wins": int(wins[system]), "ties": int(draws[system]), "losses": int(losses[system])}
        levels = {"system": names[system]}
        return Score(measure=STRENGTH.name, levels=levels, estimate=scores[system], n=sum(tally.values()), tally=tally)

    return [scored(system) for system in sorted(present, key=standing)], notes


def _rankable(beat: Codes, tied: Codes, names: pd.Index) -> tuple[Codes, list[str], list[str]]:
    """The largest set of systems that all reach each other by wins and ties, a reason for every system, and notes."""
    held, nobody = (beat + tied).astype(float), np.zeros(0, dtype=np.int64)
    compared = held.sum(axis=0) + held.sum(axis=1) > 0
    reasons = ["never connected" if one else "never judged" for one in compared]
    if not compared.any():
        return nobody, reasons, []
    island = connected_components(held, connection="weak")[1]
    if len(islands := np.unique(island[compared])) > 1:
        groups = [f"({listing(names[island == one].tolist())})" for one in islands]
        return nobody, reasons, [f"No comparison connects these groups, so they share no scale: {listing(groups)}."]

    component = connected_components(held, connection="strong")[1]
    sizes = np.bincount(component)
    ranked = np.flatnonzero(component == sizes.argmax()) if np.count_nonzero(sizes == sizes.max()) == 1 else nobody
    for system in np.flatnonzero(compared).tolist():
        extreme = "" if tied[system].any() else _extreme(beat[system].sum(), beat[:, system].sum())
        reasons[system] = extreme or _position(system, ranked, held)
    unranked = [f"{names[system]} ({reasons[system]})" for system in np.setdiff1d(np.flatnonzero(compared), ranked)]
    note = (
        "A score needs results in both directions, since an unbroken run of wins fits any gap, however large. "
        f"Not scored: {listing(unranked)}."
    )
    if len(ranked):
        note += " The others are ranked among themselves."
    return ranked, reasons, [note] if unranked else []


def _extreme(wins: int, losses: int) -> str:
    if wins and losses:
        return ""
    return "never lost" if wins else "never won" if losses else "only ties"


def _position(system: int, ranked: Codes, held: Floats) -> str:
    for edges, reason in ((held, "never beat a ranked system"), (held.T, "never lost to a ranked system")):
        if len(ranked) and system in breadth_first_order(edges, ranked[0], return_predecessors=False):
            return reason
    return "one-sided results"


def _fit(judged: pd.DataFrame, ranked: Codes, ties: str, method: Method) -> list[Estimate]:
    pair = codes(judged, "first", "second")
    examples = judged.iloc[np.unique(pair, return_index=True)[1]]
    first, second = (np.searchsorted(ranked, examples[column].cat.codes) for column in ("first", "second"))
    sample, pairs = Sample.of(judged, method), Pairs(first, second, len(ranked))
    results = pair * 3 + judged["outcome"].to_numpy()
    counts = tally(sample.texts, results, size(pair) * 3)

    def outcomes(sums: Floats) -> Floats:
        counted = sums.reshape(len(sums), -1, 3)
        return counted + counted[..., [1]] * [0.5, -1, 0.5] if ties == "half" else counted

    draws = sample.resample(counts, lambda sums: log_strengths(outcomes(sums), pairs))
    of_system = cache(lambda: influences(outcomes(counts.sum(axis=0)[None])[0], pairs))

    def score(place: int) -> Estimate:
        estimate = draws.estimate(place, needs=_FINITE_RESAMPLES)
        return sample.interval(estimate, lambda: (of_system()(place).ravel()[results], None))

    return [score(place) for place in range(len(ranked))]
