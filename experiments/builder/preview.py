"""What the builder shows of settings that are not saved yet: the design, the plan and a participant's page."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, NamedTuple

from django.http import HttpRequest

from experiments.design.lists import ItemCell, between_items
from experiments.design.table import FILLER, PRACTICE, TEST, StimulusTable, levels_of
from experiments.kinds import KINDS, kind_of
from experiments.models import Outcome, Page, Stimulus, Study
from experiments.participants.pages import Position, consent_page, end_page, form_page, trial_page
from experiments.participants.preview import sample_sequence
from experiments.phrases import speaking
from experiments.studies.material import LARGE_TABLE, put_on_lists
from experiments.studies.settings import apply_settings, declared_for, fit_to_table

_MOST_ITEMS, _MOST_CONDITIONS = 60, 24  # in the grid


class Unsaved(NamedTuple):
    """A study as some settings would leave it."""

    study: Study
    stimuli: list[Stimulus] | None = None  # if they draw a table again
    redraws: bool = False


def with_settings(stored: Study, settings: Mapping[str, Any], table: StimulusTable | None) -> Unsaved:
    """It stores nothing. Only a small table is drawn again, since other material can take many seconds."""
    study, declared = copy(stored), declared_for(stored)
    changed = apply_settings(study, {key: value for key, value in settings.items() if key in declared})
    redraws = "passages" in settings or any(declared[key].redraws for key in changed)
    if "passages" in settings or changed & {"factors", "between"}:
        fit_to_table(study, table, settings)
    if not (redraws and table) or len(table.rows) > LARGE_TABLE:
        return Unsaved(study, redraws=redraws)
    stimuli = kind_of(study).draw(table).stimuli
    put_on_lists(study, stimuli)
    return Unsaved(study, stimuli, redraws)


class Factor(NamedTuple):
    name: str
    levels: list[str]
    varies: str


class Layout(NamedTuple):
    """A table's design, as it was understood."""

    factors: list[Factor]
    sizes: dict[str, int]
    conditions: list[str]
    grid: list[tuple[str, str, list[str]]]  # an item, one of its texts, and its lists in each condition
    is_cut: bool


def layout_of(unsaved: Unsaved, table: StimulusTable) -> Layout | None:
    """None for a table that a job has to draw."""
    study = unsaved.study
    if unsaved.stimuli is None and (unsaved.redraws or study.drawing or not study.pk):
        return None
    stimuli: Iterable[Stimulus] = unsaved.stimuli or (
        study.stimuli.select_related("text").defer("versions", "record", "cells", "text__record").order_by("pk")
    )
    items: dict[str, dict[str, list[int]]] = defaultdict(dict)
    purposes = {}
    for stimulus in stimuli:
        purposes[stimulus.text.text_id] = stimulus.purpose
        if stimulus.purpose == TEST:
            items[stimulus.text.text_id][stimulus.condition] = stimulus.lists
    conditions = list(dict.fromkeys(condition for own in items.values() for condition in own))
    lists = {number for own in items.values() for numbers in own.values() for number in numbers}
    counted, texts = Counter(purposes.values()), {row["item"]: row["text"] for row in reversed(table.rows)}
    sizes = {"Test items": len(items), "Conditions": len(conditions)}
    sizes |= {"Fillers": counted[FILLER], "Practice": counted[PRACTICE]} | ({"Lists": len(lists)} if lists else {})
    shown = conditions[:_MOST_CONDITIONS]
    grid = [
        (item, texts.get(item, ""), [", ".join(map(str, own[each])) or "✓" if each in own else "" for each in shown])
        for item, own in list(items.items())[:_MOST_ITEMS]
    ]
    return Layout(_factors(study, table), sizes, shown, grid, len(grid) < len(items) or shown != conditions)


def _factors(study: Study, table: StimulusTable) -> list[Factor]:
    kind, found = kind_of(study), []
    of_items = between_items([ItemCell(row["item"], row.cells) for row in table.tests], kind.factors)
    for name, levels in levels_of(table, kind.factors).items():
        units = [*["participants"] * (name in study.between), *["items"] * (name in of_items)]
        varies = f"between {' and '.join(units)}" if units else "within participants and items"
        found.append(Factor(name, levels, varies if name in kind.trial_factors else "side by side on one page"))
    return found


def pages_of(study: Study) -> dict[str, str]:
    """Those that a participant would meet, with their labels."""
    pages = {"consent": "Consent", "screening": "Screening", "instructions": "Instructions", "trial": "An item"}
    pages |= {"questions": "Closing questions", "end": "The ending"}
    lacking = {"screening": not study.screening, "questions": not study.questions, "trial": bool(study.drawing)}
    return {name: label for name, label in pages.items() if not lacking.get(name)}


def participant_page(request: HttpRequest, stored: Study, unsaved: Unsaved, name: str) -> str:
    """The HTML of one of `pages_of`."""
    study, inset = unsaved.study, {"preview": True, "is_inset": True}
    with speaking(study.language, study.phrases):
        if name == "end":
            response = end_page(request, study, Outcome.COMPLETED, "preview", **inset)
        elif name == "trial":
            page, position = _first_test(stored, unsaved)
            response = trial_page(study, page, position, None, **inset)
        elif name == "consent":
            response = consent_page(study, "", **inset)
        else:
            response = form_page(study, Page(purpose=name), None, "", **inset)
    return response.content.decode()


def _first_test(stored: Study, unsaved: Unsaved) -> tuple[Page, Position]:
    trials = sample_sequence(stored if unsaved.redraws else unsaved.study, 1)
    page = next(trial for trial in trials if trial.purpose == TEST)
    if unsaved.stimuli:
        page.stimulus = next(each for each in unsaved.stimuli if each.purpose == TEST and each.is_asked)
        page.order = KINDS[stored.kind].task.orders(page.stimulus, random.Random(stored.seed))[0]
    position = Position.of(page, {trial.number: trial.purpose for trial in trials})
    return page, position._replace(follows_practice=False)
