"""Files with an item a line, and files with one JSON value."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reg_core.errors import InputError
from reg_core.formats.decoding import decode, parse_json


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    with _naming(path):
        return split_lines(decode(path.read_bytes(), encoding))


def split_lines(content: str) -> list[str]:
    """Only a line feed or carriage return ends a line, so that an odd character in an item shifts nothing."""
    lines = content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def without_blank_end(lines: list[str], expected: int) -> list[str]:
    """Drop blank lines after the expected ones, which editors add."""
    end = len(lines)
    while end > expected and not lines[end - 1].strip():
        end -= 1
    return lines[:end]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    with _naming(path):
        return parse_json(decode(path.read_bytes()))


def write_json(path: Path, value: object) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False)])


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
