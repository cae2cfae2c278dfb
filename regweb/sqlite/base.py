"""Transactions that wait their turn for SQLite's one write lock."""

import sqlite3
import threading
import time
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from regweb.sqlite.cursors import HeldCursor

_RETRY_MILLISECONDS = 3
_turn = threading.Lock()  # a process's threads queue here, so that only one of them polls SQLite


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def chunked_cursor(self) -> Any:
        return self._cursor(name="held")  # type: ignore[attr-defined]

    def create_cursor(self, name: str | None = None) -> Any:
        if name and not self.connection.in_transaction:  # a transaction has the write lock, or only reads
            return self.connection.cursor(factory=HeldCursor)
        return super().create_cursor(name)

    def _start_transaction_under_autocommit(self) -> None:
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + timeout
        self._has_turn = _turn.acquire(timeout=timeout)
        try:
            if not (self._has_turn and self._begin_by(deadline)):
                raise OperationalError("database is locked")
        except BaseException:
            self._give_up_turn()
            raise

    def _begin_by(self, deadline: float) -> bool:
        """Left to itself, SQLite soon sleeps 100 ms at a time, and misses the short pauses in an import."""
        self.connection.execute(f"PRAGMA busy_timeout = {_RETRY_MILLISECONDS}")
        try:
            with self.wrap_database_errors:
                while not self.connection.in_transaction and time.monotonic() < deadline:
                    self._try_to_begin()
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {1000 * self.settings_dict['OPTIONS']['timeout']}")
        return self.connection.in_transaction

    def _try_to_begin(self) -> None:
        try:
            # Without IMMEDIATE, SQLite refuses a transaction that reads and then writes while another one is open.
            self.connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise

    def set_autocommit(self, autocommit: bool, *arguments: Any, **options: Any) -> None:
        """`atomic` turns it back on after it has committed or rolled back."""
        if autocommit:
            self._give_up_turn()
        super().set_autocommit(autocommit, *arguments, **options)

    def close(self) -> None:
        self._give_up_turn()
        super().close()

    def _give_up_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _turn.release()
