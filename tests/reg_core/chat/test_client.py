import threading
import time
import traceback
from contextlib import nullcontext
from functools import partial

import pytest

from reg_core.chat import Chat, FileCache, Request, Server, client
from reg_core.chat.failures import TooLong
from reg_core.chat.questions import choice_failure
from reg_core.errors import InputError
from tests.support.chat_server import KEY, chat_server, completion, error, prompt_of

SOON = {"retry-after-ms": "1"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    with chat_server() as running:
        running.answer = lambda body: completion(prompt_of(body).upper())
        yield running


def asking(*prompts, **options):
    return [Request("small", [{"role": "user", "content": each}], about="the text 7", **options) for each in prompts]


def chat_with(server, cache=None, **options):
    return Chat(Server(server.url, KEY), cache or FileCache(), **options)


@pytest.mark.parametrize(
    ("reply", "message", "tries"),
    [
        (error(401, f"Incorrect API key provided: {KEY}", code="invalid_api_key"), "did not accept the key", 1),
        (error(429, type="insufficient_quota", code="insufficient_quota"), "quota or credit .* is spent", 1),
        (error(400, code="context_length_exceeded"), "the text 7 .* is too long for small", 1),
        (error(400, type="exceed_context_size_error", code=400), "is too long", 1),
        (error(400, "This model's maximum context length is 2048 tokens; lower max_tokens."), "is too long", 1),
        (completion("A", usage={"prompt_tokens": 1024}), "is too long", 1),
        (error(400, param="temperature"), "does not take a temperature of 0; set it to 1", 1),
        (error(404, "model 'small' not found"), "has no model “small”", 1),
        (error(422, f"Unknown field, Bearer {KEY}"), "error 422: Unknown field, Bearer …", 3),
        (error(500), "error 500", 9),
        ((200, error(402, code=402)[1], {}), "quota or credit", 1),
        ((307, b"", {"Location": "/v2/chat/completions"}), "redirects", 1),
        (completion("<think>Let me see", "length"), "raise max_tokens", 1),
        (error(429, headers={"Retry-After": "86400"}), "rate limit is too low", 1),
        ((200, b"<html>", {}), "sent no chat completion", 1),
        (completion(None, "length"), "before it gave an answer.*raise max_tokens", 1),
    ],
)
def test_each_failure_has_its_own_message_and_never_shows_the_key(server, reply, message, tries):
    server.answer = lambda body: reply
    with pytest.raises(InputError, match=message) as raised:
        chat_with(server).ask(asking("word " * 2000, "b", "c"))
    assert len(server.requests) == tries
    assert KEY not in "".join(traceback.format_exception(raised.value)) + repr(Server(server.url, KEY))


def test_a_server_that_is_gone_is_named(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=f"the server at {server.url} cannot be reached"):
        chat_with(server).ask(asking("a"))


def test_rate_limits_and_a_loading_model_are_waited_out(server):
    past = {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}
    server.script = [*[error(429, headers=SOON)] * 5, error(429, headers=past), error(503, code=503), error(408)]
    assert [reply.text for reply in chat_with(server).ask(asking("a", "b"))] == ["A", "B"]


def test_whoever_watches_is_told_of_a_wait(server):
    server.script = [None, error(429, headers={"Retry-After": "600"})]
    chat = chat_with(server)

    def stop_once_it_waits(done, total):
        if "Waiting" in chat.status:
            raise InputError(chat.status)

    chat.on_progress = stop_once_it_waits
    with pytest.raises(InputError, match=r"^1 request answered so far\. Waiting for the server at"):
        chat.ask(asking("a", "b"))


def test_it_asks_again_in_the_servers_own_dialect(server):
    server.script = [error(400, param="logprobs"), error(400, param="max_tokens", code="unsupported_parameter")]
    server.script.append((400, [error(400, 'Invalid JSON payload received. Unknown name "seed"')[1]], {}))
    chat_with(server).ask(asking("a", "b", logprobs=True))
    assert len(server.requests) == 5
    assert set(server.requests[-1]) == {"model", "messages", "temperature", "max_completion_tokens"}


def test_no_more_than_the_limit_are_sent_at_once(server):
    active, counts = set(), []

    def slowly(body):
        active.add(threading.get_ident())
        counts.append(len(active))
        time.sleep(0.03)
        active.remove(threading.get_ident())
        return completion("A")

    server.answer = slowly
    chat_with(server, parallel=3).ask(asking(*"abcdefghijkl"))
    assert 1 < max(counts) <= 3


def test_a_stop_keeps_what_was_under_way_and_a_torn_line_costs_one_reply(server, tmp_path):
    def stop_half_way(done, total):
        if done >= 5:
            raise KeyboardInterrupt

    requests, path = asking(*"abcdefghijklaa"), tmp_path / "replies.txt"
    with pytest.raises(KeyboardInterrupt):
        chat_with(server, FileCache(path), on_progress=stop_half_way).ask(requests)
    assert chat_with(server, FileCache(path)).count_new(requests) == 12 - len(server.requests) > 0
    path.write_bytes(path.read_bytes()[:-5])
    for _ in range(2):
        assert "".join(each.text for each in chat_with(server, FileCache(path)).ask(requests)) == "ABCDEFGHIJKLAA"
        assert len(server.requests) == 13


@pytest.mark.parametrize(
    "filtered",
    [error(400, code="content_filter"), error(403, "Your input was flagged", code=403, metadata={"reasons": ["x"]})],
)
def test_a_filtered_prompt_costs_only_its_own_answer(server, filtered):
    server.script = [filtered]
    replies = chat_with(server).ask(asking("a", "b"))
    assert [reply.failure for reply in replies] == ["refused or withheld", ""]


@pytest.mark.parametrize("failing", [(200, error(502, code=502)[1], {}), completion("A", "error"), error(500)])
@pytest.mark.parametrize("prompt", "abc")
def test_an_error_is_never_an_answer_and_never_holds_up_the_other_prompts(server, failing, prompt):
    server.script = [failing]
    assert chat_with(server).ask(asking("z"))[0].text == "Z"
    cache, requests = FileCache(), asking(*"abc")
    server.answer = lambda body: failing if prompt_of(body) == prompt else completion("fine")
    with pytest.raises(InputError, match="Run this again to repeat 1 request"):
        chat_with(server, cache).ask(requests)
    assert [each.failure for each in chat_with(server, cache).ask(requests)].count("server error") == 1
    server.answer = lambda body: completion("mended")
    assert sorted(each.text for each in chat_with(server, cache).ask(requests)) == ["fine", "fine", "mended"]


def test_an_unusable_reply_is_shown_and_asked_again_once_a_run(server, tmp_path):
    path, requests = tmp_path / "replies.txt", asking(*"abc", failure_of=lambda reply: "odd" * (len(reply.text) != 1))
    server.script = [completion(""), completion("Hello there")]
    chat = chat_with(server, FileCache(path), parallel=1)
    assert chat.ask(requests) == chat.ask(requests) and len(server.requests) == 3
    assert chat.unusable.notes()[1:] == ["A reply (odd): “Hello there”"] and len(chat.unusable) == 2
    assert [each.text for each in chat_with(server, FileCache(path)).ask(requests)] == ["A", "B", "C"]
    assert (len(server.requests), chat_with(server, FileCache(path)).count_new(requests)) == (5, 0)


def test_reasoning_without_tags_that_is_cut_off_stops_the_run_early(server):
    server.answer = lambda body: completion("Okay, the user wants", "length")
    with pytest.raises(InputError, match="raise max_tokens"):
        chat_with(server, parallel=1).ask(asking(*"abcdefgh", failure_of=partial(choice_failure, "AB", ())))
    assert len(server.requests) == 3


def test_a_stop_does_not_wait_for_a_server_that_hangs(server, monkeypatch):
    monkeypatch.setattr(client, "_GRACE", 0.01)
    released, answered = threading.Event(), []

    def hang(body):
        answered.append(released.wait(30))
        return completion("A")

    def stop(done, total):
        if server.requests:
            raise KeyboardInterrupt

    server.answer = hang
    with pytest.raises(KeyboardInterrupt):
        chat_with(server, on_progress=stop).ask(asking("a"))
    assert not answered
    released.set()


@pytest.mark.parametrize(("context", "fits"), [(4000, True), (2900, False), (1500, False), (600, False)])
def test_examples_that_the_server_drops_are_noticed(server, context, fits):
    def as_ollama(body):
        sizes = [len(message["content"].split()) * 3 // 2 for message in body["messages"]]
        while sum(sizes) > context:
            del sizes[0]
        return completion("A", usage={"prompt_tokens": sum(sizes)})

    server.answer, cache = as_ollama, FileCache()
    example = [{"role": "user", "content": "word " * 399}, {"role": "assistant", "content": "A"}]
    requests = [Request("small", [*example * 4, {"role": "user", "content": f"{each} " * 399}]) for each in "abc"]
    with nullcontext() if fits else pytest.raises(TooLong):
        chat_with(server, cache).ask(requests)
    assert (chat_with(server, cache).count_new(requests), len(server.requests) <= 4) == (0 if fits else 3, True)
