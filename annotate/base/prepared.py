"""The cursor that runs a precompiled query on PostgreSQL.

It calls libpq directly, because psycopg's own cursor takes longer than PostgreSQL does to run such a query.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

_BIGINT, _INFERRED = 20, 0  # a narrower type would refuse a large number, rather than find no row
_FIRST_REPLANNING = 512  # statements
_names = count()
_statements_run: WeakKeyDictionary[object, Iterator[int]] = WeakKeyDictionary()  # by connection


class PreparedCursor:
    """For one statement, with `$1` for its first value. It is prepared once for each mix of types."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection, self._values = connection, Transformer(connection)
        self._prepared: dict[tuple[type, ...], bytes] = {}
        self._query: SimpleNamespace | None = None  # for Django's log of queries
        self._statements_run = _statements_run.setdefault(connection, count())
        self.rowcount = 0

    def execute(self, sql: str, values: Sequence[Any]) -> None:
        link, types = self._connection.pgconn, tuple(map(type, values))
        if not self._connection.autocommit and link.transaction_status == TransactionStatus.IDLE:
            self._check(link.exec_(b"BEGIN"))
        # A plan that suited a pilot's few rows reads whole tables. So plan again whenever the work done has doubled.
        if (run := next(self._statements_run)) >= _FIRST_REPLANNING and run.bit_count() == 1:
            self._check(link.exec_(b"DISCARD PLANS"))
        if types not in self._prepared:
            name = b"regweb_%d" % next(_names)
            self._check(link.prepare(name, sql.encode(), [_BIGINT if each is int else _INFERRED for each in types]))
            self._prepared[types], self._query = name, SimpleNamespace(query=sql.encode())
        texts: Any = self._values.dump_sequence(values, [PyFormat.TEXT] * len(values))
        self._result = self._check(link.exec_prepared(self._prepared[types], texts))
        self.rowcount = self._result.command_tuples or 0

    def fetchall(self) -> list[tuple[Any, ...]]:
        self._values.set_pgresult(self._result)
        return self._values.load_rows(0, self._result.ntuples, tuple)

    def _check(self, result: PGresult) -> PGresult:
        if result.status in (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK):
            return result
        error = psycopg.errors.error_from_result(result)
        raise error if error.sqlstate else psycopg.OperationalError(str(error))  # the connection was lost
