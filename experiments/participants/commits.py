"""When a participant's request waits for the disk. It never does so with a lock that a crowd is queueing for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.utils import timezone

from annotate.base import handout
from experiments.models import Participant
from experiments.participants import queries


@contextmanager
def durable(participant: Participant, locks_pool: bool) -> Iterator[None]:
    """A transaction that is on disk when the block ends. It commits first, so those who wait can share one flush."""
    block = handout.locked(participant.study.pool_id) if locks_pool else transaction.atomic()
    # Where there is no fdatasync, as on macOS and Windows, only SQLite knows how to reach the disk.
    can_flush_later = hasattr(os, "fdatasync") if connection.vendor == "sqlite" else locks_pool
    if connection.in_atomic_block or not can_flush_later:
        with block:
            yield
    elif connection.vendor == "sqlite":
        with unflushed(), block:
            yield
        with Path(f"{connection.settings_dict['NAME']}-wal").open("r+b", buffering=0) as log:
            os.fdatasync(log)
    else:
        with block, connection.cursor() as cursor:
            cursor.execute("SET LOCAL synchronous_commit = off")
            yield
        queries.note_seen(participant.pk, timezone.now())  # the log is flushed in order, so any later write will do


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
