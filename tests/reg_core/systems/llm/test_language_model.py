import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from reg_core.errors import InputError
from reg_core.evaluation import load_examples, run_model, score_table
from reg_core.systems import create, train_model
from tests.support.chat_server import KEY, chat_server, completion, prefers_pronouns, prompt_of
from tests.support.commands import regweb

TEXTS = Path(__file__).parents[3] / "samples" / "generators" / "texts"
TRAIN, TEST = (load_examples(TEXTS / split, options=True) for split in ("train", "test"))
SLOTS = [example.slot for example in TEST]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_server() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running


def model_on(server, train=(), **settings):
    return train_model("llm", train, settings={"url": server.url, "model": "small", "parallel": 1, **settings})


def test_the_command_sets_one_up_predicts_and_scores_and_keeps_no_key(server, tmp_path):
    model, output = tmp_path / "model", tmp_path / "out.txt"
    regweb("train", "llm", "--out", model, "--set", f"url={server.url}", "--set", "model=small", "--data", TEXTS)
    preview = regweb("predict", model, "--data", TEXTS / "test", "--out", output, "--dry-run")
    assert "10 requests" in preview.stderr and "[GAP]" in preview.stdout and not server.requests
    for _ in range(2):
        regweb("predict", model, "--data", TEXTS / "test", "--out", output)
    assert (len(server.requests), server.keys) == (10, {f"Bearer {KEY}"})
    assert len(server.requests[0]["messages"]) == 9
    scored = json.loads(regweb("score", "--data", TEXTS / "test", "--output", output, "--json").stdout)
    assert "model=small,task=choose,prompt=" in scored["signature"] and "examples=4" in scored["signature"]
    assert scored["pronoun_recall"] == 1
    assert not any(KEY in path.read_text() for path in tmp_path.rglob("*") if path.is_file())


def test_a_run_that_is_killed_half_way_pays_only_for_the_rest(server, tmp_path):
    model, reached, killed = tmp_path / "model", threading.Event(), threading.Event()
    regweb("train", "llm", "--out", model, "--set", f"url={server.url}", "--set=model=small", "--set=parallel=1")

    def hang_on_the_sixth(body):
        if len(server.requests) == 6:
            reached.set()
            killed.wait(60)
        return prefers_pronouns(body)

    server.answer = hang_on_the_sixth
    arguments = ["predict", model, "--data", TEXTS / "test", "--out", tmp_path / "out.txt"]
    with subprocess.Popen([sys.executable, "-m", "regweb", *arguments], env=os.environ) as child:
        assert reached.wait(120)
        child.kill()
    killed.set()
    regweb(*arguments)
    prompts = [prompt_of(body) for body in server.requests]
    assert (len(prompts), len(set(prompts)), prompts[5]) == (11, 10, prompts[6])


def test_probabilities_come_from_the_server_or_from_samples(server):
    (prediction,) = model_on(server).system.predict(SLOTS[1:2])
    assert sorted(prediction.probabilities.values())[-2:] == pytest.approx([0.25, 0.75])
    assert prediction.probabilities[prediction.text] == pytest.approx(0.75)
    server.script = [completion(text) for text in ("A", "B", "B", "B", "Hmm")]
    (prediction,) = model_on(server, samples=5).system.predict(SLOTS[1:2])
    assert prediction.probabilities[prediction.text] == 0.75
    assert [(body["seed"], body["temperature"]) for body in server.requests[1:]] == [(n, 1) for n in range(1, 6)]


def test_a_reply_that_is_no_answer_is_counted_and_never_read_as_an_empty_reference(server):
    server.script = [
        completion("_"),
        completion('"the river"'),
        completion(""),
        completion(None, "content_filter"),
        completion("I cannot help with that."),
        completion("the riv", "length"),
    ]
    examples = [replace(example, answer="", type="empty") for example in TEST[:6]]
    output = run_model(model_on(server, task="write"), examples)
    assert [each.text for each in output.predictions] == ["", "the river", *["<no answer>"] * 4]
    table = score_table(examples, [output])
    assert (table.rows[0]["accuracy"].value, table.rows[0]["type_accuracy"].value) == pytest.approx((1 / 6, 1 / 6))
    assert table.rows[0]["task"] == "generated"
    assert table.notes[0].startswith("llm gave no answer for 4 of 6 references, which count as wrong (blank: 1;")


def test_the_prompt_depends_on_the_seed_and_not_on_the_files_order_or_on_its_own_answer(server):
    def prompts(slots, **settings):
        return [request.messages for request in model_on(server, **settings).system.requests(slots)]

    reordered = [replace(slot, options=slot.options[::-1]) for slot in SLOTS]
    assert prompts(SLOTS) == prompts(reordered) != prompts(SLOTS, seed=2)
    one_text = [example for example in TRAIN if example.slot.text_id == TRAIN[0].slot.text_id]
    assert [len(messages) for messages in prompts([TRAIN[0].slot, SLOTS[0]], train=one_text, examples=2)] == [1, 5]


def test_only_the_examples_count_as_training_and_they_change_the_signature(server):
    model = model_on(server, TRAIN, examples=1)
    assert len(model.info.texts) == 1
    others = [model_on(server, TRAIN[-1:], examples=1), model_on(server, prompt="{before} {options}"), model_on(server)]
    assert len({each.system.signature() for each in (model, *others)}) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key": KEY}, "read from OPENAI_API_KEY"),
        ({"prompt": "{before} {answer} {options}"}, "{answer}, which stands for nothing"),
        ({"prompt": "{before}"}, "must have {options}"),
        ({"task": "write", "prompt": "{before} {options}"}, "cannot have {options}"),
        ({"samples": 3, "temperature": 0}, "every sample is the same"),
        ({"parallel": 0}, "from 1 to 64"),
    ],
)
def test_settings_that_cannot_work_are_refused(server, settings, message):
    with pytest.raises(InputError, match=message):
        create("llm", url=server.url, model="small", **settings)
