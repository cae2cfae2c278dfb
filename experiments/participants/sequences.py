"""One person's trials as unsaved pages. A participant's are stored when they start, and the preview shows the same."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import attrgetter

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import In

from annotate.base import precompiled
from annotate.models import Place
from experiments.design.sequences import Order, balanced_order, check_positions, in_sequence
from experiments.design.table import FILLER, PRACTICE
from experiments.kinds import KINDS
from experiments.models import Page, Stimulus, Study

_ITEMS_KEPT = 1_000


def trials_of(study: Study, rng: random.Random, items: Sequence[int] = (), list_number: int = 0) -> list[Page]:
    """For the test items with these ids, or for that list."""
    shared, by_item = (_read_stimuli if study.is_draft else _frozen_stimuli)(study.pk, study.revision)
    if not items:
        tests = [each for each in shared if list_number in each.lists]
    elif all(item in by_item for item in items):
        tests = sorted((by_item[item] for item in items), key=attrgetter("pk"))
    else:
        tests = stimuli_of(*items)
    practice, fillers = ([each for each in shared if each.purpose == purpose] for purpose in (PRACTICE, FILLER))
    stimuli = in_sequence(practice, tests, fillers, attrgetter("condition"), rng)
    pages = [Page(number=number, purpose=each.purpose, stimulus=each) for number, each in enumerate(stimuli, 1)]
    for index in check_positions(len(pages) - len(practice), study.attention_checks):
        pages[len(practice) + index].has_check = True
    set_orders(study, pages, rng)
    return pages


@precompiled.select
def stimuli_of(*items: int) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(In(F("item"), items)).defer("record", "cells").order_by("pk")


def set_orders(study: Study, pages: Sequence[Page], rng: random.Random) -> None:
    """Counterbalance the versions on each page against those that others have had, or are about to have."""
    stimuli = [page.stimulus for page in pages if page.stimulus]
    on_item = _orders_on([each.pk for each in stimuli if len(each.versions) > 1])
    own: list[Order] = []
    for page, stimulus in zip(pages, stimuli, strict=True):
        page.order = balanced_order(KINDS[study.kind].task.orders(stimulus, rng), on_item[stimulus.pk], own, rng)
        own.append(page.order)


def _read_stimuli(study_id: int, revision: str) -> tuple[list[Stimulus], dict[int | None, Stimulus]]:
    """Those without an item, and the first of the others by their item."""
    stimuli = Stimulus.objects.filter(study=study_id).defer("record", "cells").order_by("pk")
    return list(stimuli.filter(item=None)), {each.item_id: each for each in stimuli.exclude(item=None)[:_ITEMS_KEPT]}


_frozen_stimuli = lru_cache(maxsize=8)(_read_stimuli)  # shared by all threads, so only read them


def _orders_on(stimuli: Sequence[int]) -> Mapping[int | None, list[Order]]:
    orders: dict[int | None, list[Order]] = defaultdict(list)
    if stimuli:
        live = Q(place=None) | Q(place__state__in=[Place.State.HELD, Place.State.COUNTED])
        for stimulus, order in Page.objects.filter(live, stimulus__in=stimuli).values_list("stimulus", "order"):
            orders[stimulus].append(order)
    return orders
