"""Writers that queue for SQLite's one write lock.

With Django's `transaction_mode` and `timeout` alone, a writer that finds the lock taken sleeps for up to 100 ms at a
time, and loses its turn to later ones. `benchmarks/overhead.py` measures the difference.
"""

import pickle
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.core.files import locks
from django.db import OperationalError
from django.db.backends.sqlite3 import base

_WRITES = ("INSERT", "UPDATE", "DELETE")
_threads_turn = threading.Lock()  # a process's threads queue here, and the first of them queues at the lock file
_BATCH = 500
_LONGEST_KEPT = 10_000  # characters of a query
_KEPT_IN_MEMORY = 4 * 1024**2


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False
    _lock_file: IO[bytes] | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(self._write_in_turn)

    def chunked_cursor(self) -> Any:
        return self._cursor(name="held")  # type: ignore[attr-defined]

    def create_cursor(self, name: str | None = None) -> Any:
        if name and not self.connection.in_transaction:  # a transaction has the write lock, or only reads
            return self.connection.cursor(factory=HeldCursor)
        return self.connection.cursor(factory=Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            self._take_turn()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._give_up_turn()
            raise

    def set_autocommit(self, autocommit: bool, *arguments: Any, **options: Any) -> None:
        """`atomic` turns it back on after it has committed or rolled back."""
        if autocommit:
            self._give_up_turn()
        super().set_autocommit(autocommit, *arguments, **options)

    def close(self) -> None:
        self._give_up_turn()
        if self._lock_file:
            self._lock_file.close()
            self._lock_file = None
        super().close()

    def _write_in_turn(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        """A write outside any transaction queues too."""
        if self._has_turn or not sql.startswith(_WRITES):
            return execute(sql, *arguments)
        try:
            self._take_turn()
            return execute(sql, *arguments)
        finally:
            self._give_up_turn()

    def _take_turn(self) -> None:
        if not _threads_turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._has_turn = True
        self._lock_file = self._lock_file or Path(f"{self.settings_dict['NAME']}-lock").open("ab")  # noqa: SIM115
        locks.lock(self._lock_file, locks.LOCK_EX)

    def _give_up_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            if self._lock_file:
                locks.unlock(self._lock_file)
            _threads_turn.release()


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None and len(query) < _LONGEST_KEPT:
            return _with_question_marks(query)
        return super().convert_query(query, param_names=param_names)  # type: ignore[misc]


@lru_cache(maxsize=256)  # Django's search for placeholders takes as long as a simple query
def _with_question_marks(query: str) -> str:
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class HeldCursor(base.SQLiteCursorWrapper):
    """Makes `QuerySet.iterator` safe to write under, as it is on PostgreSQL.

    An open SQLite cursor keeps its connection in the past. Once anyone else has saved, each write on that connection
    fails with "database is locked", so a job could not report progress while it read. This one reads to the end at
    once, and keeps the rows in a temporary file.
    """

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._batches = SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115

    def execute(self, query: str, params: Any = None) -> Any:
        super().execute(query, params)
        while rows := super().fetchmany(_BATCH):
            pickle.dump(rows, self._batches)
        pickle.dump([], self._batches)
        self._batches.seek(0)
        return self

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return pickle.load(self._batches)

    def close(self) -> None:
        self._batches.close()
        super().close()
