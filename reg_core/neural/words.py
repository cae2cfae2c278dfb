"""Text as the networks read it.

These words are coarser than `reg_core.tokens`: "F.C.", "10L/28R" and "Saint-Denis" are copied whole, and raw text
splits like WebNLG's tokenised text.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from reg_core.slots import Neighbour

WORD = regex.compile(
    r"""
      ['’]s\b | -- | `` | ''
    | (?:\p{L}{1,2}\.)+\p{L}\b\.?                              # F.C.
    | (?:\p{L}|st|jr|sr|dr|mt|co|inc|ltd)\.(?!\w)              # an initial or a short form
    | (?:-(?=\d))? \w+ (?:(?:[-–./&+]|(?<=\d)[,:](?=\d)|['’](?!s\b))\w+)*
    | \S
    """,
    regex.VERBOSE | regex.IGNORECASE,
)

Piece = tuple[str, str | None]  # text, and the entity that it refers to if it is a reference


@lru_cache(maxsize=2**16)
def word_key(word: str, fold: bool) -> str:
    """A word in lower case. Folding also makes one word of "Köln" and "Koln", and of "F.C." and "FC"."""
    key = word.lower()
    if not fold:
        return key
    key = regex.sub(r"\p{Mn}|(?<=\p{L})\.", "", unicodedata.normalize("NFD", key)).replace("’", "'")
    return key or word


@lru_cache(maxsize=2**16)
def word_keys(text: str, fold: bool) -> tuple[str, ...]:
    return tuple(word_key(word, fold) for word in WORD.findall(text))


def pieces_before(before: str, earlier: Sequence[Neighbour]) -> Iterator[Piece]:
    """The references before a slot and the text between them, nearest first."""
    end = len(before)
    for neighbour in reversed(earlier):
        yield before[neighbour.end : end], None
        yield before[neighbour.start : neighbour.end], neighbour.entity
        end = neighbour.start
    yield before[:end], None


def pieces_after(after: str, later: Sequence[Neighbour]) -> Iterator[Piece]:
    """The references after a slot and the text between them, nearest first."""
    start = 0
    for neighbour in later:
        yield after[start : neighbour.start], None
        yield after[neighbour.start : neighbour.end], neighbour.entity
        start = neighbour.end
    yield after[start:], None
