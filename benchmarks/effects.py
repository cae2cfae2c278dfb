"""How often the tests of effects find one that is absent, in simulated experiments.

People and items differ in their means and in every effect that varies within them. All effects but the one that is
tested are present. Ratings are rounded to seven points, and shares are drawn from log-odds.
"""

import argparse
import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.special import expit

from reg_core.stats.factorial import CellMeans, JointTest, Layout, terms

PEOPLE = (16, 24, 36, 60)


class Design(NamedTuple):
    shape: tuple[int, ...]
    items: int
    between_people: tuple[int, ...] = ()
    between_items: tuple[int, ...] = ()


DESIGNS = {
    "2×2 within": Design((2, 2), 16),
    "3×2 within": Design((3, 2), 24),
    "2×2×2 within": Design((2, 2, 2), 32),
    "4 within": Design((4,), 16),
    "2×2, one between people": Design((2, 2), 16, between_people=(0,)),
    "3×2, the 3 between people": Design((3, 2), 24, between_people=(0,)),
    "2×2, both between people": Design((2, 2), 16, between_people=(0, 1)),
    "2×2, one between items": Design((2, 2), 16, between_items=(0,)),
    "2×2×2, one of each": Design((2, 2, 2), 24, between_people=(0,), between_items=(1,)),
}


def latin_square(design: Design, people: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cell, item and person of each answer."""
    person, item = np.indices((people, design.items)).reshape(2, -1)
    within = tuple(set(range(len(design.shape))) - {*design.between_people, *design.between_items})
    groups, kinds = (math.prod(design.shape[f] for f in each) for each in (design.between_people, design.between_items))
    levels = {}
    for factors, turn in (
        (design.between_people, person),
        (design.between_items, item),
        (within, person // groups + item // kinds),
    ):
        for factor in factors:
            turn, levels[factor] = np.divmod(turn, design.shape[factor])
    return np.ravel_multi_index([levels[factor] for factor in sorted(levels)], design.shape), item, person


def coding(shape: tuple[int, ...], term: tuple[int, ...]) -> np.ndarray:
    """A row for each contrast of a term and a column for each cell: ±0.5 for a factor of two levels."""
    return reduce(np.kron, [helmert(n) / math.sqrt(2) if f in term else np.ones((1, n)) for f, n in enumerate(shape)])


def false_effects(
    design: Design, people: int, shares: bool, draws: int, slopes: float = 1
) -> dict[tuple[int, ...], float]:
    """For each effect, the share of the studies without it in which it is found."""
    random, (cell, item, person) = np.random.default_rng(1), latin_square(design, people)
    layout = Layout(design.shape, cell, item, person)
    codings = {term: coding(design.shape, term) for term in terms(design.shape)}

    def deviations(clusters: np.ndarray, between: tuple[int, ...], intercept: float, slope: float) -> np.ndarray:
        rows = [slope * codes for term, codes in codings.items() if not set(term) & set(between)]
        effects = np.vstack([np.full(math.prod(design.shape), intercept), *rows])
        return (random.normal(size=(draws, clusters.max() + 1, len(effects))) @ effects)[:, clusters, cell]

    rates = {}
    for absent in codings:
        means = sum((term != absent) * (0.8 if len(term) == 1 else 0.5) * codes[0] for term, codes in codings.items())
        latent = means[cell] + deviations(person, design.between_people, 0.8, 0.5 * slopes)
        latent += deviations(item, design.between_items, 0.5, 0.4 * slopes)
        if shares:
            studies = (random.random(latent.shape) < expit(0.5 + latent)).astype(float)
        else:
            studies = (4 + latent + random.normal(0, 1.1, latent.shape)).round().clip(1, 7)
        tests = (CellMeans(layout, answers, shares).joint_test(absent) for answers in studies)
        rates[absent] = sum(isinstance(test, JointTest) and test.p < 0.05 for test in tests) / draws
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--people", type=int, nargs="+", default=PEOPLE)
    parser.add_argument("--slopes", type=float, default=1, help="a factor on the SDs of the random slopes")
    arguments = parser.parse_args()
    print("The lowest and highest rate over a design's effects, for", *arguments.people, "people")
    for name, design in DESIGNS.items():
        for shares in (False, True):
            rates = [
                false_effects(design, people, shares, arguments.draws, arguments.slopes).values()
                for people in arguments.people
            ]
            spans = (f"{min(each):6.1%} to {max(each):.1%}" for each in rates)
            print(f"{name:28}{design.items} items, {'shares ' if shares else 'ratings'}", *spans, flush=True)


if __name__ == "__main__":
    main()
