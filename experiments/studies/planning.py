"""What a study will need before it opens, and how it is doing afterwards."""

import math
from dataclasses import dataclass

from django.db.models import Avg, Count, Max, Q, Sum
from django.utils import timezone

from annotate.models import Place
from experiments.design.table import TEST
from experiments.kinds import analysis_of, kind_of
from experiments.kinds.base.analysis import Power
from experiments.models import Outcome, Study

# Rough figures for the estimate of time. The page states them.
WORDS_PER_MINUTE = 200
SECONDS_PER_DECISION = 5
MINUTES_TO_BEGIN = 2


@dataclass(frozen=True)
class Plan:
    texts: int
    items: int
    participants: int  # if nobody drops out, is excluded or goes on
    minutes: float  # for each
    cost: float
    power: Power | None


@dataclass(frozen=True)
class Progress:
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


def plan_of(study: Study) -> Plan:
    kind, asked = kind_of(study), study.stimuli.filter(is_asked=True)
    tests = asked.filter(purpose=TEST).aggregate(
        items=Count("pk"), texts=Count("text", distinct=True), words=Avg("words")
    )
    others = asked.exclude(purpose=TEST).aggregate(trials=Count("pk"), words=Sum("words", default=0))
    by_group = study.pool.items.values("group").annotate(places=Sum("quota"))
    places, most = by_group.aggregate(all=Sum("places"), most=Max("places")).values()
    if study.has_lists:
        participants, trials = places, sum(1 in lists for lists in asked.values_list("lists", flat=True))
    else:
        # Nobody gets a text twice, so the text with the most places needs a person for each.
        participants = max(math.ceil(places / study.per_participant), most)
        trials = places / participants
    decisions = kind.decisions() * (trials + others["trials"]) + study.attention_checks
    words = tests["words"] * trials + others["words"]
    minutes = MINUTES_TO_BEGIN + words / WORDS_PER_MINUTE + decisions * SECONDS_PER_DECISION / 60
    return Plan(
        texts=study.stimuli.filter(purpose=TEST).values("text").distinct().count(),
        items=tests["texts"] if study.has_lists else tests["items"],
        participants=participants,
        minutes=minutes,
        cost=participants * minutes / 60 * study.hourly_rate,
        power=None if study.has_lists else analysis_of(study).power(participants, places / tests["items"]),
    )


def progress_of(study: Study) -> Progress:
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
    return Progress(
        places=study.pool.items.aggregate(places=Sum("quota"))["places"],
        median_minutes=sum(middle) / len(middle) / 60 if middle else None,
        **people,
        **places,
    )
