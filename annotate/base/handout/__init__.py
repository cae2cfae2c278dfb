"""Hands out work to annotators and participants alike, never past an item's quota.

Call these inside `with locked(pool_id):`, together with whatever must be stored with the change. Without it, one that
would change how many places are taken raises `LockNeeded`.
"""

from annotate.base.handout.locking import LockNeeded, locked, require_lock
from annotate.base.handout.picking import hold, take, take_several
from annotate.base.handout.places import (
    exclude,
    expire,
    extend,
    finish,
    on_promotion,
    reinstate,
    release,
    renew,
    retake,
)
from annotate.base.handout.pools import add_items, create_pool, forget, record, set_open, set_quota, transfer

__all__ = [
    "LockNeeded",
    "add_items",
    "create_pool",
    "exclude",
    "expire",
    "extend",
    "finish",
    "forget",
    "hold",
    "locked",
    "on_promotion",
    "record",
    "reinstate",
    "release",
    "renew",
    "require_lock",
    "retake",
    "set_open",
    "set_quota",
    "take",
    "take_several",
    "transfer",
]
