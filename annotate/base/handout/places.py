"""What can happen to a place. Pass places that were read under the lock; they are updated in place."""

from collections.abc import Callable, Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from annotate.base import precompiled
from annotate.base.handout.locking import require_lock
from annotate.models import Item, Place, Pool

State = Place.State

_promotion_listeners: list[Callable[[Place], None]] = []


def on_promotion(listener: Callable[[Place], None]) -> None:
    """Hear, under the lock, of each surplus answer that comes to count through someone else's doing."""
    _promotion_listeners.append(listener)


def renew(pool: Pool, place: Place) -> bool:
    """Hold an unanswered place for longer. False if it has gone to someone else, or was answered already."""
    require_lock(pool.pk)
    if not place.is_unanswered or (place.state == State.LAPSED and not _occupy(place)):
        return False
    place.state, place.expires_at = State.HELD, pool.held_until(place.holder)
    place.save(update_fields=["state", "expires_at"])
    return True


def retake(pool: Pool, place: Place) -> None:
    """Undo `release`, if the item still has room."""
    require_lock(pool.pk)
    if place.state == State.RELEASED and _occupy(place):
        place.state, place.expires_at = State.HELD, pool.held_until(place.holder)
        place.save(update_fields=["state", "expires_at"])


def extend(pool: Pool, holder: int) -> None:
    """Hold all that someone holds for longer. It changes no quota, so it needs no lock and waits for none."""
    with transaction.atomic(savepoint=False):
        _extend(pool.pk, holder, pool.held_until(holder))


def finish(place: Place) -> None:
    """Count the answer if there is still room for it, and otherwise keep it as surplus. Repeating this is harmless.

    A place that is still held needs no lock, since it is taken already.
    """
    if place.state == State.HELD and _move(place, State.COUNTED):
        return
    require_lock(place.pool_id)
    if place.state in (State.LAPSED, State.RELEASED):
        admit(place)


def release(place: Place) -> None:
    """Give an unanswered place back. Its holder is not offered that text again."""
    require_lock(place.pool_id)
    if place.is_unanswered:
        _leave(place, State.RELEASED)


def expire(pool_id: int) -> None:
    """Reopen the places whose time is up."""
    require_lock(pool_id)
    for place in _overdue(pool_id, timezone.now()):
        _leave(place, State.LAPSED)


def exclude(places: Iterable[Place]) -> None:
    """Stop counting someone's answers, and free what they hold."""
    for place in list(places):
        require_lock(place.pool_id)
        if place.state in (State.COUNTED, State.SURPLUS):
            _leave(place, State.EXCLUDED)
        elif place.state == State.HELD:
            _leave(place, State.LAPSED)


def reinstate(places: Iterable[Place]) -> None:
    """Undo `exclude`. An answer whose item has filled since becomes surplus."""
    for place in list(places):
        require_lock(place.pool_id)
        if place.state == State.EXCLUDED:
            admit(place)


def admit(place: Place) -> None:
    """Count an answer that has no place, or make it surplus."""
    has_room = _occupy(place)
    _move(place, State.COUNTED if has_room else State.SURPLUS)
    if not has_room:
        expire(place.pool_id)  # whoever took the place may have abandoned it too, which promotes this answer
        place.refresh_from_db(fields=["state"])


def _occupy(place: Place) -> bool:
    has_room = Item.objects.filter(Q(quota=None) | Q(taken__lt=F("quota")), pk=place.item_id)
    return bool(has_room.update(taken=F("taken") + 1, abandoned=Greatest(F("abandoned") - 1, 0)))


def _leave(place: Place, state: Place.State) -> None:
    """A place that frees up goes to the earliest surplus answer, before it is offered to anyone."""
    was_taken = place.state in (State.HELD, State.COUNTED)
    if not _move(place, state) or not was_taken:
        return
    if surplus := Place.objects.filter(item_id=place.item_id, state=State.SURPLUS).order_by("pk").first():
        _move(surplus, State.COUNTED)
    else:
        Item.objects.filter(pk=place.item_id).update(taken=F("taken") - 1, abandoned=F("abandoned") + 1)


def _move(place: Place, state: Place.State) -> bool:
    """False if its state has changed since it was read, as when its holder finishes it while it is being freed."""
    if not _change_state(place.pk, place.state, state):
        return False
    is_promotion = (place.state, state) == (State.SURPLUS, State.COUNTED)
    place.state = state
    if is_promotion:
        for listener in _promotion_listeners:
            listener(place)
    return True


@precompiled.select
def _overdue(pool_id: int, now: datetime) -> QuerySet[Place]:
    return Place.objects.filter(pool=pool_id, state=State.HELD, expires_at__lte=now)


@precompiled.update
def _extend(pool_id: int, holder: int, until: datetime) -> precompiled.Update:
    held = Place.objects.filter(pool=pool_id, holder=holder, state=State.HELD).select_for_update(skip_locked=True)
    return Place.objects.filter(pk__in=held.values("pk")), {"expires_at": until}


@precompiled.update
def _change_state(place_id: int, old: str, new: str) -> precompiled.Update:
    return Place.objects.filter(pk=place_id, state=old), {"state": new}
