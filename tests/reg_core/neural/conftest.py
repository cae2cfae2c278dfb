"""A made-up corpus with one rule to learn: the full name first, then a pronoun, then the surname."""

import random
from dataclasses import replace

import pytest

from reg_core.corpus import Mention, Option, Text
from reg_core.neural.profilereg import ProfileREG
from reg_core.slots import examples_of

SYLLABLES = ["ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "pe", "ro", "sa", "ti", "vo", "ze"]


def biography(number):
    draw = random.Random(number)
    first, last = ("".join(draw.choices(SYLLABLES, k=3)).title() for _ in range(2))
    name = f"{first} {last}"
    options = (Option(name, "name"), Option(last, "name"), Option("he", "pronoun"), Option("she", "pronoun"))
    options += (Option("", "empty"), Option("the quuxer", "common"))
    parts = [
        (name, "subject", "name", " was born in a town. "),
        ("She", "subject", "pronoun", " moved away and "),
        ("", "subject", "empty", "sang. Critics praised "),
        (f"{last}'s", "possessive", "name", " voice" + ", and more" * draw.randrange(4) + "."),
    ]
    body, mentions = "", []
    for expression, role, kind, gap in parts:
        own = (Option(expression, kind), Option("his", "pronoun")) if role == "possessive" else options
        mentions.append(Mention(len(body), len(body) + len(expression), role, kind, options=own))
        body += expression + gap
    profile = f"{name} is an actress{' of the stage' * draw.randrange(3)}."
    return Text(str(number), name, body, mentions=tuple(mentions), profile=profile)


def examples(numbers, options=False):
    found = [example for number in numbers for example in examples_of(biography(number))]
    return found if options else [replace(example, slot=replace(example.slot, options=())) for example in found]


@pytest.fixture(scope="session")
def train():
    return examples(range(60))


@pytest.fixture(scope="session")
def unseen():
    return examples(range(100, 110))


@pytest.fixture(scope="session")
def unseen_with_options():
    return examples(range(100, 110), options=True)


@pytest.fixture(scope="session")
def trained(train):
    sizes = {"embedding_size": 32, "hidden_size": 32, "batch_size": 16, "group_size": 1}
    system = ProfileREG(**sizes, epochs=8, learning_rate=0.01, dropout=0, device="cpu")
    system.fit(train, [])
    return system
