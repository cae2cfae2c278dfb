"""A preference study's answer in words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reg_core.report import Estimate, in_words
from reg_core.stats.analyses.reporting import MAX_LEAD_ROWS, Analysis, is_significant, p_in_words
from reg_core.wording import count

_FEW_FOR_A_PERCENTAGE = 10


def sentences(pairs: Sequence[Any], ranking: Sequence[Any], judged: int, analysis: Analysis) -> list[str]:
    """About the best system and the next best that it met, or about the ranking where there are many pairs."""
    if not judged:
        return ["Nobody has judged a pair yet."]
    basis = analysis.basis("judgement")
    if not (decided := [pair for pair in pairs if pair["wins"] or pair["losses"]]):
        return ["Every judgement was a tie, so no system was preferred.", basis]
    places = {row["name"]: place for place, row in enumerate(ranking)}
    scores = [row["score"].value for row in ranking[:2]]
    has_leader = len(ranking) > 2 and None not in scores and scores[0] - scores[1] > 1e-9
    if has_leader and len(pairs) > MAX_LEAD_ROWS:
        differing = sum(is_significant(pair["p_holm"]) for pair in pairs)
        how_many = f"{differing:,}" if differing else "none"
        return [
            f"Of {len(ranking):,} systems, {ranking[0]['name']} ranks first with a Bradley-Terry score of "
            f"{in_words(ranking[0]['score'])}, ahead of {ranking[1]['name']} with {scores[1]:z.2f}.",
            f"Head to head, the difference is significant for {how_many} of the {len(pairs):,} pairs listed, "
            "after Holm's correction.",
            basis,
        ]
    pair = min(decided, key=lambda pair: sorted((places[pair["first"]], places[pair["second"]])))
    winner, loser, share = pair["first"], pair["second"], pair["decided"]
    if pair["wins"] < pair["losses"]:
        winner, loser, share = loser, winner, _rest(share)
    finding = f"{winner} was preferred to {loser} in {in_words(share, 'percent', 'of decided judgements')}."
    if (total := pair["wins"] + pair["losses"]) < _FEW_FOR_A_PERCENTAGE:
        won = max(pair["wins"], pair["losses"])
        finding = f"{winner} was preferred to {loser} in {won} of their {count(total, 'decided judgement')}."
    if pair["wins"] == pair["losses"]:
        finding = f"{winner} and {loser} each won {in_words(share, 'percent', 'of their decided judgements')}."
    verdict = _verdict(pair["p_holm"], len(pairs))
    if has_leader:
        verdict += f" Of the {len(ranking):,} systems, {ranking[0]['name']} ranks first."
    return [finding, verdict, basis]


def _verdict(p: Any, pairs: int) -> str:
    if not isinstance(p, float):
        return "The difference cannot be tested."
    corrected = " after Holm's correction" if pairs > 1 else ""
    return f"The difference is {'' if is_significant(p) else 'not '}significant ({p_in_words(p)}{corrected})."


def _rest(share: Estimate) -> Estimate:
    value, low, high = (None if part is None else 1 - part for part in (share.value, share.high, share.low))
    return replace(share, value=value, low=low, high=high)
