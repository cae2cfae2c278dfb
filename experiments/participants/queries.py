"""The queries that run at every page of a participant, compiled once.

A request reads the participant once, and takes their study from memory. Both have a revision, which the next statement
checks, so they are read again only if they have changed.
"""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import BooleanField, Exists, Expression, F, Func, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Cast, Length
from django.db.models.lookups import IsNull, LessThan
from django.utils import timezone

from annotate.base import precompiled
from annotate.models import Place
from experiments.models import Page, Participant, Stimulus, Study

Draft = dict[str, str | None]  # changed fields; None clears one

_UNUSED = (  # of a study, and of no use to its pages
    *("texts", "sample", "split", "between", "hypotheses", "primary", "preregistration", "hourly_rate", "top_ups"),
    *("corpus_tables", "notes", "created_at", "copied_from", "drawing", "drawing_job", "coding_pool"),
)
_SELDOM_USED = (  # with a page
    *("participant__simulated", "participant__wording", "place__group", "place__holder", "place__expires_at"),
    *("place__cursor", "tabs", "seconds"),
)
_INSTRUCTIONS = Page.NUMBERS[Page.Purpose.INSTRUCTIONS]  # which everyone has
_LARGEST_DRAFT = 200_000  # characters
_MOST_STUDIES = 100

_studies: dict[str, Study] = {}  # by slug. All threads share them, so only read them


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


class _Unindexed(Func):
    """A condition that no index may serve.

    PostgreSQL keeps a plan that it made when the tables were empty. Any index looked as good as another then.
    """

    template = "COALESCE(%(expressions)s, FALSE)"
    output_field = BooleanField()


def study_as_last_read(slug: str) -> Study:
    return _studies.get(slug) or read_study(slug)


def read_study(slug: str) -> Study:
    """Like the other readers here, it raises `DoesNotExist` for what has been deleted."""
    if len(_studies) >= _MOST_STUDIES:
        _studies.clear()
    for study in _opened_study(slug):
        _studies[slug] = study
        return study
    _studies.pop(slug, None)
    raise Study.DoesNotExist


def participant_at(study: Study, token: str, number: int = _INSTRUCTIONS) -> Participant:
    """With their study as it is now. `pages_in_view` has their page of that number, and their first other open one."""
    while not (pages := _pages_in_view(*_as_known(study), token, number)):
        known, study = study, read_study(study.slug)
        if study.revision == known.revision:
            if number == _INSTRUCTIONS:
                raise Participant.DoesNotExist
            number = _INSTRUCTIONS
    participant: Participant = pages[0].participant
    participant.study, participant.pages_in_view, participant.has_places_due = study, pages, pages[0].has_places_due
    participant.is_as_read = True
    return participant


def reread(participant: Participant, number: int = _INSTRUCTIONS) -> None:
    vars(participant).update(vars(participant_at(participant.study, participant.token, number)))


def lock(participant: Participant, page: Page | None) -> None:
    """In a transaction: keep out their other requests, and read again if anything has changed since they were read."""
    study, pages, now = participant.study, participant.pages_in_view, timezone.now()
    is_in_view = not page or (page in pages and all(each.is_open or each == page for each in pages))
    # Someone else may free a place that is due, and that leaves no mark on the participant.
    may_hold = participant.is_as_read and is_in_view and not participant.has_places_due
    if not (may_hold and _lock_if_unchanged(participant.pk, now, participant.revision, study.pk, study.revision)):
        _lock(participant.pk, now)
        reread(participant, page.number if page else _INSTRUCTIONS)


def patch_draft_if_nothing_is_due(study: Study, token: str, page_id: int, changes: Draft, seen_since: datetime) -> bool:
    return bool(_patch_draft_if_nothing_is_due(*_as_known(study), token, seen_since, page_id, changes))


@lru_cache(maxsize=512)
def frozen_stimulus(stimulus_id: int, opened_at: datetime | None) -> Stimulus:
    """Shared by all threads, so only read it. Its study's `opened_at` tells it from one in a restored database."""
    for stimulus in _stimulus(stimulus_id):
        return stimulus
    raise Participant.DoesNotExist  # the study has just been deleted


@precompiled.select
def with_token(study_id: int, token: str) -> QuerySet[Participant]:
    return Participant.objects.filter(_Unindexed(Q(study=study_id)), token=token)


@precompiled.select
def places_due(pool_id: int, holder: int, until: datetime) -> QuerySet[Place]:
    return _places_due(pool_id, holder, until)


@precompiled.select
def trials(participant_id: int) -> QuerySet[Page, tuple[int, int, str]]:
    own = Page.objects.filter(participant=participant_id, purpose__in=Page.TRIALS)
    return own.values_list("pk", "number", "purpose")


@precompiled.select
def last_wording(participant_id: int) -> QuerySet[Page, int | None]:
    shown = Page.objects.filter(participant=participant_id, shown_at__isnull=False)
    return shown.order_by("-shown_at").values_list("wording", flat=True)[:1]


@precompiled.update
def patch_draft(page_id: int, changes: Draft) -> precompiled.Update:
    return _patch_draft(page_id, changes, Q())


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
def store_start(page_id: int, now: datetime, seconds: float) -> precompiled.Update:
    """Start holds the lock that a crowd queues for, so PostgreSQL writes it to disk a moment later."""
    values = {"answered_at": now, "seconds": seconds, "draft": {}, "ending": ""}
    return Page.objects.filter(Unflushed(), pk=page_id), values


@precompiled.update
def store_seconds(participant_id: int, seconds: float) -> precompiled.Update:
    return Participant.objects.filter(pk=participant_id), {"seconds": seconds}


@precompiled.update
def note_seen(participant_id: int, now: datetime) -> precompiled.Update:
    return Participant.objects.filter(pk=participant_id), {"seen_at": now}


def _as_known(study: Study) -> tuple[int, str, int, datetime]:
    return study.pk, study.revision, study.pool_id, timezone.now() + study.hold


@precompiled.select
def _opened_study(slug: str) -> QuerySet[Study]:
    return Study.objects.select_related("pool").exclude(state=Study.State.DRAFT).defer(*_UNUSED).filter(slug=slug)


@precompiled.select
def _pages_in_view(
    study_id: int, revision: str, pool_id: int, until: datetime, token: str, number: int
) -> QuerySet[Any]:
    is_wanted = Q(answered_at=None) | ~Q(ending="") | Q(number=number)
    own = Page.objects.filter(_Unindexed(Q(is_wanted, participant__study=study_id)), participant__token=token)
    pages = own.filter(_is_unchanged(study_id, revision)).select_related("participant", "place").defer(*_SELDOM_USED)
    return pages.annotate(has_places_due=_has_places_due(pool_id, until)).order_by("number")[:2]


@precompiled.update
def _lock(participant_id: int, now: datetime) -> precompiled.Update:
    return Participant.objects.filter(pk=participant_id), {"seen_at": now, "revision": F("revision") + 1}


@precompiled.update
def _lock_if_unchanged(
    participant_id: int, now: datetime, revision: int, study_id: int, study_revision: str
) -> precompiled.Update:
    unchanged = Participant.objects.filter(pk=participant_id, revision=revision)
    return unchanged.filter(_is_unchanged(study_id, study_revision)), {"seen_at": now, "revision": F("revision") + 1}


@precompiled.update
def _patch_draft_if_nothing_is_due(
    study_id: int, revision: str, pool_id: int, until: datetime, token: str, since: datetime, page: int, changes: Draft
) -> precompiled.Update:
    is_seen = _Unindexed(Q(study=study_id, token=token, seen_at__gt=since))
    is_theirs = _any(Participant.objects.filter(is_seen, pk=OuterRef("participant")))
    is_in_order = Q(_is_unchanged(study_id, revision), is_theirs, ~_has_places_due(pool_id, until))
    return _patch_draft(page, changes, Q(is_in_order, ending="", shown_at__isnull=False))


def _has_places_due(pool_id: int, until: datetime) -> IsNull:
    """Whether a page's participant has."""
    return _any(_places_due(pool_id, OuterRef("participant"), until))


def _any(rows: QuerySet[Any]) -> IsNull:
    """`Exists` for rows that depend on the outer one. PostgreSQL may answer that by reading the whole table."""
    return IsNull(Subquery(rows.values("pk")[:1]), False)


def _is_unchanged(study_id: int, revision: str) -> Exists:
    return Exists(Study.objects.filter(pk=study_id, revision=revision))


def _patch_draft(page_id: int, changes: Draft, condition: Q) -> precompiled.Update:
    patched = _Patched("draft", changes, output_field=Page._meta.get_field("draft"))
    fits: Any = LessThan(Length(Cast(patched, TextField())), _LARGEST_DRAFT)
    pages = Page.objects.filter(Unflushed(), _Unindexed(Q(condition, fits, answered_at=None)), pk=page_id)
    return pages, {"draft": patched}


def _places_due(pool_id: int, holder: Any, until: datetime) -> QuerySet[Place]:
    is_due = Q(state=Place.State.LAPSED) | Q(state=Place.State.HELD, expires_at__lt=until)
    return Place.objects.filter(_Unindexed(is_due), pool=pool_id, holder=holder)


@precompiled.select
def _stimulus(stimulus_id: int) -> QuerySet[Stimulus]:
    return Stimulus.objects.select_related("text").filter(pk=stimulus_id)
