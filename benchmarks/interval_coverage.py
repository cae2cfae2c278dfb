"""How often the intervals cover the truth and the tests find what is not there, on simulated studies.

In the studies of coverage, each of 100 texts draws from Beta(2, 1) the chance that a person finds the right answer. The
true value of every measure follows from that chance's mean of 2/3 and mean square of 1/2. In a crowd, each person also
draws a skill from Beta(2, 1), by which that chance is multiplied.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from reg_core.corpus import Mention, Text
from reg_core.report import Contrast, Measure
from reg_core.roles import SUBJECT
from reg_core.stats import agreement_report, choice_report, preference_report, span_report
from reg_core.stats.analyses.judgements import LOSS, TIE, WIN
from reg_core.stats.inference import Sample
from reg_core.stats.means import SystemMeans
from reg_core.stats.power import Spread

TEXTS, ITEMS, PEOPLE = 100, 6, 3
CROWD, TIES = 10, 0.25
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
        [Mention(13 * item, 13 * item + 3, SUBJECT, "name") for item in range(ITEMS)],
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


def crowd(seed: int) -> Results:
    """As `choices` and `labels`, with three of ten people on each text."""
    people = three_a_text(TEXTS, CROWD)
    text, item, turn = np.indices((TEXTS, ITEMS, PEOPLE)).reshape(3, -1)
    person, options = people[text, turn], np.array(["Ada", "she", "the poet"])
    knows = random.random(len(text)) < random.beta(2, 1, TEXTS)[text] * random.beta(2, 1, CROWD)[person]
    right = random.choice(options, (TEXTS, ITEMS))[text, item]
    given = np.where(knows, right, random.choice(options, len(text)))
    report = choice_report(
        pd.DataFrame({"text": text, "slot": item, "participant": person, "answer": given, "original": right})
    )
    among, both_know, all_know = report.table("among-participants").rows[0], 1 / 2 * (2 / 3) ** 2, 2 / 5 * (2 / 3) ** 3
    return {
        "same expression as the corpus": (report.table("with-corpus").rows[0]["as_original"], 4 / 9 + 5 / 27),
        "pairwise agreement": (among["pairwise"], both_know + (1 - both_know) / 3),
        "all the same": (among["all_same"], 1 / 9 + 2 / 3 * both_know + 2 / 9 * all_know),
        "alpha on type": (report.table("choice-alpha").rows[0]["type"], both_know),
    }


def crowd_preferences(seed: int) -> Results:
    """Texts and people lean either way by SD 1 on the logit scale, and neither system is better."""
    text, person, outcome = judgements(three_a_text(TEXTS, CROWD), taste=1)
    winner = np.array(["left", "tie", "right"])[outcome]
    frame = pd.DataFrame({"text": text, "participant": person, "left": "A", "right": "B", "winner": winner})
    report = preference_report(frame)
    score = next(row["score"] for row in report.table("ranking").rows if row["name"] == "A")
    return {"share of wins": (report.table("pairs").rows[0]["share"], 0.5), "Davidson score": (score, 0)}


def three_a_text(texts: int, people: int) -> np.ndarray:
    """texts × the three people who answer each."""
    return np.argsort(random.random((texts, people)), axis=1)[:, :PEOPLE]


def judgements(people: np.ndarray, taste: float, lead: float = 0) -> tuple[np.ndarray, ...]:
    """The text, person and outcome of each judgement. A text leans either way by SD 1 on the logit scale."""
    text, person = np.indices(people.shape)[0].ravel(), people.ravel()
    odds = lead + random.normal(0, 1, len(people))[text] + random.normal(0, taste, person.max() + 1)[person]
    outcome = np.where(random.random(len(text)) < expit(odds), WIN, LOSS)
    return text, person, np.where(random.random(len(text)) < TIES, TIE, outcome)


def preference_found(study: tuple[np.ndarray, ...], people: int) -> bool:
    """By the report's own test. It is the sign test if it is told of no people."""
    text, person, outcome = (column[study[2] != TIE] for column in study)
    p = Sample(text, person if people else None).majority_p(outcome == WIN)
    return p is not None and p < 0.05


def rating_pairs(people: int, texts: int, systems: int, spread: Spread, lead: float = 0) -> list[Contrast]:
    """A Latin square on a scale from 1 to 7, in which system 0 leads."""
    person, text = np.indices((people, texts)).reshape(2, -1)
    system = (person + text) % systems
    score = 4 + lead * (system == 0) + random.normal(0, spread.noise, len(text)) + random.normal(0, 0.5, texts)[text]
    score += random.normal(0, spread.person, people)[person]
    score += random.normal(0, spread.taste, (people, systems))[person, system]
    score += random.normal(0, spread.text, (texts, systems))[text, system]
    answers = pd.DataFrame({"system": system.astype(str), "_text": text, "_person": person})
    return SystemMeans(answers, score.round().clip(1, 7), Measure(name="rating", scale="points")).contrasts()


def coverage(draws: int, studies: Any = (labels, spans, choices, preferences)) -> Iterator[str]:
    for study in studies:
        covered: dict[str, int] = defaultdict(int)
        for seed in range(draws):
            for measure, (estimate, truth) in study(seed).items():
                covered[measure] += estimate.low <= truth <= estimate.high
        yield from (f"{study.__name__:20}{measure:32}{times / draws:.1%}" for measure, times in covered.items())


def false_preferences(draws: int) -> Iterator[str]:
    yield "False differences on 60 texts, by the report's test and (by the sign test over texts)"
    for everyone, people, taste in product((False, True), (5, 10, 30), (0, 0.5, 1)):
        designs = (np.tile(range(people), (60, 1)) if everyone else three_a_text(60, people) for _ in range(draws))
        studies = [judgements(design, taste) for design in designs]
        ours, sign = (np.mean([preference_found(study, known) for study in studies]) for known in (people, 0))
        yield f"{people:3} people, {'all' if everyone else '  3'} a text, taste SD {taste:<4}{ours:7.1%} ({sign:.1%})"


def false_ratings(draws: int) -> Iterator[str]:
    yield "Rating studies with any false difference after Holm's correction"
    for (people, texts, systems), uneven in product(((6, 24, 3), (10, 50, 2), (30, 12, 3), (60, 24, 6)), (0, 0.3, 0.6)):
        studies = (rating_pairs(people, texts, systems, Spread(1.3, 0.7, uneven, uneven)) for _ in range(draws))
        found = np.mean([any(pair.is_significant for pair in pairs) for pairs in studies])
        yield f"{people:3} people, {texts} texts, {systems} systems, taste and text SD {uneven:<4}{found:7.1%}"


PARTS: dict[str, Callable[[int], Iterator[str]]] = {
    "coverage": coverage,
    "crowd": lambda draws: coverage(draws, (crowd, crowd_preferences)),
    "preferences": false_preferences,
    "ratings": false_ratings,
}


def main() -> None:
    global random
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    for part in arguments.only or PARTS:
        random = np.random.default_rng(1)  # so that a part gives the same figures alone
        for line in PARTS[part](arguments.draws):
            print(line, flush=True)


if __name__ == "__main__":
    main()
