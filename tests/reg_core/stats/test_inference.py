import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.stats.multitest import multipletests

from reg_core.report import Contrast, Estimate, Primary
from reg_core.stats.inference import Sample, family, holm, sign_test


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_sign_test_agrees_with_scipy(wins, losses):
    assert sign_test(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue, rel=1e-9, abs=0)


@settings(max_examples=10, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_a_test_that_cannot_be_made_costs_the_others_nothing():
    assert holm([0.01, sign_test(0, 0), 0.04]) == [0.02, None, 0.04]


def test_a_primary_contrast_stands_alone_and_the_rest_are_corrected_as_exploratory():
    contrasts = [
        Contrast(measure="fluency", scale="points", first="a", second=other, estimate=Estimate(1), p=0.03)
        for other in "bcd"
    ]
    assert [(each.role, each.verdict) for each in family(contrasts)] == [("", "unclear")] * 3
    primary, *rest = family(contrasts, Primary(measure="fluency", first="b", second="a"))
    assert (primary.role, primary.verdict) == ("primary", "ahead")
    assert [(each.role, each.p_adjusted) for each in rest] == [("exploratory", 0.06)] * 2


@pytest.mark.parametrize(("texts", "is_real"), [(3, False), (30, True)])
def test_a_lead_that_is_the_same_on_every_text_is_real_only_on_enough_texts(texts, is_real):
    tested = Sample(range(texts)).paired([1] * texts)
    assert Contrast(measure="accuracy", scale="share", **tested._asdict()).is_significant == is_real
    assert not tested.estimate.has_interval
