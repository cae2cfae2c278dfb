"""When two expressions count as the same. The choice moves a score by points, so every score carries it."""

import unicodedata
from functools import lru_cache
from typing import Literal, get_args

import regex

Match = Literal["loose", "case", "exact"]
MATCHES: tuple[Match, ...] = get_args(Match)

# A mark that spells a sound of its own stays: a vowel sign, a Thai tone, Japanese voicing, the breve of й.
_ACCENT = regex.compile(
    r"""(?x)
    (?<=[\p{Latin}\p{Greek}]) \p{M}+
    | (?<=[аеиоуыэюяі]) [\u0300\u0301]  # Cyrillic stress
    | (?<=е) \u0308                       # ё, which Russian mostly writes as е
    | [\u0591-\u05af]                     # Hebrew cantillation
    """
)
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}_\s]|\p{Variation_Selector}")


@lru_cache(maxsize=2**14)  # every slot's options are compared with its expression
def normalise(expression: str, match: Match) -> str:
    """`case` lower-cases; `loose` also deletes accents and punctuation, and collapses spaces."""
    expression = unicodedata.normalize("NFC", one_line(expression))  # é can be stored as one character or two
    if match == "exact":
        return expression
    if match == "case":
        return expression.lower()
    plain = _PUNCTUATION.sub("", _ACCENT.sub("", unicodedata.normalize("NFD", expression.lower())))
    return " ".join(unicodedata.normalize("NFC", plain).split())


def one_line(expression: str) -> str:
    """The expression as a line of an output file can hold it."""
    return " ".join(expression.splitlines()).strip()
