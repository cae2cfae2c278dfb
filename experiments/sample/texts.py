"""Texts whose marks are written inline, as in `[s She] met [p her] aunt and [s] left`."""

import re
import tomllib
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from reg_core.corpus import ROLES, Text
from reg_core.records import Record, read_text

_PIECE = re.compile(r"(.*?)(?:\[([sop])(\d*)(?:\] | ([^\]]+)\])|\Z)", re.DOTALL)
_ROLE_OF = {role[0]: role for role in ROLES}
_SOURCE = "Written and labelled by a language model, for regweb’s sample project."
_STORIES = (
    ("Ada", "She", "thanked", "Tom", "left early"),
    ("Ben", "He", "called", "Mia", "was worried"),
    ("Lena", "She", "visited", "Omar", "had some news"),
    ("Paul", "He", "met", "Rosa", "looked tired"),
    ("Nina", "She", "helped", "Carl", "was in a hurry"),
    ("Ivan", "He", "greeted", "Emma", "was carrying a parcel"),
    ("Sara", "She", "followed", "Hugo", "stopped at the gate"),
    ("Max", "He", "teased", "Lucy", "began to laugh"),
)


def marked_text(marked: str, names: Sequence[str] = (), **fields: str) -> Text:
    """With the `names` of several entities, `[s2 he]` refers to the second, and a mark with no number to the first."""
    body = ""
    mentions: list[Record] = []
    for plain, initial, entity, words in _PIECE.findall(marked):
        body += plain
        if initial:
            start, body = len(body), body + words
            mentions.append({"start": start, "end": len(body), "role": _ROLE_OF[initial], "entity": entity})
    entities = [{"id": str(number), "name": name} for number, name in enumerate(names, 1)]
    return read_text({"body": body, "mentions": mentions, "entities": entities, **fields})


def sample_texts() -> list[Text]:
    """Those with marks on the main subject alone."""
    return [
        marked_text(marked, id=slugify(title), title=title, subdomain=subdomain, source=_SOURCE)
        for subdomain, texts in _read("texts.toml").items()
        for title, marked in texts.items()
    ]


def texts_with_entities() -> list[Text]:
    return [
        marked_text(each["text"], each["entities"], id=slugify(title), title=title, subdomain="person", source=_SOURCE)
        for title, each in _read("entities.toml").items()
    ]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def stimulus_table() -> list[dict[str, str]]:
    """A 2×2 experiment: a pronoun or a name, for someone who was the subject or the object of the sentence before."""
    rows = [
        {"item": "practice", "purpose": "practice", "text": "Eva bought a lamp. [[It]] was green."},
        {"item": "filler-1", "purpose": "filler", "text": "The bus was late. [[It]] had a flat tyre."},
        {"item": "filler-2", "purpose": "filler", "text": "Two friends went hiking. [[They]] got lost twice."},
    ]
    for name, pronoun, verb, other, ending in _STORIES:
        for antecedent, opening in (("subject", f"{name} {verb} {other}"), ("object", f"{other} {verb} {name}")):
            for expression, words in (("pronoun", pronoun), ("name", name)):
                text = f"{opening}. [[{words}]] {ending}."
                rows.append({"item": verb, "expression": expression, "antecedent": antecedent, "text": text})
    return rows


def story_prompts() -> list[dict[str, str]]:
    """Each pair of verbs puts the cause of a feeling first and second."""
    verbs = "amazed/admired frightened/feared charmed/adored annoyed/resented impressed/respected pleased/liked"
    verbs += " worried/pitied disappointed/distrusted"
    casts = [("Ada", "Tom", "she | he"), ("Ben", "Mia", "he | she"), ("Eva", "Max", "she | he")]
    return [
        {"item": pair, "verb": order, "connective": link.strip(", "), "text": f"{first} {verb} {second}{link}"}
        | {"characters": f"{first} | {second}", "pronouns": pronouns}
        for pair, (first, second, pronouns) in zip(verbs.split(), cycle(casts))
        for order, verb in zip(("stimulus first", "experiencer first"), pair.split("/"), strict=True)
        for link in (" because", ", so")
    ]
