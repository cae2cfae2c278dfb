"""How often a simulated study finds the effect that its plan gives for 80% power, and what a proposal saves.

Answers vary as the plan assumes. Ratings are then rounded to seven points, and cut off at the scale's ends.
"""

import argparse
import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.effects import DESIGNS, latin_square
from experiments.design.balancing import Opening, choose_share
from reg_core.stats.clusters import Clusters, StandardError
from reg_core.stats.factorial import CellMeans, Layout, contrasts, terms
from reg_core.stats.power import Spread, detectable_difference, detectable_effect, detectable_preference
from reg_core.stats.proposals import Effort, Size, propose, shared_out, size_ranges_of_texts

TIES = 0.25
NEURALREG = Size(texts=24, per_item=10, per_participant=24, participants=60, answers=1440)
EFFORT = Effort(fixed_minutes=2, item_minutes=0.4, hourly_rate=12)
IN_LOG_ODDS = Spread(0, 0.7, 0.4, 0.4, 0.7)


def deviations(
    random: np.random.Generator, spread: Spread, cell: np.ndarray, text: np.ndarray, person: np.ndarray
) -> np.ndarray:
    total = random.normal(0, spread.noise, len(cell))
    for members, overall, by_cell in ((person, spread.person, spread.taste), (text, spread.quality, spread.text)):
        size = members.max() + 1
        total += (
            random.normal(0, overall, size)[members] + random.normal(0, by_cell, (size, cell.max() + 1))[members, cell]
        )
    return total


def shift_for(share: float, sd: float) -> float:
    """The log-odds at which people and texts that vary so much have that share on average."""
    leans = np.random.default_rng(1).normal(0, sd, 100_000)
    return brentq(lambda shift: expit(shift + leans).mean() - share, -20, 20)


def gap_for(size: Size, comparisons: int) -> float | None:
    return detectable_difference(
        size.texts, size.participants, size.texts * size.per_item, Spread.typical(7), comparisons
    )


def handed_out(size: Size, systems: int) -> np.ndarray:
    """The system, text and person of each rating, as a real study shares them out."""
    random = np.random.default_rng(1)
    free, ratings = np.full(size.texts * systems, size.per_item), []
    for person in itertools.count():
        if not free.any():
            break
        items = random.permutation(np.flatnonzero(free))
        openings = [Opening(item, str(item // systems), str(item % systems), free[item]) for item in items]
        for chosen in choose_share(openings, size.per_participant, {}):
            free[chosen.item] -= 1
            ratings.append((int(chosen.condition), int(chosen.text), person))
    return np.transpose(ratings)


def rating_power(size: Size, gap: float, comparisons: int, draws: int) -> float:
    """System 0 leads by the gap. Its difference from system 1 has to pass Holm's strictest step."""
    systems = size.answers // (size.texts * size.per_item)
    system, text, person = handed_out(size, systems)
    random = np.random.default_rng(1)
    clusters, each, found = Clusters(text, person), size.texts * size.per_item, 0
    for _ in range(draws):
        scores = (
            (4 + gap * (system == 0) + deviations(random, Spread.typical(7), system, text, person)).round().clip(1, 7)
        )
        means = np.bincount(system, scores) / each
        influence = ((system == 0) * 1.0 - (system == 1)) * (scores - means[system]) / each
        error = clusters.error(influence, parameters=systems)
        found += bool(error and (error.p_value(means[0] - means[1]) or 1) < 0.05 / comparisons)
    return found / draws


def ratings(draws: int) -> Iterator[str]:
    for texts, systems, per_item, per_participant in (
        (24, 2, 3, 24),
        (24, 2, 10, 24),
        (24, 2, 30, 24),
        (60, 3, 2, 12),
        (40, 4, 3, 10),
        (30, 6, 5, 3),
    ):
        size, pairs = shared_out(texts, systems, per_item, per_participant), math.comb(systems, 2)
        gap = gap_for(size, pairs)
        assert gap
        found = rating_power(size, gap, pairs, draws)
        yield f"{size.participants:3} people, {texts} texts, {systems} systems: {gap:.2f} points {found:7.1%}"


def six_systems(texts: int, per_item: int, per_participant: int) -> Size:
    return shared_out(texts, 6, per_item, per_participant)


def saving(draws: int) -> Iterator[str]:
    size_ranges = size_ranges_of_texts(1000, range(2, 1001), range(6, 46, 6), six_systems)
    proposed = propose(size_ranges, lambda size: gap_for(size, 5), EFFORT, difference=0.67).size
    for name, size, comparisons in (("NeuralREG, all pairs", NEURALREG, 15), ("one against five", proposed, 5)):
        yield f"{name}: {size}, cost {EFFORT.cost(size):.0f}, {size.answers / NEURALREG.answers:.0%} of the ratings"
        found = rating_power(size, 0.67, comparisons, draws)
        yield f"  plans for {gap_for(size, comparisons):.3f} points, and finds 0.67 in {found:.1%}"


def preferences(draws: int) -> Iterator[str]:
    random = np.random.default_rng(1)
    for people, texts in ((5, 60), (10, 60), (30, 60), (30, 200)):
        share = detectable_preference(texts, TIES, participants=people, judgements=3 * texts)
        assert share
        lead, text, found = shift_for(share, math.hypot(1, 0.5)), np.arange(3 * texts) // 3, 0
        for _ in range(draws):
            person = np.argsort(random.random((texts, people)), axis=1)[:, :3].ravel()
            odds = lead + random.normal(0, 1, texts)[text] + random.normal(0, 0.5, people)[person]
            won, decided = random.random(len(text)) < expit(odds), random.random(len(text)) > TIES
            found += (Clusters(text[decided], person[decided]).share(won[decided])[1] or 1) < 0.05
        yield f"{people:3} people, {texts:3} texts: a share of {share:.1%} {found / draws:7.1%}"


def effect_power(name: str, people: int, term: tuple[int, ...], shares: bool, draws: int) -> tuple[float, float]:
    """The planned size of an effect, and how often it is found."""
    design, spread = DESIGNS[name], Spread.of_share() if shares else Spread.typical_of_conditions(7)
    gap = detectable_effect(
        design.shape,
        term,
        design.items,
        people,
        spread,
        between_participants=design.between_people,
        between_items=design.between_items,
    )
    assert gap
    (cell, item, person), family = latin_square(design, people), list(contrasts(design.shape, term))
    layout, weights = Layout(design.shape, cell, item, person), family[0].weights
    random, means, found = np.random.default_rng(1), gap * weights / (weights @ weights), 0
    if shares:
        means = np.array([shift_for(0.5 + mean, math.sqrt(IN_LOG_ODDS.variance)) for mean in means])
    for _ in range(draws):
        latent = means[cell] + deviations(random, IN_LOG_ODDS if shares else spread, cell, item, person)
        answers = 1.0 * (random.random(len(cell)) < expit(latent)) if shares else (4 + latent).round().clip(1, 7)
        fit = CellMeans(layout, answers, shares)
        if isinstance(error := fit.error(weights), StandardError):
            found += (error.p_value(fit.estimate(weights) or 0) or 1) < 0.05 / len(family)
    return gap, found / draws


def effects(draws: int) -> Iterator[str]:
    """The first main effect, and the highest interaction."""
    for name, design in DESIGNS.items():
        first, *_, last = terms(design.shape) * 2
        for shares in (False, True):
            cases = [(people, term) for people in (24, 72) for term in dict.fromkeys((first, last))]
            results = (effect_power(name, people, term, shares, draws) for people, term in cases)
            figures = "".join(f"{gap:8.2f} {found:.1%}" for gap, found in results)
            yield f"{name:28}{'shares ' if shares else 'ratings'}{figures}"


PARTS = {part.__name__: part for part in (ratings, saving, preferences, effects)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    for part in arguments.only or PARTS:
        print(part)
        for line in PARTS[part](arguments.draws):
            print(" ", line, flush=True)


if __name__ == "__main__":
    main()
