import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.power import effect_power, gap_for, rating_power, six_systems
from reg_core.errors import InputError
from reg_core.stats.clusters import Clusters
from reg_core.stats.inference import sign_test
from reg_core.stats.power import (
    Spread,
    detectable_difference,
    detectable_effect,
    detectable_preference,
    pilot_spread,
    sign_test_power,
)
from reg_core.stats.proposals import Effort, propose, shared_out, size_range_of_lists, size_ranges_of_texts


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
    assert pilot_spread(frame, "fluency") == pytest.approx((1.2, 0.8, 0.3, 0.5, 1, 0), abs=0.12)
    with pytest.raises(InputError, match="a pilot needs"):
        pilot_spread(frame[:300], "fluency")


def test_ratings_that_are_rounded_to_their_scale_still_have_the_planned_power():
    size = shared_out(texts=24, items_per_text=2, per_item=10, per_participant=24)
    assert 0.79 < rating_power(size, gap_for(size, 1), comparisons=1, draws=2000) < 0.85


@pytest.mark.parametrize(
    ("design", "term", "shares"),
    [("2×2 within", (0, 1), False), ("2×2 within", (0,), True), ("3×2, the 3 between people", (0,), False)],
)
def test_an_effect_between_conditions_has_the_planned_power(design, term, shares):
    assert 0.76 < effect_power(design, 36, term, shares, draws=500)[1] < 0.89


def test_too_few_people_for_their_groups_detect_nothing():
    assert detectable_effect((2, 2), (0,), 16, 6, Spread.typical(7), between_participants=(0, 1)) is None


def proposal(texts=500, minutes=0.4, **goal):
    return propose(
        size_ranges_of_texts(texts, range(2, 1001), range(6, 150, 6), six_systems),
        lambda size: gap_for(size, 5),
        Effort(2, minutes, 12),
        **goal,
    )


@pytest.mark.parametrize("minutes", [0.12, 0.4, 1])
def test_one_system_against_five_takes_three_fifths_of_neuralregs_ratings(minutes):
    size, _, detectable = proposal(minutes=minutes, difference=0.67)
    assert size.answers == size.texts * 6 * size.per_item <= 0.6 * 1440
    assert (size.per_item, size.per_participant % 6) == (2, 0)
    assert 0.65 < detectable <= 0.67


def test_a_proposal_keeps_within_its_limit_and_uses_it():
    assert 90 < proposal(budget=100).cost <= 100
    assert proposal(participants=40).size.participants == 40
    assert proposal(budget=200).detectable < proposal(budget=100).detectable
    few = proposal(texts=24, difference=0.67).size
    assert few.texts <= 24 < few.participants


def test_lists_get_equal_numbers_of_people():
    def interaction(size):
        return detectable_effect((2, 2), (0, 1), 16, size.participants, Spread.typical_of_conditions(7))

    size_range = size_range_of_lists(items=16, lists=4, per_participant=16)
    size = propose([size_range], interaction, Effort(5, 0.2, 12), difference=1.2).size
    assert size.participants == 4 * size.per_item
    assert interaction(size) <= 1.2 < interaction(size_range.size(size.per_item - 1))


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"difference": 0.1}, "no number of people can detect 0.1 with 24 texts"),
        ({"budget": 1}, "the budget is too small"),
        ({"participants": 3}, "the number of participants is too small"),
        ({"budget": float("nan")}, "above 0"),
        ({"budget": 100, "difference": 1}, "one of them"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(goal, message):
    with pytest.raises(InputError, match=message):
        proposal(texts=24, **goal)


def test_groups_with_items_of_their_own_bring_all_those_items():
    spread = Spread(person=0.5, taste=0, quality=0.5, text=0, noise=1)
    gap = detectable_effect([2], [0], 10, 40, spread, between_participants=[0], between_items=[0])
    error = (2 * (0.25 / 20 + 0.25 / 10 + 1 / 200)) ** 0.5  # 20 people and 10 items in each group
    assert 2.8 < gap / error < 3.3
