"""Work that was under way when an earlier release stopped. `tests/support/freeze_unfinished.py` made the samples."""

import json
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotate.base.jobs.running import run_job
from annotate.models import Job
from experiments.models import ChatReply
from experiments.results.exports import answers_csv, participants_csv
from experiments.studies.services import find_study
from regweb.backup import restore_backup
from tests.support.form_filler import Form, FormFiller
from tests.support.freeze import RELEASES, rows_of
from tests.support.freeze_unfinished import SECRET_KEY
from tests.support.processes import wait_until

pytestmark = pytest.mark.parametrize("sample", sorted(RELEASES.glob("*/unfinished")), ids=lambda path: path.parent.name)


@pytest.fixture(autouse=True)
def same_secret_key(settings):
    settings.SECRET_KEY = SECRET_KEY


def test_everything_in_its_backup_carries_on(sample, transactional_db, client_for):
    restore_backup(sample / "backup.zip")
    for job in Job.objects.filter(state="queued").order_by("pk"):
        run_job(job.pk)  # as a worker does
    assert_all_carries_on(sample, client_for)


@pytest.mark.one_database
def test_everything_in_its_home_folder_carries_on(sample, transactional_db, client_for, new_installation, tmp_path):
    with zipfile.ZipFile(sample / "home.zip") as home:
        home.extractall(new_installation.home)
    new_installation.environment["REGWEB_SECRET_KEY"] = SECRET_KEY
    worker = new_installation.start("worker")

    def is_idle():
        assert worker.poll() is None, worker.log.read_text()
        with closing(sqlite3.connect(new_installation.home / "regweb.sqlite3")) as database:
            return not database.execute("SELECT 1 FROM annotate_job WHERE state IN ('queued', 'running')").fetchall()

    wait_until(is_idle)
    assert "Traceback" not in worker.log.read_text()
    new_installation.output("backup", "--out", tmp_path / "upgraded.zip")
    restore_backup(tmp_path / "upgraded.zip")
    assert_all_carries_on(sample, client_for)


def assert_all_carries_on(sample, client_for):
    browsers = json.loads((sample / "browsers.json").read_text())
    researcher = client_for(User.objects.get(username="researcher"))
    if (sample / "exports.zip").exists():
        assert_exports_are_as_they_were(sample / "exports.zip", researcher)
    assert_jobs_end_well(researcher)
    assert_participants_finish(browsers["participants"], researcher)
    assert_annotator_finishes(browsers["annotator"])

    script = Client(headers={"Authorization": f"Token {browsers['unused']['token']}"})
    assert script.get("/api/v1/projects/sample/").status_code == 200
    newcomer = Client()
    newcomer.post(urlsplit(browsers["unused"]["link"]).path)
    assert User.objects.get(pk=newcomer.session["_auth_user_id"]).username == "ann"


def assert_jobs_end_well(researcher):
    failed = Job.objects.get(state="failed")
    researcher.post(f"/jobs/{failed.pk}/retry/")

    assert list(Job.objects.exclude(state="done").values_list("label", "state", "summary")) == []
    for job in Job.objects.exclude(result_url=""):
        assert researcher.get(job.result_url, follow=True).status_code == 200, job.label
    models = researcher.get("/api/v1/projects/sample/models/").json()["results"]
    assert {model["name"] for model in models if model["ready"]} == {"frequent-s4", "cut-off", "queued", "uploaded"}
    asked = Job.objects.get(label="Trying frequent-s4")
    assert researcher.get(f"/api/v1/projects/sample/predictions/{asked.pk}/").json()["result"]["expression"]


def assert_exports_are_as_they_were(file, researcher):
    with zipfile.ZipFile(file) as exports:
        frozen = {name: exports.read(name).decode() for name in exports.namelist() if name.endswith(".csv")}
    for name, table in frozen.items():
        slug, what, _ = name.split(".")
        study, then = find_study(slug), rows_of(table)
        if what == "judge":
            now = researcher.get(f"{study.judges.get().get_absolute_url()}answers.csv").getvalue().decode()
        else:
            now = "".join({"answers": answers_csv, "participants": participants_csv}[what](study, True))
        assert [{column: row[column] for column in then[0]} for row in rows_of(now)] == then, name
    assert ChatReply.objects.exists()


def assert_participants_finish(participants, researcher):
    """Each sends the page that they had open before the upgrade, or finds their draft on it, and goes on."""
    for person in participants:
        if "draft" in person:
            assert person["draft"].items() <= Form(FormFiller(person["url"]).page).values.items(), person
        elif person["form"]:
            assert Client().post(person["url"], person["form"]).status_code == 302, person
        browser = FormFiller(person["url"]).finish()
        assert browser.outcome == person.get("outcome", "completed"), person
        if "cookie" in person and find_study(person["study"]).recruitment == "link":
            browser.client.cookies["participant"] = person["cookie"]
            assert browser.client.get(f"/s/{person['study']}/").url == person["url"]

    for slug in {person["study"] for person in participants}:
        counted = [row for row in rows_of("".join(answers_csv(find_study(slug)))) if row["status"] == "counted"]
        trials = Counter(person for person, _ in {(row["participant"], row["trial"]) for row in counted})
        people = [each for each in participants if each["study"] == slug and each.get("point") != "excluded"]
        completed = [each for each in people if each.get("outcome", "completed") == "completed"]
        assert list(trials.values()) == [2 if slug == "going-closed" else 3] * len(completed), slug
        assert researcher.get(f"/api/v1/reports/{slug}/").status_code == 200


def assert_annotator_finishes(annotator):
    browser, address = Client(), f"/api/v1/assignments/{annotator['assignment']}/"
    browser.cookies["sessionid"] = annotator["session"]
    draft = browser.get(address).json()
    assert draft["mentions"][0]["comment"] == "a draft"
    finished = {"revision": draft["revision"], "mentions": draft["mentions"], "done": True}
    assert browser.put(address, finished, "application/json").json()["revision"] == draft["revision"] + 1
