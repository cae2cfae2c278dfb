"""CPU time and peak memory of one report on simulated data: 100,000 texts, and about a million answers."""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from reg_core.corpus import ROLES, Mention, Text
from reg_core.forms import TYPES
from reg_core.report import Report
from reg_core.stats import agreement_report, choice_report, preference_report, span_report

random = np.random.default_rng(1)


def names(prefix: str, numbers: np.ndarray) -> np.ndarray:
    return np.array([f"{prefix}{number}" for number in range(numbers.max() + 1)], dtype=object)[numbers]


def design(texts: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Three people on each of a text's two to five items."""
    text_of_item = np.repeat(np.arange(texts), random.integers(2, 6, texts))
    item = np.repeat(np.arange(len(text_of_item)), 3)
    text = text_of_item[item]
    columns = {
        "text": names("t", text),
        "item": item,
        "participant": names("p", text // 3 * 3 + np.arange(len(item)) % 3),
        "subdomain": names("s", text % 5),
        "role": np.array(ROLES, dtype=object)[item % 3],
    }
    return pd.DataFrame(columns), text


def labels(texts: int) -> Callable[[], Report]:
    frame, _ = design(texts)
    frame = frame.assign(rater=frame["participant"], label=random.choice(TYPES, len(frame)))
    return partial(agreement_report, frame, "text")


def choices(texts: int) -> Callable[[], Report]:
    frame, text = design(texts)
    kind, own_name = random.integers(4, size=len(frame)), names("Name ", text)
    answer = np.where(kind == 0, own_name, np.array(["", "the town", "it", ""], dtype=object)[kind])
    frame = frame.assign(slot=frame["item"], answer=answer, type=np.array(TYPES, dtype=object)[kind])
    return partial(choice_report, frame.assign(original=own_name, original_type="name"))


def preferences(texts: int) -> Callable[[], Report]:
    frame, _ = design(texts)
    item = frame["item"].to_numpy()
    left, right = names("system ", item % 5), names("system ", (item + 1 + item // 5 % 4) % 5)
    winner = random.choice(["left", "tie", "right"], len(frame))
    return partial(preference_report, frame.assign(left=left, right=right, winner=winner))


def spans(texts: int) -> Callable[[], Report]:
    """Two annotators on each text of 140 words, with about six marks each."""
    body = "word " * 140
    marks = [Mention(place * 100, place * 100 + 9, ROLES[place % 3], "name") for place in range(7)]
    versions = [
        Text(str(text), "Title", body, f"s{text % 5}", tuple(m for m in marks if random.random() < 0.85), annotator=who)
        for text in range(texts)
        for who in (f"a{text % 10}", f"b{text % 7}")
    ]
    return partial(span_report, versions)


def main() -> None:
    kinds = {kind.__name__: kind for kind in (labels, choices, preferences, spans)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=kinds)
    parser.add_argument("--texts", type=int, default=100_000)
    options = parser.parse_args()
    report = kinds[options.report](options.texts)
    start = time.process_time()
    sample = report().methods[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{sample}\n{time.process_time() - start:.1f} s of CPU, {peak:.0f} MB at the peak with the data")


if __name__ == "__main__":
    main()
