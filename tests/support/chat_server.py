"""A stand-in for a chat server on the loopback interface, with the errors that real ones document."""

import json
import math
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-0123456789"


def completion(content, ending="stop", odds=None, **extra):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": ending}
    if odds:
        rivals = [{"token": token, "logprob": math.log(share)} for token, share in odds.items()]
        choice["logprobs"] = {"content": [{"token": content, "logprob": 0, "top_logprobs": rivals}]}
    return 200, {"choices": [choice], **extra}, {}


def error(status, message="No.", headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def prompt_of(body):
    return body["messages"][-1]["content"]


def letter_of(body, *wanted):
    """The letter of the first of these options that the prompt offers, or A."""
    offered = {words.lower(): letter for letter, words in re.findall(r"(?m)^([A-Z])\. (.*)$", prompt_of(body))}
    return next((offered[each] for each in wanted if each in offered), "A")


def prefers_pronouns(body):
    letter = letter_of(body, "it", "its", "she", "her", "he", "his", "him")
    other = "A" if letter == "B" else "B"
    return completion(letter, odds={letter: 0.6, f" {other}": 0.2, "The": 0.2} if body.get("logprobs") else None)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.keys.add(self.headers["Authorization"])
            server.headers.update(f"{name.lower()}: {value}" for name, value in self.headers.items())
            scripted = server.script.pop(0) if server.script else None
        status, reply, headers = scripted or server.answer(body)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server():
    """`script` holds the next replies, where None leaves one to `answer`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.script, server.keys, server.lock = [], [], set(), threading.Lock()
        server.headers, server.answer = set(), prefers_pronouns
        server.handle_error = lambda *arguments: None  # a killed client leaves a broken pipe
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def offered_server(settings):
    """One that the operator offers in the app, as "local"."""
    with chat_server() as server:
        settings.LLM_SERVERS = {"local": {"url": server.url, "key": KEY, "models": [], "parallel": 4}}
        yield server
