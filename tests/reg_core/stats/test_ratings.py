import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests

from reg_core.errors import InputError
from reg_core.report import Measure, Primary
from reg_core.stats import rating_file_report, rating_report
from reg_core.stats.means import SystemMeans
from tests.support.ratings import study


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


@pytest.mark.parametrize("own, shared", [("text", "_person"), ("person", "_text")])
def test_systems_with_their_own_texts_or_people_rarely_differ_by_chance(own, shared):
    random, found = np.random.default_rng(1), 0
    answers = pd.DataFrame(dict(zip(["_person", "_text"], np.indices((30, 24)).reshape(2, -1), strict=True)))
    answers["system"] = np.array(["a", "b"])[answers[f"_{own}"] % 2]
    for _ in range(200):
        values = random.normal(0, 1.5, 30)[answers[shared]] + random.normal(0, 0.3, 30)[answers[f"_{own}"]]
        means = SystemMeans(answers, values + random.normal(size=len(values)), Measure(name="m", scale="points"))
        found += means.contrasts()[0].is_significant
    assert found <= 20  # about 36 without a floor on the variance
