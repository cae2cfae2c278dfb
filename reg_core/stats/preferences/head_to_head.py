"""Wins, ties and losses for each pair of systems, and the test between them."""

from typing import Any

import numpy as np
import pandas as pd

from reg_core.report import Estimate, Figure, Series
from reg_core.stats.analyses.reporting import Analysis
from reg_core.stats.bootstrap import Codes
from reg_core.stats.frames import codes
from reg_core.stats.inference import Sample, holm, sign_test
from reg_core.stats.preferences.judgements import IDENTICAL, LOSS, TIE, WIN
from reg_core.wording import shortened

_MAX_BARS = 30
_POINTS = np.array([{WIN: 1, TIE: 0.5, LOSS: 0, IDENTICAL: 0.5}[outcome] for outcome in range(4)])


class Decided:
    """The judgements that one of two systems, or one of two sides, won. Ties play no part."""

    def __init__(self, texts: Codes, people: Codes, outcomes: Codes, analysis: Analysis) -> None:
        is_decided = (outcomes == WIN) | (outcomes == LOSS)
        self._sample = Sample(texts[is_decided], people[is_decided], analysis.method)
        self._won = outcomes[is_decided] == WIN
        net = np.bincount(self._sample.texts, np.where(self._won, 1, -1))
        self.texts_won, self.texts_lost = int(np.count_nonzero(net > 0)), int(np.count_nonzero(net < 0))

    def share(self, reason: str = "only ties") -> Estimate:
        return self._sample.share(self._won, reason=reason)

    def p_value(self) -> float | None:
        """Two-way where enough people are known, and otherwise by the sign test on one net vote per text."""
        if self._sample.is_two_way:
            return self._sample.clusters.share(self._won)[1]
        return sign_test(self.texts_won, self.texts_lost)


def head_to_head(rows: pd.DataFrame, limit: int, analysis: Analysis) -> tuple[list[dict[str, Any]], int]:
    """A row for each of the `limit` most judged pairs, and the number of pairs. Holm's correction counts them all."""
    pair = codes(rows, "first", "second")
    texts, people, outcomes, weights = (rows[key].to_numpy() for key in ("_text", "_person", "outcome", "_weight"))
    by_pair = np.split(np.argsort(pair, kind="stable"), np.bincount(pair).cumsum())[:-1]
    decided = [Decided(texts[part], people[part], outcomes[part], analysis) for part in by_pair]
    p_values = [each.p_value() for each in decided]
    adjusted = holm(p_values)

    names = rows.iloc[[part[0] for part in by_pair]][["first", "second"]].to_numpy()
    table = []
    for place in np.sort(np.argsort(-np.bincount(pair), kind="stable")[:limit]):
        part = by_pair[place]
        wins, ties, losses, identical = map(round, np.bincount(outcomes[part], weights[part], 4).tolist())
        sample = Sample(texts[part], people[part], analysis.method)
        table.append(
            {
                "first": names[place, 0],
                "second": names[place, 1],
                "texts": len(np.unique(texts[part])),
                "wins": wins,
                "ties": ties + identical,
                "losses": losses,
                "identical": identical,
                "share": sample.share(_POINTS[outcomes[part]], weights[part]),
                "decided": decided[place].share(),
                "texts_won": decided[place].texts_won,
                "texts_lost": decided[place].texts_lost,
                "p": p_cell(p_values[place]),
                "p_holm": p_cell(adjusted[place]),
            }
        )
    return table, len(by_pair)


def p_cell(p: float | None) -> float | Estimate:
    return Estimate(None, reason="no net votes") if p is None else p


def outcomes_figure(pairs: list[dict[str, Any]], total: int) -> Figure:
    """Figure 2 of the ProfileREG paper. The clearest win is at the top."""
    everywhere = set.intersection(*({pair["first"], pair["second"]} for pair in pairs))
    lead = everywhere.pop() if len(everywhere) == 1 else None
    most_judged = sorted(pairs, key=lambda pair: -pair["wins"] - pair["ties"] - pair["losses"])[:_MAX_BARS]
    bars = sorted((_led_by(lead, pair) for pair in most_judged), key=_lead_of_the_first, reverse=True)
    first, second = (lead, "Other system") if lead else ("First system", "Second system")
    if len(bars) == 1:
        first, second = bars[0]["first"], bars[0]["second"]
    series = [
        Series(f"{first} preferred", [bar["wins"] for bar in bars]),
        Series("Equally good", [bar["ties"] - bar["identical"] for bar in bars], neutral=True),
        Series("Identical", [bar["identical"] for bar in bars], neutral=True),
        Series(f"{second} preferred", [bar["losses"] for bar in bars]),
    ]
    return Figure(
        "preferences",
        "Preferences between systems",
        "Each bar splits the comparisons of two systems into wins for the first, ties, and wins for the second.",
        "stacked",
        [f"{bar['first']} vs {bar['second']}" for bar in bars],
        [one for one in series if any(one.values) or one.label != "Identical"],
        axis="Share of comparisons",
        notes=[*filter(None, [shortened(len(bars), total, "most judged pairs")])],
    )


def _led_by(lead: str | None, pair: dict[str, Any]) -> dict[str, Any]:
    """The pair with `lead` as its first system, or without one the winner."""
    if pair["first"] == lead or (not lead and pair["wins"] >= pair["losses"]):
        return pair
    return {**pair, "first": pair["second"], "second": pair["first"], "wins": pair["losses"], "losses": pair["wins"]}


def _lead_of_the_first(pair: dict[str, Any]) -> float:
    return (pair["wins"] - pair["losses"]) / max(pair["wins"] + pair["ties"] + pair["losses"], 1)
