"""Files as brat, doccano and Label Studio write them."""

import json

import pytest

from reg_core.formats import write_texts
from tests.reg_core.formats.samples import ORRIN, marks, pack, read, save

BODY = "🏔 Orrin is high.\nIts top hides it."
MARKS = [("Orrin", "subject"), ("Its", "possessive")]


def result(start, end, label, **more):
    return {"type": "labels", "value": {"start": start, "end": end, "labels": [label], **more}}


@pytest.mark.parametrize(
    ("body", "ann"),
    [
        (BODY, "T1\tSubject 2 7\tOrrin\nT2\tsubj-det 17 20\tIts\n"),
        (BODY, "T1\tSubject 3 8\tOrrin\r\nT2\tPoss 18 21\tIts"),
        (BODY.replace("\n", "\r\n"), "T1\tsubject 2 7\tOrrin\nT2\tpossessive 18 21\tIts\n"),
        (BODY.replace("\n", "\r\n"), "T1\tsubject 2 7\tOrrin\nT2\tpossessive 17 20\tIts\n"),
    ],
    ids=["code points", "UTF-16", "CRLF", "CRLF added later"],
)
def test_brat_offsets_follow_the_quoted_words(tmp_path, body, ann):
    (text,), problems = read(save(tmp_path, {"Orrin.txt": body, "Orrin.ann": ann, "annotation.conf": ""}))
    assert (text.title, marks(text), problems) == ("Orrin", MARKS, [])


def test_brat_reports_what_does_not_fit(tmp_path):
    ann = [
        "T1\tSubject 2 10\tOrrin is",
        "T2\tObject 8 15\tis high",
        "T3\tSubject 2 7;11 15\tOrrin high",
        "T4\tPlace 21 24\ttop",
        "T5\tObject 0 3\tOrr",
        "T6\tSubject 24 24\t",
        "R1\tPart_of Arg1:T1 Arg2:T2",
    ]
    (text,), problems = read(save(tmp_path, {"a.txt": BODY, "a.ann": "\n".join(ann), "b.ann": ""}))
    assert [mention.key for mention in text.mentions] == [(2, 10, "subject", ""), (25, 25, "subject", "")]
    assert problems == [
        "a.ann: T3 was left out: it is discontinuous (2 7;11 15), and a mark is one stretch of text",
        "a.ann: T5 was left out: the text at 0 3 is not the one that it quotes",
        "a.ann: links labelled 'Part_of' were not read, as that is no word for coreference",
        "a.ann: marks labelled 'Place' were left out; the roles are subject, object, possessive",
        "a.ann: a mention that crosses another was left out",
        "b.ann: its text, b.txt, is missing",
    ]


def test_brat_folders_with_the_same_document_are_annotators(tmp_path):
    files = {"x/a.txt": BODY, "x/a.ann": "T1\tSubject 2 7\tOrrin", "y/a.txt": BODY, "y/a.ann": ""}
    save(tmp_path, files)
    for paths in (pack(tmp_path / "work.zip", files), [tmp_path / "x/a.ann", tmp_path / "y/a.ann"]):
        (first, second), _ = read(paths)
        assert (first.id, first.annotator, second.annotator, second.mentions) == (second.id, "x", "y", ())


def test_a_brat_file_alone_finds_the_text_beside_it(tmp_path):
    save(tmp_path, {"a.txt": BODY, "a.ann": "T1\tSubject 2 7\tOrrin"})
    for paths in ([tmp_path / "a.ann"], [tmp_path / "a.ann", tmp_path / "a.txt"]):
        (text,), problems = read(paths)
        assert (marks(text), problems) == (MARKS[:1], [])


def test_brat_is_written_as_brat_reads_it(tmp_path):
    write_texts([ORRIN], tmp_path, "brat")
    assert (tmp_path / "dev/007.txt").read_bytes().decode() == ORRIN.body
    spans = [line for line in (tmp_path / "dev/007.ann").read_text("utf-8").split("\n") if line.startswith("T")]
    assert spans[:3] == ["T1\tsubject 0 11\tMount Orrin", "T2\tsubject 34 34\t", "T3\tpossessive 51 54\tIts"]


def test_doccano_counts_utf16_and_keeps_a_file_for_each_annotator(tmp_path):
    first = {
        "id": 4,
        "text": BODY,
        "title": "Orrin",
        "label": [[3, 9, "Subject"], [18, 21, "Possessive"], [1, 2, "obj"]],
    }
    second = first | {"label": [], "Comments": ["hard"]}
    (x, y), problems = read(pack(tmp_path / "a.zip", {"x.jsonl": json.dumps(first), "y.jsonl": json.dumps(second)}))
    assert (marks(x), x.id, x.title, x.annotator, y.annotator) == (MARKS, y.id, "Orrin", "x", "")
    assert problems == [
        "a.zip/x.jsonl, line 1: a mark was left out: 1–2 does not fit the text, counted in UTF-16 units",
        "a.zip/y.jsonl, line 1: a text without labels was not counted as y’s annotation, as they may never have "
        "opened it",
        "a.zip/y.jsonl, line 1: doccano's comments were not read",
    ]


def test_doccano_files_with_different_texts_are_no_annotators(tmp_path):
    texts, _ = read(save(tmp_path, {f"part{n}.jsonl": json.dumps({"id": 1, "text": f"Text {n}"}) for n in (1, 2)}))
    assert [(text.title, text.annotator) for text in texts] == [("Text 1", ""), ("Text 2", "")]
    assert texts[0].id != texts[1].id


def test_label_studio_keeps_annotators_apart_in_either_unit(tmp_path):
    annotations = [
        {"completed_by": 1, "result": [result(2, 7, "Subject", text="Orrin"), result(17, 20, "Possessive")]},
        {
            "completed_by": {"id": 2, "email": "b@example.org"},
            "result": [result(3, 8, "Subject", text="Orrin"), result(18, 21, "Possessive"), {"type": "relation"}],
        },
        {"completed_by": 3, "result": [result(2, 7, "Subject"), result(17, 20, "Possessive")]},
        {"completed_by": 4, "was_cancelled": True, "result": []},
    ]
    tasks = [{"data": {"text": BODY}, "annotations": annotations}, {"data": {"text": "Unmarked."}}]
    (*marked, unmarked), problems = read(save(tmp_path, {"a.json": json.dumps(tasks, indent=1)}))
    assert [text.annotator for text in marked] == ["annotator-1", "b@example.org", "annotator-3"]
    assert [marks(text) for text in marked] == [MARKS] * 3
    assert (len({text.id for text in marked}), unmarked.annotator) == (1, "")
    assert [problem.removeprefix("a.json, entry 1: ").split(";")[0] for problem in problems] == [
        "a cancelled annotation was left out",
        "results of the type 'relation' were not read",
    ]


def read_json(tmp_path, *records):
    texts, problems = read(save(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, records))}))
    return texts, [problem.partition(": ")[2] for problem in problems]


def test_doccano_in_code_points_is_known_by_the_words_that_utf16_would_cut(tmp_path):
    (text,), notes = read_json(tmp_path, {"text": BODY, "label": [[2, 7, "subject"], [17, 20, "poss"]]})
    assert marks(text) == MARKS
    assert notes == ["its offsets were taken to count code points, because UTF-16 units would cut words"]
    (text,), notes = read_json(tmp_path, {"text": "🏔富士山很高", "label": [[2, 5, "subject"]]})
    assert marks(text) == [("富士山", "subject")]
    assert "UTF-16 units were assumed" in notes[0]


def test_prodigy_keeps_accepted_spans_under_their_annotator(tmp_path):
    spans = [{"start": 2, "end": 7, "label": "SUBJECT"}, {"start": 17, "end": 20, "label": "POSS"}]
    task = {"text": BODY, "meta": {"title": "Orrin"}, "spans": spans, "answer": "accept", "_annotator_id": "set-a"}
    (accepted, rejected), notes = read_json(tmp_path, task, task | {"answer": "reject"})
    assert (accepted.title, accepted.annotator, marks(accepted)) == ("Orrin", "set-a", MARKS)
    assert (rejected.annotator, rejected.mentions) == ("", ())
    assert notes == ["the marks of a task with the answer 'reject' were left out"]


def test_label_studio_under_the_projects_own_keys(tmp_path):
    results = [result(2, 7, "subject", text="Orrin"), result(17, 20, "possessive", text="Its")]
    full = {"data": {"url": "a page", "passage": BODY}, "annotations": [{"completed_by": 1, "result": results}]}
    flat = {"passage": BODY, "id": 9, "refs": [each["value"] for each in results], "annotator": 1, "created_at": "x"}
    (first, second), notes = read_json(tmp_path, full, flat)
    assert (marks(first), first.annotator, notes) == (MARKS, "annotator-1", [])
    assert first == second


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"text": "/data/upload/3/a.txt"}, "the export holds a link, /data/upload/3/a.txt, and not the text"),
        ({"text": "s3://bucket/a.txt"}, "the export holds a link"),
        ({"first": "One.", "second": "Two."}, "the text may be in any of the fields first, second"),
    ],
)
def test_a_label_studio_task_without_a_clear_text_is_skipped(tmp_path, data, cause):
    texts, (problem,) = read_json(tmp_path, {"data": data})
    assert not texts
    assert problem.startswith(cause)


def test_text_may_stand_for_body(tmp_path):
    (text,), notes = read_json(tmp_path, {"id": 101, "title": "Orrin", "text": BODY, "ner": [[2, 7, "subject"]]})
    assert (text.id, text.body, notes) == ("101", BODY, ["the key 'ner' was not read"])


def test_a_projects_own_roles_are_labels_too(tmp_path):
    save(tmp_path, {"a.jsonl": json.dumps({"text": "Orrin is high.", "label": [[0, 5, "Topic"]]})})
    assert marks(read(tmp_path, roles=["topic"])[0][0]) == [("Orrin", "topic")]
