import pandas as pd
import pytest

from reg_core.errors import InputError
from reg_core.report import Report
from reg_core.stats import comparison_report, effects_report, preference_report, rating_report
from reg_core.stats.analyses.comparison import cv_star
from reg_core.stats.analyses.published import published_findings
from tests.support.ratings import study


def test_cv_star_of_belz_popovic_and_mille():
    assert round(cv_star([84.51, 84.50, 87.46, 85.60, 84.20, 86.61, 86.20]), 6) == 1.561656
    assert cv_star([0, 0]) is cv_star([1]) is None


def test_a_study_beside_its_copy():
    first, second = (
        rating_report(study(leads=leads, seed=2), ["fluency"], points={"fluency": 7})
        for leads in ((0, 1.5, 3), (1.5, 0, 3))
    )
    report = comparison_report(first, second, ("pilot", "main"))
    best = report.table("both-scores").rows[0]
    assert best["cv_star"] == pytest.approx(cv_star([best["original"].value - 1, best["copy"].value - 1]))
    results = {row["first"] + row["second"]: row["result"] for row in report.table("both-differences").rows}
    assert results == {"cb": "Held", "ca": "Held", "ba": "Reversed"}
    assert report.headline.sentences[:2] == (
        "main ranks the systems differently from pilot.",
        "Of the 3 significant differences in pilot, 2 held.",
    )


def test_preference_studies_are_compared_by_their_decided_shares():
    def preferences(wins):
        return preference_report(
            pd.DataFrame({"left": "b", "right": "a", "winner": ["left"] * wins + ["right"] * (20 - wins)})
        )

    report = comparison_report(preferences(18), preferences(12))
    assert [report.table("both-scores").rows[0][key].value for key in ("original", "copy")] == [0.9, 0.6]
    assert [report.table("both-differences").rows[0][key] for key in ("first", "result")] == ["b", "Did not hold"]
    with pytest.raises(InputError, match="different kinds"):
        comparison_report(preferences(1), rating_report(study(), ["fluency"]))


def test_a_difference_that_the_copy_cannot_test_is_not_said_to_fail():
    frame = study(leads=(0, 1.5, 3), seed=2)
    first, second = (rating_report(part, ["fluency"]) for part in (frame, frame[frame.system != "a"]))
    held = comparison_report(first, second, ("pilot", "main")).headline.sentences[1]
    assert held == "Of the 3 significant differences in pilot, 1 held, and 2 could not be tested again."


def test_scales_of_different_lengths_are_converted_and_said_to_be():
    frame = study().assign(fluency=lambda rows: rows.fluency.clip(1, 5))
    five = rating_report(frame, ["fluency"], points={"fluency": 5})
    stretched = frame.assign(Fluency=1 + 1.5 * (frame.fluency - 1), system=frame.system.str.upper())
    report = comparison_report(rating_report(stretched, ["Fluency"], points={"Fluency": 7}), five)
    assert "from 1 to 7 in Original, and from 1 to 5 in Copy" in report.cautions[0].text
    assert [row["cv_star"] for row in report.table("both-scores").rows] == pytest.approx([0] * 3, abs=1e-9)
    assert report.table("both-scores").rows[0]["original"].value > 5


def test_systems_and_scales_can_be_matched_by_hand():
    frame = study(leads=(0, 1.5, 3), seed=2)
    theirs = frame.rename(columns={"fluency": "Q1"}).replace({"system": {"a": "x", "c": "a"}})
    names = {"measure": {"Q1": "fluency"}, "level": {"x": "a", "a": "c", "b": ""}}
    renamed = Report("", findings=rating_report(theirs, ["Q1"]).findings.renamed(names))
    report = comparison_report(renamed, rating_report(frame, ["fluency"]))
    assert [(row["name"], row["cv_star"]) for row in report.table("both-scores").rows] == [("c", 0), ("a", 0)]
    assert report.headline.sentences[0] == "Copy ranks the 2 systems that both have in the same order as Original."
    assert "Only in Copy, and so not compared: b." in report.headline.notes


def test_an_effect_holds_whichever_level_a_study_lists_first():
    frame = study(leads=(0, 2))
    first, second = (effects_report(frame, "fluency", {"system": [*order]}) for order in ("ab", "ba"))
    report = comparison_report(first, second)
    assert [row["result"] for row in report.table("both-differences").rows] == ["Held"]
    assert "in the same order" in report.headline.sentences[0]


def test_scores_typed_from_a_paper():
    ours = rating_report(study(), ["fluency"], points={"fluency": 7})
    typed = {("fluency", "a"): 50, ("fluency", "c"): 25}
    paper = Report("", findings=published_findings(ours.findings, typed, (0, 100)))
    report = comparison_report(paper, ours, ("The paper", "ours"))
    rows = report.table("both-scores").rows
    assert [(row["converted"].value, row["original_rank"], row["copy_rank"]) for row in rows] == [
        (4, 1, 2),
        (2.5, 2, 1),
    ]
    assert report.headline.sentences[1] == "There is no test in The paper to repeat."
    for values, ends, message in [
        (typed, (1, 7), "outside its scale"),
        (typed, None, "lowest"),
        ({}, (1, 7), "at least"),
    ]:
        with pytest.raises(InputError, match=message):
            published_findings(ours.findings, values, ends)


def test_a_share_of_preferences_typed_from_a_paper():
    ours = preference_report(pd.DataFrame({"left": "b", "right": "a", "winner": ["left"] * 15 + ["right"] * 5}))
    paper = Report("", findings=published_findings(ours.findings, {("decided", "a against b"): 0.2}))
    [row] = comparison_report(paper, ours).table("both-scores").rows
    assert (row["name"], row["original"].value, row["copy"].value) == ("b against a", 0.8, 0.75)
