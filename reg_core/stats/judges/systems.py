"""Whether a judge ranks systems as people do, and whether it favours a side."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from reg_core.report import Column, Estimate, Table
from reg_core.stats.analyses.reporting import Analysis
from reg_core.stats.frames import codes
from reg_core.stats.means import SystemMeans
from reg_core.stats.preferences.judgements import read_judgements
from reg_core.stats.preferences.ranking import rank
from reg_core.stats.preferences.report import side_table

PEOPLE = "People"


def one_verdict(judged: pd.DataFrame) -> pd.DataFrame:
    """A row for each pair of passages. A judge that changes its mind with their order has called a tie."""
    wavers = judged.groupby("_item")["label"].transform("nunique") > 1
    return judged.assign(label=judged["label"].astype(object).mask(wavers, "tie")).drop_duplicates("_item")


def sides_table(people: pd.DataFrame, judged: pd.DataFrame, judge: str, analysis: Analysis) -> Table:
    by_item = judged.assign(_left=codes(judged, "left")).groupby("_item")[["_left", "label"]].nunique()
    both = by_item[by_item["_left"] > 1]
    changed = (
        f"{judge} saw {len(both):,} of the pairs in both orders, and changed its answer on "
        f"{(both['label'] > 1).sum():,} of them. In the other tables those count as ties."
    )
    groups = {PEOPLE: _judgements(people), judge: _judgements(judged).assign(_person=-1)}
    return side_table(groups, [changed if len(both) else "", ""], analysis)


def ranking_table(people: pd.DataFrame, judged: pd.DataFrame, judge: str, analysis: Analysis) -> tuple[Table, str]:
    """Each system's score from the people and from the judge on the same items, and a sentence on the two orders."""
    is_pairwise = (people["left"] != "").all()
    measure = _strengths if is_pairwise else _means
    by_people, by_judge = measure(people, analysis), measure(judged.assign(_person=-1), analysis.by_texts_alone())
    rows = [{"name": name, "people": score, "judge": by_judge.get(name)} for name, score in by_people.items()]
    scored = np.array([[getattr(row[key], "value", None) for key in ("people", "judge")] for row in rows], dtype=float)
    sentence = _order_sentence(scored.round(9))
    table = analysis.table(
        "ranking",
        "Ranking of systems",
        f"Each system's {'Bradley-Terry score, with a tie as half a win,' if is_pairwise else 'mean rating'} by the "
        "people and by the judge. The people's best comes first.",
        [Column("name", "System"), Column("people", PEOPLE, "decimal", 2), Column("judge", judge, "decimal", 2)],
        rows,
        [sentence, "The judge's intervals allow for differences between texts alone.", ""],
    )
    return table, sentence


def _order_sentence(scores: Any) -> str:
    """`scores` is systems × (people, judge)."""
    if len(scores) < 2 or np.isnan(scores).any() or not np.ptp(scores[:, 0]):
        return ""
    if not np.ptp(scores[:, 1]):
        return "It gives every system the same score."
    if (tau := kendalltau(*scores.T).statistic) > 1 - 1e-9:
        return f"It ranks the {len(scores)} systems as people do."
    return f"It ranks the {len(scores)} systems differently from people (Kendall's tau {tau:z.2f})."


def _judgements(answers: pd.DataFrame) -> pd.DataFrame:
    frame = answers[["left", "right"]].assign(
        winner=answers["label"], text=answers["_text"], participant=answers["rater"]
    )
    return read_judgements(frame).rows


def _strengths(answers: pd.DataFrame, analysis: Analysis) -> dict[str, Estimate]:
    return {row["name"]: row["score"] for row in rank(_judgements(answers), "half", analysis)[0]}


def _means(answers: pd.DataFrame, analysis: Analysis) -> dict[str, Estimate]:
    means = SystemMeans(answers, answers["_number"].to_numpy())
    return {name: means.mean(name) for name in means.names}
