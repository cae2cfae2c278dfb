"""The answers of a choice study, gathered by slot."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from reg_core.corpus import EMPTY
from reg_core.errors import InputError
from reg_core.forms import TYPES, referential_type
from reg_core.stats.frames import BREAKDOWNS, categorical, codes, in_slot_order, recode
from reg_core.stats.slot_measures import SlotMeasures

_DECISIONS = ("pronoun", "empty")


def read_choices(frame: pd.DataFrame) -> pd.DataFrame:
    """The answers as `in_slot_order` gives them, with `_choice` as it is compared and `_row` as it was given."""
    if "answer" in frame:
        frame = frame[frame["answer"].notna()]
    required = ["text", "slot", "participant", "answer", "original"]
    answers = categorical(frame, required, ["type", "original_type", "title", *BREAKDOWNS])
    answers = in_slot_order(answers.assign(_row=np.arange(len(answers))))
    for expression, kind in (("answer", "type"), ("original", "original_type")):
        answers[expression] = recode(answers[expression], lambda text: " ".join(text.split()) or EMPTY)
        answers[kind] = _types(answers[kind], answers[expression])
    choice, original = recode(answers["answer"], str.casefold), recode(answers["original"], str.casefold)
    answers["_choice"] = choice
    answers["_is_original"] = choice.codes == original.set_categories(choice.categories).codes
    return answers


def options_chosen(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each expression chosen at a slot, the most chosen first, with its share and the slot's entropy."""
    _, first, chosen = np.unique(codes(answers, "_slot", "_choice"), return_index=True, return_counts=True)
    options = answers.iloc[first]
    slot = options["_slot"].to_numpy()
    share = chosen / np.bincount(slot, chosen)[slot]
    entropy = np.bincount(slot, share * np.log2(1 / share))[slot]
    return options.assign(count=chosen, share=share, entropy=entropy).iloc[np.lexsort((-chosen, slot))]


def slot_measures(answers: pd.DataFrame) -> SlotMeasures:
    """What the tables average over slots."""
    option = codes(answers, "_slot", "_choice")
    alike = np.bincount(option)[option]
    tallies = {
        "answers": np.ones(len(answers), dtype=np.int8),
        "as_original": answers["_is_original"],
        "type_as_original": answers["type"] == answers["original_type"],
    }
    for kind in _DECISIONS:
        tallies[kind] = answers["type"] == kind
        tallies[f"{kind}_as_original"] = tallies[kind] == (answers["original_type"] == kind)

    def of_option(size: np.ndarray) -> dict[str, np.ndarray]:
        return {"expressions": (size > 0) * 1.0, "agreeing": size * (size - 1.0), "surprise": xlogy(size, size)}

    # These sums are not linear in the answers, so the effect of removing one answer is computed apart.
    whole, one_fewer = of_option(alike), of_option(alike - 1)
    is_first = ~pd.Series(option).duplicated().to_numpy()
    parts = pd.DataFrame(tallies | {key: whole[key] * is_first for key in whole})
    removals = pd.DataFrame(tallies | {key: whole[key] - one_fewer[key] for key in whole})
    return SlotMeasures(answers["_slot"].to_numpy(), parts, _measures, removals)


def _measures(sums: pd.DataFrame) -> pd.DataFrame:
    people = sums["answers"].where(sums["answers"] > 0)
    shares = ["as_original", "type_as_original", *(f"{kind}_as_original" for kind in _DECISIONS)]
    return pd.DataFrame(
        {
            "all_different": sums["expressions"] == people,
            "all_same": sums["expressions"] == 1,
            "pairwise": sums["agreeing"] / np.maximum(people * (people - 1), 1),
            "entropy": ((np.log(people) - sums["surprise"] / people) / np.log(2)).where(sums["expressions"] > 1, 0),
            **{f"same_{kind}": sums[kind] % people == 0 for kind in _DECISIONS},
            **{key: sums[key] / people for key in shares},
        }
    )


def _types(given: pd.Series, expressions: pd.Series) -> pd.Categorical:
    """The given types. Where there is none, as for a typed answer, the words decide."""
    given = pd.Series(recode(given, str.lower))
    if unknown := set(given.cat.categories) - {*TYPES, ""}:
        raise InputError(f"{min(unknown)!r} is no type; use one of {', '.join(TYPES)}")
    types = given.array.set_categories(TYPES)
    if (missing := types.isna()).any():
        guessed = recode(expressions[missing], lambda text: referential_type("" if text == EMPTY else text))
        types[missing] = guessed.set_categories(TYPES)
    return types
