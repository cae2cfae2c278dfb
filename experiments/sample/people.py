"""How the simulated annotators and participants behave."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace

from experiments.design.table import parts_of
from experiments.kinds.base.coding import Coded, Labels
from experiments.kinds.identification.kind import CANNOT_TELL
from experiments.kinds.identification.task import Reference
from experiments.kinds.rating.scales import Scale
from experiments.models import TIE, Version
from reg_core.corpus import Mention, Text
from reg_core.languages.english.words import RELATIVE_PRONOUNS
from reg_core.roles import OBJECT, SUBJECT

_MERIT = {"original": 4, "ranker": 3, "frequent-s4": 1}
_WEIGHT_OF_A_TIE = 1.5
_MEAN_RATING = {"original": 5.9, "ranker": 5.1, "frequent-s4": 3.9}
_MEAN_BY_CONDITION = {"pronoun, subject": 6, "name, subject": 4.2, "pronoun, object": 4.8, "name, object": 5.3}
_UNDERSTOOD = {"name": 0.97, "description": 0.85, "pronoun": 0.7, "empty": 0.8}
_ENDINGS = {"because": ("never gave up", "always spoke plainly"), "so": ("wrote a long letter", "told everyone")}


def imperfect_marks(text: Text, rng: random.Random) -> Iterator[Mention]:
    """The text's marks with the usual slips: one overlooked, an article left out, or the wrong role."""
    for mention in text.mentions:
        slip = rng.random()
        if slip < (0.25 if mention.is_empty else 0.04):
            continue
        if slip < 0.3 and text.expression(mention).lower().startswith("the "):
            yield replace(mention, start=mention.start + len("the "))
        elif slip < 0.3 and mention.role == OBJECT:
            yield replace(mention, role=SUBJECT, unsure=True)
        else:
            yield mention


def choose(text: Text, mention: Mention, rng: random.Random) -> str:
    """Mostly the text's own expression, and always a name at first."""
    opens = mention.key == text.mentions[0].key
    likely = (option for option in mention.options if option.text and option.text.lower() not in RELATIVE_PRONOUNS)
    others = [option.text for option in likely if option.type == "name" or not opens]
    return text.expression(mention) if rng.random() < 0.6 else rng.choice(others)


def prefer(first: str, second: str, rng: random.Random) -> str:
    return rng.choices([first, second, TIE], [_MERIT[first], _MERIT[second], _WEIGHT_OF_A_TIE])[0]


def rate(version: Version, scale: Scale, rng: random.Random) -> float:
    return rng.gauss(_MEAN_RATING[version["system"]], 1)


def rate_in_context(version: Version, scale: Scale, rng: random.Random) -> float:
    return rng.gauss(_MEAN_BY_CONDITION.get(version["system"], 5.5), 0.9)


def identify(version: Version, reference: Reference, candidates: list[str], rng: random.Random) -> str:
    """A name is seldom mistaken, and a pronoun more often."""
    if rng.random() < _UNDERSTOOD.get(reference.form, 0.8):
        return reference.meant
    return rng.choice([*(name for name in candidates if name != reference.meant), CANNOT_TELL])


def go_on(prompt: str, cells: Mapping[str, str], rng: random.Random) -> str:
    """After “because” mostly about the cause, and after “so” about the other. A subject gets more pronouns."""
    if rng.random() < 0.06:
        return "the evening had been long."
    is_likely_first = (cells["verb"] == "stimulus first") == (cells["connective"] == "because")
    who = int(is_likely_first != (rng.random() < 0.78))
    column = "pronouns" if rng.random() < (0.85, 0.55)[who] else "characters"
    return f"{parts_of(cells[column])[who]} {rng.choice(_ENDINGS[cells['connective']])}."


def labels_for(coded: Coded) -> Labels:
    """A coder who now and then finds an answer unclear."""
    labels = coded.by_rule or {"referent": "other", "form": "description"}
    is_unsure = random.Random(coded.typed.stimulus.label + coded.typed.words).random() < 0.05
    return labels | {"referent": "unclear"} if is_unsure else labels
