"""Labels that people typed into a table, and may have spelled in more than one way."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

# Signs that tell systems apart, as in "base+" and "B*", are kept; so are the minus in "-1", and signs between digits.
_SIGN = r"""[\s\p{Cc}\p{Cf}_.,;:!"“”„«»]"""
_STRAY = regex.compile(rf"(?<!\d){_SIGN}|{_SIGN}(?!\d)|(?<=\p{{L}})\p{{Pd}}(?=.)|^['‘’](.*)['‘’]$")


def spelled_alike(labels: Iterable[str]) -> list[list[str]]:
    """Group the labels that differ only in letter case, spaces or stray punctuation, the commonest spelling first.

    A label with one spelling is in no group.
    """
    groups = defaultdict(list)
    for label, _ in Counter(labels).most_common():
        bare = _STRAY.sub(r"\1", unicodedata.normalize("NFKC", label).casefold())
        groups[bare or label].append(label)
    return [spellings for spellings in groups.values() if len(spellings) > 1]
