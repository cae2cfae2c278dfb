"""Digests that tell whether a model has learned from a text, whatever id the text has now."""

import re
import zlib
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import pairwise

from reg_core.slots import Example, Neighbour, Slot

_SKETCH_SIZE = 16


def fingerprints(slots: Iterable[Slot]) -> dict[str, str]:
    """For each text id, a digest of the words around its references. It ignores how the references are worded."""
    found: dict[str, str] = {}
    for slot in slots:
        if slot.text_id not in found:
            passage = f"{_by_entity(slot.before, slot.earlier)} {slot.entity} {_by_entity(slot.after, slot.later)}"
            found[slot.text_id] = words_digest(passage)
    return found


def bodies_of(examples: Iterable[Example]) -> dict[str, str]:
    """By text id. WebNLG's rows have no body."""
    return {example.slot.text_id: example.body for example in examples if example.body}


def sketch(body: str) -> str:
    """A MinHash sample of the text's pairs of words, by which it is still known after a correction."""
    return " ".join(sorted(_word_pairs(body))[:_SKETCH_SIZE])


def resembles(body: str, earlier_sketch: str) -> bool:
    """Whether it has a quarter of the sampled pairs. Texts on different subjects share a few in a hundred."""
    sampled = earlier_sketch.split()
    return 4 * len(_word_pairs(body).intersection(sampled)) >= len(sampled) > 0


def _word_pairs(body: str) -> set[str]:
    return {f"{zlib.crc32(ascii(pair).encode()):08x}" for pair in pairwise(re.findall(r"\w+", body.lower()))}


def words_digest(passage: str) -> str:
    """It ignores spacing."""
    letters = "".join(passage.replace("_", " ").split())
    return sha256(letters.encode()).hexdigest()[:16]


def _by_entity(context: str, neighbours: Sequence[Neighbour]) -> str:
    pieces, position = [], 0
    for neighbour in neighbours:
        pieces += [context[position : neighbour.start], neighbour.entity]
        position = neighbour.end
    return "".join([*pieces, context[position:]])
