"""ORM queries that are compiled once, for the paths that run at every save.

Django builds and compiles a query anew each time, which takes several times as long as the database takes to run it.
`benchmarks/overhead.py` measures that, and docs/performance.md has the figures. Everywhere else, use the ORM as it is.

    @precompiled.select
    def _latest(pool_id: int, holder: int) -> QuerySet[Place]:
        return Place.objects.filter(pool=pool_id, holder=holder).order_by("-pk")[:1]

The function runs once, with placeholders for its arguments. So it may only hand them to the ORM, and
whatever changes between calls, such as the time, must be an argument.
"""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from enum import Enum
from functools import cache
from itertools import chain, count
from operator import itemgetter
from typing import Any, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable
from django.db.models.sql import UpdateQuery

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")
Saved = TypeVar("Saved", bound=Model)
Update = tuple[QuerySet[Any], dict[str, Any]]  # the rows, and their new values

_INTEGERS = range(-(2**63), 2**63)
_PLAIN = {int, float, bool, str, type(None)}
_ROWS_AT_ONCE = 30  # an old SQLite takes 999 values in a statement


class _Placeholder(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def select(build: Callable[[*Arguments], QuerySet[Any, Row]]) -> Callable[[*Arguments], list[Row]]:
    """Make a function that returns a queryset return its rows. `select_related` and `values_list` work."""

    @cache
    def reader(size: int) -> Callable[[Sequence[Any]], list[Row]]:
        return _reader(_with_placeholders(build, size))

    def run(*arguments: *Arguments) -> list[Row]:
        if any(type(argument) is int and argument not in _INTEGERS for argument in arguments):
            return []  # no row has such an id, and SQLite would refuse it
        return reader(len(arguments))(arguments)

    return run


def update(build: Callable[[*Arguments], Update]) -> Callable[[*Arguments], int]:
    """Make a function that returns an `Update` carry it out, and return the number of rows."""

    @cache
    def statement(size: int) -> tuple[str, Sequence[Any]]:
        rows, values = _with_placeholders(build, size)
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(values)
        return _with_constants(*query.get_compiler(rows.db).as_sql())

    def run(*arguments: *Arguments) -> int:
        sql, parameters = statement(len(arguments))
        return _execute(sql, _fill(parameters, arguments)).rowcount

    return run


def insert(new: Saved) -> Saved:
    """What `new.save()` does for a row that is not stored yet, but without signals or the model's own `save`.

    Its fields may hold plain values, times, lists and dicts.
    """
    return insert_all([new])[0]


def insert_all(rows: list[Saved]) -> list[Saved]:
    """Like `insert`, for rows of one model."""
    database = connections[DEFAULT_DB_ALIAS]
    returns_ids = database.features.can_return_rows_from_bulk_insert  # SQLite before 3.35 does not
    size = _ROWS_AT_ONCE if returns_ids else 1
    for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
        sql, fields = _insert_statement(type(batch[0]), len(batch), returns_ids)
        values = [field.pre_save(new, True) for new in batch for field in fields]
        cursor = _execute(sql, values)
        for new, pk in zip(batch, chain(*cursor.fetchall()) if returns_ids else [cursor.lastrowid], strict=True):
            new.pk, new._state.adding, new._state.db = pk, False, DEFAULT_DB_ALIAS
    return rows


@cache
def _insert_statement(model: type[Model], rows: int, returns_ids: bool) -> tuple[str, list[Any]]:
    quote, key = connection.ops.quote_name, model._meta.pk
    fields: list[Any] = [field for field in model._meta.fields if field is not key and not field.generated]
    columns, row = ", ".join(quote(field.column) for field in fields), f"({', '.join('%s' for _ in fields)})"
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES {', '.join([row] * rows)}"
    return _with_marks(f"{sql} RETURNING id" if returns_ids else sql, ["%s"] * (rows * len(fields))), fields


def _execute(sql: str, values: Sequence[Any]) -> CursorWrapper:
    """Each statement keeps its cursor, which costs more to set up than to run. Read all that it finds."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    if database.connection is None or getattr(database, "cursors_of", None) is not database.connection:
        database.ensure_connection()
        database.cursors_of, database.cursors = database.connection, {}
    if sql not in database.cursors:
        with database.wrap_database_errors:
            database.cursors[sql] = _new_cursor(database)
    cursor: CursorWrapper = database._prepare_cursor(database.cursors[sql])
    cursor.execute(sql, [each if type(each) in _PLAIN else _adapt(each, database) for each in values])
    return cursor


def _new_cursor(database: Any) -> Any:
    """PostgreSQL keeps a query's plan only if the values are sent apart from it, and SQLite always does."""
    if database.vendor != "postgresql":
        return database.create_cursor()
    from annotate.base.prepared import PreparedCursor  # psycopg is an extra

    return PreparedCursor(database.connection)


def _with_placeholders(build: Callable[..., Any], size: int) -> Any:
    return build(*map(_Placeholder, range(size)))


def _with_constants(sql: str, parameters: Sequence[Any]) -> tuple[str, list[Any]]:
    """Write the query's own plain words into it. Otherwise a plan that uses a partial index cannot be kept."""
    words = [isinstance(each, str) and re.fullmatch("[a-z_]*", each) for each in parameters]
    marks = [f"'{word[0]}'" if word else "%s" for word in words]
    return _with_marks(sql, marks), [each for each, word in zip(parameters, words, strict=True) if not word]


def _with_marks(sql: str, marks: Sequence[str]) -> str:
    """Put these in place of its `%s`. Those that are left are numbered for PostgreSQL."""
    if connection.vendor != "postgresql":
        return sql.replace("%%", "%%%%") % tuple(marks)
    numbers = count(1)
    return sql % tuple(f"${next(numbers)}" if mark == "%s" else mark for mark in marks)


def _reader(rows: Any) -> Callable[[Sequence[Any]], list[Any]]:
    compiler = rows.query.get_compiler(rows.db)
    sql, parameters = _with_constants(*compiler.as_sql())
    converters = compiler.get_converters([column for column, _, _ in compiler.select[: compiler.col_count]])
    if rows._iterable_class is ModelIterable:
        shape = _model_maker(compiler, compiler.klass_info, compiler.annotation_col_map)
    else:
        shapes: dict[type, Callable[..., Any]] = {FlatValuesListIterable: itemgetter(0), ValuesListIterable: tuple}
        shape = shapes[rows._iterable_class]

    def read(arguments: Sequence[Any]) -> list[Any]:
        found = _execute(sql, _fill(parameters, arguments)).fetchall()
        return list(map(shape, compiler.apply_converters(found, converters) if converters else found))

    return read


def _model_maker(compiler: Any, info: dict[str, Any], annotations: dict[str, int]) -> Callable[[Sequence[Any]], Any]:
    """As with unpickling, the model's `__init__` is not run."""
    model = info["model"]
    columns = {compiler.select[column][0].target.attname: column for column in info["select_fields"]} | annotations
    key = columns[model._meta.pk.attname]
    joined = [(each, _model_maker(compiler, each, {})) for each in info.get("related_klass_infos", [])]

    def make(row: Sequence[Any]) -> Any:
        if row[key] is None:
            return None
        made = model.__new__(model)
        made.__dict__ = {name: row[column] for name, column in columns.items()}
        made._state = ModelState()
        made._state.adding, made._state.db = False, DEFAULT_DB_ALIAS
        for relation, make_related in joined:
            relation["local_setter"](made, related := make_related(row))
            if related:
                relation["remote_setter"](related, made)
        return made

    return make


def _fill(parameters: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
    return [arguments[each.position] if type(each) is _Placeholder else each for each in parameters]


def _adapt(value: Any, database: Any) -> Any:
    if isinstance(value, datetime):
        return str(database.ops.adapt_datetimefield_value(value))
    if isinstance(value, list | dict):
        return json.dumps(value)
    return value.value if isinstance(value, Enum) else value
