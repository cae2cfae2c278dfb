"""What a server's refusal means: wait, ask in another way, or stop with a message that names the cause."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self

from reg_core.chat.replies import Request, printable
from reg_core.chat.servers import Server
from reg_core.errors import InputError

_TOO_LONG = re.compile(r"context_length_exceeded|exceed_context_size|maximum context length|context size", re.I)
_FILTERED = re.compile(r"content.?(filter|policy|management)|moderat|flagged|guardrail", re.I)


class BadSetting(InputError):
    """Asking again will not help until one of the model's settings is changed."""


class TooLong(BadSetting):
    def __init__(self, request: Request) -> None:
        super().__init__(
            f"the prompt for {request.about or 'a request'} ({request.word_count:,} words) is too long for "
            f"{request.model}; shorten it, or give the server a larger context"
        )


@dataclass(frozen=True)
class Refusal:
    status: int
    kind: str  # the error's type and code; servers differ in which they fill
    param: str
    message: str
    headers: Mapping[str, str]

    @classmethod
    def read(cls, status: int, body: str, headers: Mapping[str, str]) -> Self | None:
        """None for a response that reports no error. OpenRouter reports some with status 200."""
        error = _error_in(body)
        if status == 200 and error is None:
            return None
        error = error if isinstance(error, dict) else {"message": error or body}
        if status == 200:
            status = int(error["code"]) if re.fullmatch(r"[45]\d\d", str(error.get("code"))) else 502
        kind = f"{error.get('type')} {error.get('code')} {error.get('metadata') or ''}"
        return cls(status, kind, str(error.get("param") or ""), str(error.get("message") or ""), headers)

    @property
    def is_filtered(self) -> bool:
        """The server will not show this one prompt to the model."""
        return self.status in (400, 403) and bool(_FILTERED.search(f"{self.kind} {self.message}"))

    @property
    def is_spent_quota(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.kind

    @property
    def is_busy(self) -> bool:
        """A rate limit, a full queue, or a model that is still loading."""
        return self.status in (429, 503) and not self.is_spent_quota

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 409) or self.status >= 500

    def objects_to(self, parameter: str) -> bool:
        return self.status in (400, 403, 422) and parameter in (self.param or self.message)

    def asked_wait(self) -> float | None:
        """In seconds."""
        try:
            if "retry-after-ms" in self.headers:
                return float(self.headers["retry-after-ms"]) / 1000
            after = self.headers["retry-after"]
            return float(after) if after[:1].isdigit() else parsedate_to_datetime(after).timestamp() - time.time()
        except (KeyError, ValueError):
            return None

    def fatal_error(self, request: Request, server: Server) -> InputError | None:
        """The error that ends the run, or None if other prompts may fare better."""
        # A 401's own message is left out, because it may quote the key.
        if self.status == 401:
            problem = "did not accept the key" if server.key else "wants a key, and none was sent"
            return InputError(f"{server} {problem}; {server.key_advice}")
        if self.is_spent_quota:
            return InputError(f"the quota or credit at {server} is spent; once it is topped up, run this again")
        if self.status == 413 or _TOO_LONG.search(f"{self.kind} {self.message}"):
            return TooLong(request)
        if self.is_busy:
            return InputError(f"{server} is busy, or its rate limit is too low to wait out; run this again later")
        if self.objects_to("temperature"):
            return BadSetting(f"{request.model} does not take a temperature of {request.temperature:g}; set it to 1")
        if self.status == 404:
            problem = f"has no model “{request.model}”, or its address should end in /v1"
            return BadSetting(f"{server} {problem}{self._quoted(server)}")
        if self.status < 400:
            return InputError(f"{server} redirects to another address, where no key or text is sent; give that address")
        return None

    def describe(self, server: Server) -> str:
        return f"{server} answered with error {self.status}{self._quoted(server)}"

    def _quoted(self, server: Server) -> str:
        said = " ".join(printable(server.without_secrets(self.message)).split())[:200].rstrip(".")
        return f": {said}" if said else ""


def _error_in(body: str) -> Any:
    """What a response says under `error`, wherever its server puts that, or None."""
    try:
        content = json.loads(body)
        content = content[0] if isinstance(content, list) else content  # as Gemini wraps it
        if content.get("object") == "error":  # as vLLM did
            return content
        choice = (content.get("choices") or [{}])[0]
        unexplained = "the reply broke off" if choice.get("finish_reason") == "error" else None
        return content.get("error") or choice.get("error") or unexplained
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
