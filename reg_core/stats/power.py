"""What a preference study can detect with the sign test of its report, on one net vote per text."""

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

from reg_core.errors import InputError

_LEVEL = 0.05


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


def detectable_preference(texts: int, tie_share: float = 0.0, comparisons: int = 1, power: float = 0.8) -> float | None:
    """The smallest share of decided texts that a system must win for that power, or None if not even all would do."""
    if not _LEVEL < power < 1:
        raise InputError(f"the power must lie between {_LEVEL} and 1")

    def shortfall(share: float) -> float:
        return sign_test_power(share, texts, tie_share, comparisons) - power

    return float(brentq(shortfall, 0.5, 1)) if shortfall(1) >= 0 else None
