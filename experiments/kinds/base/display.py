"""A version of a text as a page shows it, with `templates/kinds/version.html` and `source.html`."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from experiments.models import Version
from reg_core.corpus import direction_of


class Stretch(NamedTuple):
    text: str  # a marked stretch with none is a non-realised reference
    marked: bool = False


class ShownVersion(NamedTuple):
    stretches: Sequence[Stretch]
    language: str  # empty where the page's own holds
    direction: str


class ShownSource(NamedTuple):
    text: str
    triples: list[list[str]]  # empty unless the whole source is triples


def shown(version: Version, marked: Iterable[Sequence[int]] = ()) -> ShownVersion:
    """`marked` holds the spans to highlight, in reading order."""
    passage, stretches, position = version["passage"], [], 0
    for start, end in marked:
        stretches += [Stretch(passage[position:start]), Stretch(passage[start:end], marked=True)]
        position = end
    return ShownVersion([*stretches, Stretch(passage[position:])], version.get("language", ""), direction_of(passage))


def sources_of(versions: Iterable[Version]) -> list[ShownSource]:
    """Each source once, in an order that does not tell whose it is."""
    return [ShownSource(source, _triples(source)) for source in sorted({each["source"] for each in versions}) if source]


def _triples(source: str) -> list[list[str]]:
    """WebNLG's notation: `subject | predicate | object`, with a semicolon or a line break between two."""
    rows = [[part.strip() for part in line.split("|")] for line in re.split(r" ; |\n+", source)]
    return rows if all(len(row) == 3 for row in rows) else []
