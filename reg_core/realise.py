"""Putting expressions into running text: their capitals, and the spaces around them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from reg_core.languages import Language, language_of
from reg_core.tokens import Span, opens_sentence

_CLOSING = re.compile(r"[,.;:!?)\]،؛؟](?!\w)")
_FULL_STOP = re.compile(r"(?:[A-Z]\. |\.)\Z")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}]+\Z")
_MARKS = regex.compile(r"\p{M}")
# Letters with capitals only: in Arabic or Hebrew, a conjunction or a pronoun is written onto its neighbour.
_WANTS_SPACE = regex.compile(r"[\p{Lu}\p{Ll}0-9,;.]")


class Realisation(NamedTuple):
    text: str
    spans: tuple[Span, ...]  # one for each reference; an empty one sits at the start of the next word


def capitalise(expression: str, before: str, name: str = "", language: str = "") -> str:
    """The expression as it is written after the text `before`. The entity's `name` keeps its own capitals."""
    plain = language_of(language).mid_sentence(expression, name)
    return _upper_first(plain) if starts_sentence(before) else plain


def starts_sentence(before: str) -> bool:
    """Whether a reference after `before` opens a sentence. Here even the stop of `Henry I.` ends one."""
    return bool(_FULL_STOP.search(before[-4:])) or opens_sentence(before)


def lead_ins(gaps: Sequence[str]) -> list[str]:
    """Enough of the text before each slot to tell its place in the sentence, whatever fills the other slots."""
    return [("it" if index else "") + gap for index, gap in enumerate(gaps[:-1])]


def realise(
    gaps: Sequence[str], expressions: Sequence[str], names: str | Sequence[str] = "", language: str = ""
) -> Realisation:
    """Join a text's `gaps` with one expression for each slot. `names` is the entity's name, or one for each slot."""
    if isinstance(names, str):
        names = [names] * len(expressions)
    spelling = language_of(language)
    text = gaps[0]
    spans: list[Span] = []
    for expression, name, lead_in, gap in zip(expressions, names, lead_ins(gaps), gaps[1:], strict=True):
        # Right after a non-realised reference, this one takes its place in the sentence.
        before = text if spans and spans[-1].start == len(text) else lead_in
        if expression:
            if _wants_space(text, expression, spelling):
                text += spelling.space
            written = capitalise(expression, before, name, language)
            gap = _after(written, gap, spelling)
        else:
            written, gap = "", gap.lstrip(" \t")
            if _CLOSING.match(gap):
                text = text.rstrip(" \t")
            elif starts_sentence(before):
                gap = _upper_first(gap)
        spans.append(Span(len(text), len(text) + len(written)))
        text += written + gap
    return Realisation(text, tuple(spans))


def _wants_space(before: str, expression: str, language: Language) -> bool:
    """Where a reference was written onto the word before it, a name in its place is a word of its own."""
    if language.suffixes and (last := _LAST_WORD.search(before[-20:])):
        word, ending = (_MARKS.sub("", each) for each in (last[0], expression))
        return word not in language.prefixes and ending not in language.suffixes
    return bool(_WANTS_SPACE.fullmatch(before[-1:]))


def _after(expression: str, gap: str, language: Language) -> str:
    """The text after an expression: no space after an elided `l'`, and one after any other word."""
    if not language.elides:
        return gap
    if expression.endswith(("'", "’")):
        return gap.lstrip(" ")
    return f" {gap}" if gap[:1].isalpha() else gap


def _upper_first(words: str) -> str:
    """A word with a capital in second place, such as `eBay`, is spelled so on purpose."""
    return words if words[1:2].isupper() else words[:1].title() + words[1:]
