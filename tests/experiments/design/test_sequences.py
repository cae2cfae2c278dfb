"""Lists and orders, on seeded designs of every shape."""

import random
from collections import Counter
from itertools import groupby, pairwise, product

import pytest

from experiments.design.lists import ItemCell, latin_square
from experiments.design.sequences import balanced_order, check_positions, every_order, in_sequence


def spread(counts, size):
    return max(counts.values()) - (min(counts.values()) if len(counts) == size else 0)


def test_each_list_has_each_item_once_and_the_lists_have_every_cell_once():
    rng = random.Random(1)
    for _ in range(100):
        sizes = {name: rng.randint(2, 3) for name in "abc"[: rng.randint(1, 3)]}
        roles = {name: rng.choice(["within", "people", "items"]) for name in sizes}
        items, between = rng.randint(4, 13), [name for name in sizes if roles[name] == "people"]
        cells = []
        for item in range(items):
            levels = ([item % n] if roles[name] == "items" else range(n) for name, n in sizes.items())
            cells += [ItemCell(str(item), dict(zip(sizes, map(str, own), strict=True))) for own in product(*levels)]
        lists = latin_square(cells, list(sizes), between)
        assert sorted(index for each in lists for index in each) == list(range(len(cells)))
        within = [name for name in sizes if roles[name] == "within"]
        conditions = len(list(product(*(range(sizes[name]) for name in within))))
        for each in lists:
            assert sorted(int(cells[index].item) for index in each) == list(range(items))
            assert len({tuple(cells[index].levels[name] for name in between) for index in each}) == 1
            assert spread(Counter(tuple(cells[i].levels[name] for name in within) for i in each), conditions) <= 1


def test_the_rotation_is_even_within_each_level_of_a_factor_between_items():
    cells = [ItemCell(str(item), {"verb": "ab"[item % 2], "form": form}) for item in range(8) for form in "xy"]
    for each in latin_square(cells, ["verb", "form"], []):
        assert set(Counter(tuple(cells[index].levels.values()) for index in each).values()) == {2}


def test_practice_comes_first_fillers_part_the_tests_and_no_condition_runs_thrice_if_it_need_not():
    rng = random.Random(1)
    for _ in range(500):
        sizes = [rng.randint(1, 9) for _ in range(rng.randint(1, 4))]
        tests = [(name, n) for name, size in zip("abcd", sizes, strict=False) for n in range(size)]
        practice, fillers = [("p", 0), ("p", 1)], [("f", n) for n in range(rng.randint(0, 2 * len(tests)))]
        sequence = in_sequence(practice, tests, fillers, lambda trial: trial[0], rng)
        assert sequence[:2] == practice and sorted(sequence[2:]) == sorted(tests + fillers)
        together = sum(first in tests and second in tests for first, second in pairwise(sequence))
        assert together == max(len(tests) - 1 - len(fillers), 0)
        longest = max(len(list(run)) for _, run in groupby(name for name, _ in sequence if name in "abcd"))
        assert longest <= 2 or max(sizes) > 2 * (sum(sizes) - max(sizes) + 1)


def test_any_part_of_a_sequence_is_even_and_people_get_orders_of_their_own():
    tests = [(name, n) for name in "abcd" for n in range(4)]
    orders = [in_sequence([], tests, [], lambda trial: trial[0], random.Random(seed)) for seed in range(20)]
    assert len(set(map(tuple, orders))) == 20
    assert all(set(Counter(name for name, _ in order[:8]).values()) == {2} for order in orders)


@pytest.mark.parametrize(
    ("checks", "positions"), [(0, set()), (1, {2}), (2, {1, 3}), (4, {0, 1, 2, 3}), (9, {0, 1, 2, 3})]
)
def test_checks_are_spread_over_the_trials(checks, positions):
    assert check_positions(4, checks) == positions


def test_four_versions_come_in_all_24_orders():
    rng, seen = random.Random(1), []
    for _ in range(24):
        seen.append(balanced_order(every_order(4, rng), seen, [], rng))
    assert len(set(map(tuple, seen))) == 24
    assert all(sorted(order[place] for order in seen[:4]) == [0, 1, 2, 3] for place in range(4))
