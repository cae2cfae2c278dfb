import json
import shutil
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files import locks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

import annotate.migrations
from annotate.base.accounts.operator import first_researchers_link
from annotate.base.projects.deleting import delete_project
from annotate.base.projects.services import create_project
from annotate.base.storage import stored_names
from annotate.corpus.importing import import_texts
from annotate.models import Item, Project
from annotate.workbench.assigning import next_assignment
from annotate.workbench.services import Save, save_marks
from reg_core.errors import InputError
from regweb.backup import restore_backup, write_backup
from regweb.backup.format import kept_models
from tests.support.processes import annotate as work_on
from tests.support.processes import wait_until
from tests.support.texts import invented_texts, marked_text

LATER_MIGRATION = """
from django.db import migrations, models

def shout(apps, schema_editor):
    apps.get_model("annotate", "Project").objects.update(title=models.functions.Upper("title"))

class Migration(migrations.Migration):
    dependencies = [("annotate", "{latest}")]
    operations = [
        migrations.RenameField("project", "name", "title"),
        migrations.AddField("document", "dialect", models.TextField(default="en")),
        migrations.RunPython(shout),
    ]
"""


@pytest.fixture
def backup(transactional_db, project, add_annotator, researcher, client_for, tmp_path):
    awkward = marked_text('[s Zoë 𝔛] wrote "%s", \\n and\u2028\r\n[s] left.', id="0012", title="null")
    import_texts(project, [awkward])
    import_texts(project, invented_texts(3), unmarked=True)
    assignment = next_assignment(project, add_annotator("ada"))
    save_marks(assignment, Save(0, [{"start": 0, "end": 3, "role": "subject"}], done=True))
    client_for(researcher)
    default_storage.save(f"projects/{project.pk}/model.zip", ContentFile(b"\0weights"))
    write_backup(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def everything():
    rows = {label: list(model.objects.order_by("pk").values()) for label, model in kept_models(apps).items()}
    return rows, {name: Path(default_storage.path(name)).read_bytes() for name in stored_names()}


def table(backup, label):
    with zipfile.ZipFile(backup) as archive:
        columns = json.loads(archive.read("manifest.json"))["tables"][label]["columns"]
        lines = archive.read(f"tables/{label}.jsonl").splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["manifest.json"] = json.loads(members["manifest.json"])
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))


def test_replacing_brings_back_every_row_and_file_and_nothing_else(backup, project, researcher):
    before = everything()
    delete_project(project)
    other = create_project("other", researcher=researcher)
    default_storage.save(f"projects/{other.pk}/export", ContentFile(b"private"))

    rows = restore_backup(backup, replace=True)

    assert everything() == before
    assert rows == sum(map(len, before[0].values())) > 15
    assert backup.stat().st_mode & 0o077 == 0
    assert Item.objects.filter(tier=Item.Tier.ORDINARY).count() == 2
    assert import_texts(create_project("newer"), invented_texts(9)).texts == 9  # new rows get new ids


def test_only_an_unused_installation_is_overwritten_without_asking(backup, project):
    with pytest.raises(InputError, match="--replace"):
        restore_backup(backup)
    delete_project(project)
    User.objects.all().delete()
    assert first_researchers_link()  # all that starting a server does

    restore_backup(backup)

    assert Project.objects.get().documents.count() == 4


def test_no_table_of_ours_is_left_out():
    left_out = {model._meta.app_label for model in apps.get_models() if model not in kept_models(apps).values()}
    assert left_out == {"auth", "axes", "contenttypes"}


def test_a_backup_made_under_load_is_of_one_moment_and_moves_to_another_machine(
    installation, new_installation, project, under_load, tmp_path
):
    """With TEST_DATABASE_URL, this goes from PostgreSQL to SQLite and back."""
    server, backup, second = installation.serve("--no-worker").ready(), tmp_path / "first.zip", tmp_path / "second.zip"
    with under_load(server.port) as saves:
        earlier = list(saves)
        write_backup(backup)
        count = len(saves)
        wait_until(lambda: len(saves) > count)
    server.kill_all()

    revisions = {(row["assignment_id"], row["number"]) for row in table(backup, "annotate.revision")}
    assignments = table(backup, "annotate.assignment")
    assert revisions >= {save[:2] for save in earlier}
    assert revisions == {(row["id"], number + 1) for row in assignments for number in range(row["revision"])}
    assert sum(row["taken"] for row in table(backup, "annotate.item")) == len(assignments)

    restore_backup(backup, replace=True)
    expected = everything()
    new_installation.output("restore", backup)
    new_installation.output("backup", "--out", second)
    restore_backup(second, replace=True)
    assert everything() == expected
    token = json.loads(new_installation.output("user", "late", "--project", project.slug, "--json"))["token"]
    assert next(work_on(new_installation.serve("--no-worker").ready().port, project.slug, token))


def test_a_release_with_later_migrations_restores_it_and_migrates_forward(backup, settings, monkeypatch, tmp_path):
    later = shutil.copytree(Path(annotate.migrations.__file__).parent, tmp_path / "later_migrations")
    latest = max(path.stem for path in later.glob("0*.py"))
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(latest=latest))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"annotate": "later_migrations"}
    try:
        restore_backup(backup, replace=True)
        with connection.cursor() as cursor:
            cursor.execute("SELECT DISTINCT project.title, dialect FROM annotate_project project, annotate_document")
            assert cursor.fetchall() == [("PILOT CORPUS", "en")]
    finally:
        settings.MIGRATION_MODULES = {}
        restore_backup(backup, replace=True)


def without_users(members):
    members["tables/auth.user.jsonl"] = b""
    members["manifest.json"]["tables"]["auth.user"]["rows"] = 0


FAULTS = {
    "newer format": (lambda members: members["manifest.json"].update(format=2, regweb="9.0"), r"newer regweb \(9.0\)"),
    "newer schema": (lambda members: members["manifest.json"]["migrations"].append(["annotate", "9999"]), "newer"),
    "escapes": (lambda members: members.update({"files/../../escaped": b"x"}), "escapes its folder"),
    "no manifest": (lambda members: members.pop("manifest.json"), "not a regweb backup"),
    "half a manifest": (lambda members: members["manifest.json"].pop("tables"), "damaged"),
    "no file": (lambda members: members.pop(next(name for name in members if "model.zip" in name)), "damaged"),
    "lost rows": (lambda members: members.update({"tables/annotate.revision.jsonl": b""}), "damaged"),
    "lost owners": (without_users, "the database refused the backup"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_backup_that_cannot_be_used_changes_nothing(backup, project, fault):
    change, message = FAULTS[fault]
    rewritten(backup, change)
    default_storage.delete(f"projects/{project.pk}/model.zip")
    create_project("made-since")
    before = everything()

    with pytest.raises(InputError, match=f"{message}.*Nothing was changed"):
        restore_backup(backup, replace=True)

    assert everything() == before


def test_damaged_bytes_are_noticed(backup):
    rewritten(backup, lambda members: None)  # uncompressed
    whole = backup.read_bytes()
    for content, message in [(whole.replace(b"weights", b"weighte"), "damaged"), (whole[:-100], "cut short")]:
        backup.write_bytes(content)
        with pytest.raises(InputError, match=message):
            restore_backup(backup, replace=True)


def test_a_backup_that_fails_leaves_the_last_one_whole(backup, monkeypatch):
    def full_disk(model):
        raise OSError("No space left on device")

    whole, neighbours = backup.read_bytes(), set(backup.parent.iterdir())
    monkeypatch.setattr("regweb.backup.writing.dump_rows", full_disk)
    with pytest.raises(OSError):
        write_backup(backup)
    assert (backup.read_bytes(), set(backup.parent.iterdir())) == (whole, neighbours)


def test_the_draft_of_a_killed_backup_goes_at_the_next_one(backup):
    abandoned, in_use = backup.with_name(".regweb-backup-a"), backup.with_name(".regweb-backup-b")
    abandoned.write_bytes(b"half")
    with in_use.open("wb") as file:
        locks.lock(file, locks.LOCK_EX)
        write_backup(backup)
    assert (abandoned.exists(), in_use.exists()) == (False, True)


def test_at_no_step_of_a_restore_is_a_stored_file_missing(backup, project, monkeypatch):
    model = Path(default_storage.path(f"projects/{project.pk}/model.zip"))
    model.write_bytes(b"newer")
    delete, seen = default_storage.delete, []

    def delete_and_look(name):
        delete(name)
        seen.append(model.read_bytes())

    with monkeypatch.context() as watched:
        watched.setattr(default_storage, "delete", delete_and_look)
        restore_backup(backup, replace=True)
    assert set(seen) <= {b"newer", b"\0weights"}
    assert everything()[1] == {f"projects/{project.pk}/model.zip": b"\0weights"}
