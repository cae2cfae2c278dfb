import json
from dataclasses import replace

import pytest
import torch

from reg_core.errors import InputError
from reg_core.neural import training
from reg_core.neural.neuralreg import NeuralREG
from reg_core.neural.profilereg import ProfileREG
from reg_core.neural.settings import TINY, Settings


class Interrupted(Exception):
    pass


def fitted(examples, dev=(), on_progress=lambda progress: None, kind=ProfileREG, **settings):
    system = kind(**TINY | {"device": "cpu"} | settings)
    system.fit(examples[:32], dev, on_progress)
    return system


def same_weights(one, other):
    return all(map(torch.equal, one.network.parameters(), other.network.parameters()))


def stop_in_second_epoch(progress):
    if progress.metrics.get("epoch") == 2:
        raise Interrupted


def test_the_seed_decides_the_weights(train):
    assert same_weights(fitted(train, seed=3), fitted(train, seed=3))
    assert not same_weights(fitted(train, seed=3), fitted(train, seed=4))


def test_progress_counts_batches_and_reports_each_epoch(train, unseen):
    seen = []
    fitted(train, unseen[:4], seen.append)
    curve = [progress for progress in seen if progress.metrics]
    assert [(each.done, each.total, each.metrics["epoch"]) for each in curve] == [(2, 6, 1), (4, 6, 2), (6, 6, 3)]
    assert curve[-1].metrics.keys() == {"epoch", "loss", "dev_accuracy"}
    assert curve[-1].metrics["loss"] < curve[0].metrics["loss"]


@pytest.mark.parametrize("kind", [ProfileREG, NeuralREG])
def test_a_resumed_run_ends_as_an_unbroken_one(train, unseen, tmp_path, kind):
    whole, resumed = [], []
    unbroken = fitted(train, unseen[:4], whole.append, kind)
    with pytest.raises(Interrupted):
        fitted(train, unseen[:4], stop_in_second_epoch, kind, checkpoint=tmp_path)
    assert same_weights(fitted(train, unseen[:4], resumed.append, kind, checkpoint=tmp_path), unbroken)
    assert resumed == [progress for progress in whole if progress.done]
    assert [path.suffix for path in tmp_path.iterdir()] == [".safetensors"]


def test_a_checkpoint_of_other_data_is_ignored(train, tmp_path):
    changed = [replace(train[0], answer="He"), *train[1:]]
    fitted(train, checkpoint=tmp_path)
    assert same_weights(fitted(changed, checkpoint=tmp_path), fitted(changed))


def test_a_damaged_checkpoint_is_named(train, tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(b"half")
    with pytest.raises(InputError, match="is damaged"):
        fitted(train, checkpoint=tmp_path)


def test_training_stops_early_and_keeps_the_best_epoch():
    network, accuracies, weights = torch.nn.Linear(1, 1), iter([0.2, 0.5, 0.4, 0.3, 0.9]), []

    def dev_accuracy():
        weights.append(network.weight.item())
        return next(accuracies)

    training_set = training.TrainingSet(1, lambda random: [0], lambda batch: network.weight.sum())
    training.train(network, training_set, Settings(patience=2), dev_accuracy, None, lambda progress: None)
    assert len(set(weights)) == 4
    assert network.weight.item() == weights[1]


def test_a_saved_model_is_plain_data_and_predicts_the_same(trained, unseen, tmp_path):
    trained.save(tmp_path)
    slots = [example.slot for example in unseen]
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]
    assert [each.text for each in ProfileREG.load(tmp_path).predict(slots)] == [
        each.text for each in trained.predict(slots)
    ]


def test_a_damaged_or_later_model_is_refused(trained, tmp_path):
    trained.save(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"half")
    with pytest.raises(InputError, match="missing or damaged"):
        ProfileREG.load(tmp_path)
    (tmp_path / "network.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(InputError, match="later release"):
        ProfileREG.load(tmp_path)


@pytest.mark.parametrize("cuda, mps, chosen", [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_an_accelerator_is_used_when_present(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert training.choose_device("auto").type == chosen
    if not cuda:
        with pytest.raises(InputError, match="no cuda device"):
            training.choose_device("cuda")
