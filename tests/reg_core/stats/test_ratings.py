import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests

from reg_core.errors import InputError
from reg_core.report import Primary
from reg_core.stats import comparison_report, preference_report, rating_file_report, rating_report
from reg_core.stats.analyses.comparison import cv_star


def study(people=12, texts=18, leads=(0, 0.2, 2), seed=1):
    random = np.random.default_rng(seed)
    person, text = np.indices((people, texts)).reshape(2, -1)
    system = (person + text) % len(leads)
    score = 3 + np.array(leads)[system] + random.normal(size=people)[person] / 2 + random.normal(size=len(text))
    score += random.normal(size=(texts, len(leads)))[text, system] / 2
    names = np.array(list("abc"))[system]
    return pd.DataFrame({"participant": person, "text": text, "system": names, "fluency": score.round().clip(1, 7)})


def test_published_answers_for_neuralreg(shared_data):
    report = rating_file_report(shared_data / "ratings" / "neuralreg-2018.csv", ["fluency", "grammar", "clarity"])
    means = {(row["scale"], row["name"]): round(row["mean"].value, 6) for row in report.table("means").rows}
    assert (means["fluency", "original"], means["grammar", "ferreira"]) == (5.4125, 4.579167)
    errors = {(row["scale"], row["first"], row["second"]): round(row["se"], 6) for row in report.table("pairs").rows}
    assert (errors["fluency", "original", "only"], errors["fluency", "catt", "only"]) == (0.167077, 0.101464)
    alphas = [
        round(row[key].value, 6) for row in report.table("rating-agreement").rows for key in ("alpha", "interval")
    ]
    assert alphas == [0.144811, 0.150475, 0.124972, 0.13072, 0.151199, 0.145625]


def test_the_standard_error_is_that_of_statsmodels():
    frame = study().sample(frac=0.9, random_state=1)
    groups = frame[["participant", "text"]].to_numpy()
    fit = smf.ols("fluency ~ system", frame).fit(cov_type="cluster", cov_kwds={"groups": groups})
    (pair,) = (
        row for row in rating_report(frame, ["fluency"]).table("pairs").rows if row["first"] + row["second"] == "ca"
    )
    assert (pair["difference"].value, pair["se"]) == pytest.approx((fit.params["system[T.c]"], fit.bse["system[T.c]"]))


def test_the_headline_and_the_chart_show_a_planted_difference():
    frame = study()
    report = rating_report(frame, ["fluency"], points={"fluency": 7})
    finding, lead, basis = report.headline.sentences
    assert finding.startswith(
        f"c was rated highest for fluency, with a mean of {frame.fluency[frame.system == 'c'].mean():.2f}"
    )
    assert "significant after Holm's correction." in lead and "not" not in lead
    assert basis == "This rests on 216 ratings by 12 participants on 18 texts."
    chart = report.figure(report.headline.figure)
    assert (chart.kind, [series.label for series in chart.series]) == ("diverging", list("1234567"))
    assert [sum(series.values[row] for series in chart.series) for row in range(3)] == [72] * 3


def test_few_people_get_a_usable_interval_that_holds_for_them_only():
    report = rating_report(study(people=3), ["fluency"])
    mean = report.table("means").rows[0]["mean"]
    assert 0.2 < mean.high - mean.low < 2
    assert report.has_caution("few_people")


def test_scales_are_correlated_on_the_ratings_that_have_both():
    frame = study().assign(clarity=study(seed=2)["fluency"].mask(lambda scores: scores.index < 10))
    report = rating_report(frame, ["fluency", "clarity"])
    (row,) = report.table("scale-correlation").rows
    assert (row["ratings"], row["r"].value) == (206, pytest.approx(frame["fluency"].corr(frame["clarity"])))
    assert "clarity. Left out as missing: 10 empty ratings." in report.headline.notes


def test_a_double_submit_and_the_order_of_rows_change_no_number():
    frame = study()
    shuffled = pd.concat([frame, frame[:3]]).sample(frac=1, random_state=0)
    assert (
        rating_report(shuffled, ["fluency"]).table("pairs").rows
        == rating_report(frame, ["fluency"]).table("pairs").rows
    )


@pytest.mark.parametrize(
    ("cell", "message"), [("NA", "'NA' is none.*--missing"), ("4,500", "with a point"), ("9", "1 to 7")]
)
def test_what_is_no_rating_is_refused(cell, message):
    frame = study().astype({"fluency": object})
    frame.loc[5, "fluency"] = cell
    with pytest.raises(InputError, match=f"row 5: .*{message}"):
        rating_report(frame, ["fluency"], points={"fluency": 7})
    assert sum(row["ratings"] for row in rating_report(frame, ["fluency"], missing=[cell]).tables[0].rows) == 215


@pytest.mark.parametrize("rows", [0, 1, 2, 20])
def test_a_study_that_has_just_begun_finds_nothing(rows):
    report = rating_report(study().assign(fluency=4)[:rows], ["fluency"])
    assert report.headline.sentences and all(row["p"] is None for row in report.table("pairs").rows)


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


def test_the_headline_covers_the_other_scales_and_keeps_within_the_scale():
    frame = study().assign(same=lambda rows: rows.fluency, reverse=lambda rows: 8 - rows.fluency)
    assert (
        rating_report(frame, ["fluency", "same"]).headline.sentences[1].endswith("also has the highest mean for same.")
    )
    assert rating_report(frame, ["fluency", "reverse"]).headline.sentences[1].endswith("does not lead for reverse.")
    two = pd.DataFrame({"participant": "p", "text": [1, 2], "system": "a", "fluency": [5, 7]})
    finding = rating_report(two, ["fluency"], points={"fluency": 7}).headline.sentences[0]
    assert finding == "a has a mean rating of 6.00 (95% CI 1.00 to 7.00) for fluency."


def test_a_studys_long_frame_gives_what_the_wide_one_does():
    wide = study().assign(clarity=study(seed=2)["fluency"])
    long = wide.melt(["participant", "text", "system"], var_name="scale", value_name="rating")[::-1]
    points = {"fluency": 7, "clarity": 7}
    assert rating_report(long, points=points) == rating_report(wide, list(points), points=points)
    assert rating_report(long[:0], points=points).headline.sentences == ("There are no ratings yet.",)


def test_one_system_against_the_others_is_corrected_for_those_comparisons_only():
    frame = study(leads=(0, 1.5, 3), seed=2)
    every, own = (rating_report(frame, ["fluency"], against=name) for name in ("", "b"))
    contrasts = own.findings.contrasts
    assert [(each.first, each.second, each.verdict) for each in contrasts] == [
        ("b", "c", "behind"),
        ("b", "a", "ahead"),
    ]
    assert [each.p for each in contrasts] == [each.p for each in every.findings.contrasts_of("fluency", "b")]
    assert [each.p_adjusted for each in contrasts] == pytest.approx(
        multipletests([each.p for each in contrasts], method="holm")[1]
    )
    assert own.headline.sentences[1].endswith("significantly higher than a; significantly lower than c.")


def test_the_preregistered_comparison_leads_whatever_else_was_found():
    report = rating_report(study(), ["fluency"], primary=Primary(first="a", second="b"))
    finding, verdict, _ = report.headline.sentences
    assert finding.startswith("In the preregistered comparison, ") and " c " not in finding
    assert f"not significant (p = {report.findings.primary.p:.3f}). Every other comparison is exploratory." in verdict
    assert [row["role"] for row in report.table("pairs").rows] == ["Primary", "Exploratory", "Exploratory"]
    absent = rating_report(study(), ["fluency"], primary=Primary(first="a", second="z"))
    assert absent.headline.sentences[0].endswith("cannot be made yet.")


def test_ratings_without_participants_have_intervals_by_texts_alone():
    frame = study().drop(columns="participant")
    findings = rating_report(frame, ["fluency"]).findings
    fit = smf.ols("fluency ~ system", frame).fit(cov_type="cluster", cov_kwds={"groups": frame["text"]})
    assert findings.contrasts_of("fluency", "c")[1].se == pytest.approx(fit.bse["system[T.c]"])
    assert (findings.counts.answers, findings.counts.participants) == (216, 0)


def test_scales_of_different_lengths_are_converted_and_said_to_be():
    frame = study().assign(fluency=lambda rows: rows.fluency.clip(1, 5))
    five = rating_report(frame, ["fluency"], points={"fluency": 5})
    stretched = frame.assign(Fluency=1 + 1.5 * (frame.fluency - 1), system=frame.system.str.upper())
    report = comparison_report(rating_report(stretched, ["Fluency"], points={"Fluency": 7}), five)
    assert "from 1 to 7 in Original, and from 1 to 5 in Copy" in report.cautions[0].text
    assert [row["cv_star"] for row in report.table("both-scores").rows] == pytest.approx([0] * 3, abs=1e-9)
    assert report.table("both-scores").rows[0]["original"].value > 5
