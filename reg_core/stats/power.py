"""What a study can detect with the test that its report makes."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import nctdtr, stdtrit
from scipy.stats import binom

from reg_core.errors import InputError
from reg_core.stats.clusters import MIN_CLUSTERS, StandardError, satterthwaite_df

if TYPE_CHECKING:
    import pandas as pd

_LEVEL = 0.05
PREFERENCE_ASSUMPTIONS = (
    "On the logit scale, texts are taken to lean either way with an SD of 1, and people’s tastes with an SD of 0.5."
)
# That makes two judgements on one text, and two by one person, correlate so much where a pair is evenly matched.
_ALIKE_ON_A_TEXT, _ALIKE_BY_A_PERSON = 0.17, 0.045


class Spread(NamedTuple):
    """How ratings vary, as standard deviations in points of their scale."""

    noise: float  # of one rating, beyond the three below and the text's own quality
    person: float  # in how generous people are
    taste: float  # in how much people like one system
    text: float  # in how well one system does on different texts

    @classmethod
    def typical(cls, points: int) -> "Spread":
        """Much as in the NeuralREG study (Castro Ferreira et al. 2018) with its seven points, plus a small `taste`."""
        return cls(*(part * (points - 1) / 6 for part in (1.3, 0.7, 0.2, 0.35)))

    @property
    def assumptions(self) -> str:
        return (
            f"As standard deviations in points: people differ by {self.person:.2f} overall and by {self.taste:.2f} in "
            f"their taste for a system, a system varies by {self.text:.2f} from text to text, and {self.noise:.2f} of "
            "a rating is noise."
        )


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
    participants, decided = min(participants, judgements), judgements * (1 - tie_share)
    room = 4 * share * (1 - share) * (1 - tie_share)  # bias matters less where one system nearly always wins
    by_text = _ALIKE_ON_A_TEXT * (judgements / texts - 1) * room
    by_person = _ALIKE_BY_A_PERSON * (judgements / participants - 1) * room
    error = _error(1 / decided, by_text / decided, texts, by_person / decided, participants)
    # Wilson's test takes its standard error at one half, and the share varies less than that.
    spread = math.sqrt(share * (1 - share))
    return _t_power((share - 0.5) / (spread * error.size), error.df, comparisons, 0.5 / spread)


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
    # A person's generosity cancels out only if they rate both systems.
    unpaired = spread.person**2 * max(0, 1 - ratings / participants)
    independent = 2 * (spread.noise**2 + unpaired + spread.text**2 + spread.taste**2) / ratings
    by_text = 2 * spread.text**2 * max(1 / texts - 1 / ratings, 0)
    by_person = 2 * spread.taste**2 * max(1 / participants - 1 / ratings, 0)
    error = _error(independent, by_text, texts, by_person, participants)
    errors = _smallest(lambda gap: _t_power(gap, error.df, comparisons), power, 0, 1e4)
    return None if errors is None else errors * error.size


def pilot_spread(frame: "pd.DataFrame", scale: str) -> Spread:
    """The spread of one scale in a frame that `rating_report` takes, from how alike ratings are that share a cause."""
    from reg_core.stats.ratings import read_ratings

    ratings = read_ratings(frame, [scale])[0][scale]
    if min(ratings["_person"].nunique(), ratings["_text"].nunique()) < MIN_CLUSTERS:
        raise InputError(f"a pilot needs ratings of {scale} by {MIN_CLUSTERS} people on {MIN_CLUSTERS} texts, or more")
    residuals = ratings["_number"] - ratings.groupby("system", observed=True)["_number"].transform("mean")

    def products(*columns: str) -> np.ndarray:
        """The sum of the products of two ratings that share these columns, and the number of such pairs."""
        groups = residuals.groupby([ratings[column] for column in columns], observed=True)
        return np.array([(groups.sum() ** 2).sum() - (residuals**2).sum(), (groups.size() ** 2).sum() - len(ratings)])

    def parts(cause: str) -> tuple[float, float]:
        """The variance that a cause gives all systems alike, and what it adds for one system."""
        within = products(cause, "system")
        shared, own = (max(total / max(pairs, 1), 0) for total, pairs in (products(cause) - within, within))
        return shared, max(own - shared, 0)

    (person, taste), (quality, text) = parts("_person"), parts("_text")
    noise = max(residuals.var() - person - taste - quality - text, 0.1 * residuals.var())
    if not noise:
        raise InputError(f"the pilot's ratings of {scale} do not vary")
    return Spread(*map(math.sqrt, (noise, person, taste, text)))


def _error(independent: float, by_text: float, texts: int, by_person: float, people: int) -> StandardError:
    """What `Clusters.error` is expected to give: a variance for independent answers, and what each source adds."""
    of_texts, of_people = independent + by_text, independent + by_person
    if people < MIN_CLUSTERS:
        return StandardError(math.sqrt(of_texts), texts - 1)
    if texts < MIN_CLUSTERS:
        return StandardError(math.sqrt(of_people), people - 1)
    variance = of_texts + by_person
    return StandardError(math.sqrt(variance), satterthwaite_df(variance, of_texts, texts, of_people, people))


def _t_power(errors: float, degrees: float, comparisons: int, stricter: float = 1) -> float:
    """The chance that t passes its bound when the truth lies that many standard errors from 0."""
    missed = nctdtr(degrees, errors, stricter * stdtrit(degrees, 1 - _LEVEL / comparisons / 2))
    return 1 - float(np.nan_to_num(missed))


def _smallest(chance: Callable[[float], float], power: float, low: float, high: float) -> float | None:
    if not _LEVEL < power < 1:
        raise InputError(f"the power must lie between {_LEVEL} and 1")
    return float(brentq(lambda effect: chance(effect) - power, low, high)) if chance(high) >= power else None
