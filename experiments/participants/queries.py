"""The queries that run at every page of a participant, compiled once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotate.base import precompiled
from experiments.models import Page, Participant, Study

_LARGE = ("texts", "corpus_tables", "hypotheses", "preregistration", "notes")  # of a study, and of no use to its pages
_CHANGING = ("exclusion", "exclusion_cause", "overruled", "seconds", "was_cut_short")


def lock(participant: Participant) -> None:
    """In a transaction: keep out their other requests, and read what may have changed since they were read."""
    if not note_seen(participant.pk, timezone.now()):
        raise Participant.DoesNotExist
    [(participant.study.state, *values)] = _changing_values(participant.pk)
    if participant.study.is_draft:  # it is being deleted
        raise Participant.DoesNotExist
    for name, value in zip(_CHANGING, values, strict=True):
        setattr(participant, name, value)


@contextmanager
def without_waiting_for_the_disk() -> Iterator[None]:
    """A power cut may lose the last drafts, but never an answer.

    On SQLite every other writer would wait too: in benchmarks/burst.py, 4 ms for the disk after 0.6 ms for the draft.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            cursor.execute("PRAGMA synchronous=FULL")


@precompiled.select
def opened_study(slug: str) -> QuerySet[Study]:
    return Study.objects.select_related("pool").exclude(state=Study.State.DRAFT).defer(*_LARGE).filter(slug=slug)


@precompiled.select
def participant_at(slug: str, token: str) -> QuerySet[Participant]:
    participants = Participant.objects.select_related("study__pool").defer(*(f"study__{name}" for name in _LARGE))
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
def first_open_page(participant_id: int) -> QuerySet[Page]:
    is_open = Q(answered_at=None) | ~Q(ending="")
    return _pages().filter(is_open, participant=participant_id).order_by("number")[:1]


@precompiled.select
def shown_page(participant_id: int, number: int) -> QuerySet[Page]:
    return _pages().filter(participant=participant_id, number=number, shown_at__isnull=False)


@precompiled.select
def trial_purposes(participant_id: int) -> QuerySet[Page, tuple[int, str]]:
    return Page.objects.filter(participant=participant_id, purpose__in=Page.TRIALS).values_list("number", "purpose")


@precompiled.select
def last_wording(participant_id: int) -> QuerySet[Page, int | None]:
    shown = Page.objects.filter(participant=participant_id, shown_at__isnull=False)
    return shown.order_by("-shown_at").values_list("wording", flat=True)[:1]


@precompiled.select
def draft_of(page_id: int) -> QuerySet[Page, dict[str, str]]:
    return Page.objects.filter(pk=page_id, answered_at=None).values_list("draft", flat=True)


@precompiled.update
def store_draft(page_id: int, draft: dict[str, str]) -> precompiled.Update:
    return Page.objects.filter(pk=page_id), {"draft": draft}


@precompiled.update
def mark_shown(page_id: int, now: datetime, wording: int) -> precompiled.Update:
    return Page.objects.filter(pk=page_id), {"shown_at": now, "wording": wording}


@precompiled.update
def count_tab(page_id: int, change: int) -> precompiled.Update:
    return Page.objects.filter(pk=page_id, tabs__lt=1000, tabs__gte=0), {"tabs": F("tabs") + change}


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


def _pages() -> QuerySet[Page]:
    return Page.objects.select_related("place", "stimulus__text")
