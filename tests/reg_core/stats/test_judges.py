import numpy as np
import pandas as pd
import pytest

from reg_core.errors import InputError
from reg_core.stats import agreement_report, judge_file_report, judge_report


def crowd(judge_skill, items=90):
    """Four people who know the label of 70% of the items, a judge, and another model."""
    random, skills = np.random.default_rng(1), {"a": 0.7, "b": 0.7, "c": 0.7, "d": 0.7, "llm": judge_skill, "other": 0}
    truth = random.integers(1, 6, items)
    return pd.concat(
        pd.DataFrame({"item": range(items), "rater": rater, "kind": "human" if len(rater) == 1 else "model"}).assign(
            label=np.where(random.random(items) < skill, truth, random.integers(1, 6, items)),
            system=np.where(truth > 3, "good", "poor"),
        )
        for rater, skill in skills.items()
    )


@pytest.mark.parametrize(
    ("judge", "winning_rate", "advantage"),
    [
        ("gpt-4o", 0.9, 0.898588),
        ("gemini_pro", 0.8, 0.866624),
        ("llama-31", 0.6, 0.853183),
        ("mistral-v03", 0.5, 0.829068),
    ],
)
def test_published_answers_for_cebab(shared_data, judge, winning_rate, advantage):
    row = judge_file_report(shared_data / "judges" / "cebab-stars.csv", judge, level="interval").tables[0].rows[0]
    assert (row["winning_rate"], round(row["advantage"], 6), row["passes"]) == (winning_rate, advantage, "Yes")


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_a_good_judge_passes_and_a_guessing_one_does_not(level):
    good, guessing = (judge_report(crowd(skill), "llm", level=level) for skill in (1, 0))
    assert good.headline.sentences[0].startswith("llm could replace a participant here: it stands in for 4 of the 4")
    assert [guessing.tables[0].rows[0][key] for key in ("winning_rate", "passes")] == [0, "No"]


@pytest.mark.parametrize(("level", "labels"), [("ordinal", [1, 2, 4, 6, 7]), ("nominal", [4, 4, 4, 1, 7])])
def test_a_pass_that_needs_no_reading_is_said_to_mean_little(level, labels):
    frame = crowd(1, items=200)
    guesses = np.random.default_rng(1).choice(labels, len(frame))
    report = judge_report(frame.assign(label=np.where(frame["rater"] == "llm", 4, guesses)), "llm", level=level)
    assert report.tables[0].rows[0]["passes"] == "Yes"
    assert report.headline.sentences[0].endswith("a judge that always answered “4” would pass it too.")


def test_agreement_is_with_the_people_alone():
    frame = crowd(1)
    labels = frame.pivot(index="item", columns="rater", values="label")
    with_people = np.mean([labels["llm"] == labels[person] for person in "abcd"])
    among = np.mean([labels[one] == labels[other] for one in "abcd" for other in "abcd" if one != other])
    rows = judge_report(frame, "llm").table("judge-agreement").rows
    assert [row["agreement"].value for row in rows] == pytest.approx([with_people, among, with_people - among])


def test_a_judge_that_always_picks_the_left_passage():
    orders = [("A", "B"), ("B", "A")]
    rows = [(item, who, "A" if item % 4 else "B", *orders[item % 2]) for item in range(40) for who in "abc"]
    rows += [(item, "llm", left, left, right) for item in range(40) for left, right in orders]
    report = judge_report(pd.DataFrame(rows, columns=["item", "rater", "label", "left", "right"]), "llm")
    sides = report.table("judge-side-bias")
    assert sides.rows[1]["share"].value == 1 and sides.rows[1]["p"] < 0.001
    assert "changed its answer on 40 of them" in " ".join(sides.notes)
    assert report.table("judge-agreement").rows[0]["agreement"].value == 0
    assert report.headline.sentences[1].endswith("It gives every system the same score.")


@pytest.mark.parametrize("raters", ["abcd", "a", ""])
def test_too_few_items_or_people_give_no_verdict(raters):
    frame = crowd(1, items=29)
    report = judge_report(frame[frame["rater"].isin([*raters, "llm"])], "llm", level="interval")
    assert report.tables[0].rows[0]["passes"] == "Not tested" and "cannot be tested" in report.headline.sentences[0]


def test_an_unknown_judge_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="no rater is called 'gpt'; there are llm, other"):
        judge_report(crowd(1), "gpt")


def test_ratings_are_ranked_on_each_scale():
    frame = crowd(1)
    report = judge_report(frame.assign(scale=np.where(frame["item"] % 2, "Fluency", "流畅度")), "llm", level="interval")
    assert [row["name"] for row in report.table("judge-ranking-fluency").rows] == ["good", "poor"]
    assert report.headline.sentences[1].endswith("It ranks the 2 systems as people do.")
    assert len({table.slug for table in report.tables}) == len(report.tables) == 8


@pytest.mark.parametrize(("refused", "passes"), [(2, True), (22, False), (107, False), (216, False)])
def test_refusals_count_against_a_judge(refused, passes):
    frame = crowd(1, items=216).reset_index(drop=True).astype({"label": object})
    whole = judge_report(frame, "llm", resamples=0).findings.replacement
    frame.loc[(frame["rater"] == "llm") & (frame["item"] < refused), "label"] = ""
    report = judge_report(frame, "llm", resamples=0)
    found = report.findings.replacement
    assert (found.unanswered, found.items, found.passes) == (refused, 216, passes)
    assert found.advantage < whole.advantage and report.has_caution("incomplete")
    assert ("could replace" in report.headline.sentences[0]) == passes


def test_the_answers_and_the_people_that_it_rests_on_are_the_same_ones():
    frame = crowd(1, items=20)
    alone = [(item, f"p{item}", "human", 1, "good") for item in range(20, 34)]
    asked = [(item, "llm", "model", 1, "good") for item in range(20, 34)]
    report = judge_report(pd.concat([frame, pd.DataFrame(alone + asked, columns=frame.columns)]), "llm")
    assert report.headline.sentences[-1] == "This rests on 80 answers by 4 participants on 20 items."


def test_agreement_keeps_models_apart_from_people():
    frame = crowd(0)
    mixed, people = (agreement_report(each) for each in (frame, frame[frame["kind"] == "human"]))
    assert mixed.findings == people.findings and "Left out as models: llm, other." in mixed.headline.notes[0]
