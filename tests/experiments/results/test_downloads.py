"""A download is current, and a zip is one moment."""

import io
import json
import random
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from annotate.base.reports import store
from experiments.participants import exclusion
from experiments.participants.simulation import play
from experiments.results import exports
from experiments.results.report import StudySource
from tests.support.results import answered_study, csv_rows, files_in, zip_of
from tests.support.studies import opened_study


def first_row(report, table):
    return next(each for each in json.loads(report)["tables"] if each["slug"] == table)["rows"][0]


def test_a_big_studys_downloads_are_current_while_its_page_waits_for_the_worker(
    client_for, researcher, project, monkeypatch, settings
):
    study, client = opened_study(project, 2, per_item=2, seed=7, on_completed="C0DE"), client_for(researcher)
    play(study, random.Random(1), lambda text, mention: text.expression(mention))
    play(study, random.Random(1))
    assert first_row(client.get("/reports/pilot/tables.json").getvalue(), "with-corpus")["as_original"]["value"] < 1

    monkeypatch.setattr(store, "INLINE_SIZE", 0)
    settings.RUN_JOBS_AT_ONCE = False  # no worker runs it
    exclusion.exclude(study.participants.latest("pk"), "picked at random")
    assert "from before the latest changes" in client.get("/p/pilot-corpus/studies/pilot/results/").text
    assert client.get("/api/v1/reports/pilot/").status_code == 202

    files = files_in(io.BytesIO(client.get("/reports/pilot/bundle.zip").getvalue()))
    for report in (files["report.json"], client.get("/reports/pilot/tables.json").getvalue()):
        assert first_row(report, "with-corpus")["as_original"]["value"] == 1
    assert "We excluded 1 participant" in files["methods.txt"].decode()
    assert [row["status"] for row in csv_rows(files["answers.csv"])].count("excluded") == 10
    assert [bool(row["exclusion"]) for row in csv_rows(files["participants.csv"])] == [False, True]
    texts = map(json.loads, files["test-set.jsonl"].splitlines())
    assert [len(mention["answers"]) for text in texts for mention in text["mentions"]] == [1] * 10
    assert json.loads(files["settings.json"])["seed"] == 7
    assert [name for name, content in files.items() if b"C0DE" in content] == []


def test_an_exclusion_while_the_zip_is_written_is_in_none_of_its_files(transactional_db, project, monkeypatch):
    study, answers = answered_study(project, "choice"), StudySource.answers

    def exclude_someone():
        exclusion.exclude(study.participants.earliest("pk"), "too late for the zip")
        connection.close()

    def answers_after_an_exclusion(source):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(exclude_someone).result()
        return answers(source)

    monkeypatch.setattr(StudySource, "answers", answers_after_an_exclusion)
    files = files_in(zip_of(study))
    assert "too late for the zip" in "".join(exports.participants_csv(study))
    assert [name for name, content in files.items() if b"too late" in content] == []
    assert {row["status"] for row in csv_rows(files["answers.csv"])} == {"counted"}
    assert {
        len(m["answers"]) for line in files["test-set.jsonl"].splitlines() for m in json.loads(line)["mentions"]
    } == {2}
