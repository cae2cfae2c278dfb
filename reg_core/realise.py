"""Putting expressions into running text: their capitals, and the spaces around them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reg_core.forms import ARTICLES, DEMONSTRATIVES, PRONOUNS
from reg_core.tokens import Span, opens_sentence

# Words that open an expression without being part of a name, and so have a capital only at the start of a sentence.
_PLAIN_WORDS = PRONOUNS | ARTICLES | DEMONSTRATIVES | {"modern", "modern-day", "present-day", "today's", "all", "both"}
_NAMES_WITH_ARTICLE = ("The Hague", "The Gambia", "The Bahamas")
_CLOSING = re.compile(r"[,.;:!?)\]](?!\w)")
_FULL_STOP = re.compile(r"(?:[A-Z]\. |\.)\Z")


class Passage(NamedTuple):
    text: str
    spans: tuple[Span, ...]  # one for each reference; an empty one sits at the start of the next word


def capitalise(expression: str, before: str, name: str = "") -> str:
    """The expression as it is written after the text `before`. The entity's `name` keeps its own capitals."""
    plain = mid_sentence(expression, name)
    return _upper_first(plain) if _opens(before) else plain


def mid_sentence(expression: str, name: str = "") -> str:
    """`The city` becomes `the city` and `His` becomes `his`, but `The Hague` and `US` stay."""
    for own in (name, *_NAMES_WITH_ARTICLE):
        opening = " ".join(own.split()[:2])
        if " " in opening and expression.startswith(opening):
            return expression
    first = expression.partition(" ")[0]
    if first.lower() in _PLAIN_WORDS and first == first.capitalize() and expression != name:
        return expression[0].lower() + expression[1:]
    return expression


def lead_ins(gaps: Sequence[str]) -> list[str]:
    """Enough of the text before each slot to tell its place in the sentence, whatever fills the other slots."""
    return [("it" if index else "") + gap for index, gap in enumerate(gaps[:-1])]


def realise(gaps: Sequence[str], expressions: Sequence[str], names: str | Sequence[str] = "") -> Passage:
    """Join a text's `gaps` with one expression for each slot. `names` is the entity's name, or one for each slot."""
    if isinstance(names, str):
        names = [names] * len(expressions)
    text, spans = gaps[0], []
    for expression, name, before, gap in zip(expressions, names, lead_ins(gaps), gaps[1:], strict=True):
        if expression:
            text += " " if re.fullmatch(r"[A-Za-z0-9,;.]", text[-1:]) else ""
            written = capitalise(expression, before, name)
        else:
            written, gap = "", gap.lstrip(" \t")
            if _CLOSING.match(gap):
                text = text.rstrip(" \t")
            elif _opens(before):
                gap = _upper_first(gap)
        spans.append(Span(len(text), len(text) + len(written)))
        text += written + gap
    return Passage(text, tuple(spans))


def _opens(before: str) -> bool:
    """No reference starts inside a name, so the stop in `Henry I.` ends a sentence, as does one with no space."""
    return bool(_FULL_STOP.search(before[-4:])) or opens_sentence(before)


def _upper_first(words: str) -> str:
    """A word with a capital in second place, such as `eBay`, is spelled so on purpose."""
    return words if words[1:2].isupper() else words[:1].title() + words[1:]
