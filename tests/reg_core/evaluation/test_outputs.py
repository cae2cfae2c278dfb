import json
from pathlib import Path

import pytest

from reg_core.errors import InputError
from reg_core.evaluation import Output, load_examples, output_record, parse_output, read_output_record, score_table
from reg_core.evaluation.outputs import read_output, write_output
from reg_core.systems import Prediction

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
