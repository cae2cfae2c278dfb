"""A text of a choice study, with what people chose at each slot."""

from collections import defaultdict
from typing import Any, NamedTuple

from experiments.models import Study, StudyText
from experiments.results.answers import choices_of
from experiments.results.report import choice_frame
from experiments.studies.selectors import counted_on
from reg_core import stats
from reg_core.corpus import EMPTY, Mention, outermost
from reg_core.slots import gaps

_NOTHING = "(nothing)"


class ShownSlot(NamedTuple):
    number: int
    before: str
    original: str
    mention: Mention
    chosen: list[dict[str, Any]]  # rows of `choice_distribution`, the most chosen first, and always the original


def slots_of(study: Study, sampled: StudyText) -> tuple[list[ShownSlot], str]:
    """The slots, and the text after the last one."""
    chosen = defaultdict(list)
    if answers := list(choices_of(study, counted_on([sampled]))):
        rows: list[Any] = stats.choice_distribution(choice_frame(answers)).to_dict("records")
        for row in rows:
            chosen[row["slot"]].append(row | {"words": _NOTHING if row["answer"] == EMPTY else row["answer"]})
    text = sampled.frozen
    *befores, tail = gaps(text)
    slots = []
    for number, (before, mention) in enumerate(zip(befores, outermost(text.mentions), strict=True), 1):
        original = text.expression(mention)
        if not any(row["is_original"] for row in chosen[number]):
            chosen[number].append({"words": original or _NOTHING, "is_original": True, "count": 0, "share": 0})
        slots.append(ShownSlot(number, before, original, mention, chosen[number]))
    return slots, tail
