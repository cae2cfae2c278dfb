"""Bringing a backup back: all of it, or nothing.

In one transaction, the tables are built as they were when the backup was made, filled, and migrated to today's.
"""

import hashlib
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotate.base import disk
from annotate.base.storage import save_file, stored_names
from annotate.models import ApiToken, Project
from reg_core.errors import InputError
from reg_core.formats.archives import open_zip
from regweb.backup.format import (
    APPS,
    FILES,
    Manifest,
    kept_models,
    load_rows,
    read_manifest,
    stored_fields,
    table_member,
    too_new,
)
from regweb.database import unknown_migrations

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError)
_WAITING = ".restoring"


def restore_backup(file: Path, replace: bool = False) -> int:
    """Return the number of rows."""
    with _explained(file), file.open("rb") as source, open_zip(source, room=sys.maxsize) as archive:
        manifest = read_manifest(archive)
        if unknown_migrations(MigrationLoader(None), manifest.migrations):
            raise too_new(manifest.regweb)
        names = {name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES) and name[-1] != "/"}
        if archive.testzip() or len(names) < manifest.files:
            raise _damaged("a file in it is missing or has changed")
        was_in_use = _is_in_use()
        if was_in_use and not replace:
            raise InputError("this installation already has projects or accounts; add --replace to discard them")
        with _restored_files(archive, names, discard_others=was_in_use):
            _replace_database(archive, manifest)
    return sum(table.rows for table in manifest.tables.values())


def _is_in_use() -> bool:
    """The account that `regweb serve` makes does not count until someone has used it."""
    return Project.objects.exists() or ApiToken.objects.exists() or User.objects.exclude(last_login=None).exists()


def _replace_database(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    # SQLite can change tables inside a transaction only if it stopped checking keys before the transaction began.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _drop_tables()
        _fill_tables(archive, manifest, _create_tables(manifest.migrations))
        connection.check_constraints()
        _migrate_to_today()


def _migrate_to_today() -> None:
    """PostgreSQL alters no table whose keys wait to be checked, and no commit between migrations checks them here."""

    def check_keys(action: str, *_: object) -> None:
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, check_keys)
    executor.migrate(executor.loader.graph.leaf_nodes())
    call_command("migrate", verbosity=0, skip_checks=True)  # for what Django does after migrating


def _drop_tables() -> None:
    tables = connection.introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for table in [*tables, MigrationRecorder.Migration._meta.db_table]:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _create_tables(migrations: list[tuple[str, str]]) -> Apps:
    """Apply these migrations and no later ones, and return the models as they were then."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    # The apps that a backup leaves out come now too, because each migration after the rows checks all their keys.
    targets = [key for key in migrations if key in graph.nodes] + [k for k in graph.leaf_nodes() if k[0] not in APPS]
    steps = dict.fromkeys(step for key in targets for step in graph.forwards_plan(key))
    return executor.migrate(list(steps), plan=[(graph.nodes[step], False) for step in steps]).apps


def _fill_tables(archive: zipfile.ZipFile, manifest: Manifest, apps: Apps) -> None:
    models = kept_models(apps)
    expected = {label: set(stored_fields(model)) for label, model in models.items()}
    if not models or expected != {label: set(table.columns) for label, table in manifest.tables.items()}:
        raise _damaged("its tables are not those of its migrations")
    for label, table in manifest.tables.items():
        with archive.open(table_member(label)) as member:
            if load_rows(models[label], table.columns, io.BufferedReader(member)) != table.rows:  # type: ignore[type-var]
                raise _damaged(f"{label} should have {table.rows:,} rows")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":  # or it would plan its queries for empty tables
            cursor.execute("ANALYZE " + ", ".join(connection.ops.quote_name(m._meta.db_table) for m in models.values()))


def _damaged(cause: str) -> InputError:
    return InputError(f"the backup is damaged ({cause})")


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}. Nothing was changed.") from error
    except (DatabaseError, OSError) as error:
        if disk.was_full(error):
            raise InputError(f"{file}: {disk.FULL}. Nothing was changed.") from error
        if isinstance(error, OSError):
            raise
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file}: the database refused the backup ({cause}). Nothing was changed.") from error
    except (*_DAMAGE, ValidationError) as error:
        raise InputError(f"{file}: {_damaged(repr(error)[:120])}. Nothing was changed.") from error


@contextmanager
def _restored_files(archive: zipfile.ZipFile, names: set[str], discard_others: bool) -> Iterator[None]:
    """Write the backup's files beside the present ones. If the block ends well, they take their place.

    So a kill at any moment loses no file that the database then names.
    """
    before = set(stored_names())
    changed = {name for name in names & before if not _is_same(archive, name)}
    targets = {name: name for name in names - before} | {name: name + _WAITING for name in changed}
    try:
        for name, target in targets.items():
            default_storage.delete(target)  # left by a restore that was killed
            with archive.open(FILES + name) as member:
                save_file(target, member)
        yield
    except BaseException:
        for target in targets.values():
            default_storage.delete(target)
        raise
    for name in changed:
        _move(name + _WAITING, name)
    for name in before - names:
        if discard_others and name.startswith(("projects/", "uploads/")):
            default_storage.delete(name)


def _is_same(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(FILES + name) as member, default_storage.open(name) as stored:
        return _digest(member) == _digest(stored)


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()


def _move(source: str, target: str) -> None:
    if isinstance(default_storage, FileSystemStorage):
        Path(default_storage.path(source)).replace(default_storage.path(target))
        return
    default_storage.delete(target)  # Django's storages have no rename
    with default_storage.open(source) as file:
        save_file(target, file)
    default_storage.delete(source)
