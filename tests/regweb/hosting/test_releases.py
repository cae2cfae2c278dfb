"""What earlier releases left on people's disks. `python -m tests.support.freeze` adds this release's."""

import json
import zipfile

import pytest
from django.contrib.auth.models import User

from annotate.base.projects.services import find_project
from annotate.corpus.exporting import exported_texts
from annotate.workbench.assigning import next_assignment
from annotate.workbench.services import Save, save_marks
from experiments.results.exports import answers_csv
from experiments.studies.services import find_study
from experiments.systems.models.running import run
from reg_core.formats import load_texts
from regweb.backup import restore_backup
from tests.support.freeze import RELEASES, rows_of

pytestmark = pytest.mark.parametrize("release", sorted(path.name for path in RELEASES.glob("*")))


def test_its_backup_restores(release, transactional_db, client_for, tmp_path):
    restore_backup(RELEASES / release / "backup.zip")
    assert_all_is_there(release, client_for, tmp_path)


@pytest.mark.one_database
def test_its_sqlite_database_is_upgraded(release, transactional_db, client_for, new_installation, tmp_path):
    with zipfile.ZipFile(RELEASES / release / "home.zip") as home:
        home.extractall(new_installation.home)
    new_installation.output("backup", "--out", tmp_path / "upgraded.zip")  # like any command, it migrates first
    restore_backup(tmp_path / "upgraded.zip")
    assert_all_is_there(release, client_for, tmp_path)


def assert_all_is_there(release, client_for, scratch):
    with zipfile.ZipFile(RELEASES / release / "exports.zip") as exports:
        exports.extractall(scratch)
    project, researcher = find_project("sample"), User.objects.get(username="researcher")

    for marks, name in [("gold", "gold.jsonl"), ("all", "marks.jsonl")]:
        assert list(exported_texts(project, marks)) == load_texts(scratch / name) != []
    for slug, name in [("sample-choice", "choices.csv"), ("sample-preference", "preferences.csv")]:
        then = rows_of((scratch / name).read_bytes().decode())
        now = [row for row in rows_of("".join(answers_csv(find_study(slug)))) if row["status"] != "identical"]
        assert [{column: row[column] for column in then[0]} for row in now] == then  # there may be more columns now
        assert json.loads(client_for(researcher).get(f"/api/v1/reports/{slug}/").content)

    for model in project.trained_models.all():
        assert {row.document for row in run(model, "gold").texts.all()} == set(project.documents.filter(has_gold=True))
    save_marks(next_assignment(project, researcher), Save(0, [], done=True))
