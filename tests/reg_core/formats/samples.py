"""Invented texts with everything that a text and a mark can have, and helpers for reading files."""

import zipfile

from reg_core.corpus import Entity, Mention, Option, Text
from reg_core.formats import Problem, read_paths

OPTIONS = (
    Option("Mount Orrin", "name", False, "nominal", "plain"),
    Option("it itself", "pronoun", True, "pronoun", "nominative"),
    Option("", "empty"),
)
ORRIN = Text(
    id="007",
    title="Mount Orrin",
    subdomain="mountain",
    body="Mount Orrin 🏔 is steep & cold and has a  cafe\u0301.\r\n\n\nIts <summit> hides the peak's own twin.",
    source="An invented text",
    split="dev",
    mentions=(
        Mention(0, 11, "subject", "name", options=OPTIONS, answers=("Mount Orrin", "")),
        Mention(34, 34, "subject", "empty", origin="rules"),
        Mention(51, 54, "possessive", "pronoun", comment="Or the café's?", unsure=True),
        Mention(70, 89, "object", "common", entity="Little Orrin"),
        Mention(70, 80, "possessive", "common"),
    ),
)
VALE = Text("=1+1", "NA", "- Tessa Vale left.", "person", profile="A surveyor.", annotator="Rater A")
SISTERS = Text(
    id="s1",
    title="Zwei Schwestern",
    body="Ida sah Lena und winkte ihr, Lena!",
    language="de-AT",
    annotator="Rater B",
    suggested=True,
    entities=(Entity("e1", "Ida Holm", "Eine Geigerin.", "female"), Entity("e2", "Lena Holm"), Entity("e3", "Wien")),
    mentions=(
        Mention(0, 3, "subject", "name", "e1", answers=("Sie", "Ida"), answer_forms=("pronoun", "name")),
        Mention(8, 12, "object", "name", "e2"),
        Mention(17, 17, "subject", "empty", "e1"),
        Mention(24, 27, "object", "pronoun", "e2"),
        Mention(29, 33, "vocative", "name", "e2"),
    ),
)
UNMARKED = Text("s2", "Weather", "It rains.", empty_gold=True)


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read(paths, **settings):
    """The texts, and the problems as they are shown."""
    items = list(read_paths(paths, **settings))
    return [i for i in items if isinstance(i, Text)], [str(i) for i in items if isinstance(i, Problem)]


def chains(text):
    return [[text.expression(mention) for mention in chain] for chain in text.chains().values()]


def marks(text):
    return [(text.expression(mention), mention.role) for mention in text.mentions]
