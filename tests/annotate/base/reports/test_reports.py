import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.urls import reverse

from annotate.base.reports import store
from annotate.corpus.importing import import_texts
from annotate.models import Job, StoredReport
from annotate.review.agreement import ProjectSource
from tests.support.texts import marked_text

TITLE = "=1+1 <b>50% of R&D_x</b>"


@pytest.fixture
def client(project, researcher, client_for):
    versions = {"first": "[s She] met [p her] aunt.", "second": "[s She] met her aunt."}
    import_texts(project, [marked_text(marks, title=TITLE, annotator=name) for name, marks in versions.items()])
    return client_for(researcher)


def download(client, route, *arguments):
    return client.get(reverse(route, args=arguments)).getvalue()


def test_the_page_the_api_and_the_downloads_show_one_report(project, client):
    record = client.get(reverse("api-report", args=[project.slug])).json()
    assert json.loads(download(client, "report-file", project.slug, "json")) == record
    page = client.get(reverse("agreement", args=[project.slug])).text
    assert all(table["title"] in page for table in record["tables"])
    assert "0.667" in page  # F1: one mark in common, out of two and one
    assert "&lt;b&gt;50% of R&amp;D_x" in page


def test_the_zip_holds_the_raw_answers(project, client):
    with zipfile.ZipFile(io.BytesIO(download(client, "report-bundle", project.slug))) as bundle:
        answers = bundle.read("answers.csv").decode("utf-8-sig").splitlines()
    assert [line.split(",")[3:8] for line in answers[1:]] == [
        ["first", "0", "3", "She", "subject"],
        ["first", "8", "11", "her", "possessive"],
        ["second", "0", "3", "She", "subject"],
    ]


def test_a_big_report_is_a_job_that_runs_once_for_each_version(project, client, monkeypatch):
    monkeypatch.setattr(store, "INLINE_SIZE", 0)
    route = reverse("api-report", args=[project.slug])
    before = [client.get(route).json() for _ in range(2)]
    assert Job.objects.count() == 1
    add_third_annotator(project)
    assert before[0] == before[1] != client.get(route).json()
    assert Job.objects.count() == 2


def test_the_api_says_when_to_ask_again(project, client, monkeypatch, no_worker):
    monkeypatch.setattr(store, "INLINE_SIZE", 0)
    response = client.get(reverse("api-report", args=[project.slug]))
    assert (response.status_code, response.json()["state"]) == (202, "queued")


@pytest.fixture
def no_worker(settings):
    settings.RUN_JOBS_AT_ONCE = False


def add_third_annotator(project):
    import_texts(project, [marked_text("She met her aunt.", title=TITLE, annotator="third")])


def test_a_download_is_current_while_the_page_waits_for_a_worker(project, client, monkeypatch, no_worker):
    page = reverse("agreement", args=[project.slug])
    client.get(page)
    monkeypatch.setattr(store, "INLINE_SIZE", 0)
    add_third_annotator(project)
    stale = client.get(page).text
    assert "0.667" in stale and "from before the latest changes" in stale
    with zipfile.ZipFile(io.BytesIO(download(client, "report-bundle", project.slug))) as bundle:
        zipped = json.loads(bundle.read("report.json"))
    assert zipped == json.loads(download(client, "report-file", project.slug, "json"))
    assert zipped["tables"][0]["rows"][0]["exact"]["value"] == pytest.approx(1 / 3)


@pytest.mark.django_db(transaction=True)
def test_a_zip_is_one_moment(project, client, monkeypatch):
    answers = ProjectSource.answers

    def answers_after_a_change(source):
        with ThreadPoolExecutor() as other:
            other.submit(lambda: (add_third_annotator(project), connection.close())).result()
        return answers(source)

    monkeypatch.setattr(ProjectSource, "answers", answers_after_a_change)
    with zipfile.ZipFile(io.BytesIO(download(client, "report-bundle", project.slug))) as bundle:
        assert b"third" not in bundle.read("answers.csv") + bundle.read("report.json")
    assert b"third" in download(client, "report-file", project.slug, "json")


def test_reloading_during_a_crowd_builds_nothing(project, client, monkeypatch):
    monkeypatch.setattr(ProjectSource, "is_busy", lambda source: True)
    page = reverse("agreement", args=[project.slug])
    client.get(page)
    add_third_annotator(project)
    assert all("lack the last few seconds" in client.get(page).text for _ in range(3))
    assert Job.objects.count() == 1
    monkeypatch.setattr(store, "BUSY_PAUSE", timedelta(0))
    assert "0.333" in client.get(page).text
    assert Job.objects.count() == 2


@pytest.mark.parametrize("inline_size", [0, 3000])
def test_results_can_be_read_on_a_full_disk(project, client, monkeypatch, inline_size):
    def refuse_writes(execute, sql, *arguments):
        if sql.startswith(("INSERT", "UPDATE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    monkeypatch.setattr(store, "INLINE_SIZE", inline_size)
    with connection.execute_wrapper(refuse_writes):
        assert "0.667" in client.get(reverse("agreement", args=[project.slug])).text
        assert download(client, "report-bundle", project.slug).startswith(b"PK")


def test_an_analysis_of_the_first_release_is_listed_and_opens(client, researcher):
    series = [{"label": "Wins", "values": [3], "neutral": False}]
    figure = {"slug": "f", "title": "Old chart", "reading": "", "kind": "stacked", "axis": "", "notes": []}
    figures = [{**figure, "categories": ["a vs b"], "series": series}]
    record = {"format": 1, "title": "Old", "tables": [], "figures": figures, "methods": [], "settings": {}}
    StoredReport.objects.create(key="preferences:7", user=researcher, content=json.dumps(record))
    address = reverse("analysis", args=["preferences:7"])
    assert address in client.get(reverse("analyses")).text
    assert "Old chart" in client.get(address).text


def analyse(client, kind, content, **columns):
    form = {"file": SimpleUploadedFile("answers.csv", content.encode("utf-8-sig")), "encoding": "utf-8", **columns}
    client.post(reverse(f"analyse-{kind}"), form)
    return Job.objects.get()


def test_anyones_labels_can_be_uploaded(client):
    rows = "Our pilot\r\nWord;Who;Tag\r\n1;a;NA\r\n1;b;NA\r\n2;a;007\r\n2;b;007\r\n"
    job = analyse(client, "agreement", rows, item="word", rater="who", label="tag")
    assert "1.000" in client.get(job.result_url).text
    assert "Agreement in answers.csv" in client.get(reverse("analyses")).text
    for message in ("was deleted", "had already been deleted"):
        assert message in client.post(reverse("analyses"), {"delete": f"agreement:{job.pk}"}, follow=True).text
    assert client.get(job.result_url).status_code == 404


def test_a_missing_column_is_named_and_the_failed_analysis_can_be_deleted_with_its_file(client):
    columns = {"left": "left", "right": "right", "winner": "winner", "ties": "half"}
    job = analyse(client, "preferences", "left,right,best\na,b,left\n", **columns)
    assert job.state == "failed"
    assert "winner" in job.summary
    assert job.get_absolute_url() in client.get(reverse("analyses")).text
    client.post(reverse("analyses"), {"delete": f"preferences:{job.pk}"})
    assert not (Job.objects.exists() or default_storage.exists(job.arguments["folder"]))


def test_ratings_can_be_uploaded(client):
    rows = "participant,text,system,Fluency\n1,1,a,6\n1,2,b,2\n2,1,b,3\n2,2,a,NA\n"
    columns = {name: name for name in ("participant", "text", "system")}
    job = analyse(client, "ratings", rows, scales="Fluency, ", missing="NA, null", **columns)
    assert "a was rated highest for Fluency, with a mean of 6.00 against 2.50 for b." in client.get(job.result_url).text


def test_a_judges_answers_can_be_uploaded(client):
    rows = "".join(f"{item},{rater},{item % 3}\n" for item in range(30) for rater in ("a", "b", "llm"))
    columns = {name: name for name in ("item", "rater", "label")}
    job = analyse(client, "judges", f"item,rater,label\n{rows}", judge="llm", epsilon="0.1", **columns)
    assert "llm could replace a participant here" in client.get(job.result_url).text
