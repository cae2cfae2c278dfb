"""Which item someone gets next. Each step is one walk along an index, so the pool's size does not matter."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Greatest, Random

from annotate.base import precompiled
from annotate.base.handout.locking import require_lock
from annotate.base.handout.places import expire, renew
from annotate.models import Item, Place, Pool

_START = -1.0

_ItemRow = tuple[int, str, int, float]


def take(pool: Pool, holder: int) -> Place | None:
    """The place that this person should work on: the one they still have, or a new one. None if nothing is left."""
    expire(pool.pk)
    latest = next(iter(_latest_place(pool.pk, holder)), None)
    if latest and renew(pool, latest):
        return latest
    if place := _hold_new_item(pool, holder, latest.cursor if latest else _START):
        return place
    unanswered = pool.places.filter(holder=holder, state__in=[Place.State.HELD, Place.State.LAPSED], item__open=True)
    return next((place for place in unanswered if renew(pool, place)), None)


def take_several(pool: Pool, holder: int, most: int, without: QuerySet[Item]) -> list[Place]:
    """The places that this person still has, and new ones up to `most`. It walks past every item that they have had."""
    expire(pool.pk)
    unanswered = pool.places.filter(holder=holder, state__in=[Place.State.HELD, Place.State.LAPSED], item__open=True)
    kept = [place for place in unanswered.exclude(item__in=without).order_by("state")[:most] if renew(pool, place)]
    new = _new_items(pool.pk, holder).filter(tier__lt=Item.Tier.UNAVAILABLE).exclude(pk__in=without)
    return kept + hold(pool, holder, {pk: group for pk, group, *_ in new[: most - len(kept)]})


def hold(pool: Pool, holder: int, groups: Mapping[int, str]) -> list[Place]:
    """Give someone a place on each of these items at once. `groups` is by the ids of items that have room."""
    require_lock(pool.pk)
    if not groups:
        return []
    occupy = _occupy_and_move_back if pool.spread else _occupy
    occupy(*groups)
    until = pool.held_until(holder)
    places = [
        Place(pool_id=pool.pk, item_id=item, group=groups[item], holder=holder, expires_at=until) for item in groups
    ]
    return precompiled.insert_all(places)


def _hold_new_item(pool: Pool, holder: int, after: float) -> Place | None:
    """`after` skips the items that a fast annotator has done and that still wait for others."""
    found = _urgent_items(pool.pk, holder) or _ordinary_items(pool.pk, holder, after)
    if not found and after != _START:
        found = _ordinary_items(pool.pk, holder, _START)
    if not found:
        return None
    item_id, group, tier, rank = found[0]
    _occupy(item_id)
    place = Place(
        pool=pool,
        item_id=item_id,
        group=group,
        holder=holder,
        expires_at=pool.held_until(holder),
        cursor=rank if tier == Item.Tier.ORDINARY else after,
    )
    return precompiled.insert(place)


def _new_items(pool_id: int, holder: int) -> QuerySet[Item, _ItemRow]:
    """The items of groups that this person has not had, in the order of handing out."""
    had = Place.objects.filter(pool=pool_id, holder=holder, group=OuterRef("group"))
    items = Item.objects.filter(~Exists(had), pool=pool_id).order_by("tier", "rank")
    return items.values_list("pk", "group", "tier", "rank")


@precompiled.select
def _urgent_items(pool_id: int, holder: int) -> QuerySet[Item, _ItemRow]:
    return _new_items(pool_id, holder).filter(tier__lt=Item.Tier.ORDINARY)[:1]


@precompiled.select
def _ordinary_items(pool_id: int, holder: int, after: float) -> QuerySet[Item, _ItemRow]:
    return _new_items(pool_id, holder).filter(tier=Item.Tier.ORDINARY, rank__gt=after)[:1]


@precompiled.select
def _latest_place(pool_id: int, holder: int) -> QuerySet[Place]:
    return Place.objects.filter(pool=pool_id, holder=holder).order_by("-pk")[:1]


def _one_more_taken() -> dict[str, Any]:
    return {"taken": F("taken") + 1, "abandoned": Greatest(F("abandoned") - 1, 0)}


@precompiled.update
def _occupy(*item_ids: int) -> precompiled.Update:
    return Item.objects.filter(pk__in=item_ids), _one_more_taken()


@precompiled.update
def _occupy_and_move_back(*item_ids: int) -> precompiled.Update:
    """Behind all the items with fewer answers, to a random position among its equals."""
    return Item.objects.filter(pk__in=item_ids), _one_more_taken() | {"rank": F("taken") + 1 + Random()}
