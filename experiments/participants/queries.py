"""The queries that run at every page of a participant, compiled once."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import BooleanField, Exists, Expression, F, Func, Q, QuerySet
from django.utils import timezone

from annotate.base import precompiled
from annotate.models import Place
from experiments.models import Page, Participant, Stimulus, Study

_UNUSED = (  # of a study, and of no use to its pages
    *("texts", "sample", "split", "between", "hypotheses", "primary", "preregistration", "hourly_rate", "top_ups"),
    *("corpus_tables", "notes", "created_at", "copied_from", "drawing", "drawing_job", "coding_pool"),
)
_CHANGING = ("exclusion", "exclusion_cause", "overruled", "seconds", "was_cut_short")


class Unflushed(Expression):
    """A condition that always holds, and lets PostgreSQL commit without waiting for the disk."""

    output_field = BooleanField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "set_config('synchronous_commit', 'off', true) = 'off'" if connection.vendor == "postgresql" else "1", []


class _Patched(Func):
    """A JSON object with another's keys put in, and without those that are null there."""

    function = "json_patch"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="jsonb_strip_nulls", arg_joiner=" || ")


def lock(participant: Participant) -> None:
    """In a transaction: keep out their other requests, and read what may have changed since they were read."""
    if not note_seen(participant.pk, timezone.now()):
        raise Participant.DoesNotExist
    [(participant.study.state, *values)] = _changing_values(participant.pk)
    if participant.study.is_draft:  # it is being deleted
        raise Participant.DoesNotExist
    for name, value in zip(_CHANGING, values, strict=True):
        setattr(participant, name, value)


@lru_cache(maxsize=512)
def frozen_stimulus(stimulus_id: int, opened_at: datetime | None) -> Stimulus:
    """Shared by all threads, so only read it. Its study's `opened_at` tells it from one in a restored database."""
    for stimulus in _stimulus(stimulus_id):
        return stimulus
    raise Participant.DoesNotExist  # the study has just been deleted


@precompiled.select
def opened_study(slug: str) -> QuerySet[Study]:
    return Study.objects.select_related("pool").exclude(state=Study.State.DRAFT).defer(*_UNUSED).filter(slug=slug)


@precompiled.select
def participant_at(slug: str, token: str) -> QuerySet[Participant]:
    participants = Participant.objects.select_related("study__pool").defer(*(f"study__{name}" for name in _UNUSED))
    return participants.filter(study__slug=slug, token=token).exclude(study__state=Study.State.DRAFT)


@precompiled.select
def drafter_at(slug: str, token: str) -> QuerySet[Participant]:
    """Like `participant_at`, with only what a draft usually needs."""
    of_study = (f"study__{name}" for name in ("pool", "language", "phrases", "hold_minutes", "wording"))
    participants = Participant.objects.select_related("study").only("seen_at", *of_study)
    return participants.filter(study__slug=slug, token=token).exclude(study__state=Study.State.DRAFT)


@precompiled.select
def state_of(study_id: int) -> QuerySet[Study, tuple[str, int]]:
    return Study.objects.filter(pk=study_id).values_list("state", "wording")


@precompiled.select
def with_platform_id(study_id: int, platform_id: str) -> QuerySet[Participant]:
    # Leaving out the blank ones lets the database use the index that keeps IDs unique.
    return Participant.objects.exclude(platform_id="").filter(study=study_id, platform_id=platform_id)


@precompiled.select
def with_token(study_id: int, token: str) -> QuerySet[Participant]:
    return Participant.objects.filter(study=study_id, token=token)


@precompiled.select
def first_open_page(pool_id: int, participant_id: int, until: datetime) -> QuerySet[Page]:
    is_open = Q(answered_at=None) | ~Q(ending="")
    return _pages(pool_id, participant_id, until).filter(is_open).order_by("number")[:1]


@precompiled.select
def shown_page(pool_id: int, participant_id: int, until: datetime, number: int) -> QuerySet[Page]:
    return _pages(pool_id, participant_id, until).filter(number=number, shown_at__isnull=False)


@precompiled.select
def page_with_place(page_id: int) -> QuerySet[Page]:
    return Page.objects.select_related("place").filter(pk=page_id, shown_at__isnull=False)


@precompiled.select
def places_due(pool_id: int, holder: int, until: datetime) -> QuerySet[Place]:
    return _places_due(pool_id, holder, until)


@precompiled.select
def trial_purposes(participant_id: int) -> QuerySet[Page, tuple[int, str]]:
    return Page.objects.filter(participant=participant_id, purpose__in=Page.TRIALS).values_list("number", "purpose")


@precompiled.select
def last_wording(participant_id: int) -> QuerySet[Page, int | None]:
    shown = Page.objects.filter(participant=participant_id, shown_at__isnull=False)
    return shown.order_by("-shown_at").values_list("wording", flat=True)[:1]


@precompiled.update
def patch_draft(page_id: int, changes: dict[str, str | None]) -> precompiled.Update:
    patched = _Patched("draft", changes, output_field=Page._meta.get_field("draft"))
    return Page.objects.filter(Unflushed(), pk=page_id, answered_at=None), {"draft": patched}


@precompiled.update
def mark_shown(page_id: int, now: datetime, wording: int) -> precompiled.Update:
    return Page.objects.filter(pk=page_id), {"shown_at": now, "wording": wording}


@precompiled.update
def count_tab(page_id: int, change: int) -> precompiled.Update:
    return Page.objects.filter(Unflushed(), pk=page_id, tabs__lt=1000, tabs__gte=0), {"tabs": F("tabs") + change}


@precompiled.update
def store_answer(
    page_id: int, now: datetime, seconds: float, answer: dict[str, Any], passed: bool | None
) -> precompiled.Update:
    values = {"answered_at": now, "seconds": seconds, "answer": answer, "passed": passed, "draft": {}, "ending": ""}
    return Page.objects.filter(pk=page_id), values


@precompiled.update
def store_seconds(participant_id: int, seconds: float) -> precompiled.Update:
    return Participant.objects.filter(pk=participant_id), {"seconds": seconds}


@precompiled.update
def note_seen(participant_id: int, now: datetime) -> precompiled.Update:
    return Participant.objects.filter(pk=participant_id), {"seen_at": now}


@precompiled.select
def _changing_values(participant_id: int) -> QuerySet[Participant, tuple[Any, ...]]:
    return Participant.objects.filter(pk=participant_id).values_list("study__state", *_CHANGING)


def _pages(pool_id: int, participant_id: int, until: datetime) -> QuerySet[Page]:
    due = Exists(_places_due(pool_id, participant_id, until))
    return Page.objects.filter(participant=participant_id).annotate(has_places_due=due)  # type: ignore[no-redef]


def _places_due(pool_id: int, holder: int, until: datetime) -> QuerySet[Place]:
    is_due = Q(state=Place.State.LAPSED) | Q(state=Place.State.HELD, expires_at__lt=until)
    return Place.objects.filter(is_due, pool=pool_id, holder=holder)


@precompiled.select
def _stimulus(stimulus_id: int) -> QuerySet[Stimulus]:
    return Stimulus.objects.select_related("text").filter(pk=stimulus_id)
