"""When a participant's request waits for the disk. Where it can, it lets the others go on meanwhile."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connections, transaction

from annotate.base import handout, turns
from experiments.models import Participant


@contextmanager
def durable(participant: Participant, locks_pool: bool) -> Iterator[None]:
    """A transaction that is on disk when the block ends. It commits first, so those who wait can share one flush."""
    database = connections[DEFAULT_DB_ALIAS]
    block = handout.locked(participant.study.pool_id) if locks_pool else transaction.atomic()
    # Where there is no fdatasync, as on macOS and Windows, only SQLite knows how to reach the disk.
    if database.vendor == "sqlite" and hasattr(os, "fdatasync") and not database.in_atomic_block:
        with unflushed(), block:
            yield
        turns.give_way()
        with Path(f"{database.settings_dict['NAME']}-wal").open("r+b", buffering=0) as log:
            os.fdatasync(log)
    else:
        with block:
            yield
            if not locks_pool:  # which must be freed first
                turns.give_way()


@contextmanager
def unflushed() -> Iterator[None]:
    """On SQLite, a power cut may lose these writes. A query asks PostgreSQL for the same by `queries.Unflushed`."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor != "sqlite" or database.in_atomic_block:
        yield
        return
    database.ensure_connection()
    database.connection.execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        if database.connection:  # a failed rollback closes it
            database.connection.execute("PRAGMA synchronous=FULL")
