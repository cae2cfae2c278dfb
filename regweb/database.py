"""Getting Django and its database ready for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


def set_up_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "regweb.settings")
    django.setup()


def open_database() -> None:
    """Set Django up, and create or migrate the database. Call it before importing any model."""
    set_up_django()
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    from reg_core.errors import InputError

    try:
        with _one_process_at_a_time():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"cannot open the database: {str(error).splitlines()[0]}") from error


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """Servers and workers that start together must not all migrate."""
    from django.conf import settings
    from django.core.files import locks
    from django.db import connection

    if connection.vendor == "sqlite":
        with (settings.HOME / "migration.lock").open("w") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('regweb migration'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")
