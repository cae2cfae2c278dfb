"""Freeze this release's database, backup and exports, which every later release must still open.

python -m tests.support.freeze

Run it once for each release, after the last change to a migration. Never change an earlier release's folder.
"""

import csv
import io
import os
import tempfile
import zipfile
from pathlib import Path

from reg_core.version import VERSION
from tests.support.processes import REPOSITORY, Installation

RELEASES = REPOSITORY / "tests" / "samples" / "releases"
EXPORTS = {
    "gold.jsonl": ["export", "sample"],
    "marks.jsonl": ["export", "sample", "--marks", "all"],
    "choices.csv": ["study", "export", "sample-choice"],
    "preferences.csv": ["study", "export", "sample-preference"],
}


def freeze(home, out):
    installation = Installation(home)
    os.environ.clear()
    os.environ.update(installation.environment)
    _create_sample()
    installation.output("backup", "--out", out / "backup.zip")
    with zipfile.ZipFile(out / "exports.zip", "w", zipfile.ZIP_DEFLATED) as exports:
        for name, command in EXPORTS.items():
            installation.output(*command, "--out", home / name)
            exports.write(home / name, name)
    with zipfile.ZipFile(out / "home.zip", "w", zipfile.ZIP_DEFLATED) as archive:  # without the secret key
        for path in [home / "regweb.sqlite3", *sorted((home / "files").rglob("*"))]:
            archive.write(path, path.relative_to(home))


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.removeprefix("\ufeff"))))


def _create_sample():
    from regweb.database import open_database

    open_database()
    from django.db import connection

    from annotate.base.accounts.links import create_user
    from experiments.sample import create_sample
    from experiments.systems.models.store import delete_model

    project = create_sample(create_user("researcher", is_staff=True))
    delete_model(project.trained_models.get(system="ranker"))  # it is large, and models have samples of their own
    connection.cursor().execute("VACUUM")
    connection.close()


if __name__ == "__main__":
    (RELEASES / VERSION).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch), RELEASES / VERSION)
    print(f"Wrote {RELEASES / VERSION}.")
