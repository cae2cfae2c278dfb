"""Shares, chosen one after another from what is left."""

import math
import random
from collections import Counter

import pytest

from experiments.design.balancing import Opening, choose_share, spread_places


def deal(free, size, rng, drop_outs=0.0):
    """Every share, until no place is free. A drop-out gives back a part of theirs."""
    shares = []
    while free := +free:
        keys = rng.sample(sorted(free), len(free))
        share = choose_share([Opening(0, text, condition, free[text, condition]) for text, condition in keys], size, {})
        assert len({each.text for each in share}) == len(share) == min(size, len({text for text, _ in free}))
        shares.append(share)
        answered = rng.sample(share, rng.randrange(len(share))) if rng.random() < drop_outs else share
        free.subtract((each.text, each.condition) for each in answered)
    return shares


def design(texts, systems, quota):
    return Counter({(f"t{text}", f"s{system}"): quota for text in range(texts) for system in range(systems)})


def spread(share, systems):
    times = Counter(each.condition for each in share)
    counts = [times[f"s{system}"] for system in range(systems)]
    return max(counts) - min(counts)


@pytest.mark.parametrize(
    ("texts", "systems", "quota", "size"), [(24, 6, 10, 24), (24, 6, 3, 6), (10, 3, 3, 6), (7, 4, 2, 4), (9, 3, 5, 9)]
)
def test_a_full_design_is_dealt_as_a_latin_square(texts, systems, quota, size):
    for seed in range(3):
        shares = deal(design(texts, systems, quota), size, random.Random(seed))
        assert len(shares) == texts * systems * quota // size
        assert {(len(share), spread(share, systems)) for share in shares} == {(size, 0)}


def test_any_design_is_filled_by_the_plans_number_of_people():
    rng = random.Random(1)
    for _ in range(150):
        full, size = design(rng.randint(1, 12), rng.randint(1, 6), rng.randint(1, 3)), rng.randint(1, 8)
        free = Counter({key: quota for key, quota in full.items() if rng.random() < 0.7}) or full
        busiest = max(Counter(text for text, _ in free.elements()).values())
        planned = max(math.ceil(free.total() / size), busiest)
        assert len(deal(free, size, rng)) == planned


def test_drop_outs_leave_all_but_the_last_few_shares_whole_and_even():
    shares = deal(design(24, 6, 5), 12, random.Random(1), drop_outs=0.3)
    assert {(len(share), spread(share, 6)) for share in shares[:-4]} == {(12, 0)}


def test_someone_who_goes_on_gets_the_condition_that_they_have_seen_least():
    openings = [Opening(1, "t1", "a", 3), Opening(2, "t2", "b", 1), Opening(3, "t1", "b", 1)]
    assert choose_share(openings, 1, {"a": 1}) == [Opening(3, "t1", "b", 1)]


def test_a_number_of_people_is_spread_so_that_exactly_they_fill_the_study():
    rng = random.Random(1)
    for _ in range(60):
        texts, systems, people = rng.randint(1, 9), rng.randint(1, 4), rng.randint(1, 12)
        size, items = rng.randint(1, texts), [Opening(0, *key, 0) for key in design(texts, systems, 0)]
        quotas = spread_places(items, people * size)
        assert max(quotas) - min(quotas) <= 1
        shares = deal(Counter({item[1:3]: quota for item, quota in zip(items, quotas, strict=True)}), size, rng)
        assert [len(share) for share in shares] == [size] * people
        raised = spread_places([item._replace(free=n) for item, n in zip(items, quotas, strict=True)], 2 * size)
        assert sum(raised) == (people + 2) * size and all(map(int.__ge__, raised, quotas))
