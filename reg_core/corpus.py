"""The corpus types. Every annotation format reads into them, and the database stores them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from reg_core.forms import RefType

Role = Literal["subject", "object", "possessive"]
Origin = Literal["manual", "rules", "detector"]
ROLES: tuple[Role, ...] = get_args(Role)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
SPLITS = ("train", "dev", "test")

EMPTY = "_"  # how files and tables write the empty expression, which is "" in memory


@dataclass(frozen=True, slots=True)
class Option:
    """An expression that could stand in a reference's place. The last three fields are GREC's attributes."""

    text: str
    type: RefType
    emphatic: bool = False
    head: str = ""
    case: str = ""


@dataclass(frozen=True, slots=True)
class Mention:
    """A reference, in code points. `start == end` is a non-realised subject, at the start of the next word."""

    start: int
    end: int
    role: Role
    type: RefType
    entity: str = ""  # "" is the text's main subject
    options: tuple[Option, ...] = ()
    answers: tuple[str, ...] = ()  # participants' choices
    origin: Origin = "manual"
    comment: str = ""
    unsure: bool = False

    @property
    def is_empty(self) -> bool:
        return self.start == self.end

    @property
    def key(self) -> tuple[int, int, Role]:
        """What two annotators must share for their marks to be the same mark."""
        return self.start, self.end, self.role


@dataclass(frozen=True, slots=True)
class Text:
    """A text with one set of marks: an annotator's if `annotator` names one, and otherwise the gold."""

    id: str
    title: str
    body: str
    subdomain: str = ""
    mentions: tuple[Mention, ...] = ()
    source: str = ""
    split: str = ""
    profile: str = ""
    annotator: str = ""

    def expression(self, mention: Mention) -> str:
        return self.body[mention.start : mention.end]


def in_order(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """Reading order: at one offset, the non-realised subject comes first, then the longest mark."""
    return tuple(sorted(mentions, key=lambda mention: (mention.start, not mention.is_empty, -mention.end)))


def outermost(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """The marks that lie inside no other, in reading order."""
    kept: list[Mention] = []
    for mention in in_order(mentions):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return tuple(kept)
