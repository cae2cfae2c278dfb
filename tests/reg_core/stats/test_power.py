import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reg_core.errors import InputError
from reg_core.stats.clusters import Clusters
from reg_core.stats.inference import sign_test
from reg_core.stats.power import Spread, detectable_difference, detectable_preference, pilot_spread, sign_test_power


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


def test_with_enough_people_the_power_is_that_of_the_two_way_test():
    share = detectable_preference(60, participants=10, judgements=180)
    random, text, person = np.random.default_rng(1), np.arange(180) // 3, np.arange(180) % 10
    odds = random.normal(0, 1, (1000, 60))[:, text] + random.normal(0, 0.5, (1000, 10))[:, person]
    lead = min(np.linspace(0, 2, 50), key=lambda lead: abs(expit(lead + odds).mean() - share))
    found = [Clusters(text, person).share(wins)[1] < 0.05 for wins in random.random(odds.shape) < expit(lead + odds)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.06)
    assert detectable_preference(60, participants=4, judgements=180) == detectable_preference(60)


def test_a_difference_in_pure_noise_is_the_textbooks():
    gap = detectable_difference(texts=1000, participants=2000, ratings=1000, spread=Spread(1, 0, 0, 0))
    assert gap == pytest.approx((1.96 + 0.8416) * (2 / 1000) ** 0.5, rel=0.01)
    assert detectable_difference(1, 3, 3, Spread.typical(5)) is None


def test_a_pilot_gives_back_its_spread():
    random, (person, text) = np.random.default_rng(1), np.indices((150, 150)).reshape(2, -1)
    system = (person + text) % 3
    score = (
        system + random.normal(0, 1.2, len(text)) + random.normal(0, 0.8, 150)[person] + random.normal(0, 1, 150)[text]
    )
    score += random.normal(0, 0.3, (150, 3))[person, system] + random.normal(0, 0.5, (150, 3))[text, system]
    frame = pd.DataFrame({"participant": person, "text": text, "system": system, "fluency": score.round(1)})
    assert pilot_spread(frame, "fluency") == pytest.approx((1.2, 0.8, 0.3, 0.5), abs=0.1)
    with pytest.raises(InputError, match="a pilot needs"):
        pilot_spread(frame[:300], "fluency")
