"""Are the 95% intervals as wide as the estimates vary? The large simulations are in benchmarks/."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pytest

from reg_core import stats
from reg_core.corpus import Mention, Text
from reg_core.evaluation import Output, score_report
from reg_core.report import Estimate
from reg_core.slots import Example, Slot
from reg_core.stats.coefficients import coefficients
from reg_core.stats.inference import Method, Sample
from reg_core.systems import Prediction

TEXTS, STUDIES, RESAMPLES = 30, 20, 100
FEW, CROWD = 3, 12  # intervals are by texts alone for the first, and two-way for the second


def answers(random, people, items=4, texts=TEXTS):
    """Each answer is the right one of three with a chance that its text and, in a crowd, its person decide."""
    text, item, person = np.indices((texts, items, people)).reshape(3, -1)
    skill = random.beta(2, 1, people) if people == CROWD else np.ones(people)
    knows = random.random(len(text)) < random.beta(2, 1, texts)[text] * skill[person]
    right = random.integers(3, size=(texts, items))[text, item]
    label = np.where(knows, right, random.integers(3, size=len(text)))
    ids = {"text": text, "slot": item, "item": text * items + item, "participant": person, "rater": person}
    return pd.DataFrame(
        {**ids, "label": label, "right": right, "knows": knows, "system": np.array([*"abab"])[item % 4]}
    )


def agreement(frame, random):
    """Two raters or six. A crowd's pairs of raters are particular people, who differ from study to study."""
    report = stats.agreement_report(frame[frame["rater"] % 2 == 0], "text", level="ordinal", resamples=RESAMPLES)
    return replace(report, tables=report.tables[:1])


def choices(frame, random):
    words = np.array(["Ada", "she", "_"])
    frame = frame.assign(answer=words[frame["label"]], original=words[frame["right"]])
    return stats.choice_report(frame, resamples=RESAMPLES)


def production(frame, random):
    forms = np.array(["name", "pronoun", "description", "demonstrative", "empty"])
    shift = 2 * (frame["slot"] % 2)
    frame = frame.assign(form=forms[frame["label"] + shift], original_form=forms[frame["right"] + shift])
    return stats.production_report(frame, resamples=RESAMPLES)


def sided(frame, random):
    """The winner as a system's name, where a leads b by a wide margin."""
    is_swapped = random.random(len(frame)) < 0.5
    winner = np.where(frame["knows"], "a", np.array(["a", "b", "tie"])[frame["label"]])
    return frame.assign(left=np.where(is_swapped, "b", "a"), right=np.where(is_swapped, "a", "b"), winner=winner)


def preferences(frame, random):
    return stats.preference_report(sided(frame, random), resamples=RESAMPLES)


def ratings(frame, random):
    frame = frame[frame["slot"] < 2]
    fluency = 1 + frame["label"] + frame["knows"] + 2 * (frame["system"] == "a")
    frame = frame.assign(fluency=fluency, clarity=fluency * frame["knows"] + random.integers(3, size=len(frame)))
    return stats.rating_report(frame, ["fluency", "clarity"], resamples=RESAMPLES)


def identification(frame, random):
    is_clear = frame["knows"] | ((frame["system"] == "a") & (random.random(len(frame)) < 0.6))
    picked = np.where(is_clear, "meant", np.array(["other", "other", ""])[frame["label"]])
    seconds = random.lognormal(2 - frame["knows"], 0.5)
    frame = frame.assign(entity="meant", answer=picked, seconds=seconds, form="name")
    return stats.identification_report(frame, resamples=RESAMPLES)


def with_a_judge(frame):
    judged = frame[frame["rater"] == 0]
    return pd.concat([frame, judged.assign(rater="llm", label=judged["right"])])[
        ["text", "item", "rater", "label", "system"]
    ]


def judged_labels(frame, random):
    return stats.judge_report(with_a_judge(frame), "llm", resamples=RESAMPLES)


def judged_ratings(frame, random):
    return stats.judge_report(with_a_judge(frame), "llm", level="interval", resamples=RESAMPLES)


def spans(frame, random):
    """An annotator who does not know a reference misses it, or gives it some role and entity."""
    roles, texts = ("subject", "object", "possessive"), []
    for (text, person), own in frame.groupby(["text", "rater"]):
        marks = [
            Mention(4 * slot, 4 * slot + 3, roles[label], "name", entity=f"e{label % 2}")
            for slot, label in enumerate(own["label"])
        ]
        found = compress(marks, own["knows"] | (random.random(len(own)) < 0.5))
        texts.append(Text(str(text), "Ada", "Ada " * 8, "", tuple(found), annotator=str(person)))
    return stats.span_report(texts, resamples=RESAMPLES)


def scores(frame, random):
    """Two systems give the first two people's answers, and everyone's are the human answers."""
    words, forms = ("Ada Holt", "she", "the poet"), ("name", "pronoun", "description")
    given = frame.pivot(index=["text", "right", "item"], columns="rater", values="label").sort_index(level="item")
    examples = [
        Example(
            Slot("ada", "Ada", "", "", "", text_id=str(text)),
            words[right],
            forms[right],
            tuple(words[i] for i in labels),
        )
        for (text, right, _), labels in zip(given.index, given.to_numpy(), strict=True)
    ]
    outputs = [
        Output(name, [Prediction(words[i], forms[i]) for i in given[person]]) for person, name in enumerate("ab")
    ]
    return score_report(examples, outputs)


def intervals(report):
    for table in report.tables:
        for row in table.rows:
            names = [cell for cell in row.values() if isinstance(cell, str) and cell not in ("Yes", "No")]
            for key, cell in row.items():
                if isinstance(cell, Estimate) and cell.has_interval:
                    yield (table.slug, *names, key), cell


ANALYSES = (agreement, choices, production, preferences, ratings, identification, judged_labels, judged_ratings)


@pytest.mark.parametrize(
    ("analyse", "people"), [*((each, n) for each in ANALYSES for n in (FEW, CROWD)), (spans, FEW), (scores, FEW)]
)
def test_every_interval_is_about_as_wide_as_its_estimate_varies(analyse, people):
    random, cells = np.random.default_rng(1), defaultdict(list)
    for _ in range(STUDIES):
        for place, cell in intervals(analyse(answers(random, people), random)):
            cells[place].append((cell.value, cell.high - cell.low))
    by_place = {place: np.array(found).T for place, found in cells.items() if len(found) > STUDIES / 2}
    ratios = {place: widths.mean() / (3.92 * values.std(ddof=1)) for place, (values, widths) in by_place.items()}
    assert len(ratios) == len(cells) > 1
    assert {place: ratio for place, ratio in ratios.items() if not 0.55 < ratio < 2.2} == {}


@pytest.mark.parametrize("people", [FEW, CROWD])
def test_intervals_cover_the_truth(people):
    # Two raters agree beyond chance exactly when both know, so alpha is the chance of that.
    alpha = 1 / 2 * ((2 / 3) ** 2 if people == CROWD else 1)
    truths = {"observed": alpha + (1 - alpha) / 3, "alpha": alpha, "fleiss": alpha, "ac1": alpha}
    random, covered = np.random.default_rng(1), []
    for seed in range(300):
        frame = answers(random, people, texts=60)
        sample = Sample(frame["text"], frame["rater"], Method(seed=seed, resamples=300))
        assert sample.is_two_way == (people == CROWD)
        found = coefficients(sample, frame["item"].to_numpy(), frame["label"].to_numpy())
        covered.append([found[key].low <= truth <= found[key].high for key, truth in truths.items()])
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 4, abs=0.035)
