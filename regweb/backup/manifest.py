"""What a backup says about itself."""

import json
import zipfile
from dataclasses import asdict, dataclass

from reg_core.errors import InputError
from reg_core.version import VERSION

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
_KIND = "regweb backup"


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
