"""Slots: all that a system may see of a reference. The answer travels beside the slot, never in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, overload

from reg_core.corpus import AnswerForm, Entity, Gender, Mention, Option, Text, outermost
from reg_core.forms import RefType
from reg_core.languages import ENGLISH, language_of
from reg_core.realise import starts_sentence
from reg_core.roles import UNKNOWN, Role
from reg_core.tokens import first_sentences

Context = Literal["names", "gold"]
PROFILE_SENTENCES = 3


class Neighbour(NamedTuple):
    """Another reference, as a span of the context that holds it."""

    start: int
    end: int
    entity: str
    role: Role | None = None


class _Neighbours(Sequence[Neighbour]):
    """Some of a passage's references, with offsets from `origin`. It compares like a tuple, and copies nothing."""

    __slots__ = ("_indices", "_origin", "_references")

    def __init__(self, references: Sequence[Neighbour], indices: range, origin: int) -> None:
        self._references, self._indices, self._origin = references, indices, origin

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Neighbour: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Neighbour]: ...
    def __getitem__(self, index: int | slice) -> Neighbour | Sequence[Neighbour]:
        if isinstance(index, slice):
            return _Neighbours(self._references, self._indices[index], self._origin)
        return self._shifted(self._references[self._indices[index]])

    def __iter__(self) -> Iterator[Neighbour]:
        references = map(self._references.__getitem__, self._indices)
        return map(self._shifted, references) if self._origin else references

    def __reversed__(self) -> Iterator[Neighbour]:
        return iter(self[::-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def _shifted(self, other: Neighbour) -> Neighbour:
        return Neighbour(other.start - self._origin, other.end - self._origin, other.entity, other.role)


_Excerpt = tuple[str, slice]


class _ContextField:
    """Cuts a context from its passage when it is read. Stored copies would grow with the square of a text's length."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = f"_{name}"

    def __get__(self, slot: object, owner: type | None = None) -> str:
        passage, part = getattr(slot, self._key)  # raises for the class, which tells dataclass that it has no default
        return passage[part]

    def __set__(self, slot: object, value: str | _Excerpt) -> None:
        object.__setattr__(slot, self._key, (value, slice(None)) if isinstance(value, str) else value)


@dataclass(frozen=True)
class Slot:
    entity: str  # an identifier: equal for all references to one thing
    name: str
    profile: str
    before: _ContextField = _ContextField()
    after: _ContextField = _ContextField()
    role: Role | None = None
    options: tuple[Option, ...] = ()
    subdomain: str = ""
    text_id: str = ""  # the text or passage; a bootstrap resamples these
    earlier: Sequence[Neighbour] = ()  # references in `before`
    later: Sequence[Neighbour] = ()  # references in `after`
    language: str = ""  # "" is taken to be English
    gender: Gender | None = None  # where the text states it

    @classmethod
    def in_passage(cls, passage: str, references: Sequence[Neighbour], index: int, **fields: Any) -> Self:
        """The slot of one of a passage's references. All its slots share the passage and the list."""
        own = references[index]
        return cls(
            entity=own.entity,
            role=own.role,
            before=(passage, slice(own.start)),
            after=(passage, slice(own.end, None)),
            earlier=_Neighbours(references, range(index), 0),
            later=_Neighbours(references, range(index + 1, len(references)), own.end),
            **fields,
        )

    def without_options(self) -> Self:
        """Unlike `dataclasses.replace`, this does not copy the contexts."""
        bare = copy(self)
        object.__setattr__(bare, "options", ())
        return bare


@dataclass(frozen=True, slots=True)
class Example:
    """A slot with the corpus's expression ("" if non-realised) and, in a test set, the participants' choices."""

    slot: Slot
    answer: str
    type: RefType
    human_answers: tuple[str, ...] = ()
    human_forms: tuple[AnswerForm, ...] = ()  # one for each of those answers, where the data gives them
    body: str = field(default="", compare=False, repr=False)  # the whole text, for telling what a model has seen


def gaps(text: Text) -> list[str]:
    """The text around its outermost references: one piece more than there are references.

    What follows a non-realised reference is written as it would be after a word, so that it gives nothing away.
    """
    mentions = outermost(text.mentions)
    ends = [*(mention.start for mention in mentions), len(text.body)]
    pieces = [text.body[: ends[0]]]
    for mention, end in zip(mentions, ends[1:], strict=True):
        pieces.append(_after_empty(text, mention.end, end) if mention.is_empty else text.body[mention.end : end])
    return pieces


def _after_empty(text: Text, start: int, end: int) -> str:
    """With a space before it. Where a subject was dropped, the sentence's first word also loses its capital."""
    language, piece = language_of(text.language), text.body[start:end]
    if language is not ENGLISH and not language.capitalises_nouns and _opens_sentence(text.body, start):
        first = "".join(language.words(piece)[:1])
        if first.istitle() and first not in _proper_nouns(text.body):
            piece = piece.replace(first, first.lower(), 1)
    return language.space + piece


@lru_cache(maxsize=8)
def _proper_nouns(body: str) -> set[str]:
    """The words that the text gives a capital in the middle of a sentence."""
    words = (word for word in re.finditer(r"\w+", body) if word[0].istitle())
    return {word[0] for word in words if not _opens_sentence(body, word.start())}


def _opens_sentence(body: str, offset: int) -> bool:
    return starts_sentence(body[max(0, offset - 60) : offset])


def examples_of(text: Text, context: Context = "names", profiles: Mapping[str, str] | None = None) -> list[Example]:
    """One example for each outermost reference, in reading order. `profiles`, by `Slot.entity`, replace the text's.

    A main subject without a profile gets the text's opening, with every reference given as its entity's name. Any
    other entity without one gets its name.
    """
    mentions, around = outermost(text.mentions), gaps(text)
    entities, identifiers, main_subject = text.entities_by_id(), slot_entities(text), text.main_subject
    language, profiles = language_of(text.language), profiles or {}
    names = [language.name_in_role(entities[mention.entity].name, mention.role) for mention in mentions]
    passage, references = _fill(around, mentions, names, identifiers)
    main_profile = text.profile or first_sentences(passage, PROFILE_SENTENCES)
    if context == "gold":
        passage, references = _fill(around, mentions, [text.expression(mention) for mention in mentions], identifiers)
    examples = []
    for index, mention in enumerate(mentions):
        entity = entities[mention.entity]
        own_profile = entity.profile or (main_profile if entity == main_subject else entity.name)
        slot = Slot.in_passage(
            passage,
            references,
            index,
            name=entity.name,
            profile=profiles.get(identifiers[mention.entity]) or own_profile,
            options=mention.options,
            subdomain=text.subdomain,
            text_id=text.id,
            language=text.language,
            gender=entity.gender,
        )
        answer = text.expression(mention)
        examples.append(Example(slot, answer, mention.type, mention.answers, mention.answer_forms, text.body))
    return examples


def slot_entities(text: Text) -> dict[str, str]:
    """`Slot.entity` for each entity's id. It must hold across texts, so it is the name, and namesakes get a number.

    An id that spells out the name, as DBpedia's "Alan_Bean" does, holds across texts as it is.
    """
    identifiers: dict[Entity, str] = {}
    uses: Counter[str] = Counter()
    for entity in text.entities:
        uses[entity.name] += 1
        if entity.id.replace("_", " ").split() == entity.name.split() and "_" in entity.id:
            identifiers[entity] = entity.id
        elif uses[entity.name] > 1:
            identifiers[entity] = f"{entity.name} ({uses[entity.name]})"
    return {entity_id: identifiers.get(entity, entity.name) for entity_id, entity in text.entities_by_id().items()}


def _fill(
    around: Sequence[str], mentions: Sequence[Mention], expressions: Sequence[str], identifiers: Mapping[str, str]
) -> tuple[str, list[Neighbour]]:
    passage, neighbours = around[0], []
    for mention, expression, gap in zip(mentions, expressions, around[1:], strict=True):
        end, role = len(passage) + len(expression), None if mention.role == UNKNOWN else mention.role
        neighbours.append(Neighbour(len(passage), end, identifiers[mention.entity], role))
        passage += expression + gap
    return passage, neighbours
