"""How often the 95% intervals cover the truth, on simulated studies of 100 texts that differ in difficulty.

Each text draws from Beta(2, 1) the chance that a person finds the right answer. The true value of every measure
follows from that chance's mean of 2/3 and mean square of 1/2.
"""

import argparse
import math
from collections import defaultdict
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from reg_core.corpus import Mention, Text
from reg_core.stats import agreement_report, choice_report, preference_report, span_report

TEXTS, ITEMS, PEOPLE = 100, 6, 3
Results = dict[str, tuple[Any, float]]  # an estimate, and the truth

random = np.random.default_rng(1)


def succeeds() -> np.ndarray:
    return random.random((TEXTS, ITEMS, PEOPLE)) < random.beta(2, 1, (TEXTS, 1, 1))


def answers() -> pd.DataFrame:
    """Whoever does not find the right one of three answers guesses. A tenth of the answers are missing."""
    text, item, person = np.indices((TEXTS, ITEMS, PEOPLE)).reshape(3, -1)
    options = np.array(["Ada", "she", "the poet"])
    right = random.choice(options, (TEXTS, ITEMS))[text, item]
    given = np.where(succeeds().ravel(), right, random.choice(options, len(text)))
    frame = pd.DataFrame({"text": text, "slot": item, "participant": person, "answer": given, "original": right})
    return frame[random.random(len(frame)) < 0.9]


def labels(seed: int) -> Results:
    frame = answers().rename(columns={"slot": "item", "participant": "rater", "answer": "label"})
    row = agreement_report(frame, "text", seed=seed).table("agreement").rows[0]
    unaware = agreement_report(frame.assign(item=frame["text"] * ITEMS + frame["item"]), seed=seed).tables[0].rows[0]
    coefficients = {key: (row[key], 0.5) for key in ("alpha", "fleiss", "ac1")}
    return {"raw agreement": (row["observed"], 2 / 3), **coefficients, "alpha, texts ignored": (unaware["alpha"], 0.5)}


def choices(seed: int) -> Results:
    report = choice_report(answers(), seed=seed)
    return {
        "pairwise agreement": (report.table("among-participants").rows[0]["pairwise"], 2 / 3),
        "same expression as the corpus": (report.table("with-corpus").rows[0]["as_original"], 7 / 9),
        "alpha on type": (report.table("choice-alpha").rows[0]["type"], 0.5),
    }


def spans(seed: int) -> Results:
    """One word in three is a reference, which an annotator finds or misses."""
    body, marks = (
        "Ada was here " * ITEMS,
        [Mention(13 * item, 13 * item + 3, "subject", "name") for item in range(ITEMS)],
    )
    found = succeeds()
    texts = [
        Text(str(text), "Ada", body, "", tuple(compress(marks, found[text, :, person])), annotator=str(person))
        for text in range(TEXTS)
        for person in range(PEOPLE)
    ]
    row = span_report(texts, seed=seed).table("span-agreement").rows[0]
    marked, differing = 2 / 3 / 3, 2 * (2 / 3 - 1 / 2) / 3
    return {
        "F1": (row["exact"], 0.75),
        "alpha on location": (row["alpha"], 1 - differing / (2 * marked * (1 - marked))),
    }


def preferences(seed: int) -> Results:
    """A fifth of the judgements are ties, and in the rest A wins with the text's chance."""
    winner = np.where(succeeds(), "left", "right").ravel()
    winner[random.random(len(winner)) < 0.2] = "tie"
    frame = pd.DataFrame({"text": np.arange(TEXTS).repeat(ITEMS * PEOPLE), "left": "A", "right": "B", "winner": winner})
    report = preference_report(frame, seed=seed)
    return {
        "share of wins": (report.table("pairs").rows[0]["share"], 0.8 * 2 / 3 + 0.1),
        "Davidson score": (report.table("ranking").rows[0]["score"], math.log(2) / 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    draws = parser.parse_args().draws
    for study in (labels, spans, choices, preferences):
        covered: dict[str, int] = defaultdict(int)
        for seed in range(draws):
            for measure, (estimate, truth) in study(seed).items():
                covered[measure] += estimate.low <= truth <= estimate.high
        for measure, times in covered.items():
            print(f"{study.__name__:12}{measure:32}{times / draws:.1%}", flush=True)


if __name__ == "__main__":
    main()
