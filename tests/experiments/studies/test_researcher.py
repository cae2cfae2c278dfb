"""The researcher's pages and the API."""

import io
import random
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.base.accounts.links import create_user
from annotate.base.projects.deleting import delete_project
from annotate.corpus.importing import import_texts
from annotate.models import Pool
from experiments.models import Participant, Study
from experiments.participants.simulation import fill, play
from experiments.studies.settings import as_toml
from tests.support.studies import PAIR, Visitor, as_sent, draft_study, opened_study
from tests.support.texts import invented_texts

PAGES = "/p/pilot-corpus/studies/"
API = "/api/v1/projects/pilot-corpus/studies/"
JSON = "application/json"


@pytest.fixture
def client(client_for, researcher):
    return client_for(researcher)


@pytest.mark.parametrize("way", ["choice", "preference", "preference-table"])
def test_the_builder_works_as_it_comes_and_saving_it_again_changes_nothing(client, project, way):
    import_texts(project, invented_texts(6))
    address = f"/p/pilot-corpus/new-study/{way}/"
    table = (
        {"passages": SimpleUploadedFile("t.csv", b"item,system,text\n1,a,One.\n1,b,Two.\n")}
        if way == "preference-table"
        else {}
    )
    client.post(address, as_sent(client.get(address).context["form"]) | table)
    study = Study.objects.get()
    before, settings = as_toml(study), f"{study.get_absolute_url()}settings/"
    for _ in ("as a draft", "when open"):
        assert client.post(settings, as_sent(client.get(settings).context["form"])).status_code == 302
        assert as_toml(Study.objects.get()) == before
        client.post(f"{study.get_absolute_url()}open/")
    assert "per_participant" not in client.get(settings).context["form"].fields


def test_the_builder_shows_a_refusal_beside_its_setting(client, project):
    form = as_sent(client.get(f"{draft_study(project).get_absolute_url()}settings/").context["form"])
    response = client.post(f"{PAGES}pilot/settings/", form | {"sample": "many"})
    assert response.context["form"].errors == {"sample": ['Give a number of texts, or a share such as "10%".']}


def test_a_downloaded_study_file_can_be_uploaded(client, project):
    draft_study(project, per_item=7)
    file = SimpleUploadedFile("pilot.toml", client.get(f"{PAGES}pilot/files/settings.toml").getvalue())
    client.post("/p/pilot-corpus/new-study/file/", {"file": file, "slug": "again"})
    assert Study.objects.get(slug="again").per_item == 7


@pytest.mark.parametrize(("kind", "pages"), [({}, 6), (PAIR, 6)])
def test_the_preview_walks_the_whole_path_and_stores_nothing(client, project, kind, pages):
    study = draft_study(project, attention_checks=1, questions=["Age?"], on_completed="C0DE", **kind)
    version = Pool.objects.get(slug="pilot").version
    visitor = Visitor(study, client=client, url=f"{PAGES}pilot/preview/")
    for _ in range(pages):
        assert not visitor.outcome
        visitor.answer()
    assert "C0DE" in visitor.page
    assert not study.participants.exists() and Pool.objects.get(slug="pilot").version == version


def test_deleting_a_study_with_answers_asks_for_its_name(client, project):
    play(opened_study(project), random.Random(1))
    assert client.delete(f"{API}pilot/").status_code == 400
    client.post(f"{PAGES}pilot/delete/", {"name": "other"})
    assert Participant.objects.exists()
    client.post(f"{PAGES}pilot/delete/", {"name": "pilot"})
    assert not Participant.objects.exists() and project.documents.count() == 6
    play(opened_study(project), random.Random(1))
    delete_project(project)
    assert not Pool.objects.exists()


def test_the_zip_holds_the_answers_and_the_methods(client, project):
    fill(opened_study(project, 2, per_item=2), random.Random(1))
    bundle = zipfile.ZipFile(io.BytesIO(client.get("/reports/pilot/bundle.zip").getvalue()))
    assert len(bundle.read("answers.csv").splitlines()) == 1 + 2 * 2 * 5
    assert "We used every suitable text of the corpus, 2 in all" in bundle.read("methods.txt").decode()


@pytest.mark.parametrize("kind", [{}, PAIR], ids=["choice", "preference"])
def test_no_page_makes_more_queries_with_more_data(client, project, kind):
    import_texts(project, invented_texts(12))

    def queries(slug, size):
        study = opened_study(project, slug=slug, sample=size, per_item=size // 2, per_participant=size, **kind)
        fill(study, random.Random(1))
        own = ["", "settings/", "texts/", f"texts/{study.sampled.first().pk}/", "participants/", "results/"]
        own += [f"participants/{study.participants.first()}/", "files/answers.csv", "files/participants.csv"]
        addresses = [PAGES, API, f"{API}{slug}/responses/", f"{API}{slug}/participants/", f"/s/{slug}/"]
        counts = []
        for address in [*addresses, *(f"{PAGES}{slug}/{page}" for page in own)]:
            with CaptureQueriesContext(connection) as made:
                response = client.get(address)
                assert response.status_code == 200 and response.getvalue()
            counts.append(len(made))
        return counts

    assert queries("small", 2) == queries("large", 8)


def test_the_api_runs_a_study_from_draft_to_deletion(client, project):
    import_texts(project, invented_texts(2))
    created = client.post(API, {"slug": "pilot", "per_item": 1, **PAIR}, JSON)
    assert "forced_choice" in created.json() and not created.json().keys() & {"scales", "allow_other"}
    as_earlier_releases_showed = created.json() | {"allow_other": False, "options": []}
    assert client.patch(f"{API}pilot/", as_earlier_releases_showed, JSON).json() == created.json()
    assert (created.status_code, created.json()["items"], created.json()["state"]) == (201, 2, "draft")
    assert client.patch(f"{API}pilot/", created.json() | {"title": "Pairs"}, JSON).json()["title"] == "Pairs"
    assert client.post(f"{API}pilot/close/").status_code == 400
    assert client.post(f"{API}pilot/open/").json()["link"] == "http://testserver/s/pilot/"
    assert "frozen" in client.patch(f"{API}pilot/", {"per_participant": 2}, JSON).json()["detail"]

    who = play(Study.objects.get(), random.Random(1), decide=lambda first, second: "original")
    person = f"{API}pilot/participants/{who}/"
    assert client.put(f"{person}exclusion/", {"reason": "a test"}, JSON).json()["exclusion"].endswith("a test")
    responses = client.get(f"{API}pilot/responses/").json()["results"]
    assert [(each["answers"], each["status"]) for each in responses] == [(["original"], "excluded")] * 2
    client.delete(f"{person}exclusion/")
    assert client.get(f"{API}pilot/").json()["counted"] == 2
    assert client.post(f"{API}pilot/copy/").json()["slug"] == "pilot-copy"
    assert client.delete(f"{API}pilot/?confirm=pilot").status_code == 204


@pytest.mark.parametrize(
    "body", [[], {"slug": 1}, {"slug": "a", "kind": []}, {"slug": "a", "kind": "choice", "options": [1]}]
)
def test_the_api_refuses_malformed_settings(client, project, body):
    assert client.post(API, body, JSON).status_code == 400


def test_annotators_and_outsiders_see_no_study(client_for, project, add_annotator):
    draft_study(project)
    for user, status in ((add_annotator("annotator"), 403), (create_user("outsider", is_staff=True), 404)):
        for address in (PAGES, f"{PAGES}pilot/preview/", f"{PAGES}pilot/files/answers.csv", f"{API}pilot/responses/"):
            assert client_for(user).get(address).status_code == status


@pytest.mark.parametrize("public", ["", "https://regweb.example.org"])
def test_the_link_has_the_public_address_wherever_the_researcher_browses_from(client, project, settings, public):
    settings.PUBLIC_URL = public
    import_texts(project, invented_texts(2))
    client.post(API, {"slug": "pilot", **PAIR}, JSON)
    link = f"{public or 'http://localhost'}/s/pilot/"
    assert client.post(f"{API}pilot/open/", HTTP_HOST="localhost").json()["link"] == link
    page = client.get(f"{PAGES}pilot/", HTTP_HOST="localhost").text
    assert link in page
    assert ("Nobody else can open this link" in page) == (not public)
