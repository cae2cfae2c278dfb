"""Who gets into a study, and the places that are held for them: all at once, when they start."""

import random
import secrets
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db import IntegrityError
from django.db.models import BooleanField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.base import handout, precompiled
from annotate.models import Item, Place
from experiments.design.balancing import Opening, choose_share
from experiments.models import Outcome, Page, Participant, Study
from experiments.participants import commits, queries
from experiments.participants.sequences import set_orders, stimuli_of, trials_of

Purpose = Page.Purpose

PAUSED, TOOK_PART = "paused", "took_part"  # like `Outcome.FULL` and `CLOSED`, these turn a newcomer away
_PSEUDONYM_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
# Someone's items are chosen among those that are next in line, so the cost does not grow with the study.
_ITEMS_IN_VIEW = 1_000


class Arrival(NamedTuple):
    study: Study  # as it is now
    is_known: bool  # by the platform's ID
    refusal: str  # why a newcomer would be turned away, if they would


def new_token() -> str:
    return secrets.token_urlsafe(16)


def find_participant(study: Study, token: str, platform_id: str = "") -> Participant | None:
    """A platform's ID outranks the token, so that it resumes on any device and two people can share one."""
    found = _with_platform_id(study.pk, platform_id) if platform_id else queries.with_token(study.pk, token)
    for participant in found:
        participant.study = study
        return participant
    return None


def arrive(study: Study, platform_id: str = "") -> Arrival:
    """What someone who follows its link finds, by one query. It needs no lock, and holds nothing."""
    while not (found := _at_the_door(study.pk, study.revision, study.pool_id, platform_id, timezone.now())):
        study = queries.read_study(study.slug)
    [(is_known, has_room)] = found
    if study.state != Study.State.OPEN:
        return Arrival(study, is_known, PAUSED if study.state == Study.State.PAUSED else Outcome.CLOSED)
    if platform_id and study.exclude_studies and _took_excluded_study(study, platform_id):
        return Arrival(study, is_known, TOOK_PART)
    return Arrival(study, is_known, "" if has_room else Outcome.FULL)


def enter(
    arrival: Arrival, token: str, platform_id: str = "", wording: int = 0, simulated: bool = False
) -> Participant | None:
    """Record consent to that version of the wording, which holds no place yet. None if they are turned away."""
    study, latest = arrival.study, arrival.study.wording
    if arrival.refusal:
        return find_participant(study, token, platform_id)
    participant = Participant(
        study=study,
        token=new_token() if platform_id else token,
        pseudonym="P-" + "".join(secrets.choice(_PSEUDONYM_LETTERS) for _ in range(6)),
        platform_id=platform_id,
        simulated=simulated,
        wording=wording if 0 < wording < latest else latest,
    )
    try:
        with commits.durable(participant, locks_pool=False):
            precompiled.insert(participant)
            pages = [_page(participant, Purpose.SCREENING)] if study.screening else []
            pages.append(_page(participant, Purpose.INSTRUCTIONS))
            pages[0].shown_at, pages[0].wording = timezone.now(), latest
            participant.pages_in_view = precompiled.insert_all(pages)
            return participant
    except IntegrityError:  # a double click, a pseudonym that is taken, or a study that is gone
        known = find_participant(study, token, platform_id)
        return known or enter(arrive(study, platform_id), token, platform_id, wording, simulated)


def write_sequence(participant: Participant) -> Page | None:
    """Hold their places and store their trials. Gives the first, as shown, or None if the study has no room.

    Someone gets fewer items than planned only when the study has no more to give.
    """
    study, rng = participant.study, random.Random(f"{participant.study.seed}:{participant.pseudonym}")
    handout.expire(study.pool_id)
    if study.has_lists:
        if not (emptiest := _emptiest_list(study.pool_id)):
            return None
        [(item, number)] = emptiest
        [place] = handout.hold(study.pool, participant.pk, {item: number})
        pages = trials_of(study, rng, list_number=int(number))
        places: dict[int | None, Place] = {None: place}  # no stimulus has an item of its own
    else:
        if not (held := _hold_items(participant, study.per_participant, {})):
            return None
        pages = trials_of(study, rng, [place.item_id for place in held])
        places = {place.item_id: place for place in held}
    for page in pages:
        assert page.stimulus
        page.participant, page.place = participant, places.get(page.stimulus.item_id)
    pages[0].shown_at, pages[0].wording = timezone.now(), study.wording
    precompiled.insert_all([*pages, *([_page(participant, Purpose.QUESTIONS)] if study.questions else [])])
    _hold_nothing_if_excluded(participant)
    return pages[0]


def start_afresh(participant: Participant) -> Page | None:
    """A new sequence in place of one that they have not begun. They keep that if the study has no room."""
    handout.expire(participant.study.pool_id)
    if not _free_items(participant.study.pool_id).exists():
        return None
    participant.pages.filter(number__gt=0).delete()
    for place in participant.places:
        handout.forget(place)
    return write_sequence(participant)


def has_more_for(participant: Participant) -> bool:
    return _openings(participant.study.pool_id, participant.pk).exists()


def add_extra_trial(participant: Participant) -> None:
    """For a volunteer who has completed."""
    seen = Counter(participant.places.values_list("item__stimulus__condition", flat=True))
    for place in _hold_items(participant, 1, seen):
        [stimulus] = stimuli_of(place.item_id)
        number = participant.pages.filter(stimulus__isnull=False).latest("number").number + 1
        page = Page(participant=participant, number=number, stimulus=stimulus, place=place, is_extra=True)
        set_orders(participant.study, [page], random.Random())
        page.save()


def places_due(participant: Participant) -> list[Place]:
    """Those that they still need, and that are no longer held for the whole of `hold_minutes`."""
    return queries.places_due(participant.study.pool_id, participant.pk, timezone.now() + participant.study.hold)


def can_keep_places(participant: Participant, due: list[Place]) -> bool:
    """Whether those of their places that have lapsed are all still free, or held by others whose time is up."""
    if not (lapsed := [place.item_id for place in due if place.state == Place.State.LAPSED]):
        return True
    overdue = Place.objects.filter(item=OuterRef("pk"), state=Place.State.HELD, expires_at__lte=timezone.now())
    taken = Item.objects.filter(~Exists(overdue), pk__in=lapsed, tier=Item.Tier.UNAVAILABLE)
    return participant.study.state != Study.State.CLOSED and not taken.exists()


def keep_places(participant: Participant) -> bool:
    """Hold all their places afresh, or none. It needs the pool's lock only if some have lapsed."""
    pool, due = participant.study.pool, places_due(participant)
    if any(place.state == Place.State.HELD for place in due):
        handout.extend(pool, participant.pk)
    if not (lapsed := [place for place in due if place.state == Place.State.LAPSED]):
        return True
    handout.expire(pool.pk)
    if not can_keep_places(participant, lapsed):
        give_back(participant)
        return False
    for place in lapsed:
        handout.renew(pool, place)
    _hold_nothing_if_excluded(participant)
    return True


def give_back(participant: Participant) -> None:
    """Free their places. They get them again if they return before others have taken them."""
    handout.exclude(participant.places.filter(state=Place.State.HELD))


def _page(participant: Participant, purpose: str) -> Page:
    return Page(participant=participant, purpose=purpose, number=Page.NUMBERS[purpose])


def _hold_nothing_if_excluded(participant: Participant) -> None:
    for place in participant.places.filter(state=Place.State.HELD) if participant.exclusion else ():
        handout.release(place)


def _hold_items(participant: Participant, size: int, seen: Mapping[str, int]) -> list[Place]:
    pool = participant.study.pool
    rows = _next_openings(pool.pk, participant.pk)
    share = choose_share([Opening(*row) for row in rows], size, seen)
    if len(share) < size and len(rows) == _ITEMS_IN_VIEW:
        share = choose_share([Opening(*row) for row in _openings(pool.pk, participant.pk)], size, seen)
    return handout.hold(pool, participant.pk, {each.item: each.text for each in share})


def _took_excluded_study(study: Study, platform_id: str) -> bool:
    """Whoever saw one of its trials took it."""
    earlier = Study.objects.filter(project=study.project_id, slug__in=study.exclude_studies)
    same = Participant.objects.exclude(platform_id="").filter(study__in=earlier, platform_id=platform_id)
    return Page.objects.filter(participant__in=same, stimulus__isnull=False, shown_at__isnull=False).exists()


def _openings(pool_id: int, holder: int) -> QuerySet[Item, tuple[int, str, str, int]]:
    had = Place.objects.filter(pool=pool_id, holder=holder, group=OuterRef("group"))
    items = _free_items(pool_id).filter(~Exists(had)).order_by("tier", "rank")
    return items.annotate(free=F("quota") - F("taken")).values_list("pk", "group", "stimulus__condition", "free")


@precompiled.select
def _next_openings(pool_id: int, holder: int) -> QuerySet[Item, tuple[int, str, str, int]]:
    return _openings(pool_id, holder)[:_ITEMS_IN_VIEW]


@precompiled.select
def _emptiest_list(pool_id: int) -> QuerySet[Item, tuple[int, str]]:
    return _free_items(pool_id).order_by("taken", "pk").values_list("pk", "group")[:1]


def _free_items(pool_id: int) -> QuerySet[Item]:
    return Item.objects.filter(pool=pool_id, tier__lt=Item.Tier.UNAVAILABLE)


@precompiled.select
def _at_the_door(study_id: int, revision: str, pool_id: int, platform_id: str, now: datetime) -> QuerySet[Any]:
    overdue = Place.objects.filter(pool=pool_id, state=Place.State.HELD, expires_at__lte=now)
    is_known = Exists(_with_platform_id(study_id, platform_id))
    has_room = ExpressionWrapper(Q(Exists(_free_items(pool_id))) | Q(Exists(overdue)), BooleanField())
    return Study.objects.filter(pk=study_id, revision=revision).values_list(is_known, has_room)


def _with_platform_id(study_id: int, platform_id: str) -> QuerySet[Participant]:
    # Leaving out the blank ones lets the database use the index that keeps IDs unique.
    return Participant.objects.exclude(platform_id="").filter(study=study_id, platform_id=platform_id)
