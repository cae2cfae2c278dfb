import re
from dataclasses import replace

import pytest

from reg_core.corpus import Entity, Mention, Text
from reg_core.formats import load_texts, write_texts
from tests.reg_core.formats.samples import chains, marks, read, save

# The columns are id, form, part of speech, features, head, relation, enhanced relation and the rest.
DOCUMENT = """
# newdoc id = d1
# global.Entity = GRP-etype-identity
# meta::genre = news
1-2 Anna's _ _ _ _ _ _
1 Anna PROPN _ 3 nmod:poss _ Entity=(2-person(1-person-a=b
2 's PART _ 1 case _ Entity=1)
3 son NOUN _ 4 nsubj _ Entity=2)
4 met VERB _ 0 root _ _
5 her PRON Gender=Fem|PronType=Prs 4 obj _ Entity=(1-person)|SpaceAfter=No
6 . PUNCT _ 4 punct _ _

# newpar
0.1 he PRON _ _ _ 1:nsubj:pass Entity=(2-person)
0.2 her PRON _ _ _ 1:obj Entity=(1-person)
1 Waved VERB _ 0 root _ _
2 a DET _ 3 det _ Entity=(3[1/2]-object
3 flag NOUN _ 1 obj _ Entity=3[1/2])
4 in ADP _ 5 case _ Entity=(4-place
5 Oslo PROPN _ 3 nmod _ Entity=4)(5-place
6 harbour NOUN _ 1 obl _ Entity=5)(3[2/2]-object)
"""


def conllu(document):
    def row(line):
        number, form, upos, features, head, relation, enhanced, misc = line.split()
        return "\t".join([number, form, "_", upos, "_", features, head, relation, enhanced, misc])

    return "\n".join(row(line) if line[:1].isdigit() else line for line in document.lstrip().split("\n"))


def test_zeros_roles_and_what_cannot_be_held(tmp_path):
    (text,), problems = read(save(tmp_path, {"en_test-ud-dev.conllu": conllu(DOCUMENT)}))
    assert text.body == "Anna's son met her.\n\nWaved a flag in Oslo harbour"
    assert (text.id, text.language, text.split, text.subdomain) == ("d1", "en", "dev", "news")
    assert marks(text) == [
        ("Anna's son", "subject"),
        ("Anna's", "possessive"),
        ("her", "object"),
        ("", "subject"),
        ("", "object"),
        ("in Oslo", "other"),
    ]
    assert [mention.type for mention in text.mentions] == ["common", "name", "pronoun", "empty", "empty", "name"]
    assert text.entities[:2] == (Entity("1", "Anna", gender="female"), Entity("2", "Anna's son", gender="unknown"))
    assert [problem.partition(": ")[2] for problem in problems] == [
        "a discontinuous mention was left out",
        "a mention that crosses another was left out",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Entity=2)", "_", "a mention of 2 is opened and never closed"),
        ("(4-place", "", "4) closes a mention that was never opened"),
        ("met\t_\t", "met _ ", "line 8 has 8 of CoNLL-U's 10 columns"),
        ("4\tmet", "four\tmet", "not valid CoNLL-U"),
    ],
)
def test_a_broken_document_is_named_and_the_next_is_read(tmp_path, old, new, cause):
    good = conllu(DOCUMENT)
    content = good.replace(old, new) + "\n" + good.replace("d1", "d2")
    texts, problems = read(save(tmp_path, {"a.conllu": content}), language="en")
    assert [text.id for text in texts] == ["d2"]
    assert problems[0].startswith(f"a.conllu, line 1: {cause}")


@pytest.mark.parametrize(
    ("name", "documents", "entities", "mentions", "zeros", "discontinuous", "doubled_zeros"),
    [("en-gentle", 26, 3081, 5680, 0, 0, 0), ("cs-faust", 20, 562, 1387, 562, 4, 7)],
)
def test_the_real_files_have_their_known_counts_and_survive_a_round_trip(
    shared_data, tmp_path, name, documents, entities, mentions, zeros, discontinuous, doubled_zeros
):
    texts = load_texts(shared_data / "corefud" / f"{name}.conllu", notes=(notes := []))
    found = [mention for text in texts for mention in text.mentions]
    assert (len(texts), {text.language for text in texts}) == (documents, {name[:2]})
    assert sum(len(text.entities) for text in texts) == entities
    assert len(found) == mentions - discontinuous - doubled_zeros
    assert sum(mention.is_empty for mention in found) == zeros - doubled_zeros
    counted = [int(re.search(r"(\d+) times", note)[1]) for note in notes]
    assert counted == [number for number in (doubled_zeros, discontinuous) if number]
    # Two of Faust's mentions have words, and an empty node as their head.
    assert len(write_texts(texts, tmp_path / "again.conllu")) == bool(zeros)
    assert (again := load_texts(tmp_path / "again.conllu")) == texts
    assert list(map(heads, again)) == list(map(heads, texts))


def heads(text):
    return [None if m.head is None else re.match(r"\w*", text.body[m.start + m.head :])[0] for m in text.mentions]


def rows(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines() if line[:1].isdigit()]


def test_heads_are_kept_and_zeros_have_a_parent(tmp_path):
    (text,), _ = read(save(tmp_path / "in", {"a.conllu": conllu(DOCUMENT)}))
    assert heads(text) == ["son", "Anna", "her", None, None, "Oslo"]
    write_texts([text], tmp_path / "a.jsonl")
    assert write_texts(load_texts(tmp_path / "a.jsonl"), out := tmp_path / "a.conllu") == []
    assert heads(load_texts(out)[0]) == heads(text)
    assert re.findall(r"--(\d)-", rows(out)[0][9]) == ["3", "1"]
    assert [row[8] for row in rows(out) if "." in row[0]] == ["1:nsubj", "1:obj"]


def test_a_head_that_nothing_gave_is_said_to_be_unknown(tmp_path):
    text = Text("t", "T", "The old man left.", mentions=(Mention(0, 11, "subject", "common"),))
    (note,) = write_texts([text], out := tmp_path / "a.conllu")
    assert "no known head" in note and "headknown:no" in out.read_text("utf-8")
    assert heads(load_texts(out)[0]) == [None]


def test_two_annotators_files_have_the_same_ids_sentences_and_words(tmp_path):
    text = Text("a/1", "T", "Anna's sons left. Then Ben-Oni came.", annotator="x")
    first = replace(text, mentions=(Mention(0, 4, "possessive", "name"), Mention(23, 25, "subject", "name")))
    second = replace(text, annotator="y", mentions=(Mention(7, 22, "subject", "common"),))
    write_texts([first, second], tmp_path, "conllu-files")
    paths = [tmp_path / "x/a_1.conllu", tmp_path / "y/a_1.conllu"]
    ids = [re.findall("# (?:newdoc id|sent_id) = (.*)", path.read_text("utf-8")) for path in paths]
    assert ids == [["a_1", "a_1-1"]] * 2
    assert [row[:2] for row in rows(paths[0])] == [row[:2] for row in rows(paths[1])]
    assert load_texts(paths) == [first, second]


@pytest.mark.parametrize("header", ["# global.Entity = etype-identity\n", ""])
def test_without_entity_ids_only_an_identity_joins_mentions(tmp_path, header):
    words = ["Ada Entity=(person-Ada_Ott", "Ott Entity=person-Ada_Ott)", "Bo Entity=(person)", "Cy Entity=(person)"]
    words += ["she Entity=(person-Ada_Ott)"]
    lines = ["{} {} _ _ _ _ _ {}".format(number, *word.split()) for number, word in enumerate(words, 1)]
    (text,), _ = read(save(tmp_path, {"a.conllu": conllu(header + "\n".join(lines))}))
    assert chains(text) == [["Ada Ott", "she"], ["Bo"], ["Cy"]]
    assert {mention.role for mention in text.mentions} == {"unknown"}


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("grc_proiel-corefud-dev", "grc"),
        ("pl_pcc-ud-test", "pl"),
        ("deu-news", "deu"),
        ("my_notes", ""),
        ("old_a-b", ""),
    ],
)
def test_a_treebanks_name_gives_its_language(tmp_path, name, language):
    (text,), _ = read(save(tmp_path, {f"{name}.conllu": conllu(DOCUMENT)}))
    assert text.language == language
