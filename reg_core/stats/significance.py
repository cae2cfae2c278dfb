"""The exact sign test and Holm's correction."""

from collections.abc import Sequence

from scipy.special import bdtr


def sign_test(wins: int, losses: int) -> float | None:
    """The exact two-sided p that wins and losses are equally likely, or None if there are neither."""
    if not wins + losses:
        return None
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that could not be made (None) stays None and is not counted."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = floor = max(floor, min(1.0, p * (len(ranked) - rank)))
    return adjusted
