"""Bytes into text, and text into JSON values."""

import json
from collections.abc import Callable
from typing import Any

import webencodings

from reg_core.errors import InputError


def decode(data: bytes, encoding: str = "utf-8") -> str:
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise InputError(f"{encoding!r} is no known encoding; try utf-8, windows-1252 or utf-16") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not valid {error.encoding}; save the file as UTF-8, or give its encoding, "
            "such as windows-1252"
        ) from None
    return text


def parse_json(text: str, parse_float: Callable[[str], object] = float) -> Any:
    try:
        return json.loads(text, parse_float=parse_float)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise InputError(f"not valid JSON at {line}column {error.colno}: {error.msg.removesuffix(' at')}") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply or holds too long a number") from None
