"""A backup's manifest, and any model's rows as JSON and back, a batch at a time and the same on both databases."""

import base64
import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import connections, models
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

from annotate.base.batching import batches
from reg_core.errors import InputError
from reg_core.version import VERSION
from regweb.database import OWN_APPS

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
_KIND = "regweb backup"
# The rest of Django's tables are rebuilt by migrating, or are of passing use: failed sign-ins.
_DJANGOS_MODELS = ("auth.user", "sessions.session")
APPS = (*OWN_APPS, "auth", "sessions")
_BATCH = 500
_WRITTEN_AS_STRINGS = (
    models.BinaryField,
    models.DateField,
    models.DecimalField,
    models.DurationField,
    models.TimeField,
    models.UUIDField,
)

Model = type[models.Model]


@dataclass(frozen=True)
class TableEntry:
    columns: list[str]
    rows: int


@dataclass(frozen=True)
class Manifest:
    made_at: str
    migrations: list[tuple[str, str]]
    tables: dict[str, TableEntry]
    files: int
    format: int = FORMAT
    regweb: str = VERSION


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def write_manifest(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, json.dumps({"kind": _KIND} | asdict(manifest)))


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    record = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else None
    if not isinstance(record, dict) or record.get("kind") != _KIND:
        raise InputError("this zip is not a regweb backup")
    if record["format"] > FORMAT:
        raise too_new(record["regweb"])
    return Manifest(
        made_at=record["made_at"],
        migrations=[(app, name) for app, name in record["migrations"]],
        tables={label: TableEntry(entry["columns"], entry["rows"]) for label, entry in record["tables"].items()},
        files=record["files"],
        format=record["format"],
        regweb=record["regweb"],
    )


def too_new(version: str) -> InputError:
    return InputError(f"a newer regweb ({version}) made this backup, and this is {VERSION}; upgrade first")


def kept_models(apps: Apps) -> dict[str, Model]:
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if (model._meta.app_label in OWN_APPS or model._meta.label_lower in _DJANGOS_MODELS) and not model._meta.proxy
    }


def stored_fields(model: Model) -> dict[str, models.Field[Any, Any]]:
    """By column. The database computes the generated ones."""
    fields = [field for field in model._meta.local_fields if field.concrete]
    return {str(field.column): field for field in fields if not isinstance(field, models.GeneratedField)}


def dump_rows(model: Model) -> Iterator[list[str]]:
    """Batches of lines. A JSON column travels as its text, which is quick and keeps `null` apart from NULL."""
    values = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in stored_fields(model).values()
    ]
    encode = json.JSONEncoder(default=_as_string, separators=(",", ":")).encode
    rows = model._base_manager.order_by("pk").values_list(*values).iterator(_BATCH)
    for batch in batches(rows, _BATCH):
        yield [encode(row) + "\n" for row in batch]


def load_rows(model: Model, columns: list[str], lines: Iterable[bytes]) -> int:
    """Plain SQL, because the ORM would stamp `auto_now_add` fields with the time of the restore."""
    connection, fields = connections["default"], stored_fields(model)
    quote = connection.ops.quote_name
    insert = "INSERT INTO {} ({}) VALUES ({})".format(
        quote(model._meta.db_table), ", ".join(quote(name) for name in columns), ", ".join(["%s"] * len(columns))
    )
    targets = [getattr(fields[name], "target_field", fields[name]) for name in columns]
    converted = [(index, field) for index, field in enumerate(targets) if isinstance(field, _WRITTEN_AS_STRINGS)]
    count = 0
    with connection.cursor() as cursor:
        for rows in batches(map(json.loads, lines), _BATCH):
            for row in rows:
                for index, field in converted:
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            cursor.executemany(insert, rows)
            count += len(rows)
    return count


def _as_string(value: object) -> str:
    """What the field's `to_python` reads back, to the microsecond."""
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
