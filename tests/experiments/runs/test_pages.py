import os
import subprocess
import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.models import Job
from experiments.runs.outside import add_output
from experiments.runs.recipes import Recipe
from experiments.runs.running import run
from experiments.runs.training import train

PAGE = "/p/pilot-corpus/systems/"


@pytest.fixture
def client(researcher, client_for):
    return client_for(researcher)


@pytest.mark.parametrize(
    "address", ["", "train/", "upload-model/", "upload-output/", "profiles/", "scores/", "outputs/"]
)
def test_an_empty_project_has_every_page(client, project, address):
    assert client.get(PAGE + address).status_code == 200


@pytest.mark.parametrize(
    "query",
    ["run=x", "run=9" + "9" * 30, "run=RUN", "run=RUN&texts=study-none", "run=RUN&texts=test&match=x&page=-3", "run=²"],
)
def test_a_mangled_address_gets_the_form_back(client, ranker, query):
    query = query.replace("RUN", str(run(ranker).pk))
    for address in ("scores/", "outputs/"):
        assert "There is a problem" in client.get(f"{PAGE}{address}?{query}").text
    for address in ("complete/", "preference-study/"):
        assert "There is a problem" in client.post(f"{PAGE}{address}?{query}").text


def test_missing_output_is_made_with_one_button(client, corpus, ranker):
    query = f"?run={run(ranker).pk}&texts=dev&match=case"
    assert "ranker has no output for 2 texts of the dev split" in client.get(f"{PAGE}scores/{query}").text
    client.post(f"{PAGE}complete/{query}")
    page = client.get(Job.objects.get().result_url).text
    assert "no output" not in page
    assert "match:case" in page


def test_an_unfinished_model_cannot_be_used(client, corpus):
    model = corpus.trained_models.create(name="waiting", system="ranker")
    address = model.get_absolute_url()
    assert client.get(f"{address}download/").status_code == 404
    assert "is not ready" in client.post(address, {"texts": "test"}).text
    assert "has not finished" in client.post(f"{address}try/", {"name": "Arle", "role": "subject"}).text
    assert not Job.objects.exists()


def test_names_and_outputs_stay_text(client, corpus):
    stored = add_output(corpus, "<i>mine</i>", "test", "<b>It</b>\n" * 20)
    for address in (
        "",
        f"runs/{stored.pk}/delete/",
        *(f"{p}/?run={stored.pk}&texts=test" for p in ("scores", "outputs")),
    ):
        page = client.get(PAGE + address).text
        assert "&lt;i&gt;mine" in page
        assert "<i>" not in page
        assert "<b>It" not in page


def test_the_list_takes_no_more_queries_as_it_grows(client, corpus):
    def count():
        run(train(corpus, Recipe("onlyname")))
        with CaptureQueriesContext(connection) as queries:
            client.get(PAGE)
        return len(queries)

    assert count() == count() == count()


def test_deleting_asks_first(client, corpus, ranker):
    for address, left in ((f"runs/{run(ranker).pk}/", corpus.runs), (f"models/{ranker.pk}/", corpus.trained_models)):
        client.get(f"{PAGE}{address}delete/")
        assert left.exists()
        client.post(f"{PAGE}{address}delete/")
        assert not left.exists()


WORKER = """
project = create_project("p", researcher=create_user("r", is_staff=True))
import_texts(project, invented_texts(4))
run(train(project, Recipe("profilereg", size="tiny", epochs=1)), "gold")
assert "torch" in sys.modules
"""
WEB = """
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
pages, api, compared = "/p/p/systems/", "/api/v1/projects/p/", "?run=1&texts=gold"
for address in ["", "train/", "models/1/", "models/1/download/", "scores/" + compared, "outputs/" + compared]:
    assert client.get(pages + address).status_code == 200, address
for address, form in {
    "train/": {"system": "profilereg", "size": "tiny", "context": "names", "seed": 1},
    "models/1/": {"texts": "gold", "free": "on"},
    "models/1/try/": {"name": "Arle", "role": "subject"},
    "models/1/rewrite/": {"title": "Arle", "body": "Arle is a river."},
    "upload-model/": {"name": "mine", "file": io.BytesIO(b"zip")},
    "preference-study/" + compared: {},
}.items():
    response = client.post(pages + address, form, follow=True)
    assert (response.status_code, len(response.redirect_chain)) == (200, 1), address
assert client.post(api + "models/1/predict/", {"name": "Arle"}, "application/json").json()["state"] == "queued"
assert client.get("/reports/p:runs:gold:loose:1/parts/switch-1.svg").status_code == 200
assert "torch" not in sys.modules
"""
PREAMBLE = """
import io, sys
from regweb.database import open_database
open_database()
from django.contrib.auth.models import User
from django.test import Client
from annotate.accounts.links import create_user
from annotate.corpus.importing import import_texts
from annotate.projects.services import create_project
from experiments.runs.running import run
from experiments.runs.training import Recipe, train
from tests.support.texts import invented_texts
"""


def test_a_web_process_never_imports_torch(tmp_path, pytestconfig):
    """With the real settings, where jobs wait for a worker."""
    real = {"REGWEB_HOME": str(tmp_path), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "regweb.settings"}
    for script in (WORKER, WEB):
        command = [sys.executable, "-c", PREAMBLE + script]
        ended = subprocess.run(
            command, env=os.environ | real, cwd=pytestconfig.rootpath, capture_output=True, text=True
        )
        assert ended.returncode == 0, ended.stderr
