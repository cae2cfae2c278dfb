"""Sending requests to one server, a few at a time, and only those that have no usable reply yet."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from reg_core.chat.failures import BadSetting, Refusal, TooLong
from reg_core.chat.replies import CUT_OFF, Reply, ReplyCache, Request, UnusableReplies
from reg_core.chat.servers import Server
from reg_core.errors import InputError
from reg_core.wording import count

if TYPE_CHECKING:
    from httpx2 import Client

_TIMEOUT = 300  # seconds for one reply; a laptop may be slow
_PATIENCE = 900  # seconds that one request may wait for a busy server
_GRACE = 2  # seconds that a run which is ending waits for the replies under way
_TRIES = 3  # after a failure other than being busy
_FAILURES_IN_A_ROW = 3  # so many show that the fault is the server's or a setting's, and no one prompt's
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60
_TOP_LOGPROBS = 20  # the most that every server gives
_SMALLEST_CONTEXT = 1_000  # tokens
_ALWAYS_FITS = 3_000  # bytes of a prompt
_LONGEST_TOKEN = 16  # bytes, on average over a passage in any script


class _Abandoned(Exception):
    """The run ended while this request was waiting for another try."""


class Chat:
    """One run's requests. A stored reply that is no answer is asked for again, once in each run.

    `on_progress` gets the replies so far and their total, at least once a second. It may raise to stop.
    """

    def __init__(
        self,
        server: Server,
        cache: ReplyCache,
        parallel: int = 4,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self.server, self.cache, self.parallel, self.on_progress = server, cache, parallel, on_progress
        self.unusable = UnusableReplies()
        self._received: set[str] = set()
        self._has_answer = False
        self._is_held_up = False
        self._length_parameter = "max_tokens"
        self._refused_parameters: set[str] = set()
        self._size_that_fits = _ALWAYS_FITS

    @property
    def status(self) -> str:
        """For someone who watches a run."""
        unusable = f" {self.unusable.summary}" if self.unusable else ""
        waiting = f" Waiting for {self.server}, which is busy or has a rate limit." if self._is_held_up else ""
        return f"{count(len(self._received), 'request')} answered so far.{unusable}{waiting}"

    def unanswered(self, requests: Sequence[Request]) -> list[tuple[Request, Reply | None]]:
        """Those that would be sent, each with the unusable reply that it got before, if any."""
        distinct = {request.key(self.server.url): request for request in requests}
        stored = self.cache.find(distinct)
        return [(each, stored.get(key)) for key, each in distinct.items() if self._is_due(key, each, stored.get(key))]

    def count_new(self, requests: Sequence[Request]) -> int:
        return len(self.unanswered(requests))

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply for each request, in order."""
        keys = [request.key(self.server.url) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        replies = self.cache.find(distinct)
        self._has_answer |= any(not distinct[key].failure_of(reply) for key, reply in replies.items())
        due = {key: request for key, request in distinct.items() if self._is_due(key, request, replies.get(key))}
        # An error counts as no answer only once the same prompt has met one in two runs.
        had_error = {key for key, reply in replies.items() if reply.is_error}
        if due:
            self._fetch(due, replies, had_error, len(distinct))
        errors = [key for key in due if replies[key].is_error and not (key in had_error and self._has_answer)]
        if errors:
            raise InputError(f"{replies[errors[0]].text}. Run this again to repeat {count(len(errors), 'request')}")
        return [replies[key] for key in keys]

    def _is_due(self, key: str, request: Request, stored: Reply | None) -> bool:
        return stored is None or (key not in self._received and bool(request.failure_of(stored)))

    def _fetch(self, due: Mapping[str, Request], replies: dict[str, Reply], had_error: set[str], total: int) -> None:
        from httpx2 import Client

        waiting, ended = iter(due.items()), threading.Event()
        sent: dict[Future[Reply], str] = {}
        done, errors_in_a_row = total - len(due), 0
        with Client(base_url=self.server.url, headers=self.server.headers, timeout=_TIMEOUT) as client:
            try:
                while True:
                    self.on_progress(done, total)
                    # The first goes alone, so that a wrong key or setting costs one request.
                    room = (self.parallel if self._received else 1) - len(sent)
                    for key, request in islice(waiting, room):
                        sent[_in_thread(self._send, client, request, ended)] = key
                    if not sent:
                        return
                    for future in wait(sent, timeout=1, return_when=FIRST_COMPLETED).done:
                        key = sent.pop(future)
                        reply = replies[key] = future.result()
                        self._keep(key, due[key], reply)
                        self._require_room_to_answer(due[key], reply)
                        done += 1
                        errors_in_a_row = errors_in_a_row + (key not in had_error) if reply.is_error else 0
                        if errors_in_a_row == _FAILURES_IN_A_ROW:
                            raise InputError(reply.text)
            finally:
                ended.set()
                for future in wait(sent, timeout=_GRACE).done:  # these are paid for already
                    if future.exception() is None:
                        self._keep(sent[future], due[sent[future]], future.result())

    def _keep(self, key: str, request: Request, reply: Reply) -> None:
        self.cache.keep(key, reply)
        self._received.add(key)
        self._is_held_up = False
        if cause := request.failure_of(reply):
            self.unusable.add(cause, reply)
        else:
            self._has_answer = True

    def _require_room_to_answer(self, request: Request, reply: Reply) -> None:
        """Reasoning without tags looks like any other text, so that takes several replies to tell."""
        if self._has_answer or request.failure_of(reply) != CUT_OFF:
            return
        if not reply.answer or self.unusable.causes[CUT_OFF] >= _FAILURES_IN_A_ROW:
            raise BadSetting(
                f"{request.model} used up its {request.max_tokens} tokens before it gave an answer, "
                "as a reasoning model does; raise max_tokens"
            )

    def _send(self, client: "Client", request: Request, ended: threading.Event) -> Reply:
        """Ollama shortens a long prompt in silence, so the count of the tokens that it read is checked."""
        reply, tokens_read = self._complete(client, request, ended)
        if _SMALLEST_CONTEXT <= tokens_read < request.word_count:
            raise TooLong(request)
        is_counted = tokens_read >= replace(request, messages=request.messages[-1:]).word_count
        if is_counted and len(request.messages) > 2 and request.size > self._size_that_fits:
            # It drops the oldest messages first. If leaving out the first example saves too little, it never read that.
            without_first = replace(request, messages=request.messages[2:], max_tokens=1)
            saved = tokens_read - self._complete(client, without_first, ended)[1]
            if saved * _LONGEST_TOKEN < request.size - without_first.size:
                raise TooLong(request)
            self._size_that_fits = max(self._size_that_fits, request.size)
        return reply

    def _complete(self, client: "Client", request: Request, ended: threading.Event) -> tuple[Reply, int]:
        """The reply, and the number of the prompt's tokens that the server read, or 0 if it does not say."""
        from httpx2 import HTTPError, InvalidURL

        failures, waited, pause = 0, 0.0, _FIRST_WAIT
        while True:
            body, asked = self._body(request), None
            try:
                response = client.post("chat/completions", json=body)
            except (HTTPError, InvalidURL):
                if (failures := failures + 1) == _TRIES:
                    raise InputError(f"{self.server} cannot be reached, or gave no reply in time") from None
            else:
                if not (refusal := Refusal.read(response.status_code, response.text, response.headers)):
                    return self._read(response)
                if refusal.is_filtered:
                    return Reply("", "content_filter"), 0
                if self._adapt(body, refusal):
                    continue
                asked = refusal.asked_wait()
                if refusal.is_busy:
                    self._is_held_up = True
                    gives_up = waited + (asked or pause) > _PATIENCE
                else:
                    gives_up = not refusal.may_pass or (failures := failures + 1) == _TRIES
                if gives_up:
                    if error := refusal.fatal_error(request, self.server):
                        raise error
                    return Reply(refusal.describe(self.server), "error"), 0
            seconds = min(asked, _PATIENCE) if asked and asked > 0 else pause
            if ended.wait(seconds):
                raise _Abandoned
            waited, pause = waited + max(seconds, _FIRST_WAIT), min(2 * pause, _LONGEST_WAIT)

    def _body(self, request: Request) -> dict[str, Any]:
        body = {key: getattr(request, key) for key in ("model", "messages", "temperature")}
        if "seed" not in self._refused_parameters:
            body["seed"] = request.seed
        if request.logprobs and "logprobs" not in self._refused_parameters:
            body |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        return body | {self._length_parameter: request.max_tokens}

    def _adapt(self, body: Mapping[str, Any], refusal: Refusal) -> bool:
        """Drop or rename a parameter that the server refused, if the question stays the same. True if it did."""
        if refused := {name for name in ("seed", "logprobs") if name in body and refusal.objects_to(name)}:
            self._refused_parameters |= refused
            return True
        if "max_tokens" in body and refusal.objects_to("max_tokens") and "unsupported" in refusal.kind:
            self._length_parameter = "max_completion_tokens"
            return True
        return False

    def _read(self, response: Any) -> tuple[Reply, int]:
        try:
            completion = response.json()
            return Reply.from_completion(completion), int((completion.get("usage") or {}).get("prompt_tokens") or 0)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise InputError(f"{self.server} sent no chat completion; its address should end in /v1") from None


def _in_thread(send: Callable[..., Reply], *arguments: Any) -> Future[Reply]:
    """A pool would wait for its threads, so a server that hangs would hold up a Stop, and even the process's exit."""
    future: Future[Reply] = Future()

    def run() -> None:
        try:
            future.set_result(send(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
