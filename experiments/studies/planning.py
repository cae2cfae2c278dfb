"""What a study will need before it opens, how it could need less, and how it is doing afterwards."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.db.models import Avg, Count, Q, Sum
from django.utils import timezone

from annotate.models import Place
from experiments.design.table import TEST
from experiments.kinds import analysis_of
from experiments.kinds.base.sampling import sample_size
from experiments.models import Outcome, Study
from experiments.studies.settings import apply_settings
from reg_core.errors import InputError
from reg_core.stats.proposals import (
    MIN_PER_ITEM,
    Effort,
    Size,
    SizeRange,
    propose,
    shared_out,
    size_range_of_lists,
    size_ranges_of_texts,
)
from reg_core.wording import count

# Rough figures for the estimate of time. The page states them.
WORDS_PER_MINUTE = 200
SECONDS_PER_DECISION = 5
MINUTES_TO_BEGIN = 2
LONGEST_MINUTES = 20  # of a proposed session, unless the draft's own is longer
_AMPLE_TEXTS = 100_000
_MOST_PER_SETTING = 1000  # of `per_item` and `per_participant`


@dataclass(frozen=True)
class Plan:
    """If nobody drops out, is excluded or goes on."""

    texts: int
    per_item: int  # with lists, the people on each
    per_participant: int  # test items
    participants: int
    answers: int
    items: int
    minutes: float  # for each person
    cost: float
    detectable: float | None  # in points, or a fraction of 1 if it `is_share`
    is_share: bool
    finding: str  # Markdown; empty if the study compares nothing
    assumptions: str
    settings: dict[str, Any] = field(default_factory=dict)  # of a proposal, for `change_study`
    advice: str = ""  # on a proposal that more texts would make cheaper

    def to_record(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*Size._fields, "minutes", "cost", "detectable")}


def plan_of(study: Study, settings: Mapping[str, Any] | None = None) -> Plan:
    """With `settings`, the plan as it would be once they are saved, on material like that which is drawn now."""
    planner = _Planner(study, settings)
    return planner.plan(planner.size)


def proposal_for(
    study: Study,
    settings: Mapping[str, Any] | None = None,
    *,
    difference: float | None = None,
    budget: float | None = None,
    participants: int | None = None,
) -> Plan:
    """The cheapest plan that detects the difference, or the finest within the budget or for that many people.

    It changes nothing. Raises InputError, which says why, if no plan meets the goal.
    """
    planner = _Planner(study, settings)
    power = planner.power
    if difference is not None and not power:
        raise InputError("the study compares no systems or conditions; give a budget or a number of participants")
    if difference is not None and power and power.is_share and difference >= 1:
        raise InputError("give the difference between shares as a fraction, such as 0.1 for 10 percentage points")
    # Where nothing is tested, more answers are simply better.
    detectable = power.detectable if power else lambda size: 1 / size.answers
    goal: dict[str, Any] = {"difference": difference, "budget": budget, "participants": participants}
    size, cost, gap = propose(planner.size_ranges(planner.available), detectable, planner.effort, **goal)
    advice = ""
    if power and gap and size.per_item > MIN_PER_ITEM and not study.has_lists:
        ample = propose(planner.size_ranges(_AMPLE_TEXTS), detectable, planner.effort, difference=gap)
        if ample.cost < 0.9 * cost:
            advice = (
                f"It has only {count(planner.available, 'text')} to draw on. With {ample.size.texts:,}, it would "
                f"detect as much from {ample.size.answers:,} answers, at a cost of {ample.cost:,.0f}."
            )
    return replace(planner.plan(size), settings=planner.settings_for(size), advice=advice)


class _Planner:
    def __init__(self, study: Study, settings: Mapping[str, Any] | None) -> None:
        tests = study.stimuli.filter(purpose=TEST)
        self._texts = tests.values("text").distinct().count()
        if study.drawing or not self._texts:
            raise InputError("the study has no plan until its material has been drawn")
        self._drawn, self._study = study, copy(study)
        if settings:
            apply_settings(self._study, settings)
            self._study.factors, self._study.between = study.factors, study.between  # they make other material
        analysis = analysis_of(self._study)
        self._kind, self.power, self._asked = analysis.kind, analysis.power(), tests.filter(is_asked=True)
        self._items_per_text = self._asked.count() / self._texts
        self._most_per_text = max(self._asked.values("text").annotate(n=Count("pk")).values_list("n", flat=True))

    @cached_property
    def size(self) -> Size:
        study = self._study
        if study.has_lists:
            size = self._lists.size(study.per_item)
            people = study.wanted_participants or size.participants
            per_list = people * study.per_item // size.participants
            return size._replace(per_item=per_list, participants=people, answers=people * size.per_participant)
        if not (people := study.wanted_participants):
            return self._shared_out(self._sample, study.per_item, study.per_participant)
        each = min(study.per_participant, self._sample)
        return Size(self._sample, people * each // self._items(self._sample), each, people, people * each)

    @cached_property
    def effort(self) -> Effort:
        """Practice, fillers and checks come once for each person."""
        study, decisions = self._study, self._kind.decisions()
        others = study.stimuli.filter(is_asked=True).exclude(purpose=TEST)
        trials, words = others.aggregate(trials=Count("pk"), words=Sum("words", default=0)).values()
        fixed = MINUTES_TO_BEGIN + _minutes(words, decisions * trials + study.attention_checks)
        return Effort(fixed, _minutes(self._asked.aggregate(mean=Avg("words"))["mean"], decisions), study.hourly_rate)

    def plan(self, size: Size) -> Plan:
        power = self.power
        return Plan(
            **size._asdict(),
            items=size.texts if self._study.has_lists else self._items(size.texts),
            minutes=self.effort.minutes(size) / size.participants,
            cost=self.effort.cost(size),
            detectable=power.detectable(size) if power else None,
            is_share=bool(power and power.is_share),
            finding=power.finding(size) if power else "",
            assumptions=power.assumptions if power else "",
        )

    def size_ranges(self, most_texts: int) -> list[SizeRange]:
        study = self._study
        if study.has_lists:
            return [self._lists]
        fitting = int((LONGEST_MINUTES - self.effort.fixed_minutes) / self.effort.item_minutes)
        longest = min(max(fitting, study.per_participant), _MOST_PER_SETTING)
        # A multiple of the conditions lets each person meet them equally often, and each check needs an item.
        conditions = self._asked.values("condition").distinct().count()
        shortest = conditions * math.ceil(max(study.attention_checks, 1) / conditions)
        fewest = MIN_PER_ITEM if self.power else max(study.per_item, MIN_PER_ITEM)
        per_item, per_participant = range(fewest, _MOST_PER_SETTING + 1), range(shortest, longest + 1, conditions)
        return size_ranges_of_texts(most_texts, per_item, per_participant, self._shared_out)

    def settings_for(self, size: Size) -> dict[str, Any]:
        if self._study.has_lists:
            return {"participants": size.participants}
        sample = {} if size.texts == self._sample else {"sample": size.texts}
        return sample | {"participants": 0, "per_item": size.per_item, "per_participant": size.per_participant}

    def _items(self, texts: int) -> int:
        return max(round(texts * self._items_per_text), 1)

    def _shared_out(self, texts: int, per_item: int, per_participant: int) -> Size:
        return shared_out(texts, self._items_per_text, per_item, per_participant, self._most_per_text)

    @cached_property
    def _lists(self) -> SizeRange:
        trials = sum(1 in lists for lists in self._asked.values_list("lists", flat=True))
        return size_range_of_lists(self._texts, self._study.pool.items.count(), trials)

    @cached_property
    def _sample(self) -> int:
        """The number of texts, which settings that are not saved yet may change."""
        if all(getattr(self._study, key) == getattr(self._drawn, key) for key in ("sample", "split", "texts")):
            return self._texts
        return min(sample_size(self._study, self.available), self.available)

    @cached_property
    def available(self) -> int:
        """A study that came from a zip may have texts that its project lacks."""
        return self._kind.available_texts() or self._texts


def _minutes(words: float, decisions: float) -> float:
    return words / WORDS_PER_MINUTE + decisions * SECONDS_PER_DECISION / 60


@dataclass(frozen=True)
class StudyProgress:
    places: int
    counted: int
    held: int
    surplus: int
    started: int
    completed: int
    active: int
    dropped_out: int
    excluded: int
    median_minutes: float | None  # from consent to completion


def progress_of(study: Study) -> StudyProgress:
    now = timezone.now()
    unfinished, recent = Q(outcome=""), Q(seen_at__gt=now - study.hold)
    has_completed = Q(outcome=Outcome.COMPLETED)
    people = study.participants.with_outcome().aggregate(
        started=Count("pk"),
        completed=Count("pk", filter=has_completed),
        active=Count("pk", filter=unfinished & recent),
        dropped_out=Count("pk", filter=unfinished & ~recent),
        excluded=Count("pk", filter=~Q(exclusion="")),
    )
    places = study.pool.places.aggregate(
        counted=Count("pk", filter=Q(state=Place.State.COUNTED)),
        held=Count("pk", filter=Q(state=Place.State.HELD, expires_at__gt=now)),
        surplus=Count("pk", filter=Q(state=Place.State.SURPLUS)),
    )
    completed = people["completed"]
    times = (
        study.participants.with_outcome().filter(has_completed).order_by("seconds").values_list("seconds", flat=True)
    )
    middle = [each for each in times[max(completed - 1, 0) // 2 : completed // 2 + 1] if each is not None]
    return StudyProgress(
        places=study.pool.items.aggregate(places=Sum("quota"))["places"],
        median_minutes=sum(middle) / len(middle) / 60 if middle else None,
        **people,
        **places,
    )
