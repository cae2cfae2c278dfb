"""Coreference as corpora and annotation tools write it."""

import json
import random

import pytest

from reg_core.formats import load_texts, write_texts
from tests.reg_core.formats.samples import chains, marks, read, save

WORDS = ["Ada", "met", "her", "aunt", ".", "She", "thanked", "Ada", "."]


def conll(words, spans, links):
    cells = [[] for _ in words]
    for first, last, chain in spans:
        cells[first].append(f"({chain})" if first == last else f"({chain}")
        cells[last] += [f"{chain})"] if first < last else []
    lines = [f"doc 0 {n} {word} NN * {'|'.join(cells[n]) or '-'}" for n, word in enumerate(words)]
    return {"a.conll": "\n".join(["#begin document (doc); part 000", *lines, "", "#end document"])}


def offsets(words, first, last):
    return len(" ".join([*words[:first], ""])), len(" ".join(words[: last + 1]))


def tsv(layers, words, columns):
    rows = [
        "\t".join(
            [f"1-{n + 1}", "{}-{}".format(*offsets(words, n, n)), word, *("|".join(c[n]) or "_" for c in columns)]
        )
        for n, word in enumerate(words)
    ]
    return {"a.tsv": "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", f"#Text={' '.join(words)}", *rows])}


def webanno_chains(words, spans, links):
    places, types = [[] for _ in words], [[] for _ in words]
    for number, (first, last, chain) in enumerate(spans, 1):
        for word in range(first, last + 1):
            places[word].append(f"*->{chain}-{number}")
            types[word].append(f"*[{chain}]")
    return tsv(["#T_CH=x.CoreferenceLink|referenceRelation|referenceType"], words, [places, types])


def webanno_relations(words, spans, links):
    kinds, labels, sources = ([[] for _ in words] for _ in range(3))
    for number, (first, last, _) in enumerate(spans, 1):
        for word in range(first, last + 1):
            kinds[word].append(f"{'object' if number % 2 else 'person'}[{number}]")
    for source, target in links:
        labels[spans[target][0]].append("ana")
        sources[spans[target][0]].append(f"1-{spans[source][0] + 1}[{source + 1}_{target + 1}]")
    return tsv(["#T_SP=x.Markable|kind", "#T_RL=x.Link|type|BT_x.Markable"], words, [kinds, labels, sources])


def brat(words, spans, links):
    lines = ["T{}\tMarkable {} {}\t".format(n, *offsets(words, *span[:2])) for n, span in enumerate(spans)]
    lines += [f"R{n}\tCoref Arg1:T{a} Arg2:T{b}" if n % 2 else f"*\tEquiv T{a} T{b}" for n, (a, b) in enumerate(links)]
    return {"a.txt": " ".join(words), "a.ann": "\n".join(lines)}


def places(words, spans):
    return [dict(zip(("start", "end"), offsets(words, *span[:2]), strict=True)) for span in spans]


def label_studio(words, spans, links):
    results = [{"from_id": f"s{a}", "to_id": f"s{b}", "type": "relation"} for a, b in links]
    results += [{"id": f"s{n}", "value": place | {"labels": ["NP"]}} for n, place in enumerate(places(words, spans))]
    return {"a.json": json.dumps([{"data": {"text": " ".join(words)}, "annotations": [{"result": results}]}])}


def doccano(words, spans, links):
    entities = [
        {"id": n, "label": "NP", "start_offset": place["start"], "end_offset": place["end"]}
        for n, place in enumerate(places(words, spans))
    ]
    relations = [{"from_id": a, "to_id": b, "type": "same_as"} for a, b in links]
    return {"a.jsonl": json.dumps({"text": " ".join(words), "entities": entities, "relations": relations})}


def prodigy(words, spans, links):
    marked = [place | {"label": "NP"} for place in places(words, spans)]
    relations = [{"head_span": marked[a], "child_span": marked[b], "label": "COREF"} for a, b in links]
    return {"a.jsonl": json.dumps({"text": " ".join(words), "spans": marked, "relations": relations})}


def document(seed):
    """Words, nested spans with their chains, and links that join each chain in any order and direction."""
    chance, words, spans, links = random.Random(seed), [f"w{n}" for n in range(30)], [], []
    for first in range(0, 30, 5):
        inner = chance.randrange(first, first + 3)
        spans += [(first, first + 3, chance.randint(1, 5)), (inner, inner, chance.randint(1, 5))]
    for number, span in enumerate(spans):
        if earlier := [other for other in range(number) if spans[other][2] == span[2]]:
            links.append(chance.sample([number, chance.choice(earlier)], 2))
    return words, spans, chance.sample(links, len(links))


@pytest.mark.parametrize("tool", [conll, webanno_chains, webanno_relations, brat, label_studio, doccano, prodigy])
def test_every_tool_gives_the_same_entities(tmp_path, tool):
    for seed in range(10):
        words, spans, links = document(seed)
        (text,) = load_texts(save(tmp_path, tool(words, spans, links)))
        expected = {}
        for first, last, chain in spans:
            expected.setdefault(chain, []).append(" ".join(words[first : last + 1]))
        assert sorted(chains(text)) == sorted(expected.values())
        assert len(chains(text)[0]) == max(map(len, expected.values()))
        assert {mention.role for mention in text.mentions} == {"unknown"}


@pytest.mark.parametrize("out", ["a.jsonl", "a.csv", "a.conllu", "a.xml", "brat"])
def test_marks_without_roles_are_written_and_read_again(tmp_path, out):
    texts = load_texts(save(tmp_path / "in", conll(WORDS, [(0, 0, 1), (2, 3, 2), (5, 5, 2)], [])))
    write_texts(texts, tmp_path / out, "brat" if out == "brat" else None)
    assert load_texts(tmp_path / out) == texts


def test_entities_are_named_and_typed_by_their_words(tmp_path):
    words = ["Ada", "'s", "aunt", "in", "Oslo", "met", "Ada", "and", "I", "saw", "her"]
    (text,) = load_texts(save(tmp_path, conll(words, [(0, 4, 2), (0, 1, 1), (6, 6, 1), (8, 8, 3), (10, 10, 1)], [])))
    assert [entity.name for entity in text.entities] == ["Ada", "Ada 's aunt in Oslo", "I"]
    assert [mention.type for mention in text.mentions] == ["common", "name", "name", "pronoun", "pronoun"]


def test_bridging_joins_nothing_and_a_linked_span_needs_no_role(tmp_path):
    ann = "T1\tsubject 0 3\t\nT2\tobject 8 16\t\nT3\tMarkable 19 22\t\nT4\tVerb 4 7\t\nT5\tMarkable 0 3\t\n"
    ann += "R1\tCoreference Arg1:T3 Arg2:T2\nR2\tBridging-anaphora Arg1:T2 Arg2:T5\nR3\tCoref Arg1:T9 Arg2:T1\n"
    (text,), notes = read(save(tmp_path, {"a.txt": " ".join(WORDS), "a.ann": ann}))
    assert marks(text) == [("Ada", "subject"), ("her aunt", "object"), ("She", "unknown")]
    assert chains(text) == [["her aunt", "She"], ["Ada"]]
    assert "bridging links were not read" in notes[0] and "one of its ends is no mark" in notes[3]


def test_ontonotes_parts_escapes_and_a_broken_document(tmp_path):
    def part(number, closing):
        return (
            f"#begin document (bc/x/00/x_0001); part 00{number}\n"
            "bc/x/00/x_0001   0   0   -LRB-  -LRB-  (TOP(NP*  -  -  -  A  *      *        -\n"
            "bc/x/00/x_0001   0   1      12     CD         *  -  -  -  A  *  (ARG0*      (7\n"
            f"bc/x/00/x_0001   0   2       #     NN        *)  -  -  -  A  *      *)  {closing}\n\n#end document\n"
        )

    texts, problems = read(save(tmp_path, {"dev.chinese.v4_gold_conll": part(0, "7)") + part(1, "-") + part(2, "7)")}))
    assert [(text.id, text.body, text.language, text.split) for text in texts] == [
        ("bc/x/00/x_0001", "( 12 #", "zh", "dev"),
        ("bc/x/00/x_0001_2", "( 12 #", "zh", "dev"),
    ]
    assert problems[0].endswith("line 7: a mention of 7 is opened and never closed")


def test_named_entities_in_columns_are_not_taken_for_coreference(tmp_path):
    texts, (problem,) = read(save(tmp_path, {"a.conll": "1 Ada NNP B-PER\n"}))
    assert not texts and "line 1 is not CoNLL-2012" in problem


INCEPTION = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Function|role
#T_SP=webanno.custom.Topic|
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType


#Text=🏔Ada_B's left.
1-1 0-9 🏔Ada\\_B's N _ * _ _
1-1.1 2-7 Ada\\_B _ Poss _ *->1-1 *[1]
1-2 10-14 left V _ _ _ _
1-3 14-15 . _ _ _ _ _

#Text=She
2-1 17-20 She N Subj _ *->1-2 *[1]
"""


def test_an_inception_project_with_parts_of_tokens_and_a_layer_of_roles(tmp_path):
    content = "\n".join(line if line.startswith("#") else line.replace(" ", "\t") for line in INCEPTION.split("\n"))
    files = {"annotation/My_day.txt/kim.tsv": content, "curation/My_day.txt/CURATION_USER.tsv": content}
    (own, gold), notes = read(save(tmp_path, files))
    assert (own.id, own.title, own.annotator, gold.annotator) == (gold.id, "My day", "kim", "")
    assert (own.body, marks(own)) == ("🏔Ada_B's left.\n\nShe", [("Ada_B", "possessive"), ("She", "subject")])
    assert len(own.entities) == 1 and "the layer 'Topic' was not read" in notes[0]


def webnlg(text, template, *references):
    tags = "".join(
        f'<reference entity="{tag}" tag="{tag}" type="name">{words}</reference>' for tag, words in references
    )
    lex = f"<references>{tags}</references><text>{text}</text><template>{template}</template>"
    return {"a.xml": f'<benchmark><entries><entry eid="Id1"><lex lid="Id1">{lex}</lex></entry></entries></benchmark>'}


def test_webnlgs_references_stand_where_the_template_puts_them(tmp_path):
    references = [("AGENT-1", "it"), ("PATIENT-1", "Orn ( Tarn ) 's"), ("PATIENT-2", "Venus"), ("BRIDGE-1", "12")]
    body = "In Italy it is a city, Orn (Tarn)'s twin, 12m high."
    template = "In Italy AGENT-1 is a city , PATIENT-1 twin , PATIENT-2 BRIDGE-1 m high ."
    (text,), notes = read(save(tmp_path, webnlg(body, template, *references)))
    assert [(m.start, text.expression(m)) for m in text.mentions] == [(9, "it"), (23, "Orn (Tarn)'s"), (42, "12")]
    assert "its words are not in the text" in notes[0]
