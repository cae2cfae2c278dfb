"""Deleting many rows without holding anyone up, and getting deleted rows off the disk."""

import time
from collections.abc import Iterator
from typing import Any

from django.db import connection, transaction
from django.db.models import CASCADE, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from annotate.base import jobs
from annotate.base.batching import batches
from reg_core.errors import InputError

_BATCH = 500
_WAIT_MILLISECONDS = 1000  # saves wait for as long
_RETRY_SECONDS = 5
_RETRIES = 60


def delete_in_batches(*doomed: QuerySet[Any], attempt: jobs.Attempt | None = None) -> None:
    """Delete these rows and all that depends on them, in short transactions between which others can save.

    Call it outside any transaction, once nobody can reach the rows. If it is cut off, call it again.
    """
    tables = [table for rows in doomed for table in _dependants_first(rows)]
    for number, rows in enumerate(tables):
        for batch in batches(list(rows.values_list("pk", flat=True)), _BATCH):
            if attempt:
                attempt.progress(number, len(tables))
            rows.model._base_manager.filter(pk__in=batch).only("pk").delete()
    purge_deleted()


def _dependants_first(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    if not rows.exists():
        return
    links: Any = get_candidate_relations_to_delete(rows.model._meta)
    for link in links:
        if link.on_delete is CASCADE and link.related_model is not rows.model:
            yield from _dependants_first(link.related_model._base_manager.filter(**{f"{link.field.name}__in": rows}))
    yield rows


def purge_deleted() -> None:
    """Call this after deleting personal data. SQLite blanks deleted rows, but its log keeps the earlier pages."""
    if connection.vendor == "sqlite":
        transaction.on_commit(_purge_now_or_later)


def _purge_now_or_later() -> None:
    if not _empty_log():
        jobs.start(purge_log, "Clear deleted data from the database’s log", None, None)


@jobs.named("purge_log")
def purge_log(attempt: jobs.Attempt) -> jobs.Outcome:
    for _ in attempt.each(range(_RETRIES), _RETRIES):
        if connection.vendor != "sqlite" or _empty_log():
            return jobs.Outcome("The log is empty.")
        time.sleep(_RETRY_SECONDS)
    raise InputError("another program is still reading the database; close it and retry")


def _empty_log() -> bool:
    """False while a backup or another long read needs the log."""
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}")
        try:
            return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
