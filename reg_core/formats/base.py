"""What readers and writers share."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from reg_core.corpus import Mention, Text
from reg_core.errors import InputError
from reg_core.wording import count

VERSION = 1  # of regweb's exports; a release reads its own version and every earlier one
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNSET = {field.name: field.default for field in fields(Mention)}
_MARK_FIELDS = {
    "options": "the options of",
    "answers": "the participants' answers on",
    "head": "the head word of",
    "origin": "the origin of",
    "comment": "the comments on",
    "unsure": "the “unsure” flag of",
}


@dataclass(frozen=True, slots=True)
class Problem:
    """A file, row or text that was skipped. Where `skipped` is false, the text was read without what `cause` names."""

    where: str
    cause: str
    skipped: bool = True

    def __post_init__(self) -> None:
        # Both may quote the file, so they are cleaned to one line that is safe to print and to store.
        for name in ("where", "cause"):
            object.__setattr__(self, name, _UNPRINTABLE.sub("\ufffd", getattr(self, name)))

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


Items = Iterator[Text | Problem]


class RawRow(NamedTuple):
    """A row of a CSV file or a workbook, before its columns have names."""

    cells: list[str]
    merged: Sequence[int] = ()  # the columns that a merged cell runs into
    fault: str = ""


class Losses:
    """Counts what a format could not hold."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._advice: dict[str, None] = {}

    def add(self, what: str, unit: str, number: int = 1) -> None:
        """`add("the options of", "mark", 3)` reads "the options of 3 marks"."""
        if number:
            self._counts[what, unit] += number

    def add_fields(self, mentions: Iterable[Mention], *fields: str) -> None:
        for mention in mentions:
            for field in fields:
                self.add(_MARK_FIELDS[field], "mark", getattr(mention, field) != _UNSET[field])

    def advise(self, advice: str) -> None:
        self._advice[advice] = None

    def notes(self, label: str) -> list[str]:
        losses = [
            f"{label} cannot hold {what} {count(number, unit)}. JSONL holds everything."
            for (what, unit), number in self._counts.items()
        ]
        return [*losses, *self._advice]


def attempt(where: str, read: Callable[..., Iterable[Text | str]], *arguments: object) -> Items:
    """Read one entry of a file. `read` yields its texts and a remark on each thing left out, or raises."""
    try:
        for item in list(read(*arguments)):
            yield item if isinstance(item, Text) else Problem(where, item, skipped=False)
    except InputError as error:
        yield Problem(where, str(error))


def stable_id(title: str, body: str) -> str:
    """The id of a text whose file gives none: the same however its spaces, line breaks and accents were saved."""
    words = unicodedata.normalize("NFC", " ".join([*title.split(), "\n", *body.split()]))
    return hashlib.sha256(words.encode(errors="surrogatepass")).hexdigest()[:16]


def tidy(body: str) -> str:
    """A body that no offsets point into yet, the same on whatever system it was saved."""
    return re.sub(r"\r\n?", "\n", body).strip()


def check_version(version: object) -> None:
    if version not in (None, "") and str(version).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise InputError(f"format version {ascii(version)[:20]} is unknown to this release of regweb; upgrade it")
