import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base

from regweb.sqlite.cursors import HeldCursor

_RETRY_MILLISECONDS = 3


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        return self._cursor(name="held")  # type: ignore[attr-defined]

    def create_cursor(self, name: str | None = None) -> Any:
        if name and not self.connection.in_transaction:  # a transaction has the write lock, or only reads
            return self.connection.cursor(factory=HeldCursor)
        return super().create_cursor(name)

    def _start_transaction_under_autocommit(self) -> None:
        """Keep asking for the write lock. SQLite soon sleeps 100 ms at a time, and misses an import's short pauses."""
        self.ensure_connection()
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + timeout
        self.connection.execute(f"PRAGMA busy_timeout = {_RETRY_MILLISECONDS}")
        try:
            with self.wrap_database_errors:
                while not self._begin(is_last_try=time.monotonic() > deadline):
                    pass
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {1000 * timeout}")

    def _begin(self, is_last_try: bool) -> bool:
        # Without IMMEDIATE, SQLite refuses a transaction that reads and then writes while another one is open.
        try:
            self.connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if is_last_try or not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            return False
        return True
