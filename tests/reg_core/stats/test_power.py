import numpy as np
import pytest

from reg_core.errors import InputError
from reg_core.stats.power import detectable_preference, sign_test_power
from reg_core.stats.significance import sign_test


def test_six_texts_are_the_fewest_and_must_all_be_won():
    assert detectable_preference(0) is detectable_preference(5) is None
    assert detectable_preference(6) == pytest.approx(0.8 ** (1 / 6))


@pytest.mark.parametrize(("texts", "tie_share", "comparisons"), [(30, 0, 1), (100, 0.4, 3)])
def test_the_reports_own_test_finds_that_preference_four_times_in_five(texts, tie_share, comparisons):
    share = detectable_preference(texts, tie_share, comparisons)
    chances = [share * (1 - tie_share), (1 - share) * (1 - tie_share), tie_share]
    studies = np.random.default_rng(1).multinomial(texts, chances, 10_000)
    found = [sign_test(wins, losses) <= 0.05 / comparisons for wins, losses, _ in studies]
    assert np.mean(found) == pytest.approx(0.8, abs=0.015)


def test_no_preference_is_found_no_more_often_than_the_level():
    assert 0.02 < sign_test_power(0.5, 1000) <= 0.025


def test_a_share_must_be_a_share():
    with pytest.raises(InputError):
        detectable_preference(10, tie_share=30)
