import json

import pytest

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats import decoding, load_texts, read_paths
from tests.reg_core.formats.samples import pack, read, save

LINE = json.dumps({"id": 1, "title": "Orrin", "body": "Orrin is high."})
TREE = {"b/Test/Z.txt": "z", "a/train/Mount_Orrin.txt": "o", "a/A.txt": "a", "__MACOSX/._A.txt": "?", ".DS_Store": "?"}


def test_folders_and_zips_read_in_name_order_and_name_splits_and_subdomains(tmp_path):
    for path in (save(tmp_path / "tree", TREE), pack(tmp_path / "tree.zip", TREE)):
        found = [(text.title, text.subdomain, text.split) for text in load_texts(path)]
        assert found == [("A", "a", ""), ("Mount Orrin", "a", "train"), ("Z", "b", "test")]


def test_only_the_nearest_given_folder_names_a_split(tmp_path):
    save(tmp_path, {"test/dev/a.txt": "a", "test/corpus/b.txt": "b"})
    paths = [tmp_path / "test" / name for name in ("dev", "dev/a.txt", "corpus")]
    assert [text.split for text in load_texts(paths)] == ["dev", "dev", ""]


def test_ids_are_stable_however_a_text_was_saved_and_titles_may_repeat(tmp_path):
    save(tmp_path, {"a.csv": 'Text;Title\r\n"One.\r\nTwo. ";Orrin\r\nOther.;Orrin', "Orrin.txt": "\ufeffOne.\nTwo.\n"})
    plain, same, other = load_texts(tmp_path)
    assert plain == same
    assert (plain.id, other.title) == ("970f7bdabd6b314f", "Orrin")
    assert other.id != plain.id


def test_accents_give_one_id_however_they_are_composed(tmp_path):
    first, second = load_texts(save(tmp_path, {"a.csv": "title,body\nA,caf\xe9\nA,cafe\u0301"}))
    assert first.id == second.id


def test_a_split_in_the_file_wins_and_is_spelled_one_way(tmp_path):
    save(tmp_path, {"train/a.csv": "title,body,split\nA,a,Test\nB,b,validation\nC,c,\nD,d,fold 1"})
    assert [text.split for text in load_texts(tmp_path)] == ["test", "dev", "train", "fold 1"]


def test_whole_numbers_may_be_written_with_a_point(tmp_path):
    line = LINE[:-1] + ', "version": 1.0, "mentions": [{"start": 0.0, "end": 5.0, "role": "subject"}]}'
    assert load_texts(save(tmp_path, {"a.jsonl": line}))[0].mentions[0].key == (0, 5, "subject", "")


def test_bad_files_and_rows_are_named_while_the_good_are_read(tmp_path):
    files = {
        "a.csv": "title,body,year\nA,a,1\n,b\nC,c,d,e\nD,d\n",
        "b.jsonl": f'{LINE}\n\n{{"id": 2,\n3\n{LINE[:-1]}, "version": 2}}\n',
        "c.txt": b"caf\xe9",
        "d.docx": "?",
        "e.txt": "a\0",
        "f.zip": "?",
        "g.json": "[" * 100_000,
        "README.txt": "About.",
    }
    texts, problems = read([save(tmp_path / "in", files), tmp_path / "gone.xml"])
    assert [text.title for text in texts] == ["A", "D", "Orrin"]
    assert [problem.split(";")[0] for problem in problems] == [
        "in/f.zip: this is not a zip file, or it is cut short",
        "gone.xml: No such file or directory",
        "in/README.txt: taken to be about the corpus, and not read as a text",
        "in/a.csv, row 3: the text has no title",
        "in/a.csv, row 4: it has 4 cells under 3 columns",
        "in/a.csv: the column 'year' was not read",
        "in/b.jsonl, line 3: not valid JSON at column 10: Expecting property name enclosed in double quotes",
        "in/b.jsonl, line 4: a text must be a JSON object",
        "in/b.jsonl, line 5: format version 2 is unknown to this release of regweb",
        "in/c.txt: line 1 is not valid utf-8",
        "in/d.docx: this kind of file is not read",
        "in/e.txt: the body holds a NUL byte at character 2",
        "in/g.json: the JSON is nested too deeply or holds too long a number",
    ]


def test_a_stray_quotation_mark_costs_its_own_row_or_says_that_the_rest_was_lost(tmp_path):
    start = 'id,title,body\n1,A,a\n2,B,"b\n3,C,c\n'
    texts, problems = read(save(tmp_path, {"a.csv": start, "b.csv": start + '4,D,"d, e"\n5,E,e'}))
    assert [text.id for text in texts] == ["1", "3", "1"]
    assert [problem.split(";")[0] for problem in problems] == [
        "a.csv, row 3: its quotation marks do not balance",
        "b.csv, row 3: its quotation marks do not balance, so it and all the rows after it were not read",
    ]


def test_a_problem_is_one_printable_line(tmp_path):
    assert read(pack(tmp_path / "a.zip", {"a\n\x1b.txt": ""}))[1] == ["a.zip/a\ufffd\ufffd.txt: the text has no body"]


def test_loading_stops_at_a_skipped_text_but_not_at_a_note(tmp_path):
    save(tmp_path, {"a.jsonl": f'{LINE[:-1]}, "year": 1}}\n' * 2, "b.jsonl": "{}"})
    assert len(load_texts(tmp_path / "a.jsonl", notes=(notes := []))) == 2
    assert notes == ["a.jsonl, line 1: the key 'year' was not read (2 times in this file)"]
    with pytest.raises(InputError, match=r"^b\.jsonl, line 1: the text has no title"):
        load_texts(tmp_path)


def test_a_format_and_an_encoding_can_be_named(tmp_path):
    save(tmp_path, {"a.dat": b"caf\xe9"})
    assert load_texts(tmp_path, format="text", encoding="windows-1252")[0].body == "café"
    with pytest.raises(InputError, match="no known encoding"):
        load_texts(tmp_path, encoding="klingon")


def test_progress_rises_within_a_file_to_the_total(tmp_path):
    steps = []
    list(read_paths(save(tmp_path, {"a.jsonl": f"{LINE}\n" * 250}), on_progress=lambda *step: steps.append(step)))
    assert len(steps) == 3
    assert steps == sorted(steps)
    assert steps[-1] == (250 * (len(LINE) + 1),) * 2


@pytest.mark.parametrize("name", ["../a.txt", "/a.txt", "b\\..\\..\\a.txt", "C:\\a.txt"])
def test_a_zip_that_escapes_its_folder_is_refused_whole(tmp_path, name):
    assert read(pack(tmp_path / "a.zip", {"good.txt": "a", name: "b"})) == (
        [],
        [f"a.zip: the zip holds {name!r}, which escapes its folder"],
    )


def test_zips_share_one_limit_on_their_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1024**2)
    for name in "ab":
        pack(tmp_path / f"{name}.zip", {"a.jsonl": LINE + " " * 600_000})
    texts, problems = read(tmp_path)
    assert (len(texts), problems) == (1, ["b.zip: it unpacks to more than the limit of 1 MB"])


def test_a_zip_that_understates_its_size_is_not_believed(tmp_path):
    data = bytearray(pack(tmp_path / "a.zip", {"a.txt": "a" * 50_000}).read_bytes())
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (10).to_bytes(4, "little")
    assert read(save(tmp_path, {"a.zip": bytes(data)})) == ([], ["a.zip/a.txt: the zip is damaged at this file"])


def test_texts_past_the_limits_are_refused(tmp_path):
    many = {"text": "a" * 3000, "label": [[n, n + 1, "subject"] for n in range(limits.MAX_MARKS_PER_TEXT + 1)]}
    assert read(save(tmp_path, {"a.txt": "a" * 100_001, "b.jsonl": json.dumps(many)}))[1] == [
        "a.txt: the body has 100,001 characters, and the limit is 100,000",
        "b.jsonl, line 1: the text has 2,001 marks, and the limit is 2,000",
    ]


def test_a_table_saved_as_unicode_text_is_a_table(tmp_path):
    table = "id\ttitle\tbody\r\nt1\tA\tOne.\r\nt2\tB\tTwo.\r\n".encode("utf-16")
    save(tmp_path, {"table.txt": table, "prose.txt": "The title, body and end."})
    assert [text.body for text in load_texts(tmp_path)] == ["The title, body and end.", "One.", "Two."]


def test_a_language_is_given_to_the_texts_that_name_none(tmp_path):
    save(tmp_path, {"a.csv": "title,body,Language\nA,a,\nB,b,CS\n"})
    assert [text.language for text in read(tmp_path, language="de")[0]] == ["de", "cs"]


def test_lines_and_json_entries_may_straddle_the_pieces_that_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_CHUNK", 7)
    records = [{"id": str(n), "title": "Ö" * n, "body": "a\nb"} for n in range(1, 9)]
    files = {
        "a.json": json.dumps(records, indent=1, ensure_ascii=False),
        "b.jsonl": "\r\n".join(map(json.dumps, records)) + "\r\n3",
        "c.json": json.dumps(records, indent=1)[:-20],
    }
    texts, problems = read(save(tmp_path, files))
    assert [text.title for text in texts] == [record["title"] for record in [*records, *records, *records[:7]]]
    assert problems[0] == "b.jsonl, line 9: a text must be a JSON object"
    assert problems[1].startswith("c.json, all after entry 7: not valid JSON at line 40, column ")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", LINE + "\n" * 2000, "more than 1,000 lines"),
        ("a.csv", "title,body\nA," + "a" * 900_000, "line 2 has more than 100,000 characters"),
        ("a.txt", "a" * 200_000, "too large for one text"),
        ("a.xml", "<TEXT>" + "<P/>" * 50_000, "without ending a TEXT"),
        ("a.json", "[[" + "1," * 200_000, "the entry is over 100,000 characters"),
    ],
    ids=lambda value: value[:7],
)
def test_no_file_is_held_in_memory_beyond_a_limit(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(limits, "MAX_LINES", 1000)
    monkeypatch.setattr(limits, "MAX_ENTRY_LENGTH", 100_000)
    texts, (problem,) = read(pack(tmp_path / "a.zip", {name: content}))
    assert not texts
    assert cause in problem


def test_a_files_problems_are_counted_beyond_a_thousand(tmp_path):
    texts, problems = read(save(tmp_path, {"a.jsonl": "3\n" * 1005 + LINE}))
    assert (len(texts), len(problems), problems[-1]) == (1, 1001, "a.jsonl: 5 more of its entries were skipped")


def test_offsets_that_decomposed_accents_have_shifted_get_a_note(tmp_path):
    line = '{"title": "Z", "body": "Zoe\\u0308 left.", "mentions": [{"start": 0, "end": 3, "role": "subject"}]}'
    _, (note,) = read(save(tmp_path, {"a.jsonl": line}))
    assert "a mark parts a letter from its accent" in note


def test_zips_share_one_limit_on_their_files(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIPPED_FILES", 3)
    for name in "ab":
        pack(tmp_path / f"{name}.zip", {"1.txt": f"One {name}.", "2.txt": f"Two {name}."})
    texts, problems = read(tmp_path)
    assert (len(texts), problems) == (2, ["b.zip: one import takes up to 3 zipped files; split it"])
