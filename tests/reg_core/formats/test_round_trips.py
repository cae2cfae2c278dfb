"""Whatever is written reads back, less only what the writer said that it could not hold."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reg_core.corpus import ORIGINS, ROLES, Mention, Option, Text, in_order, outermost
from reg_core.formats import FORMATS, load_texts, stream_texts, write_texts
from reg_core.forms import TYPES
from tests.reg_core.formats.samples import ORRIN, SISTERS, UNMARKED, VALE, save

FROZEN = Path(__file__).parent / "frozen"
WRITABLE = ["jsonl", "grec", "xml", "csv", "brat"]
seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)

AWKWARD = [
    "_",
    "'",
    '"',
    "=",
    "-",
    ",",
    ";",
    "&amp;",
    "<",
    "]]>",
    "😀",
    "e\u0301",
    "\ufeff",
    "NA",
    "007",
    "\\n",
    "/",
    "..",
]
words = st.sampled_from(AWKWARD) | st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=4)
spaces = st.sampled_from([" ", " ", "  ", "\n", "\n\n", "\n\n\n", "\r\n", "\r", "\t", "\xa0", "\u2028", ""])
names = st.lists(words, min_size=1, max_size=3).map(" ".join)
optional = st.just("") | names
expressions = names.filter(lambda name: name != "_")
options = st.just(Option("", "empty")) | st.builds(
    Option, expressions, st.sampled_from(TYPES[:3]), st.booleans(), optional, optional
)
extras = {
    "role": st.sampled_from(ROLES),
    "entity": optional,
    "options": st.lists(options, max_size=2).map(tuple),
    "answers": st.lists(expressions | st.just(""), max_size=2).map(tuple),
    "origin": st.sampled_from(ORIGINS),
    "comment": optional,
    "unsure": st.booleans(),
}


@st.composite
def texts(draw):
    body, spans = draw(spaces), []
    for word in draw(st.lists(words, min_size=1, max_size=8)):
        spans.append((len(body), len(body + word)))
        body += word + draw(spaces)
    candidates = [*spans, *((start, start) for start, _ in spans), (spans[0][0], spans[len(spans) // 2][1])]
    mentions = [
        Mention(start, end, type=draw(st.sampled_from(TYPES[:3])) if start < end else "empty", **fields)
        for start, end in draw(st.lists(st.sampled_from(candidates), unique=True, max_size=4))
        for fields in [draw(st.fixed_dictionaries(extras))]
    ]
    split = draw(st.sampled_from(["", "train", "test", "fold 1"]))
    rest = draw(st.fixed_dictionaries(dict.fromkeys(("subdomain", "source", "profile", "annotator"), optional)))
    return Text(draw(names), draw(names), body, mentions=in_order(mentions), split=split, **rest)


def held_by(format, text):
    if format == "conllu":
        return replace(text, mentions=tuple(Mention(m.start, m.end, m.role, m.type, m.entity) for m in text.mentions))
    if format in ("grec", "xml"):
        kept = [
            replace(mention, answers=(), answer_forms=(), comment="", unsure=False)
            for mention in outermost(text.mentions)
        ]
    else:
        kept = [
            replace(mention, options=(), answers=(), answer_forms=()) if format == "brat" else mention
            for mention in text.mentions
        ]
    return replace(text, mentions=tuple(kept))


def through_files(files):
    with tempfile.TemporaryDirectory() as folder:
        return load_texts(save(Path(folder), files))


def units(body, offset):
    return len(body[:offset].encode("utf-16-le")) // 2


@pytest.mark.parametrize("format", [*WRITABLE, "conllu"])
@seeded
@given(st.lists(texts(), min_size=1, max_size=2))
def test_every_writable_format(format, corpus):
    data = b"".join(stream_texts(iter(corpus), format, notes := []))
    expected = [held_by(format, text) for text in corpus]
    assert sorted(through_files({"out" + FORMATS[format].suffix: data}), key=repr) == sorted(expected, key=repr)
    assert any("cannot hold" in note for note in notes) == (expected != corpus)


@seeded
@given(texts())
def test_doccano(text):
    label = [[units(text.body, m.start), units(text.body, m.end), m.role] for m in text.mentions]
    (found,) = through_files({"all.jsonl": json.dumps({"id": 1, "text": text.body, "label": label})})
    assert (found.body, [m.key[:3] for m in found.mentions]) == (text.body, [m.key[:3] for m in text.mentions])


@seeded
@given(texts())
def test_label_studio(text):
    values = [{"start": m.start, "end": m.end, "labels": [m.role], "text": text.expression(m)} for m in text.mentions]
    task = {"data": {"text": text.body}, "annotations": [{"result": [{"value": value} for value in values]}]}
    (found,) = through_files({"tasks.json": json.dumps([task])})
    assert (found.body, [m.key[:3] for m in found.mentions]) == (text.body, [m.key[:3] for m in text.mentions])


@seeded
@given(names)
def test_plain_text(body):
    assert [text.body for text in through_files({"a.txt": body.encode("utf-8-sig")})] == [body]


@settings(seeded, max_examples=15)
@given(names, names)
def test_xlsx(title, body):
    book = openpyxl.Workbook()
    book.active.append(["title", "body"])
    book.active.append(["x" + title, "x" + body])
    with tempfile.TemporaryDirectory() as folder:
        book.save(path := Path(folder, "texts.xlsx"))
        assert [(text.title, text.body) for text in load_texts(path)] == [("x" + title, "x" + body)]


@pytest.mark.parametrize("format", WRITABLE)
def test_exports_of_the_first_release_still_read(format):
    found = load_texts(FROZEN / f"v1-{format}{FORMATS[format].suffix}", notes=(notes := []))
    assert sorted(found, key=lambda text: text.id) == [held_by(format, ORRIN), VALE]
    assert not notes


@pytest.mark.parametrize("format", [*WRITABLE, "conllu"])
def test_entities_languages_and_added_roles_survive(format, tmp_path):
    write_texts([SISTERS, UNMARKED], path := tmp_path / f"out{FORMATS[format].suffix}", format)
    for source in (path, FROZEN / f"v1-entities-{format}{FORMATS[format].suffix}"):
        assert sorted(load_texts(source), key=lambda text: text.id) == [held_by(format, SISTERS), UNMARKED]


@pytest.fixture(scope="module")
def grec(shared_data):
    return load_texts(shared_data / "grec")


def test_the_real_corpus_reads_whole(grec):
    sizes = {
        split: (len(own := [text for text in grec if text.split == split]), sum(len(text.mentions) for text in own))
        for split in ("train", "dev", "test")
    }
    assert sizes == {"train": (1387, 9892), "dev": (81, 556), "test": (163, 1097)}
    assert len({text.id for text in grec}) == 1631
    gaps = [text.body[: m.start][-2:] + text.body[m.start] for text in grec for m in text.mentions if m.is_empty]
    assert len(gaps) == 725
    assert not [gap for gap in gaps if "  " in gap or gap[-1].isspace()]


@pytest.mark.parametrize("format", WRITABLE)
def test_the_real_corpus_survives(grec, format, tmp_path):
    corpus = grec if format in ("grec", "jsonl") else grec[::10]
    write_texts(corpus, path := tmp_path / f"out{FORMATS[format].suffix}", format)
    assert {text.id: text for text in load_texts(path)} == {text.id: held_by(format, text) for text in corpus}


def test_written_references_have_the_real_files_elements_and_attributes(grec, shared_data, tmp_path):
    def references(path):
        refs = ElementTree.parse(path).iter("REF")
        return [(r.get("SEMCAT"), r.get("SYNCAT"), [(e.text.strip(), e.attrib) for e in r.iter("REFEX")]) for r in refs]

    write_texts((text for text in grec if text.split == "test"), tmp_path)
    for original in (shared_data / "grec" / "test").iterdir():
        id = ElementTree.parse(original).getroot().get("ID")
        assert references(tmp_path / "test" / f"{id}.xml") == references(original)
