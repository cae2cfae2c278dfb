"""Do intervals and tests allow for participants? The large simulations are in benchmarks/."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reg_core.stats import agreement_report, choice_report, preference_report
from reg_core.stats.clusters import Clusters


def judgements(chances, texts=60, seed=1):
    """Each person prefers A with their own chance."""
    person, text = np.indices((len(chances), texts)).reshape(2, -1)
    winner = np.where(np.random.default_rng(seed).random(len(text)) < np.array(chances)[person], "left", "right")
    return pd.DataFrame({"participant": person, "text": text, "left": "A", "right": "B", "winner": winner})


def width(estimate):
    return estimate.high - estimate.low


def test_people_with_tastes_of_their_own_give_few_false_differences():
    random, (person, text) = np.random.default_rng(1), np.indices((10, 40)).reshape(2, -1)
    clusters = Clusters(text, person)
    studies = (random.random(400) < expit(random.normal(size=10))[person] for _ in range(1000))
    assert 0.02 < np.mean([clusters.share(wins)[1] < 0.05 for wins in studies]) < 0.075


def test_a_lead_that_a_few_people_make_is_not_significant():
    frame = judgements([0.95, 0.95, 0.95, 0.4, 0.4, 0.3])
    known, unknown = preference_report(frame), preference_report(frame.drop(columns="participant"))
    assert unknown.table("pairs").rows[0]["p"] < 0.001 and known.table("pairs").rows[0]["p"] > 0.1
    for slug, key in (("pairs", "share"), ("pairs", "decided"), ("ranking", "score"), ("side-bias", "share")):
        assert width(known.table(slug).rows[0][key]) > 3 * width(unknown.table(slug).rows[0][key])
    assert "The difference is not significant" in known.headline.sentences[1]


def test_a_shared_preference_is_found_and_told():
    frame = judgements([0.3] * 10)
    finding, verdict, basis = preference_report(frame).headline.sentences
    assert finding.startswith(
        f"B was preferred to A in {(frame['winner'] == 'right').mean():.0%} of decided judgements (95% CI 6"
    )
    assert verdict == "The difference is significant (p < 0.001)."
    assert basis == "This rests on 600 judgements by 10 participants on 60 texts."


def test_unanimous_people_still_leave_an_interval():
    pair = preference_report(judgements([1] * 5, texts=6)).table("pairs").rows[0]
    assert 0.5 < pair["decided"].low < 0.9 and pair["decided"].high == 1


def test_with_four_people_the_result_holds_for_them_only():
    frame = judgements([0.9, 0.9, 0.9, 0.3])
    report = preference_report(frame)
    assert report.table("pairs").rows == preference_report(frame.drop(columns="participant")).table("pairs").rows
    assert report.has_caution("few_people")
    assert "With 4 participants, the result holds for those people only." in report.methods


@pytest.mark.parametrize("ties", ["davidson", "half"])
def test_a_rankings_interval_is_the_bootstraps_where_people_are_alike(ties):
    random = np.random.default_rng(1)
    sides = np.array([random.permutation(list("ABC"))[:2] for _ in range(1500)])
    winner = np.where(
        (sides[:, 0] == "A") & (random.random(1500) < 0.4), "left", random.choice(["left", "tie", "right"], 1500)
    )
    frame = pd.DataFrame({"left": sides[:, 0], "right": sides[:, 1], "winner": winner, "text": np.arange(1500) // 3})
    by_text, two_way = (
        preference_report(each, ties).table("ranking").rows for each in (frame, frame.assign(participant=range(1500)))
    )
    assert [width(row["score"]) for row in two_way] == pytest.approx([width(row["score"]) for row in by_text], rel=0.12)


def crowd(skills, texts=150):
    random, (person, text) = np.random.default_rng(1), np.indices((len(skills), texts)).reshape(2, -1)
    right = random.choice([1, 2, 3], texts, p=[0.6, 0.3, 0.1])[text]
    given = np.where(random.random(len(text)) < np.array(skills)[person], right, random.integers(1, 4, len(text)))
    return pd.DataFrame({"text": text, "slot": 1, "participant": person, "answer": given, "original": right})


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_agreements_interval_is_the_bootstraps_where_every_rater_is_new(level):
    frame = crowd([0.7] * 4, texts=400).rename(columns={"text": "item", "participant": "rater", "answer": "label"})
    by_item, two_way = (
        agreement_report(each, level=level).tables[0].rows[0] for each in (frame, frame.assign(rater=range(1600)))
    )
    for key in ("observed", "alpha", "fleiss", "ac1"):
        assert width(two_way[key]) == pytest.approx(width(by_item[key]), rel=0.12)


def test_choices_are_less_sure_where_people_differ():
    alike, unlike = (choice_report(crowd(skills)) for skills in ([0.6] * 8, [0.2, 1] * 4))
    for slug, key in (
        ("with-corpus", "as_original"),
        ("among-participants", "pairwise"),
        ("choice-alpha", "expression"),
    ):
        assert width(unlike.table(slug).rows[0][key]) > 2.5 * width(alike.table(slug).rows[0][key])
