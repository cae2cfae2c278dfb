"""Do the 95% intervals cover the truth at 100 texts that differ in difficulty?"""

import numpy as np
import pandas as pd
import pytest

from reg_core.stats import agreement_report

DRAWS, TEXTS, ITEMS, LABELS = 400, 100, 8, 3
# A rater knows the label with a chance that is drawn for each text from Beta(2, 1), and otherwise guesses.
# Two raters then agree beyond chance exactly when both know, so alpha is the mean square of that chance.
ALPHA = 0.5
OBSERVED = ALPHA + (1 - ALPHA) / LABELS


def study(random):
    shape = (2, TEXTS, ITEMS)
    knows = random.random(shape) < random.beta(2, 1, (TEXTS, 1))
    labels = np.where(knows, random.integers(LABELS, size=shape[1:]), random.integers(LABELS, size=shape))
    rater, text, item = np.indices(shape).reshape(3, -1)
    return pd.DataFrame({"text": text, "item": text * ITEMS + item, "rater": rater, "label": labels.ravel()})


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(1)
    return [agreement_report(study(random), "text", seed=seed).tables[0].rows[0] for seed in range(DRAWS)]


@pytest.mark.parametrize("measure", ["observed", "alpha", "fleiss", "cohen", "ac1"])
def test_intervals_cover_the_truth(rows, measure):
    truth = OBSERVED if measure == "observed" else ALPHA
    assert 0.92 <= np.mean([row[measure].low <= truth <= row[measure].high for row in rows]) <= 0.98
