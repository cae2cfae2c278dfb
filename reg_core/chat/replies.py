"""What is asked, what comes back, and keeping it so that nothing is paid for twice."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import Any, Protocol, Self

from reg_core.errors import InputError
from reg_core.wording import count

CUT_OFF = "cut off"
_TOKENS_KEPT = 8  # with their alternatives; an option's letter comes early or not at all
_SAMPLES, _SAMPLE_LENGTH = 3, 200


@dataclass(frozen=True)
class Request:
    model: str
    messages: Sequence[Mapping[str, str]]
    temperature: float = 0
    seed: int = 1
    max_tokens: int = 16
    logprobs: bool = False
    about: str = ""  # how a message names it, such as "the text “Ghana”"; it is never sent
    # Why a reply is no answer to it, or "" if it is one.
    failure_of: Callable[["Reply"], str] = field(default=attrgetter("failure"), compare=False)

    def key(self, url: str) -> str:
        sent = [url, self.model, self.messages, float(self.temperature), self.seed, self.max_tokens, self.logprobs]
        return sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()

    @property
    def transcript(self) -> str:
        if len(self.messages) == 1:
            return self.messages[0]["content"]
        return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in self.messages)

    @property
    def word_count(self) -> int:
        return sum(len(message["content"].split()) for message in self.messages)

    @property
    def size(self) -> int:
        """In bytes, which follow tokens in every script."""
        return sum(len(message["content"].encode()) for message in self.messages)


@dataclass(frozen=True)
class Reply:
    text: str
    ending: str = "stop"  # or "length", "content_filter", "refusal", or "error", whose text is the error's
    tokens: Sequence[tuple[str, Mapping[str, float]]] = field(default_factory=list)  # each with its alternatives

    @classmethod
    def from_completion(cls, completion: Any) -> Self:
        choice = completion["choices"][0]
        message = choice["message"]
        tokens = [
            (token["token"], {each["token"]: math.exp(each["logprob"]) for each in token.get("top_logprobs") or ()})
            for token in ((choice.get("logprobs") or {}).get("content") or ())[:_TOKENS_KEPT]
        ]
        text = printable(message.get("content") or "")
        return cls(text, "refusal" if message.get("refusal") else choice.get("finish_reason") or "stop", tokens)

    @classmethod
    def from_json(cls, stored: str) -> Self:
        return cls(**json.loads(stored))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def answer(self) -> str:
        """Its text without the reasoning that some servers leave in, with either tag or both."""
        return self.text.rpartition("</think>")[2].partition("<think>")[0].strip()

    @property
    def is_cut_off(self) -> bool:
        return self.ending == "length"

    @property
    def is_error(self) -> bool:
        return self.ending == "error"

    @property
    def failure(self) -> str:
        """Why it cannot hold an answer, whatever was asked."""
        if self.is_error:
            return "server error"
        if self.ending in ("refusal", "content_filter"):
            return "refused or withheld"
        if not self.answer:
            return CUT_OFF if self.is_cut_off else "blank"
        return ""


def printable(text: str) -> str:
    """Keeps the joiners that Persian and Indic spellings need."""
    return "".join(each for each in text if each.isprintable() or each.isspace() or each in "\u200c\u200d")


class UnusableReplies:
    """Counts the replies that were no answer by cause, and keeps a few to show."""

    def __init__(self) -> None:
        self.causes: Counter[str] = Counter()
        self.samples: list[tuple[str, str]] = []  # a cause, and the start of a reply

    def __len__(self) -> int:
        return self.causes.total()

    def add(self, cause: str, reply: Reply) -> None:
        self.causes[cause] += 1
        text = reply.answer or reply.text.strip()
        sample = cause, text if len(text) <= _SAMPLE_LENGTH else f"{text[:_SAMPLE_LENGTH]}…"
        if text and sample not in self.samples and len(self.samples) < _SAMPLES:
            self.samples.append(sample)

    @property
    def summary(self) -> str:
        causes = ", ".join(f"{cause}: {number:,}" for cause, number in self.causes.most_common())
        return f"{count(len(self), 'request')} got no usable reply ({causes})."

    def notes(self) -> list[str]:
        """For the end of a run. There are none if every reply was an answer."""
        samples = [f"A reply ({cause}): “{' '.join(text.split())}”" for cause, text in self.samples]
        return [f"{self.summary} Running it again asks only those.", *samples] if self else []


class ReplyCache(Protocol):
    def find(self, keys: Iterable[str]) -> dict[str, Reply]: ...

    def keep(self, key: str, reply: Reply) -> None: ...


class FileCache:
    """A line for each reply, written as it arrives. Without a path it lasts as long as the process."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._replies: dict[str, Reply] = {}
        if path and path.is_file():
            for line in path.read_text("ascii", errors="replace").splitlines():
                key, _, stored = line.partition(" ")
                with suppress(ValueError, TypeError):  # a kill may have torn the line
                    self._replies[key] = Reply.from_json(stored)

    def find(self, keys: Iterable[str]) -> dict[str, Reply]:
        return {key: self._replies[key] for key in keys if key in self._replies}

    def keep(self, key: str, reply: Reply) -> None:
        self._replies[key] = reply
        if self._path:
            try:
                with self._path.open("a", encoding="ascii") as file:
                    file.write(f"\n{key} {reply.to_json()}")  # the break comes first, to end a torn line
            except OSError as error:
                raise InputError(f"replies cannot be kept in {self._path}: {error.strerror}") from None
