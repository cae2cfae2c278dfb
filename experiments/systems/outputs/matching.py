"""Giving each uploaded answer to the slot that it was written for, or to none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from experiments.systems.outputs.reading import Answer
from experiments.systems.outputs.slots import WITH_OPTIONS, is_as_downloaded, slot_ids
from experiments.systems.selections import Selection
from reg_core.corpus import Text, outermost
from reg_core.errors import InputError
from reg_core.evaluation.output_files import line_order
from reg_core.evaluation.outputs import expression_in
from reg_core.formats.webnlg_texts import row_numbers
from reg_core.normalising import normalise
from reg_core.wording import count

ORDERS = {"slots": "That of the slots, as downloaded", "rows": "That of WebNLG’s files, as imported"}

_ANSWER_BY_ID = "download the slots, and send them back with each expression filled in"
_FEWEST_MISPLACED = 3
_MISPLACED_SHARE = 0.25


class Matched(NamedTuple):
    answered: list[tuple[Text, list[Answer]]]
    had_options: bool | None = None  # as far as the file shows
    notes: Sequence[str] = ()


def slot_count(texts: Sequence[Text]) -> int:
    return sum(len(outermost(text.mentions)) for text in texts)


def match_answers(selection: Selection, texts: Sequence[Text], answers: Sequence[Answer], order: str = "") -> Matched:
    """`order` is one of `ORDERS`, for answers without ids. It may be blank where only one of them can be meant."""
    if any(answer.slot_id for answer in answers):
        return _by_id(selection, texts, answers)
    lines = [answers[index] for index in line_order([each.line for each in answers], slot_count(texts))]
    possible = _possible_orders(selection, texts, order)
    readings = {name: [lines[index] for index in indices] for name, indices in possible.items()}
    fitting = {name: read for name, read in readings.items() if not _names_other_entities(texts, read)}
    if not fitting:
        raise InputError(
            "many lines name another entity than their slot’s, so the file is not in the order of these texts; "
            f"{_ANSWER_BY_ID}. For WebNLG’s own order, import its files again, which records their rows"
        )
    name, read = next(iter(fitting.items()))
    if any(other != read for other in fitting.values()):
        raise InputError(
            "its lines may follow the slots that were downloaded or the rows of the corpus’s files, and these differ; "
            "say which under “Order of the lines” (`order`, in the API)"
        )
    remaining = iter(read)
    answered = [(text, [next(remaining) for _ in outermost(text.mentions)]) for text in texts if text.mentions]
    return Matched(answered, notes=["Its lines were read in the order of the corpus’s rows."] * (name == "rows"))


def _possible_orders(selection: Selection, texts: Sequence[Text], stated: str) -> dict[str, Sequence[int]]:
    """For each order that the file may have, the index of each slot's line."""
    in_turn, cited = range(slot_count(texts)), [row_numbers(text) for text in texts]
    rows = [number - 1 for own in cited for number in own]
    has_rows = sorted(rows) == list(in_turn) and all(
        len(own) == len(outermost(text.mentions)) for text, own in zip(texts, cited, strict=True)
    )
    if stated == "rows":
        if not has_rows:
            raise InputError(f"{selection.phrase} is not one whole folder of WebNLG’s rows; {_ANSWER_BY_ID}")
        return {"rows": rows}
    possible: dict[str, Sequence[int]] = {"rows": rows} if has_rows and not stated else {}
    is_current = is_as_downloaded(selection, texts)
    if is_current is None:  # then only the order of import can be meant, which a second import upsets
        imported_again = selection.documents.filter(text_id__in=selection.project.deleted_texts.values("text_id"))
        is_known = not rows and not imported_again.exists()
    else:
        is_known = is_current
    if is_known:
        possible["slots"] = in_turn
    elif is_current is False:
        raise InputError(
            "these texts have changed since their slots were last downloaded, and an output without the column "
            "slot_id cannot show which ones; send it with that column, or download the slots again and answer those"
        )
    if not possible:
        raise InputError(f"the order of its lines cannot be known; {_ANSWER_BY_ID}")
    return possible


def _names_other_entities(texts: Sequence[Text], answers: Sequence[Answer]) -> bool:
    """Whether so many of the lines that are an entity's name stand at another's slot that the order must be wrong."""
    slots = []
    for text in texts:
        entities = text.entities_by_id()
        slots += [(entities[slot.entity].name, text.expression(slot), slot.type) for slot in outermost(text.mentions)]
    # A corpus may call an entity by its only expression, such as "it", which any system says of others too.
    names = {normalise(name, "loose") for name, _, kind in slots if kind == "name"} - {""}
    misplaced = [
        said not in (normalise(name, "loose"), normalise(written, "loose"))
        for (name, written, _), answer in zip(slots, answers, strict=True)
        if (said := normalise(expression_in(answer.expression), "loose")) in names
    ]
    return sum(misplaced) >= max(_FEWEST_MISPLACED, _MISPLACED_SHARE * len(misplaced))


def _by_id(selection: Selection, texts: Sequence[Text], answers: Sequence[Answer]) -> Matched:
    if blank := next((number for number, answer in enumerate(answers, 1) if not answer.slot_id), None):
        raise InputError(f"row {blank:,} has no slot_id; keep that column as it was downloaded")
    repeated, times = Counter(answer.slot_id for answer in answers).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times:,} rows have the slot_id {repeated[:30]}; keep each row of the slots, once")
    by_id = {answer.slot_id: answer for answer in answers}
    with_options = answers[0].slot_id.startswith(WITH_OPTIONS)
    answered, lacking = [], 0
    for text in texts:
        ids = slot_ids(selection.project, text, with_options)
        found = [by_id.pop(each) for each in ids if each in by_id]
        if found and len(found) < len(ids):
            raise InputError(f"the output answers {len(found):,} of the {len(ids):,} slots of “{text.title}”")
        if found:
            answered.append((text, found))
        elif ids:
            lacking += 1
    if not answered:
        raise InputError(
            f"no row answers a slot of {selection.phrase} as it is now; choose the texts that the slots were "
            "downloaded for or, if those have changed, download them again"
        )
    notes = []
    if by_id:
        notes.append(f"Left out {count(len(by_id), 'row')} whose text has changed since the download, or is not here.")
    if lacking:
        notes.append(f"The output has nothing for {count(lacking, 'text')} of {selection.phrase} as it is now.")
    return Matched(answered, with_options, notes)
