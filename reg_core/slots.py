"""Slots: all that a system may see of a reference. The answer travels beside the slot, never in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reg_core.corpus import Mention, Option, Role, Text, outermost
from reg_core.forms import RefType
from reg_core.tokens import first_sentences

Context = Literal["names", "gold"]
PROFILE_SENTENCES = 3


class Neighbour(NamedTuple):
    """Another reference, as a span of the context that holds it."""

    start: int
    end: int
    entity: str
    role: Role | None = None


@dataclass(frozen=True, slots=True)
class Slot:
    entity: str  # an identifier: equal for all references to one thing
    name: str
    profile: str
    before: str
    after: str
    role: Role | None = None
    options: tuple[Option, ...] = ()
    subdomain: str = ""
    text_id: str = ""  # the text or passage; a bootstrap resamples these
    earlier: tuple[Neighbour, ...] = ()  # references in `before`
    later: tuple[Neighbour, ...] = ()  # references in `after`


@dataclass(frozen=True, slots=True)
class Example:
    """A slot with the corpus's expression ("" if non-realised) and, in a test set, the participants' choices."""

    slot: Slot
    answer: str
    type: RefType
    human_answers: tuple[str, ...] = ()


def gaps(text: Text) -> list[str]:
    """The text around its outermost references: one piece more than there are references.

    A non-realised subject gets the space that a word in its place would have, so spacing never gives it away.
    """
    pieces, position, lead = [], 0, ""
    for mention in outermost(text.mentions):
        pieces.append(lead + text.body[position : mention.start])
        position, lead = mention.end, " " if mention.is_empty else ""
    return [*pieces, lead + text.body[position:]]


def examples_of(text: Text, context: Context = "names") -> list[Example]:
    """One example for each outermost reference, in reading order.

    A text without a profile of its own uses its opening, with every reference given as the entity's name.
    """
    mentions, around = outermost(text.mentions), gaps(text)
    named, neighbours = _fill(text, around, mentions, [_as_name(text, mention) for mention in mentions])
    profile = text.profile or first_sentences(named, PROFILE_SENTENCES)
    passage = named
    if context == "gold":
        passage, neighbours = _fill(text, around, mentions, [text.expression(mention) for mention in mentions])
    examples = []
    for index, (mention, own) in enumerate(zip(mentions, neighbours, strict=True)):
        slot = Slot(
            entity=own.entity,
            name=mention.entity or text.title,
            profile=mention.entity or profile,
            before=passage[: own.start],
            after=passage[own.end :],
            role=mention.role,
            options=mention.options,
            subdomain=text.subdomain,
            text_id=text.id,
            earlier=tuple(neighbours[:index]),
            later=tuple(
                Neighbour(n.start - own.end, n.end - own.end, n.entity, n.role) for n in neighbours[index + 1 :]
            ),
        )
        examples.append(Example(slot, text.expression(mention), mention.type, mention.answers))
    return examples


def _as_name(text: Text, mention: Mention) -> str:
    return (mention.entity or text.title) + ("'s" if mention.role == "possessive" else "")


def _fill(
    text: Text, around: Sequence[str], mentions: Sequence[Mention], expressions: Sequence[str]
) -> tuple[str, list[Neighbour]]:
    passage, neighbours = around[0], []
    for mention, expression, gap in zip(mentions, expressions, around[1:], strict=True):
        end = len(passage) + len(expression)
        neighbours.append(Neighbour(len(passage), end, mention.entity or text.title, mention.role))
        passage += expression + gap
    return passage, neighbours
