"""Making a backup, while others go on reading and writing."""

import os
import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.core.files import locks
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotate.base.snapshots import snapshot
from annotate.base.storage import stored_names
from reg_core.errors import InputError
from regweb.backup.format import (
    APPS,
    FILES,
    Manifest,
    Model,
    TableEntry,
    dump_rows,
    kept_models,
    stored_fields,
    table_member,
    write_manifest,
)

_DRAFT = ".regweb-backup-"


def write_backup(out: Path) -> int:
    """Return the number of rows. `out` appears only when it is whole, and only its owner can read it."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out}: name a file in a folder that exists")
    _remove_abandoned_drafts(out.parent)
    descriptor, draft = tempfile.mkstemp(dir=out.parent, prefix=_DRAFT)
    try:
        with os.fdopen(descriptor, "wb") as file:
            locks.lock(file, locks.LOCK_EX)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                manifest = _write(archive)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(out)
    finally:
        Path(draft).unlink(missing_ok=True)
    return sum(table.rows for table in manifest.tables.values())


def _remove_abandoned_drafts(folder: Path) -> None:
    """A backup holds a lock on its draft, so a draft without one is that of a backup that was killed."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            with draft.open("rb") as file:
                is_abandoned = locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
            if is_abandoned:
                draft.unlink()


def _write(archive: zipfile.ZipFile) -> Manifest:
    with snapshot():
        made_at = timezone.now().isoformat(timespec="seconds")
        migrations = sorted(key for key in MigrationRecorder(connection).applied_migrations() if key[0] in APPS)
        # A file is stored before a row names it, so every file that the snapshot knows is whole by now.
        files = sum(_write_file(archive, name) for name in list(stored_names()))
        tables = {label: _write_table(archive, label, model) for label, model in kept_models(apps).items()}
    manifest = Manifest(made_at, migrations, tables, files)
    write_manifest(archive, manifest)
    return manifest


def _write_file(archive: zipfile.ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:  # a job has just finished with it
        return False
    with source, archive.open(FILES + name, "w", force_zip64=True) as member:
        shutil.copyfileobj(source, member)
    return True


def _write_table(archive: zipfile.ZipFile, label: str, model: Model) -> TableEntry:
    rows = 0
    with archive.open(table_member(label), "w", force_zip64=True) as member:
        for lines in dump_rows(model):
            member.write("".join(lines).encode())
            rows += len(lines)
    return TableEntry(list(stored_fields(model)), rows)
