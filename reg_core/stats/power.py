"""What a study can detect with the test that its report makes."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import nctdtr, ndtr, stdtrit
from scipy.stats import binom

from reg_core.errors import InputError
from reg_core.stats.clusters import MIN_CLUSTERS, StandardError, satterthwaite_df
from reg_core.stats.frames import categorical, codes
from reg_core.stats.labels import numbers, without_missing

_LEVEL = 0.05
_USUAL_MEAN = 0.6  # how far up its scale a mean rating is taken to lie
PREFERENCE_ASSUMPTIONS = (
    "On the logit scale, texts are taken to lean either way with an SD of 1, and people’s tastes with an SD of 0.5."
)
# That makes two judgements on one text, and two by one person, correlate so much where a pair is evenly matched.
_ALIKE_ON_A_TEXT, _ALIKE_BY_A_PERSON = 0.17, 0.045


class Spread(NamedTuple):
    """How answers vary, as standard deviations in points of their scale, or in fractions of 1 for a share."""

    noise: float  # of one answer, beyond the four below
    person: float  # in how generous people are
    taste: float  # in how people take to one system or condition
    text: float  # in how one system or condition does on different texts
    quality: float = 0  # of the texts themselves
    points: int = 0  # of a scale to which answers that vary like this are still to be rounded

    @classmethod
    def typical(cls, points: int) -> "Spread":
        """Much as in the NeuralREG study (Castro Ferreira et al. 2018) with its seven points, plus a small `taste`."""
        return cls(1.3, 0.7, 0.2, 0.35, 0.5)._times((points - 1) / 6)._replace(points=points)

    @classmethod
    def typical_of_conditions(cls, points: int) -> "Spread":
        """People differ far more in how they take to a condition, as in Beller's experiment on epithets."""
        return cls.typical(points)._replace(taste=(points - 1) / 6)

    @classmethod
    def of_share(cls, share: float = 0.5) -> "Spread":
        """For answers of 0 and 1. They vary most around one half, so a plan for that holds at any share."""
        variance = share * (1 - share)
        parts = cls(0, 0.7, 0.4, 0.4, 0.7)._times(variance)  # in log-odds, times the slope of the share on them
        return parts._replace(noise=math.sqrt(variance - parts.variance))

    @property
    def variance(self) -> float:
        return self.noise**2 + self.person**2 + self.taste**2 + self.text**2 + self.quality**2

    @property
    def assumptions(self) -> str:
        return (
            f"As standard deviations: people differ by {self.person:.2f} overall and by {self.taste:.2f} from one "
            f"system or condition to another, texts by {self.quality:.2f} and {self.text:.2f}, and {self.noise:.2f} "
            "of an answer is noise."
        )

    def rounded(self) -> "Spread":
        """With the information that is lost by rounding, and at the scale's ends, counted as noise."""
        if not self.points:
            return self
        sd, scale = math.sqrt(self.variance), np.arange(1, self.points + 1)
        cuts = (scale[:-1] + 0.5 - (1 + _USUAL_MEAN * (self.points - 1))) / sd
        shares = np.diff(ndtr(cuts), prepend=0, append=1)
        slope = np.exp(-(cuts**2) / 2).sum() / (sd * math.sqrt(2 * math.pi))  # of the mean rating on the unrounded mean
        lost = (shares @ scale**2 - (shares @ scale) ** 2) / slope**2 - self.variance
        return self._replace(noise=math.sqrt(self.noise**2 + lost), points=0)

    def _times(self, factor: float) -> "Spread":
        return Spread._make([*(factor * sd for sd in self[:5]), 0])


def sign_test_power(share: float, texts: int, tie_share: float = 0.0, comparisons: int = 1) -> float:
    """The chance of finding, at the 5% level, a system that wins `share` of the texts that are decided.

    `texts` are those judged for one pair of systems, and `tie_share` of them are expected to have no net vote.
    With several `comparisons` the test has to pass Holm's strictest step, so the figure errs on the safe side.
    """
    if texts < 0 or comparisons < 1 or not 0 <= tie_share <= 1 or not 0 <= share <= 1:
        raise InputError("power needs shares from 0 to 1, no negative number of texts, and at least one comparison")
    decided = np.arange(texts + 1)
    chances = binom.pmf(decided, texts, 1 - tie_share)
    decided, chances = decided[chances > 1e-12], chances[chances > 1e-12]
    tail = _LEVEL / comparisons / 2
    most_losses = binom.ppf(tail, decided, 0.5)
    most_losses -= binom.cdf(most_losses, decided, 0.5) > tail
    return float(chances @ binom.cdf(most_losses, decided, 1 - share))


def preference_power(
    share: float, texts: int, participants: int, judgements: int, tie_share: float = 0.0, comparisons: int = 1
) -> float:
    """As `sign_test_power`, for the two-way test of a system that wins `share` of one pair's decided `judgements`."""
    if min(texts, participants, judgements, comparisons) < 1 or not 0 <= tie_share < 1 or not 0 < share < 1:
        raise InputError("power needs shares between 0 and 1, and at least one text, participant and comparison")
    participants, kept = min(participants, judgements), 1 - tie_share
    room = 4 * share * (1 - share) * kept  # bias matters less where one system nearly always wins
    by_text, by_person = _ALIKE_ON_A_TEXT * room, _ALIKE_BY_A_PERSON * room
    spread = Spread(math.sqrt(1 - by_text - by_person), 0, math.sqrt(by_person), math.sqrt(by_text))
    error = _error(
        spread, judgements * kept, by_text / texts / kept, texts, by_person / participants / kept, participants
    )
    # Wilson's test takes its standard error at one half, and the share varies less than that.
    sd = math.sqrt(share * (1 - share))
    return _t_power((share - 0.5) / (sd * error.size), error.df, comparisons, 0.5 / sd)


def detectable_preference(
    texts: int,
    tie_share: float = 0.0,
    comparisons: int = 1,
    power: float = 0.8,
    *,
    participants: int = 0,
    judgements: int = 0,
) -> float | None:
    """The smallest share that a system must win for that power, or None if not even all would do.

    With five or more `participants`, it is a share of the pair's decided `judgements` (one a text by default).
    Otherwise the report makes the sign test, and it is a share of the decided texts.
    """
    judgements = judgements or texts

    def chance(share: float) -> float:
        if min(participants, judgements) < MIN_CLUSTERS:
            return sign_test_power(share, texts, tie_share, comparisons)
        return preference_power(min(share, 0.999), texts, participants, judgements, tie_share, comparisons)

    return _smallest(chance, power, 0.5, 1)


def detectable_difference(
    texts: int, participants: int, ratings: int, spread: Spread, comparisons: int = 1, power: float = 0.8
) -> float | None:
    """The smallest gap between two systems' means that is found with that power, or None if there is no test.

    Each system has `ratings` ratings on these texts. Several `comparisons` have to pass Holm's strictest step.
    """
    if min(texts, participants, ratings) < 0 or comparisons < 1:
        raise InputError(
            "power needs no negative number of texts, participants or ratings, and at least one comparison"
        )
    if not min(texts, participants, ratings) or (texts < 2 and participants < MIN_CLUSTERS):
        return None
    spread = spread.rounded()
    # A person's generosity cancels out only as far as they rate both systems equally often.
    odd = ratings / participants % 1
    unpaired = spread.person**2 * odd * (1 - odd) * participants / ratings**2
    by_text, by_person = spread.text**2 / min(texts, ratings), spread.taste**2 / min(participants, ratings) + unpaired
    return _detectable(2, _error(spread, ratings, by_text, texts, by_person, participants), comparisons, power)


def detectable_effect(
    shape: Sequence[int],
    factors: Collection[int],
    items: int,
    participants: int,
    spread: Spread,
    *,
    between_participants: Collection[int] = (),
    between_items: Collection[int] = (),
    power: float = 0.8,
) -> float | None:
    """The smallest main effect or interaction that a Latin square finds with that power, or None if it has no test.

    `shape` has each factor's number of levels, and the other arguments name factors by their place in it. With more
    than two levels the effect is one contrast, which has to pass Holm's strictest step.
    """
    cells, spread = math.prod(shape), spread.rounded()
    groups, kinds = (math.prod(shape[factor] for factor in own) for own in (between_participants, between_items))
    answers = items * participants / cells
    # `items` are one person's. Where a factor lies between both, each group has that many of its own.
    items *= math.prod(shape[factor] for factor in between_participants if factor in between_items)
    if participants < max(MIN_CLUSTERS, 2 * groups) or (items >= MIN_CLUSTERS and items < 2 * kinds) or answers < 2:
        return None

    def within(between: Collection[int]) -> float:
        return math.prod(levels for factor, levels in enumerate(shape) if factor not in between)

    def of_one_cell(slope: float, intercept: float, clusters: float, between: Collection[int]) -> float:
        """What people, or items, add to a cell's variance. Their means cancel unless the effect lies between them."""
        met = min(clusters, answers)
        if set(factors) <= set(between):
            return slope**2 / met + intercept**2 * within(between) / clusters
        return slope**2 / met + intercept**2 * (1 / met - 1 / clusters)

    def df(clusters: int, groups: int, between: Collection[int]) -> float:
        """Only the groups at the two compared levels count."""
        return (clusters - groups) * math.prod(2 / shape[factor] for factor in factors if factor in between)

    by_item = of_one_cell(spread.text, spread.quality, items / kinds, between_items) if items >= MIN_CLUSTERS else 0
    by_person = of_one_cell(spread.taste, spread.person, participants / groups, between_participants)
    dfs = df(items, kinds, between_items), df(participants, groups, between_participants)
    error = _error(spread, answers, by_item, items, by_person, participants, dfs)
    squared_weights = math.prod(2 if factor in factors else 1 / levels for factor, levels in enumerate(shape))
    return _detectable(squared_weights, error, math.prod(math.comb(shape[factor], 2) for factor in factors), power)


def pilot_spread(frame: pd.DataFrame, scale: str, factors: Sequence[str] = ("system",)) -> Spread:
    """The spread of one outcome in a row per answer, from how alike answers are that share a cause.

    The frame has `participant`, `text`, a column for each of the `factors`, and the outcome's numbers under `scale`.
    """
    answers, _ = without_missing(categorical(frame, ["participant", "text", scale, *factors]), scale, ())
    if min(answers["participant"].nunique(), answers["text"].nunique()) < MIN_CLUSTERS:
        raise InputError(f"a pilot needs answers by {MIN_CLUSTERS} people on {MIN_CLUSTERS} texts, or more")
    values, cells = numbers(answers[scale], f"{scale} must be a number"), codes(answers, *factors)
    residuals = values - (np.bincount(cells, values) / np.bincount(cells))[cells]

    def products(*columns: str) -> np.ndarray:
        """The sum of the products of two answers that share these columns, and the number of such pairs."""
        groups = codes(answers, *columns)
        sums, sizes = np.bincount(groups, residuals), np.bincount(groups)
        return np.array([sums @ sums - residuals @ residuals, sizes @ sizes - len(groups)])

    def parts(cause: str) -> tuple[float, float]:
        """The variance that a cause gives all conditions alike, and what it adds for one."""
        within = products(cause, *factors)
        shared, own = (max(total / max(pairs, 1), 0) for total, pairs in (products(cause) - within, within))
        return shared, max(own - shared, 0)

    (person, taste), (quality, text) = parts("participant"), parts("text")
    variance = residuals @ residuals / max(len(cells) - cells.max() - 1, 1)
    if variance < 1e-12:
        raise InputError("the pilot's answers do not vary")
    noise = max(variance - person - taste - quality - text, 0.1 * variance)
    return Spread._make([*map(math.sqrt, (noise, person, taste, text, quality)), 0])


def _error(
    spread: Spread,
    answers: float,
    by_text: float,
    texts: int,
    by_person: float,
    people: int,
    dfs: tuple[float, float] | None = None,
) -> StandardError:
    """The error that one cell's mean is expected to bring to a contrast, given what texts and people add to it.

    Clustering by text cannot see that generosity cancels, nor that by person that quality does. Both drop out of the
    two-way variance again, but they make it less sure, and so cost degrees of freedom.
    """
    of_texts = (spread.noise**2 + spread.person**2 + spread.taste**2) / answers + by_text
    of_people = (spread.noise**2 + spread.quality**2 + spread.text**2) / answers + by_person
    text_df, people_df = dfs or (texts - 1, people - 1)
    if people < MIN_CLUSTERS:
        return StandardError(math.sqrt(of_texts), text_df)
    if texts < MIN_CLUSTERS:
        return StandardError(math.sqrt(of_people), people_df)
    variance = spread.noise**2 / answers + by_text + by_person
    df = satterthwaite_df(variance, of_texts, text_df + 1, of_people, people_df + 1)
    return StandardError(math.sqrt(variance), df)


def _detectable(squared_weights: float, error: StandardError, comparisons: int, power: float) -> float | None:
    # The test estimates its degrees of freedom too. In simulations, that costs as much power as two fewer would.
    df = min(error.df, max(error.df - 2, MIN_CLUSTERS - 1))
    errors = _smallest(lambda gap: _t_power(gap, df, comparisons), power, 0, 1e3)
    return None if errors is None else errors * error.size * math.sqrt(squared_weights)


def _t_power(errors: float, df: float, comparisons: int, stricter: float = 1) -> float:
    """The chance that t passes its bound when the truth lies that many standard errors from 0."""
    missed = nctdtr(df, errors, stricter * stdtrit(df, 1 - _LEVEL / comparisons / 2))
    return 1 - float(np.nan_to_num(missed))


def _smallest(chance: Callable[[float], float], power: float, low: float, high: float) -> float | None:
    if not _LEVEL < power < 1:
        raise InputError(f"the power must lie between {_LEVEL} and 1")
    return float(brentq(lambda effect: chance(effect) - power, low, high)) if chance(high) >= power else None
