import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from reg_core.errors import InputError
from reg_core.stats import agreement_file_report, agreement_report

KRIPPENDORFF = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
COEFFICIENTS = ("alpha", "fleiss", "ac1", "cohen")


def long_form(raters):
    rows = [(item, rater, label) for rater, labels in enumerate(raters) for item, label in enumerate(labels)]
    return pd.DataFrame(rows, columns=["item", "rater", "label"]).replace(".", None)


def overall(frame, **options):
    return agreement_report(frame, **options).table("agreement").rows[0]


def grids(labels, most_raters=5):
    shapes = st.tuples(st.integers(2, most_raters), st.integers(2, 10))
    return shapes.flatmap(lambda shape: st.tuples(*[st.tuples(*[labels] * shape[1])] * shape[0]))


def test_krippendorffs_example_with_missing_answers():
    row = overall(long_form(KRIPPENDORFF))
    assert round(row["alpha"].value, 6) == 0.743421
    assert round(row["ac1"].value, 5) == 0.77544
    assert round(row["fleiss"].value, 5) == 0.76117
    assert (row["items"], row["raters"], row["answers"]) == (11, 4, 41)


def test_cohens_example():
    table = np.array([[88, 14, 18], [10, 40, 10], [2, 6, 12]])
    row = overall(long_form([np.repeat(index.ravel(), table.ravel()) for index in np.indices(table.shape)]))
    assert round(row["cohen"].value, 3) == 0.492
    assert row["observed"].value == pytest.approx(0.7)


def test_published_answers_for_vareg(shared_data):
    row = agreement_file_report(shared_data / "responses" / "vareg-forms.csv", resamples=0).tables[0].rows[0]
    assert round(row["alpha"].value, 6) == 0.271472
    assert round(row["observed"].value, 6) == 0.501537


@settings(max_examples=30, deadline=None)
@given(grids(st.sampled_from([0, 1, 2, 3, np.nan])))
def test_alpha_agrees_with_the_krippendorff_package(grid):
    labels = np.array(grid, dtype=float)
    shared = labels[:, np.isfinite(labels).sum(axis=0) > 1]
    alpha = overall(long_form(grid), resamples=0)["alpha"]
    if len(set(shared[np.isfinite(shared)])) < 2:
        assert alpha.value is None and alpha.reason
    else:
        assert alpha.value == pytest.approx(krippendorff.alpha(labels, level_of_measurement="nominal"), abs=1e-9)


@settings(max_examples=25, deadline=None)
@given(grids(st.integers(0, 2), most_raters=3))
@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_kappas_agree_with_statsmodels(grid):
    assume(len(set(grid[0] + grid[1])) > 1)
    tables = agreement_report(long_form(grid), resamples=0).tables
    assert tables[0].rows[0]["fleiss"].value == pytest.approx(fleiss_kappa(aggregate_raters(np.array(grid).T)[0]))
    crossed = np.zeros((3, 3))
    np.add.at(crossed, grid[:2], 1)
    assert tables[-1].rows[0]["cohen"].value == pytest.approx(cohens_kappa(crossed).kappa)


@pytest.mark.parametrize(
    ("raters", "reason"),
    [
        (["aaa", "aaa"], "one label only"),
        (["aab", "aa."], "one label only"),
        (["ab..", "..ab"], "no shared items"),
        (["abc"], "one rater"),
        (["..", ".."], "no answers"),
    ],
)
def test_an_undefined_value_says_why(raters, reason):
    row = overall(long_form(raters))
    assert {(row[key].value, row[key].reason) for key in COEFFICIENTS} == {(None, reason)}


def test_one_dissent_gives_an_alpha_of_zero_beside_high_raw_agreement():
    row = overall(long_form(["a" * 50, "a" * 49 + "b"]))
    assert row["alpha"].value == pytest.approx(0)
    assert "of resamples" in row["alpha"].reason
    assert row["observed"].value == pytest.approx(0.98)


def test_repeated_answers_are_reported_and_never_agree_with_themselves():
    frame = long_form(["abab", "abbb"])
    repeats = pd.DataFrame({"item": [0, 2], "rater": [0, 1], "label": ["a", "a"]})
    report = agreement_report(pd.concat([frame, repeats]))
    assert report.tables[0].rows == agreement_report(long_form(["abab", "ab.b"])).tables[0].rows
    assert "2 cases: rater 0 on item 0, rater 1 on item 2" in " ".join(report.tables[0].notes)


def test_the_order_of_rows_changes_nothing_and_the_seed_only_the_interval():
    frame = long_form(KRIPPENDORFF)
    assert agreement_report(frame) == agreement_report(frame.sample(frac=1, random_state=0))
    first, second = overall(frame)["alpha"], overall(frame, seed=2)["alpha"]
    assert first.value == second.value and first.low != second.low


def test_whole_texts_are_resampled_and_items_are_named_within_them():
    texts = [long_form(["ab" * 10, ("ab" if text % 2 else "ba") * 10]).assign(text=text) for text in range(10)]
    frame = pd.concat(texts)
    by_text = overall(frame, group="text")
    by_item = overall(frame.assign(item=frame["text"] * 100 + frame["item"]))
    assert by_text["items"] == 200 and by_text["observed"].value == by_item["observed"].value == 0.5
    assert by_text["observed"].low <= 0.2 and by_item["observed"].low > 0.4


def test_breakdown_by_subdomain():
    frame = long_form(["abab", "abba"])
    rows = agreement_report(frame.assign(subdomain=np.where(frame["item"] < 2, "city", "river"))).tables[0].rows
    assert [(row["group"], row["observed"].value) for row in rows] == [
        ("All", 0.5),
        ("Subdomain: city", 1),
        ("Subdomain: river", 0),
    ]


@pytest.mark.parametrize("twin", ["É", "e\u0301", "é\x00"])
def test_labels_that_look_alike_are_pointed_out(twin):
    note = " ".join(agreement_report(long_form(["éb", [twin, "b"]])).tables[0].notes)
    assert " / ".join(sorted(["é", twin])) in note


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="no column 'rater'"):
        agreement_report(long_form(["ab"]).drop(columns="rater"))


@settings(max_examples=20, deadline=None)
@given(grids(st.sampled_from([1, 2, 3, 10, np.nan])), st.sampled_from(["ordinal", "interval"]))
def test_ordinal_and_interval_alpha_agree_with_the_krippendorff_package(grid, level):
    labels = np.array(grid, dtype=float)
    shared = labels[:, np.isfinite(labels).sum(axis=0) > 1]
    assume(len(set(shared[np.isfinite(shared)])) > 1)
    expected = krippendorff.alpha(labels, level_of_measurement=level)
    assert overall(long_form(grid), level=level, resamples=0)["alpha"].value == pytest.approx(expected, abs=1e-9)


def test_words_have_no_order():
    with pytest.raises(InputError, match="row 1: ordinal alpha needs labels that are numbers, and 'b' is none"):
        agreement_report(long_form(["1b", "12"]), level="ordinal")


def test_the_headline_gives_alpha_and_whom_it_holds_for():
    alpha, raw, basis = agreement_report(long_form(KRIPPENDORFF), resamples=0).headline.sentences
    assert alpha.startswith("Krippendorff's alpha is 0.74, which by custom allows only tentative")
    assert raw == "Two raters gave an item the same label 82% of the time."
    assert basis == "This rests on 41 labels by 4 raters on 12 items."
