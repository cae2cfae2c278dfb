"""Agreement on labels and on numbers, with missing answers and unequal numbers of raters.

The functions take arrays with an element for each answer, such as the code of its item and of its label.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reg_core.report import Estimate
from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.frames import size, tally
from reg_core.stats.inference import Sample

ONE_LABEL = "one label only"
NOTHING_SHARED = "no shared items"


def alpha_formula(sums: Floats) -> Floats:
    """Krippendorff's alpha from the diagonal of the coincidence matrix (column 0) and its total for each label."""
    return _alpha(sums[:, 0], sums[:, 1:].sum(axis=1), _squares(sums[:, 1:]))


def coefficients(sample: Sample, items: Codes, labels: Codes) -> dict[str, Estimate]:
    """Raw agreement, alpha, and Fleiss' kappa and AC1 in Gwet's forms for unequal numbers of raters."""
    raters, agreeing = agreement_by_answer(items, labels)
    shared, kinds, texts = (raters > 1) * 1.0, size(labels), sample.texts
    counts = sparse.hstack(
        [
            _by_text(texts, agreeing / raters, shared / raters, agreeing),
            tally(texts, labels, kinds, shared),
            tally(texts, labels, kinds, 1 / raters),
        ]
    )

    def formula(sums: Floats) -> Floats:
        observed = sums[:, 0] / sums[:, 1]
        shares = sums[:, 3 + kinds :]
        chance = _squares(shares / shares.sum(axis=1, keepdims=True))
        fleiss, ac1 = _beyond(observed, chance), _beyond(observed, (1 - chance) / (kinds - 1))
        corrected = np.column_stack([alpha_formula(sums[:, 2 : 3 + kinds]), fleiss, ac1])
        corrected[np.isnan(corrected[:, 0])] = np.nan  # the shared items have one label only
        return np.column_stack([observed, corrected])

    def raw() -> tuple[Floats, Floats]:
        _, influence = _mean(agreeing, shared / raters)
        return influence, 2 * influence

    def by_item(expected: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        return _influences(1 - agreeing, shared / raters, expected(_unlike(labels, 1 / raters)), 1 / raters)

    influences: dict[str, Callable[[], tuple[Floats, Floats]]] = {
        "observed": raw,
        "alpha": lambda: _influences(1 - agreeing, shared, _unlike(labels, shared), shared),
        "fleiss": partial(by_item, lambda unlike: unlike),
        "ac1": partial(by_item, lambda unlike: 1 - unlike / (kinds - 1)),
    }
    draws, reason = sample.resample(counts, formula), ONE_LABEL if shared.any() else NOTHING_SHARED
    return {
        key: sample.interval(draws.estimate(place, reason=reason), influence, 0 if key == "observed" else -1, 1)
        for place, (key, influence) in enumerate(influences.items())
    }


def alpha(sample: Sample, items: Codes, labels: Codes, *, local_labels: bool = False) -> Estimate:
    """With `local_labels`, a label found in one text only (a name, say) is new each time that its text is drawn."""
    raters, agreeing = agreement_by_answer(items, labels)
    shared = (raters > 1) * 1.0
    totals = tally(sample.texts, labels, size(labels), shared)
    local = ((totals > 0).sum(axis=0) <= 1) & local_labels
    local_squares = totals[:, local].power(2).sum(axis=1)
    counts = sparse.hstack([_by_text(sample.texts, agreeing, shared), local_squares[:, None], totals[:, ~local]])
    draws = sample.resample(counts, lambda sums: _alpha(sums[:, 0], sums[:, 1], sums[:, 2] + _squares(sums[:, 3:])))
    estimate = draws.estimate(reason=ONE_LABEL if shared.any() else NOTHING_SHARED)
    return sample.interval(estimate, lambda: _influences(1 - agreeing, shared, _unlike(labels, shared), shared), -1, 1)


def numeric_alpha(sample: Sample, items: Codes, numbers: Floats, level: str) -> Estimate:
    """Krippendorff's alpha for `interval` data, or for `ordinal` data, which is the same on mid-ranks."""
    is_shared = np.bincount(items)[items] > 1
    if len(np.unique(numbers[is_shared])) < 2:
        return Estimate(None, reason=ONE_LABEL if is_shared.any() else NOTHING_SHARED)
    if level == "ordinal":
        numbers = pd.Series(numbers).where(is_shared).rank().to_numpy()
    values = np.where(is_shared, (numbers - numbers[is_shared].mean()) / numbers[is_shared].std(), 0)
    shared, apart = is_shared * 1.0, squared_distance(items, values)

    def formula(sums: Floats) -> Floats:
        observed, answers, total, squares = sums.T
        spread = squares - total**2 / answers
        return np.where(spread > 1e-9, 1 - observed * (answers - 1) / (2 * answers * spread), np.nan)

    estimate = sample.resample(_by_text(sample.texts, apart, shared, values, values**2), formula).estimate()
    return sample.interval(estimate, lambda: _influences(apart, shared, values**2 + 1, shared), -1, 1)


def cohen(sample: Sample, first: Codes, second: Codes) -> dict[str, Estimate]:
    """Raw agreement and Cohen's kappa from two raters' labels for the same items."""
    first, second = np.split(np.unique(np.r_[first, second], return_inverse=True)[1], 2)
    kinds, texts = max(size(first), size(second)), sample.texts
    agreed = _by_text(texts, first == second, np.ones(len(texts)))
    counts = sparse.hstack([agreed, tally(texts, first, kinds), tally(texts, second, kinds)])

    def formula(sums: Floats) -> Floats:
        observed = sums[:, 0] / sums[:, 1]
        chance = (sums[:, 2 : 2 + kinds] * sums[:, 2 + kinds :]).sum(axis=1) / sums[:, 1] ** 2
        return np.column_stack([observed, _beyond(observed, chance)])

    draws, reason = sample.resample(counts, formula), ONE_LABEL if len(texts) else NOTHING_SHARED
    return {"observed": draws.estimate(0, reason=reason), "cohen": draws.estimate(1, reason=reason)}


def agreement_by_answer(items: Codes, labels: Codes) -> tuple[Codes, Floats]:
    """For each answer: how many answers its item has, and the share of the others that agree with it."""
    raters = np.bincount(items)[items]
    same = pd.factorize(items * size(labels) + labels)[0]
    return raters, (np.bincount(same)[same] - 1) / np.maximum(raters - 1, 1)


def squared_distance(items: Codes, values: Floats) -> Floats:
    """For each answer: its mean squared distance from the other answers to its item."""
    raters, total, squares = (np.bincount(items, weights)[items] for weights in (None, values, values**2))
    return (raters * values**2 - 2 * values * total + squares) / np.maximum(raters - 1, 1)


def _influences(within: Floats, weights: Floats, overall: Floats, overall_weights: Floats) -> tuple[Floats, Floats]:
    """For a coefficient that is 1 - observed / expected disagreement, as `Clusters.error` takes them.

    `within` is each answer's disagreement with the others on its item, and `overall` that with all answers.
    A person is one half of each pair that they are in, so their own influence on the first counts twice.
    """
    (observed, on_observed), (expected, on_expected) = _mean(within, weights), _mean(overall, overall_weights)
    through_chance = 2 * observed * on_expected / expected**2
    return through_chance - on_observed / expected, through_chance - 2 * on_observed / expected


def _mean(values: Floats, weights: Floats) -> tuple[float, Floats]:
    """A weighted mean, and each value's influence on it."""
    mean = float(weights @ values / weights.sum())
    return mean, weights * (values - mean) / weights.sum()


def _unlike(labels: Codes, weights: Floats) -> Floats:
    """For each answer: the share of all answers that have another label."""
    return 1 - np.bincount(labels, weights)[labels] / weights.sum()


def _by_text(texts: Codes, *values: Any) -> Any:
    return sparse.csr_array(np.column_stack([np.bincount(texts, column) for column in values]))


def _alpha(agreeing: Floats, total: Floats, squares: Floats) -> Floats:
    return 1 - (total - 1) * (total - agreeing) / (total**2 - squares)


def _beyond(observed: Floats, chance: Floats) -> Floats:
    return (observed - chance) / (1 - chance)


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->i", columns, columns)
