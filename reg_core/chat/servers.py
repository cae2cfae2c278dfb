"""Servers and their keys. Only the environment says where a key goes, never a saved model."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from reg_core.errors import InputError

_OPENAI = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"}


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(default="", repr=False)
    name: str = ""  # for messages; by default, the address
    key_advice: str = "check OPENAI_API_KEY"  # what to do if the key is wrong or missing
    extra_headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        check_url(self.url)
        if not re.fullmatch(r"[!-~]*", self.key):
            raise InputError(f"the key has a space or a character that no key has; {self.key_advice}")

    def __str__(self) -> str:
        return f"the server “{self.name}”" if self.name else f"the server at {self.url}"

    @property
    def headers(self) -> dict[str, str]:
        return ({"authorization": f"Bearer {self.key}"} if self.key else {}) | dict(self.extra_headers)

    def without_secrets(self, message: str) -> str:
        """A server may quote the request's headers in its error."""
        for value in self.headers.values():
            message = message.replace(value.removeprefix("Bearer "), "…")
        return message


def check_url(url: object) -> None:
    """The address is saved with a model, so it may hold no password and no query, where a key could hide."""
    if not (isinstance(url, str) and re.fullmatch(r"https?://(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./~%-]*)?", url)):
        raise InputError("the url must be like http://localhost:8080/v1, with no password or query in it")


def server_at(url: str) -> Server:
    """The server at this address, with the key that the environment gives to it, if any."""
    for name, listed in listed_servers().items():
        if listed["key"] and _address(listed["url"]) == _address(url):
            return Server(url, listed["key"], name, "check its key in REGWEB_LLM_SERVERS")
    if _address(os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI) == _address(url):
        return Server(url, os.environ.get("OPENAI_API_KEY", "").strip(), extra_headers=_openai_headers())
    return Server(url, key_advice=f"if OPENAI_API_KEY is meant for that server, set OPENAI_BASE_URL={url}")


def listed_servers() -> dict[str, dict[str, Any]]:
    """Read REGWEB_LLM_SERVERS. No message quotes it, since it holds keys."""
    try:
        given = json.loads(os.environ.get("REGWEB_LLM_SERVERS") or "{}")
        servers = {name: {"key": "", "models": [], "parallel": 4, **each} for name, each in given.items()}
        for each in servers.values():
            each["url"] = each["url"].rstrip("/")
            Server(each["url"], each["key"], key_advice="check its “key”")
        is_sound = all(
            each.keys() == {"url", "key", "models", "parallel"}
            and type(each["parallel"]) is int
            and each["parallel"] > 0
            and isinstance(each["models"], list)
            and all(isinstance(model, str) for model in each["models"])
            for each in servers.values()
        )
    except InputError as error:
        raise InputError(f"in REGWEB_LLM_SERVERS, {error}") from None
    except (ValueError, TypeError, AttributeError, KeyError):
        is_sound = False
    if not is_sound:
        example = '{"NAME": {"url": "https://HOST/v1", "key": "…", "models": ["…"], "parallel": 4}}'
        raise InputError(f"REGWEB_LLM_SERVERS must be JSON like {example}, where only url is required")
    if len({each["url"] for each in servers.values()}) < len(servers):
        raise InputError("REGWEB_LLM_SERVERS names one url twice")
    return servers


def _address(url: str) -> tuple[str, str, str]:
    """The path counts too, because a gateway may serve several providers on one host."""
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.lower().removesuffix(default_port), parts.path.rstrip("/")


def _openai_headers() -> dict[str, str]:
    """The variables that OpenAI's own clients send. They go where the key goes, and nowhere else."""
    headers = {header: os.environ.get(variable, "").strip() for variable, header in _ACCOUNT_HEADERS.items()}
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines():
        name, _, value = line.partition(":")
        headers[name.strip().lower()] = value.strip()
    if not all(re.fullmatch(r"[ -~]*", name + value) for name, value in headers.items()):
        raise InputError(f"OPENAI_CUSTOM_HEADERS, {' and '.join(_ACCOUNT_HEADERS)} must be plain ASCII")
    return {name: value for name, value in headers.items() if name and value}
