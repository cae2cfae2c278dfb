"""What a reader must know before trusting an output's scores."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reg_core.evaluation.outputs import Output
from reg_core.slots import Example, Slot
from reg_core.systems.model import fingerprints

_SHORTEST_OPENING = 6  # words; a shorter profile is a name


def caveats(examples: Sequence[Example], outputs: Sequence[Output]) -> list[str]:
    slots = [example.slot for example in examples]
    texts = fingerprints(slots)
    notes = []
    for output in outputs:
        trained_on = set(output.trained_on)
        if overlap := sum(fingerprint in trained_on for fingerprint in texts.values()):
            notes.append(f"{output.system} was trained on {overlap:,} of these {len(texts):,} texts.")
        if output.upper_bound:
            notes.append(f"{output.system} is given the corpus's own descriptions, so its scores are an upper bound.")
        if output.context == "gold":
            notes.append(f"{output.system} saw the other references as the corpus wrote them (gold contexts).")
    readers = [output.system for output in outputs if output.reads_profile]
    if readers and (count := _texts_that_open_with_their_profile(slots)):
        notes.append(
            f"In {count:,} of {len(texts):,} texts, the profile given to {', '.join(readers)} "
            "is the opening of the very text that is scored."
        )
    return notes


def _texts_that_open_with_their_profile(slots: Sequence[Slot]) -> int:
    """The two may differ in their references, so it is enough that they share half the profile's pairs of words."""
    count = 0
    for slot in {(slot.text_id, slot.profile): slot for slot in slots}.values():
        pairs = _word_pairs(slot.profile)
        if len(pairs) >= _SHORTEST_OPENING and slot.profile != slot.name:
            opening = f"{slot.before} {slot.name} {slot.after}"[: 2 * len(slot.profile)]
            count += 2 * len(pairs & _word_pairs(opening)) > len(pairs)
    return count


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))
