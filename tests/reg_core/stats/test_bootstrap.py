import numpy as np
import pytest
from scipy import sparse

from reg_core.report import Estimate
from reg_core.stats.bootstrap import ratios, resample, sum_by_text


@pytest.mark.parametrize("noise", [0, 1e-6], ids=["few distinct texts", "all distinct"])
def test_the_interval_of_a_share_is_the_binomial_one(noise):
    share = ratios(np.arange(400) % 2 + noise * np.arange(400) / 400, np.ones(400), resamples=4000).estimate()
    assert (share.value, share.low, share.high) == pytest.approx((0.5, 0.451, 0.549), abs=0.005)


def test_sparse_and_dense_counts_give_one_distribution():
    counts = np.random.default_rng(0).poisson(0.05, (300, 40))
    dense, thin = (resample(form(counts), lambda sums: sums.sum(axis=1)) for form in (np.array, sparse.csr_array))
    assert (dense.values, dense.texts) == (thin.values, thin.texts)
    assert dense.replicates.std() == pytest.approx(thin.replicates.std(), rel=0.1)


def test_gaps_have_reasons():
    assert ratios([], []).estimate(reason="no answers") == Estimate(None, reason="no answers")
    assert ratios([1], [2]).estimate() == Estimate(0.5, reason="one text, so no interval")
    assert ratios([1, 2], [2, 2], resamples=0).estimate() == Estimate(0.75)


def test_the_paired_test():
    differences = np.column_stack([np.ones(50), np.zeros(50), np.arange(50) % 2 * 2 - 1])
    draws = ratios(differences, np.ones(50))
    assert [draws.p_value(index) for index in range(3)] == [2 / 1001, 1, 1]


def test_sums_by_text():
    assert sum_by_text(["b", "a", "b"], [[1, 1], [2, 1], [4, 1]]).tolist() == [[2, 1], [5, 2]]
