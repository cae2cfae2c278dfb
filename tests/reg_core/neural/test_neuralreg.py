import pytest

from reg_core.neural.neuralreg import NeuralREG
from reg_core.neural.settings import TINY


@pytest.fixture(scope="module")
def system(train):
    system = NeuralREG(**TINY | {"epochs": 12, "hidden_size": 32})
    system.fit(list(train[:16]) * 10, [])
    return system


def test_it_learns_the_expressions_of_seen_entities(system, train):
    assert [each.text for each in system.predict([each.slot for each in train[:16]])] == [
        each.answer for each in train[:16]
    ]


def test_it_chooses_among_options_for_an_unseen_entity(system, unseen_with_options):
    slots = [example.slot for example in unseen_with_options[:4]]
    together = system.predict(slots)
    assert together[2].type == "empty"
    for slot, prediction in zip(slots, together, strict=True):
        assert sum(prediction.probabilities.values()) == pytest.approx(1)
        assert system.predict([slot])[0].probabilities == pytest.approx(prediction.probabilities, abs=1e-4)


def test_it_predicts_the_same_after_saving(system, train, tmp_path):
    system.save(tmp_path)
    slots = [example.slot for example in train[:24]]
    assert NeuralREG.load(tmp_path).predict(slots) == system.predict(slots)
