import math

import krippendorff
import numpy as np
import pandas as pd
import pytest

from reg_core.errors import InputError
from reg_core.stats import choice_distribution, choice_report

TYPES = {"ada": "name", "she": "pronoun", "who": "pronoun", "the poet": "common", "": "empty", "_": "empty"}
SLOTS = [
    ("t1", 1, "subject", "Ada", ["Ada", "Ada", "Ada"]),
    ("t1", 2, "subject", "She", ["she", "She", "who"]),
    ("t1", 10, "subject", "", ["_", "she", "Ada"]),
    ("t2", 1, "object", "Ada", ["the poet", "the poet", "the poet", "Ada"]),
    ("t2", 2, "object", "Ada", ["Ada"]),
]


@pytest.fixture(scope="module")
def frame():
    return pd.DataFrame(
        {
            "text": text,
            "slot": slot,
            "participant": participant,
            "answer": answer,
            "type": TYPES[answer.lower()],
            "original": original,
            "original_type": TYPES[original.lower()],
            "role": role,
        }
        for text, slot, role, original, answers in SLOTS
        for participant, answer in enumerate(answers)
    )


@pytest.fixture(scope="module")
def report(frame):
    return choice_report(frame)


def values(row, *keys):
    return pytest.approx([row[key].value for key in keys])


def test_table_1_for_unequal_numbers_of_participants(report):
    table = report.table("among-participants")
    row = table.rows[0]
    assert (row["texts"], row["slots"], row["slots_per_text"]) == (2, 4, 2)
    assert values(row, "all_different", "all_same", "same_pronoun", "same_empty") == [0.25, 0.25, 0.75, 0.75]
    assert row["pairwise"].value == pytest.approx((1 + 1 / 3 + 0 + 1 / 2) / 4)
    assert [row["group"] for row in table.rows] == ["All", "Role: subject", "Role: object"]
    assert "Left out: 1 slot with only one answer." in table.notes


def test_table_2_averages_over_slots(report):
    row = report.table("with-corpus").rows[0]
    expected = [(1 + 2 / 3 + 1 / 3 + 1 / 4 + 1) / 5, (1 + 1 + 1 / 3 + 1 / 4 + 1) / 5, (4 + 2 / 3) / 5, (4 + 1 / 3) / 5]
    assert values(row, "as_original", "type_as_original", "pronoun_as_original", "empty_as_original") == expected


@pytest.mark.parametrize(
    ("key", "label"),
    [("expression", str), ("type", TYPES.get), ("pronoun", lambda answer: TYPES[answer] == "pronoun")],
)
def test_alphas_agree_with_the_krippendorff_package(report, frame, key, label):
    counts = pd.crosstab([frame["text"], frame["slot"]], frame["answer"].str.lower().map(label)).to_numpy()
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert report.table("choice-alpha").rows[0][key].value == pytest.approx(expected)


def test_the_most_varied_slots_come_first(report):
    first = report.table("slot-entropy").rows[0]
    assert (first["text"], first["slot"], first["original"]) == ("t1", "10", "_")
    assert first["entropy"] == pytest.approx(math.log2(3))


def test_the_distribution_at_each_slot(frame):
    options = choice_distribution(frame.sample(frac=1, random_state=1))
    assert options["slot"].tolist() == [1, 2, 2, 10, 10, 10, 1, 1, 2]
    last_text = options[options["text"] == "t2"][["answer", "count", "share", "is_original"]]
    assert last_text.to_numpy().tolist() == [["the poet", 3, 0.75, False], ["Ada", 1, 0.25, True], ["Ada", 1, 1, True]]


def test_types_come_from_the_words_where_none_is_given(report, frame):
    assert (
        choice_report(frame.drop(columns="original_type").assign(type=frame["type"].where(frame.index > 7))) == report
    )


def test_a_missing_answer_is_not_the_empty_expression(frame):
    unanswered = frame.assign(answer=frame["answer"].mask(frame["participant"] == 0, np.nan))
    assert choice_distribution(unanswered)["count"].sum() == len(frame) - len(SLOTS)


def test_no_answers_give_tables_that_say_so():
    assert choice_report(pd.DataFrame()).table("with-corpus").rows[0]["as_original"].reason == "no answers"
    assert choice_distribution(pd.DataFrame()).empty


def test_a_second_answer_to_a_slot_is_refused(frame):
    with pytest.raises(InputError, match="participant 0 answered slot 1 of text t1 twice"):
        choice_report(pd.concat([frame, frame[:1]]))
