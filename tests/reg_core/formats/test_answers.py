import random

import pytest

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.answers import read_label_file, read_preference_file, read_rating_file
from reg_core.formats.labels import spelled_alike


def table(*ratings):
    rows = (f'p{number},t,a,"{rating}"' for number, rating in enumerate(ratings))
    return "\n".join(["participant,text,system,q", *rows]).encode()


def ratings(*given, **options):
    return list(read_rating_file(table(*given), ["q"], **options).frame["q"])


@pytest.mark.parametrize("scale", [(1, 5), (1, 7), (1, 9), (0, 10), (-3, 3), (0, 100), (-50, 50), (-100, 100)])
def test_codes_for_a_missing_answer_are_refused_and_real_answers_are_not(scale):
    chance = random.Random(1)
    for _ in range(10):
        given = [str(chance.randint(*scale)) for _ in range(60)]
        assert ratings(*given) == given
        for code in [
            "999",
            "-999",
            *(["-99", "-9"] if scale[0] >= 0 else []),
            *(["99", "77"] if scale[1] < 11 else []),
        ]:
            with pytest.raises(InputError, match=f"row 62: '{code}' lies far .* --missing"):
                ratings(*given, code)
            assert ratings(*given, code, missing=[code]) == [*given, code]


def test_a_scale_may_have_no_zero():
    assert ratings(-2, -1, 1, 2) == ["-2", "-1", "1", "2"]
    with pytest.raises(InputError, match="'-1' lies far"):
        ratings(-1, 1, 2, 5)


def test_the_range_of_the_scale_settles_what_is_an_answer():
    assert ratings(1, 2, 99, scale_points="0..100") == ["1", "2", "99"]
    with pytest.raises(InputError, match="row 4: '0' is outside the scale, 1 to 7"):
        ratings(1, 2, 0, scale_points="1-7")


def test_a_number_may_come_with_words():
    given = ["5 - Very good", "1=poor", "Very good (5)", "3 (neutral)", "0: Bad", "4. Gut", "2 stars", "\u22121"]
    assert ratings(*given) == ["5", "1", "5", "3", "0", "4", "2", "-1"]
    assert ratings("1", "9 - No answer", missing=["9"]) == ["1", "9"]
    with pytest.raises(InputError, match="'3 or 4' is none"):
        ratings("1", "3 or 4")


def test_words_need_their_order():
    with pytest.raises(InputError, match=r"give their order .* --scale-points.* This file has: Good \| poor"):
        ratings("Good", "poor")
    assert ratings("Good", "poor", "", scale_points="Poor | Fair, mostly | good") == ["3", "1", ""]
    with pytest.raises(InputError, match="row 3: 'Great' is none of the scale's points"):
        ratings("Good", "Great", scale_points="Poor, Good")


def test_labels_that_are_ranks_are_read_like_ratings():
    source = b"item,rater,label\n1,a,2 - Fair\n1,b,1\n2,a,-99"
    assert list(read_label_file(source).frame["label"]) == ["2 - Fair", "1", "-99"]
    assert list(read_label_file(source, level="ordinal", missing=["-99"]).frame["label"]) == ["2", "1", "-99"]
    with pytest.raises(InputError, match="'-99' lies far"):
        read_label_file(source, level="interval")


def test_each_question_of_a_jspsych_survey_is_a_scale():
    rows = ["participant,trial_type,text,system,response", 'p,survey-text,,,"{""age"":""30""}"']
    rows += ['p,survey-likert,1,a,"{""clear"":0,""fluent"":3}"', 'p,survey-likert,1,b,"{""clear"":"""",""fluent"":1}"']
    answers = read_rating_file("\n".join(rows).encode(), ["response"])
    assert answers.frame[list(answers.scales)].to_dict("list") == {"clear": ["0", ""], "fluent": ["3", "1"]}


@pytest.mark.parametrize(
    ("header", "layout"),
    [("participant,q,t2_a", "a row for each participant"), ("participant,text,q,b", "a column for each system")],
)
def test_a_wide_layout_is_named_beside_the_one_that_is_read(header, layout):
    with pytest.raises(InputError, match=f"{layout}.*participant,text,system"):
        read_rating_file(f"{header}\n1,2,3".encode(), ["q"])


def test_participants_are_left_out_only_where_no_column_may_hold_them():
    assert "participant" not in read_rating_file(b"text,system,q,other\n1,a,1,2\n1,b,2,2", ["q"]).frame
    for source in (b"WorkerId,text,system,q\nx,1,a,1", b"who,text,system,q\nx,1,a,1\ny,1,a,2"):
        with pytest.raises(InputError, match="Name the column of participants"):
            read_rating_file(source, ["q"])
        assert "participant" not in read_rating_file(source, ["q"], participant="").frame


def test_a_rated_system_spelled_in_two_ways_is_one_unless_someone_rated_both():
    source = b"participant,text,system,q\np,1,Base.,1\np,2,base,1\np,3,base,1\np,1,A,1\np,1,a,2"
    frame, notes, _ = read_rating_file(source, ["q"])
    assert list(frame["system"]) == ["base", "base", "base", "A", "a"]
    assert notes == ["These spellings were read as one system: base / Base.."]


def test_halfway_between_two_systems_is_a_tie():
    assert list(read_preference_file(b"left,right,winner\nx,y,1.5\n1.5,2.0,1.5").frame["winner"]) == ["tie", "1.5"]


def test_each_scale_counts_towards_the_limit_on_answers(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ANSWERS_PER_FILE", 3)
    source = b"participant,text,system,q,r\np,1,a,1,1\np,2,a,1,1"
    assert len(read_rating_file(source, ["q"]).frame) == 2
    with pytest.raises(InputError, match="row 3: the table has more than 3 answers"):
        read_rating_file(source, ["q", "r"])


def test_labels_spelled_alike():
    labels = [
        "GPT-4",
        "gpt 4",
        "gpt 4",
        "base",
        "base+",
        "'base'",
        "v1.5",
        "v15",
        "-1",
        "1",
        "?",
        "!",
        "no_bias",
        "No bias.",
    ]
    assert spelled_alike(labels) == [["gpt 4", "GPT-4"], ["base", "'base'"], ["no_bias", "No bias."]]
