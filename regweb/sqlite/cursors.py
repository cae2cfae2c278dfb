"""Makes `QuerySet.iterator` safe to write under, as it is on PostgreSQL.

An open SQLite cursor keeps its connection in the past. Once anyone else has saved, each write on that connection fails
with "database is locked", so a job could not report progress while it read. These cursors read to the end at once, and
keep the rows in a temporary file.
"""

import pickle
from tempfile import SpooledTemporaryFile
from typing import Any

from django.db.backends.sqlite3 import base

_BATCH = 500
_KEPT_IN_MEMORY = 4 * 1024**2


class HeldCursor(base.SQLiteCursorWrapper):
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
