from pathlib import Path

import pytest

from reg_core.corpus import SPLITS
from reg_core.errors import InputError
from reg_core.evaluation import load_examples
from reg_core.evaluation.splits import split_folder, split_rows
from reg_core.formats import load_texts
from reg_core.formats.webnlg import Row

SAMPLES = Path(__file__).parents[2] / "samples" / "generators"
ROWS = [Row((f"e{index % 100}", f"w{index // 200}"), 0, str(index), {}) for index in range(1000)]


def entities(rows):
    return {row.entity for row in rows}


@pytest.mark.parametrize("by", ["entity", "random", "mixed", "text"])
def test_a_split_is_a_seeded_partition_in_the_datas_order(by):
    parts = split_rows(ROWS, by, 1)
    numbers = [[int(row.answer) for row in rows] for rows in parts.values()]
    assert [len(part) for part in numbers] == [800, 100, 100]
    assert sorted(number for part in numbers for number in part) == list(range(1000))
    assert all(part == sorted(part) for part in numbers)
    assert parts == split_rows(ROWS, by, 1) != split_rows(ROWS, by, 2)


def test_an_entity_split_shares_no_entity_and_a_text_split_no_passage():
    assert sum(len(entities(rows)) for rows in split_rows(ROWS, "entity", 1).values()) == 100
    assert sum(len({row.words for row in rows}) for rows in split_rows(ROWS, "text", 1).values()) == 500


def test_half_of_a_mixed_test_set_is_unseen():
    train, dev, test = split_rows(ROWS, "mixed", 1).values()
    seen = entities(train) | entities(dev)
    assert sum(row.entity not in seen for row in test) == sum(row.entity in entities(train) for row in test) == 50


def test_a_seed_means_the_same_draw_in_every_release():
    assert (
        " ".join(sorted(entities(split_rows(ROWS, "entity", 1)["test"]))) == "e16 e22 e24 e38 e60 e63 e66 e74 e84 e97"
    )


@pytest.mark.parametrize("context", ["names", "gold"])
def test_scattered_rows_keep_their_contexts_and_profiles(tmp_path, context):
    def seen_by_systems(folder):
        examples = [example for split in SPLITS for example in load_examples(folder / split, context)]
        return sorted((each.slot.before, each.answer, each.slot.after, each.slot.profile) for each in examples)

    split_folder(SAMPLES / "rows", "random", 1, tmp_path)
    assert seen_by_systems(tmp_path) == seen_by_systems(SAMPLES / "rows")


def test_texts_stay_whole_and_take_their_new_split(tmp_path):
    assert split_folder(SAMPLES / "texts", "text", 1, tmp_path) == {"train": 25, "dev": 5, "test": 5}
    assert [text.split for text in load_texts(tmp_path)] == ["dev", "test", *["train"] * 5]


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="would cut texts apart"):
        split_folder(SAMPLES / "texts", "random", 1, tmp_path)
    with pytest.raises(InputError, match="too little data"):
        split_folder(SAMPLES / "texts" / "test", "text", 1, tmp_path)
    split_folder(SAMPLES / "rows", "entity", 1, tmp_path)
    with pytest.raises(InputError, match="lies in the data"):
        split_folder(tmp_path, "entity", 1, tmp_path)
    with pytest.raises(InputError, match="already holds other data"):
        split_folder(SAMPLES / "texts", "text", 1, tmp_path)
