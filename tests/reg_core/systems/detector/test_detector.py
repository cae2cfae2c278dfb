import json
from dataclasses import replace
from pathlib import Path

import pytest

from reg_core.errors import InputError
from reg_core.formats import load_texts
from reg_core.systems.detector import Detector, suggest
from tests.reg_core.systems.detector.marked import hills, keys

TRAIN = hills("Arn Bel Cor Dun Esk Fal Gar Hob Ide Jut Kel Lom")
(UNSEEN,) = hills("Morrow")


@pytest.fixture(scope="module")
def model():
    (model := Detector()).fit(TRAIN)
    return model


def test_a_dozen_texts_teach_what_the_rules_do_not_know(model):
    found = suggest(replace(UNSEEN, mentions=()), model)
    assert found == tuple(replace(mention, origin="detector") for mention in UNSEEN.mentions)
    assert keys(suggest(UNSEEN)) != keys(found)


def test_a_saved_model_is_json_and_suggests_the_same(model, tmp_path):
    model.save(tmp_path)
    assert [json.loads(path.read_bytes())["version"] for path in tmp_path.iterdir()] == [1]
    assert suggest(UNSEEN, Detector.load(tmp_path)) == suggest(UNSEEN, model)


def test_a_model_of_the_first_release_still_works():
    assert keys(suggest(UNSEEN, Detector.load(Path(__file__).parent / "frozen"))) == keys(UNSEEN.mentions)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "holds no detector"),
        ("{", "damaged"),
        ('{"version": 1, "heads": [], "weights": {"a": [1]}, "transitions": []}', "damaged"),
        ('{"version": 2}', "newer release"),
    ],
)
def test_a_folder_that_cannot_be_loaded_says_why(tmp_path, content, message):
    if content:
        (tmp_path / "detector.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Detector.load(tmp_path)


def test_training_needs_marks():
    with pytest.raises(InputError, match="have none"):
        Detector().fit([replace(UNSEEN, mentions=())])


def test_progress_rises_to_the_total_and_can_stop_the_training():
    Detector().fit(TRAIN, on_progress=(steps := []).append)
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert steps[-1].done == steps[-1].total

    def stop(progress):
        if progress.done > len(TRAIN) + 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        Detector().fit(TRAIN, on_progress=stop)


def test_real_references_are_found(shared_data):
    def f1(model):
        found = {(text.id, key) for text in dev for key in keys(suggest(text, model))}
        gold = {(text.id, key) for text in dev for key in keys(text.mentions)}
        return 2 * len(found & gold) / (len(found) + len(gold))

    dev = load_texts(shared_data / "grec" / "dev")
    (model := Detector()).fit(load_texts(sorted((shared_data / "grec" / "train").iterdir())[::5]))
    assert 0.85 < f1(None) < f1(model)
