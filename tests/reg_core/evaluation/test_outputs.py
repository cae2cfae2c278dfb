import json
from dataclasses import replace
from pathlib import Path

import pytest

from reg_core.errors import InputError
from reg_core.evaluation import Output, load_examples, output_record, read_output_record, score_table
from reg_core.evaluation.outputs import read_output, write_output
from reg_core.systems import Prediction
from tests.support.outputs import parse_output

EXAMPLES = load_examples(Path(__file__).parents[2] / "samples" / "generators" / "texts" / "dev")[:3]
OUTPUT = Output(
    "ours",
    [
        Prediction("Yarrel", "name", {"Yarrel": 1.0}, (("Yarrel", 1.0, 0.0, 0.0),)),
        Prediction("a\nb", "name"),
        Prediction("", "empty"),
    ],
    "gold",
    ["abc"],
    ["Yarrel"],
)


@pytest.mark.parametrize(
    "content",
    ["Yarrel\nIt\n_", "Yarrel\nIt\n\n", "\ufeffYarrel\r\nIt \r\n_\r\n\r\n", "eos Yarrel eos\neos It eos\n_\n"],
)
def test_outputs_as_people_save_them(content):
    parsed = parse_output(content, EXAMPLES, "theirs")
    assert [(each.text, each.type) for each in parsed.predictions] == [
        ("Yarrel", "name"),
        ("It", "pronoun"),
        ("", "empty"),
    ]


@pytest.mark.parametrize("count", [0, 2, 4])
def test_the_wrong_length_is_refused_with_both_counts(count):
    with pytest.raises(InputError, match=f"has {count} lines, but the data has 3 references"):
        parse_output("it\n" * count, EXAMPLES, "theirs")
    with pytest.raises(InputError, match=f"has {count} lines, but the data has 3 references"):
        score_table(EXAMPLES, [Output("theirs", [Prediction("it", "pronoun")] * count)])


def test_details_survive_json():
    assert read_output_record(json.loads(json.dumps(output_record(OUTPUT)))) == OUTPUT


def test_details_are_used_only_while_the_lines_are_unchanged(tmp_path):
    path = tmp_path / "out.txt"
    write_output(OUTPUT, path)
    assert path.read_text() == "Yarrel\na b\n_\n"
    assert read_output(path, EXAMPLES) == OUTPUT
    path.write_text("Yarrel\nIt\n_\n")
    edited = read_output(path, EXAMPLES)
    assert (edited.system, edited.predictions[1].text, edited.trained_on) == ("out", "It", ())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out.tsv", "1\tYarrel, D.C.\n2\tIt\n3\t\n"),
        ("out.txt", "id\tsystem\n2\t_\n0\tYarrel, D.C.\n1\tIt\n"),
        ("out.csv", ',0\n0,"Yarrel, D.C."\n1,It\n2,\n'),
        ("out.csv", '"Yarrel, D.C."\r\nIt\r\n""\r\n'),
        ("out.csv", "Yarrel, D.C.\nIt\n_\n"),
        ("out.csv", "Line;Text;Expression\n2;t;It\n1;t;Yarrel, D.C.\n3;t;_\n"),
        ("out.txt", "Prediction\nYarrel, D.C.\nIt\n\n"),
        ("out.json", '[{"expression": "Yarrel, D.C."}, {"expression": "It"}, {"expression": ""}]'),
        (
            "out.txt",
            '{"line":2,"expression":"It"}\n{"line":1,"expression":"Yarrel, D.C."}\n{"line":3,"expression":"_"}',
        ),
    ],
)
def test_an_output_saved_with_numbers_a_header_or_quotes(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [each.text for each in read_output(tmp_path / name, EXAMPLES).predictions] == ["Yarrel, D.C.", "It", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("prediction\nYarrel\nIt\n", "“prediction”, looks like a header, and without it there are 2 lines for 3"),
        ("a\tYarrel\nb\tIt\nc\t_\n", "the lines have several columns"),
        ("\tYarrel\n2\tIt\n3\t_\n", "number every line from 1"),
        ("101,Yarrel\n102,It\n103,_\n", "number every line from 1"),
    ],
)
def test_an_output_that_would_be_scored_wrongly_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_output(content, EXAMPLES, "theirs")


def test_an_accent_matches_whether_it_is_composed_or_not():
    examples = [replace(EXAMPLES[0], answer="Andr\u00e9")]
    row = score_table(examples, [parse_output("Andre\u0301", examples, "theirs")], "exact").rows[0]
    assert (row["accuracy"].value, row["edit_distance"].value) == (1, 0)


@pytest.mark.parametrize(("line", "note"), [("Yarrel 's", "looks tokenised"), ('"Yarrel\'s"', "quotation marks")])
def test_a_loss_to_spaces_or_quotes_is_named(line, note):
    examples = [replace(EXAMPLES[0], answer="Yarrel's")]
    table = score_table(examples, [parse_output(line, examples, "theirs")], "case")
    assert (table.rows[0]["accuracy"].value, note in table.notes[0]) == (0, True)
