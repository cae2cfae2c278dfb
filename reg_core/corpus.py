"""The corpus types. Every annotation format reads into them, and the database stores them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from reg_core.forms import RefType
from reg_core.languages.base import GENDERS as GENDERS
from reg_core.languages.base import Gender as Gender
from reg_core.roles import ROLES as ROLES
from reg_core.roles import Role as Role

Origin = Literal["manual", "rules", "detector"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
AnswerForm = Literal["name", "pronoun", "description", "demonstrative", "empty", "other"]
ANSWER_FORMS: tuple[AnswerForm, ...] = get_args(AnswerForm)
MarkKey = tuple[int, int, Role, str]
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
class Entity:
    """Someone or something that a text refers to. Its id holds within that text only."""

    id: str
    name: str
    profile: str = ""
    gender: Gender | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    """A reference, in code points. `start == end` is a non-realised subject, at the start of the next word."""

    start: int
    end: int
    role: Role
    type: RefType
    entity: str = ""  # an entity's id; in a text that lists no entities, "" is the main subject
    options: tuple[Option, ...] = ()
    answers: tuple[str, ...] = ()  # participants' choices
    origin: Origin = "manual"
    comment: str = ""
    unsure: bool = False
    answer_forms: tuple[AnswerForm, ...] = ()  # one for each answer, where they were typed and given a form
    head: int | None = field(default=None, compare=False)  # where its head word starts, counted from `start`

    @property
    def is_empty(self) -> bool:
        return self.start == self.end

    @property
    def key(self) -> MarkKey:
        """What two annotators must share for their marks to be the same mark."""
        return self.start, self.end, self.role, self.entity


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
    language: str = ""  # a BCP 47 tag, such as "de" or "pt-BR"; a text that names none is taken to be English
    entities: tuple[Entity, ...] = ()  # the first is the main subject
    suggested: bool = False  # whether its annotator was shown suggestions
    empty_gold: bool = False  # the gold is that it has no references, which differs from having no gold yet

    @property
    def main_subject(self) -> Entity:
        return self.entities[0] if self.entities else Entity("", self.title)

    @property
    def direction(self) -> str:
        return direction_of(self.body)

    def entities_by_id(self) -> dict[str, Entity]:
        """Every entity, the main subject first. One that only its mentions name has its id as its name."""
        entities = {entity.id: entity for entity in self.entities or [self.main_subject]}
        for mention in self.mentions:
            if mention.entity not in entities:
                entities[mention.entity] = (
                    Entity(mention.entity, mention.entity) if mention.entity else self.main_subject
                )
        return entities

    def chains(self) -> dict[Entity, list[Mention]]:
        """Each entity with its mentions, in reading order."""
        entities = self.entities_by_id()
        chains: dict[Entity, list[Mention]] = {entity: [] for entity in entities.values()}
        for mention in self.mentions:
            chains[entities[mention.entity]].append(mention)
        return chains

    def expression(self, mention: Mention) -> str:
        return self.body[mention.start : mention.end]


def direction_of(words: str) -> str:
    """HTML's `dir`, by most of the opening letters: an Arabic text may well start with a name in Latin ones."""
    classes = Counter(map(unicodedata.bidirectional, words[:300]))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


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
