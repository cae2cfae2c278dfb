"""What a reader must know before trusting an output's scores."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from reg_core.evaluation.outputs import Output
from reg_core.report import Caution
from reg_core.slots import Example, Slot
from reg_core.systems.fingerprints import fingerprints

_SPACED = re.compile(r" ['’]s?(?!\w)| [,.;:)-]|\( ")


def remarks(examples: Sequence[Example], outputs: Sequence[Output]) -> list[str]:
    """What each system was given."""
    notes = []
    for output in outputs:
        if output.upper_bound:
            notes.append(f"{output.system} is given the corpus's own descriptions, so its scores are an upper bound.")
        if output.context == "gold":
            notes.append(f"{output.system} saw the other references as the corpus wrote them (gold contexts).")
    if choosers := ", ".join(output.system for output in outputs if output.had_options):
        notes.append(f"The options given to {choosers} include the corpus's own expression.")
    if unknown := ", ".join(output.system for output in outputs if output.had_options is None):
        notes.append(f"It is not stated whether {unknown} saw options, which include the corpus's own expression.")
    if readers := ", ".join(output.system for output in outputs if output.reads_profile):
        slots = {(example.slot.text_id, example.slot.entity): example.slot for example in examples}
        if all(slot.profile == slot.name for slot in slots.values()):
            notes.append(f"No entity has a profile, so {readers} had only the names.")
        if opened := {text for (text, _), slot in slots.items() if _opens_with_its_profile(slot)}:
            notes.append(
                f"In {len(opened):,} of {len({text for text, _ in slots}):,} texts, the profile given to {readers} "
                "is the opening of the very text that is scored."
            )
    return notes


def cautions(examples: Sequence[Example], outputs: Sequence[Output]) -> list[Caution]:
    """What the scores would mislead without."""
    return [
        *(Caution(kind="trained", text=text) for text in overlaps(examples, outputs)),
        *(Caution(kind="spelling", text=text) for text in _spelling_faults(examples, outputs)),
        *(Caution(kind="incomplete", text=text) for text in _missing_answers(outputs)),
    ]


def _missing_answers(outputs: Sequence[Output]) -> list[str]:
    notes = []
    for output in outputs:
        if failures := [each.failure for each in output.predictions if not each.is_answer]:
            causes = "; ".join(f"{cause}: {n:,}" for cause, n in Counter(failures).most_common() if cause)
            note = f"{output.system} gave no answer for {len(failures):,} of {len(output.predictions):,} references"
            notes.append(f"{note}, which count as wrong ({causes})." if causes else f"{note}, which count as wrong.")
    return notes


def overlaps(examples: Sequence[Example], outputs: Sequence[Output]) -> list[str]:
    """A note for each output whose model learned from some of these texts."""
    texts = fingerprints(example.slot for example in examples).values()
    notes = []
    for output in outputs:
        trained_on = set(output.trained_on)
        if count := sum(text in trained_on for text in texts):
            notes.append(f"{output.system} was trained on {count:,} of these {len(texts):,} texts.")
        if count := sum(text in output.learned_answers for text in texts):
            notes.append(f"{output.system} learned the participants' answers for {count:,} of them.")
    return notes


def _spelling_faults(examples: Sequence[Example], outputs: Sequence[Output]) -> list[str]:
    """A note for each output that loses points to its formatting. Fixing that would change published scores."""
    notes: list[str] = []
    if any(example.slot.role is None and _SPACED.search(example.answer) for example in examples):
        return []  # the corpus is tokenised itself, as WebNLG is
    for output in outputs:
        pairs = [(each.text, example.answer) for example, each in zip(examples, output.predictions, strict=False)]
        wrong = [(said, answer.lower()) for said, answer in pairs if said.lower() != answer.lower()]
        spaced = [said for said, answer in wrong if _SPACED.search(said) and _letters(said) == _letters(answer)]
        quoted = [said for said, answer in wrong if answer and said.lower() == f'"{answer}"']
        if spaced:
            notes.append(
                f"The output of {output.system} looks tokenised: {len(spaced):,} of its expressions, such as "
                f"“{spaced[0][:40]}”, differ from the corpus's only in spaces, which can count as wrong."
            )
        if quoted:
            notes.append(
                f"{len(quoted):,} expressions of {output.system} differ from the corpus's only in the quotation marks "
                "around them, which a spreadsheet adds. A file named .csv is read without them."
            )
    return notes


def _letters(expression: str) -> str:
    return expression.lower().replace(" ", "")


def _opens_with_its_profile(slot: Slot) -> bool:
    """The two may differ in their references, so it is enough that they share half the profile's pairs of words."""
    if slot.role is None or slot.profile == slot.name:  # WebNLG's passages were written apart from its profiles
        return False
    pairs = _word_pairs(slot.profile)
    opening = f"{slot.before} {slot.name} {slot.after}"[: 2 * len(slot.profile)]
    return 2 * len(pairs & _word_pairs(opening)) > len(pairs)


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.lower())))
