"""The order of one person's trials, of their attention checks, and of the versions on a page."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import TypeVar

Trial = TypeVar("Trial")
Order = list[int]

_MOST_PERMUTED = 5  # versions; more have too many orders to list


def in_sequence(
    practice: Sequence[Trial],
    tests: Sequence[Trial],
    fillers: Sequence[Trial],
    condition: Callable[[Trial], str],
    rng: random.Random,
) -> list[Trial]:
    """The practice as it is given, and then the tests and fillers in an order of this person's own."""
    gaps = _fillers_in_gaps(rng.sample(fillers, len(fillers)), len(tests), rng)
    sequence = [*practice, *gaps[0]]
    for test, gap in zip(_without_runs(_spread(tests, condition, rng), condition), gaps[1:], strict=True):
        sequence += [test, *gap]
    return sequence


def check_positions(trials: int, checks: int) -> set[int]:
    """The indices of the trials that carry an attention check. They are evenly spread, and one has at most one."""
    checks = min(checks, trials)
    return {(2 * index + 1) * trials // (2 * checks) for index in range(checks)}


def every_order(versions: int, rng: random.Random) -> list[Order]:
    if versions <= _MOST_PERMUTED:
        return [list(order) for order in permutations(range(versions))]
    return [rng.sample(range(versions), versions) for _ in range(100)]


def balanced_order(
    orders: Sequence[Order], on_item: Sequence[Order], own: Sequence[Order], rng: random.Random
) -> Order:
    """The order that others had least on this item. Next come even positions on it, and then on one's own pages."""
    if len(orders) == 1:
        return orders[0]
    used = Counter(map(tuple, on_item))
    positions = [Counter(pair for order in earlier for pair in enumerate(order)) for earlier in (on_item, own)]

    def earlier_uses(order: Order) -> tuple[float, ...]:
        return used[tuple(order)], *(sum(seen[pair] for pair in enumerate(order)) for seen in positions), rng.random()

    return min(orders, key=earlier_uses)


def _spread(tests: Sequence[Trial], condition: Callable[[Trial], str], rng: random.Random) -> list[Trial]:
    """Shuffled, with each condition spread over the whole, so that a drop-out's part is even too."""
    shuffled = rng.sample(tests, len(tests))
    sizes = Counter(map(condition, shuffled))
    placed: Counter[str] = Counter()

    def position(test: Trial) -> float:
        placed[name := condition(test)] += 1
        return (placed[name] - rng.random()) / sizes[name]

    return sorted(shuffled, key=position)


def _without_runs(tests: list[Trial], condition: Callable[[Trial], str]) -> list[Trial]:
    """As near that order as can be, with no condition three times running unless that cannot be avoided."""
    left = Counter(map(condition, tests))
    ordered: list[Trial] = []
    while tests:
        last = [condition(test) for test in ordered[-2:]]
        allowed = {name for name in +left if last != [name, name]} or set(left)
        commonest = max(left, key=left.__getitem__)
        # Each of the others can part one pair of the commonest from the next, so it must not fall behind.
        if commonest in allowed and left[commonest] > 2 * (len(tests) - left[commonest]):
            allowed = {commonest}
        ordered.append(tests.pop(next(index for index, test in enumerate(tests) if condition(test) in allowed)))
        left[condition(ordered[-1])] -= 1
    return ordered


def _fillers_in_gaps(fillers: list[Trial], tests: int, rng: random.Random) -> list[list[Trial]]:
    """For the gap before each test and after the last. Those between tests are filled first, and then the start."""
    gaps: list[list[Trial]] = [[] for _ in range(tests + 1)]
    inner, offset = max(tests - 1, 0), rng.random()
    parting = min(len(fillers), inner)
    places = [1 + int((index + offset) * inner / parting) for index in range(parting)]
    places += [0, *(rng.randrange(tests + 1) for _ in fillers)]
    for place, filler in zip(places, fillers, strict=False):
        gaps[place].append(filler)
    return gaps
