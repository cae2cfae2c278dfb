"""What a study will need before it opens, and how it is doing afterwards."""

import math
from dataclasses import dataclass

from django.db.models import Avg, Count, Q
from django.utils import timezone

from annotate.models import Place
from experiments.models import Participant, Study
from experiments.participants.quality import flagged

# Rough figures for the estimate of time. The page states them.
WORDS_PER_MINUTE = 200
SECONDS_PER_DECISION = 5
MINUTES_TO_BEGIN = 2
TIE_SHARE = 0.25


@dataclass(frozen=True)
class Plan:
    texts: int
    items: int
    identical: int
    participants: int  # if nobody drops out, is excluded or goes on
    minutes: float  # for each
    cost: float
    detectable: float | None  # the share of decided texts that a system must win, in the pair with the fewest texts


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
    flagged: int
    median_minutes: float | None  # from consent to completion


def plan_of(study: Study) -> Plan:
    asked = study.stimuli.exclude(item=None)
    sizes = asked.aggregate(items=Count("pk"), words=Avg("words"), slots=Avg("text__slots"))
    places = sizes["items"] * study.per_item
    # Nobody gets a text twice, so the text with the most pairs needs a person for each of its places.
    most_pairs = asked.values("text").annotate(n=Count("pk")).order_by("-n").values_list("n", flat=True)[0]
    participants = max(math.ceil(places / study.per_participant), most_pairs * study.per_item)
    decisions = sizes["slots"] if study.is_choice else 1
    item_minutes = sizes["words"] / WORDS_PER_MINUTE + decisions * SECONDS_PER_DECISION / 60
    check_minutes = study.attention_checks * (SECONDS_PER_DECISION / 60 + (0 if study.is_choice else 0.5))
    minutes = MINUTES_TO_BEGIN + item_minutes * places / participants + check_minutes
    return Plan(
        texts=study.sampled.count(),
        items=sizes["items"],
        identical=study.stimuli.filter(item=None).count(),
        participants=participants,
        minutes=minutes,
        cost=participants * minutes / 60 * study.hourly_rate,
        detectable=None if study.is_choice or not study.is_draft else _detectable(study),
    )


def progress_of(study: Study) -> Progress:
    now = timezone.now()
    unfinished, recent = Q(outcome=""), Q(seen_at__gt=now - study.pool.hold)
    has_completed = Q(outcome=Participant.Outcome.COMPLETED)
    people = study.participants.aggregate(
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
    times = study.participants.filter(has_completed).order_by("seconds").values_list("seconds", flat=True)
    middle = [each for each in times[max(completed - 1, 0) // 2 : completed // 2 + 1] if each is not None]
    return Progress(
        places=study.pool.items.count() * study.per_item,
        flagged=flagged(study).count(),
        median_minutes=sum(middle) / len(middle) / 60 if middle else None,
        **people,
        **places,
    )


def _detectable(study: Study) -> float | None:
    from reg_core.stats.power import detectable_preference

    judged = study.stimuli.values("first", "second").annotate(n=Count("item")).values_list("n", flat=True)
    texts = [count for count in judged if count]
    return detectable_preference(min(texts), TIE_SHARE, comparisons=len(texts))
