from dataclasses import fields
from pathlib import Path

import pytest

from reg_core.errors import InputError
from reg_core.neural.settings import ProfileSettings


@pytest.mark.parametrize(
    "values, message",
    [
        ({"epoch": 3}, "'epoch' is no setting"),
        ({"epochs": 0}, "epochs must be a whole number from 1"),
        ({"seed": -1}, "seed must be a whole number from 0"),
        ({"batch_size": 1.5}, "batch_size must be a whole number"),
        ({"dropout": 1}, "dropout must be at least 0 and below 1"),
        ({"learning_rate": float("nan")}, "learning_rate must be a number above 0"),
        ({"decay": "no"}, "decay must be true or false"),
        ({"device": "tpu"}, "'tpu' is no device"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        ProfileSettings.of(values)


def test_paths_and_missing_values_are_taken_as_callers_give_them():
    assert ProfileSettings.of({"embeddings": Path("glove.txt"), "epochs": None}) == ProfileSettings(
        embeddings="glove.txt"
    )


def test_every_setting_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "profilereg.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(ProfileSettings) if f"`{field.name}`" not in page] == []
