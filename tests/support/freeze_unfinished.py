"""Freeze a release's installation in the middle of work: jobs that wait, and people with a page open.

python -m tests.support.freeze_unfinished tests/samples/releases/VERSION

It starts from that folder's home.zip, and uses the release that Python imports. It acts through routes and commands,
so that it stores what the release's users would.
"""

import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

from regweb.database import open_database
from tests.support.processes import Installation

SECRET_KEY = "only for the frozen sample"
SYSTEMS = "/p/sample/systems"


def freeze(home, release):
    with zipfile.ZipFile(release / "home.zip") as archive:
        archive.extractall(home)
    installation = Installation(home, REGWEB_SECRET_KEY=SECRET_KEY, REGWEB_URL="http://testserver")
    os.environ.update(installation.environment)
    open_database()
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from django.db import connection

    from annotate.models import Link
    from tests.support.freeze_participants import FAR_FUTURE, start_studies, write_exports

    def account(*arguments):
        return json.loads(installation.output("user", *arguments, "--json"))

    researcher, annotator = signed_in(account("researcher")), signed_in(account("Bea", "--project", "sample"))
    kept = {
        "participants": start_studies(researcher),
        "annotator": _start_annotating(annotator),
        "unused": account("ann", "--project", "sample"),
    }
    out = release / "unfinished"
    out.mkdir()
    write_exports(installation, researcher, kept["participants"], out / "exports.zip")
    _queue_jobs(researcher, User.objects.get(username="researcher"))
    Session.objects.update(expire_date=FAR_FUTURE)
    Link.objects.update(expires_at=FAR_FUTURE)
    connection.cursor().execute("VACUUM")
    connection.close()

    (out / "browsers.json").write_text(json.dumps(kept) + "\n")
    installation.output("backup", "--out", out / "backup.zip")
    with zipfile.ZipFile(out / "home.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [home / "regweb.sqlite3", *sorted((home / "files").rglob("*"))]:
            archive.write(path, path.relative_to(home))


def signed_in(account):
    from django.test import Client

    client = Client()
    assert client.post(account["link"]).status_code == 302
    return client


def _start_annotating(client):
    work = client.post("/api/v1/projects/sample/next/").json()
    draft = {"revision": 0, "mentions": [{"start": 0, "end": 3, "role": "subject", "comment": "a draft"}]}
    assert client.put(f"/api/v1/assignments/{work['id']}/", draft, "application/json").status_code == 200
    return {"session": client.cookies["sessionid"].value, "assignment": work["id"]}


def _queue_jobs(client, user):
    """One of each kind that needs no network. The worker died in the first."""
    from django.core.files.uploadedfile import SimpleUploadedFile as File

    from annotate.base.projects.deleting import delete_project
    from annotate.base.projects.services import create_project
    from annotate.models import Job
    from experiments.studies.material import draw_in_a_job, new_drawing
    from experiments.studies.services import create_study

    def start(path, *form):
        before = Job.objects.count()
        response = client.post(path, *form)
        assert Job.objects.count() == before + 1, (path, response.text)

    training = {"system": "ferreira", "size": "standard", "context": "names", "seed": 1}
    start(f"{SYSTEMS}/train/", training | {"name": "cut-off"})
    Job.objects.filter(state="queued").update(state="failed", summary="Its worker stopped before it was finished.")

    (model, *_) = client.get("/api/v1/projects/sample/models/").json()["results"]
    slots = client.get(f"{SYSTEMS}/slots/study-sample-choice.jsonl").getvalue().splitlines()
    saved = client.get(f"{SYSTEMS}/models/{model['id']}/download/").getvalue()
    text = {"title": "Arle", "body": "Arle is a river. Arle rises in fens."}
    labels = b"item,rater,label\n1,a,x\n1,b,x\n2,a,y\n2,b,y\n"
    output = {"texts": "study-sample-choice", "name": "always-it", "file": File("it.txt", b"it\n" * len(slots))}
    columns = {"item": "item", "rater": "rater", "label": "label"}
    utf_8 = {"encoding": "utf-8"}

    start(f"{SYSTEMS}/train/", training | {"name": "queued"})
    start(f"{SYSTEMS}/models/{model['id']}/", {"texts": "gold"})
    start(f"{SYSTEMS}/upload-output/", output | utf_8)
    start(f"{SYSTEMS}/upload-model/", {"name": "uploaded", "file": File("model.zip", saved)})
    start(f"/api/v1/projects/sample/models/{model['id']}/predict/", {"name": "Arle"}, "application/json")
    start(f"/api/v1/projects/sample/models/{model['id']}/rewrite/", text, "application/json")
    start("/analyse/agreement/", {"file": File("labels.csv", labels)} | columns | utf_8)
    start("/p/sample/export/", {"marks": "gold", "format": "jsonl"})
    start("/p/sample/import/", {"uploads": File("Arle.txt", text["body"].encode()), "unmarked": "on"} | utf_8)
    start("/p/sample/review/unanimous/")
    start("/p/sample/detector/")
    draft = create_study({"slug": "to-be-drawn", "project": "sample", "kind": "choice", "sample": 2})
    draft.drawing = new_drawing()  # as for a large one
    draft.save()
    draw_in_a_job(draft)
    delete_project(create_project("unwanted", "Unwanted", user), user)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch), Path(sys.argv[1]).resolve())
