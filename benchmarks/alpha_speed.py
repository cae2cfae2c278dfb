"""Alpha with 1,000 resamples on 100,000 items: regweb against resampling around the krippendorff package."""

import argparse
import time

import krippendorff
import numpy as np
import pandas as pd

from reg_core.stats import agreement_report

RATERS, LABELS = 3, 4


def simulate(items: int) -> np.ndarray:
    """raters × items, with a tenth of the answers missing."""
    random = np.random.default_rng(1)
    truth, guesses = random.integers(LABELS, size=items), random.integers(LABELS, size=(RATERS, items))
    labels = np.where(random.random((RATERS, items)) < 0.7, truth, guesses)
    return np.where(random.random((RATERS, items)) < 0.1, np.nan, labels)


def with_package(labels: np.ndarray, items_per_text: int, resamples: int) -> tuple[float, float, float]:
    """The package's quickest route: it is given counts by item, which are made once."""
    counts = np.stack([(labels == label).sum(axis=0) for label in range(LABELS)], axis=1)
    texts, random = counts.reshape(-1, items_per_text, LABELS), np.random.default_rng(1)

    def alpha(sample: np.ndarray) -> float:
        return krippendorff.alpha(value_counts=sample.reshape(-1, LABELS), level_of_measurement="nominal")

    draws = [alpha(texts[random.integers(len(texts), size=len(texts))]) for _ in range(resamples)]
    return alpha(texts), *np.quantile(draws, [0.025, 0.975])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, help="a multiple of 10")
    parser.add_argument("--resamples", type=int, default=1000)
    options = parser.parse_args()
    labels = simulate(options.items)
    rater, item = np.indices(labels.shape).reshape(2, -1)
    frame = pd.DataFrame({"text": item // 10, "item": item, "rater": rater, "label": labels.ravel()})

    for unit, group, items_per_text in (("items", None, 1), ("texts of 10 items", "text", 10)):
        start = time.process_time()
        ours = agreement_report(frame, group, resamples=options.resamples).table("agreement").rows[0]["alpha"]
        middle = time.process_time()
        value, low, high = with_package(labels, items_per_text, options.resamples)
        our_time, their_time = middle - start, time.process_time() - middle
        print(f"Resampling {unit} (CPU seconds)")
        print(f"  regweb, whole report  {our_time:6.2f}  alpha {ours.value:.6f} [{ours.low:.4f}, {ours.high:.4f}]")
        print(f"  krippendorff          {their_time:6.2f}  alpha {value:.6f} [{low:.4f}, {high:.4f}]")
        print(f"  {their_time / our_time:.1f} times faster")


if __name__ == "__main__":
    main()
