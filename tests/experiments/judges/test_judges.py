import csv
import io
import json
import random
import re
import zipfile

import pandas as pd
import pytest
from django.core.management import call_command

from annotate.base import jobs
from annotate.base.jobs import running
from annotate.base.reports.store import fresh_report
from annotate.models import Job, StoredReport
from experiments.judges.answers import rows_beside_people
from experiments.judges.report import JudgeSource
from experiments.models import Judge, JudgeAnswer
from experiments.participants.exclusion import erase
from experiments.participants.simulation import fill
from experiments.results.report import StudySource
from experiments.studies.services import change_study, create_study, delete_study, open_study
from reg_core.stats import judge_report
from tests.support.chat_server import KEY, completion, error, letter_of, prompt_of
from tests.support.chat_server import offered_server as offered_server
from tests.support.studies import draft_study, opened_study

PAGES = "/p/pilot-corpus/studies/pilot/"
ASK = f"{PAGES}judges/?server=local&model=small"
MERIT = {"human": 6, "rules": 3}


@pytest.fixture
def client(client_for, researcher):
    return client_for(researcher)


def study_of(project, kind, texts=3, **settings):
    """A passage tells its merit, and not its system."""
    rows = [
        {"item": f"t{n}", "system": system, "text": f"Text {n} has merit {merit}.", "source": f"Fact {n}"}
        for n in range(texts)
        for system, merit in MERIT.items()
    ]
    study = create_study({"slug": "pilot", "kind": kind, "passages": rows, **settings}, project)
    open_study(study)
    return study


def merits(body):
    return re.findall(r"merit \**(\d)", prompt_of(body))


def report():
    return fresh_report(JudgeSource(Judge.objects.get()))


def exported(client):
    text = client.get(f"{Judge.objects.get().get_absolute_url()}answers.csv").getvalue().decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def test_a_judge_that_rates_as_people_do_passes_and_changes_nothing_of_theirs(client, project, offered_server):
    study = study_of(project, "rating", 16, scales=["Fluency", "Clarity"], per_item=3, per_participant=16)
    rng = random.Random(1)
    fill(study, rng, lambda version, scale: MERIT[version["system"]] + rng.choice([-1, 0, 1]))

    def of_people():
        files = [client.get(f"{PAGES}files/{name}.csv").getvalue() for name in ("answers", "participants")]
        tables = [each for each in StudySource(study).build().tables if each.slug != "judges"]
        return files, tables, study.pool.places.count()

    before = of_people()
    offered_server.answer = lambda body: completion(f"{merits(body)[0]}.")
    plan = client.get(ASK).context["plan"]
    assert (plan.total, plan.new, offered_server.requests, Judge.objects.count()) == (64, 64, [], 0)
    assert plan.example.transcript.startswith(study.instructions)
    assert "Source:\nFact" in plan.example.transcript and "1. Very awkwardly\n2\n3" in plan.example.transcript

    assert "answered 64 of 64 questions" in client.post(ASK, follow=True).text
    assert not re.search("human|rules", json.dumps(offered_server.requests))
    assert of_people() == before
    verdict, agreement = report().headline.sentences[:2]
    assert verdict.startswith("small (model) could replace a participant here")
    assert agreement.endswith("It ranks the 2 systems as people do.")
    assert [row["judge"].value for row in report().table("judge-ranking-clarity").rows] == [6, 3]
    assert verdict in client.get(Judge.objects.get().get_absolute_url()).text
    assert verdict in client.get(f"{PAGES}results/").text

    packed = zipfile.ZipFile(
        io.BytesIO(client.get(f"/reports/pilot.judge:{study.judges.get().pk}/bundle.zip").getvalue())
    )
    again = judge_report(pd.read_csv(packed.open("answers.csv"), dtype=str), "small (model)", level="ordinal")
    assert again.table("judge-agreement").rows == report().table("judge-agreement").rows


def test_a_judge_that_refuses_half_of_the_questions_is_not_said_to_replace_anyone(client, project, offered_server):
    study = study_of(project, "rating", 32, scales=["Fluency", "Clarity"], per_item=3, per_participant=32)
    rng = random.Random(1)
    fill(study, rng, lambda version, scale: MERIT[version["system"]] + rng.choice([-1, 0, 1]))
    offered_server.answer = lambda body: completion("No." if "Clarity" in prompt_of(body) else merits(body)[0])
    client.post(ASK)
    verdict = report().headline.sentences[0]
    assert "64 of" in verdict and not verdict.startswith("small (model) could replace")


def test_a_pair_is_shown_in_both_orders_and_a_liking_for_a_side_is_exposed(client, project, offered_server):
    study = study_of(project, "preference", forced_choice=True, highlight=True)
    fill(study, random.Random(1), lambda first, second: "human")
    offered_server.answer = lambda body: completion("A")
    client.post(ASK)
    assert sorted(map(merits, offered_server.requests)) == [["3", "6"]] * 3 + [["6", "3"]] * 3
    assert "merit **6" in prompt_of(offered_server.requests[0])
    assert "equally good" not in prompt_of(offered_server.requests[0])
    assert all(row["label"] == row["left"] and row["kind"] == "model" for row in exported(client))
    assert "changed its answer on 3 of them" in client.get(Judge.objects.get().get_absolute_url()).text
    assert report().table("judge-agreement").rows[0]["agreement"].value == 0

    offered_server.answer = lambda body: completion("A" if merits(body)[0] == "6" else "B")
    assert "take the place of those" in client.get(f"{ASK}&seed=2").text
    client.post(f"{ASK}&seed=2")
    assert [row["label"] for row in exported(client)] == ["human"] * 6
    assert report().table("judge-agreement").rows[0]["agreement"].value == 1


def test_a_reply_that_is_no_answer_is_counted_and_takes_its_pair_out(client, project, offered_server):
    fill(study_of(project, "preference"), random.Random(1), lambda first, second: "tie")
    offered_server.script, offered_server.answer = [completion("I <b>cannot</b> say")], lambda body: completion("C")
    assert "answered 5 of 6" in client.post(ASK, follow=True).text
    assert [(row["label"], row["no_answer"]) for row in exported(client)[:2]] == [
        ("", "not one of the options"),
        ("tie", ""),
    ]
    page = client.get(Judge.objects.get().get_absolute_url()).text
    assert "gave no answer to 1 question" in page and "I &lt;b&gt;cannot" in page and "on 2 texts" in page
    assert [row[4] for row in rows_beside_people(Judge.objects.get()) if row[1] == "model"] == ["", *["tie"] * 4]

    assert "Ask again" in page and "I &lt;b&gt;cannot" in client.get(ASK).text
    assert "answered 6 of 6" in client.post(ASK, follow=True).text and len(offered_server.requests) == 7
    assert client.post(ASK, {"forget": ""}, follow=True).context["plan"].new == JudgeAnswer.objects.count() == 6


@pytest.mark.parametrize("reply", [error(401), completion("No idea.")])
def test_a_run_that_comes_to_nothing_fails_and_leaves_the_earlier_answers(client, project, offered_server, reply):
    fill(study_of(project, "preference"), random.Random(1))
    client.post(ASK)
    before = exported(client)
    offered_server.answer = lambda body: reply
    client.post(f"{ASK}&seed=2")
    assert (Job.objects.latest("pk").state, exported(client), Judge.objects.get().seed) == ("failed", before, 1)


def test_a_choice_study_is_taken_gap_by_gap_without_the_corpuss_words(client, project, offered_server):
    study = opened_study(project, 2)
    client.post(ASK)
    assert len(offered_server.requests) == sum(study.sampled.values_list("slots", flat=True))
    text = prompt_of(offered_server.requests[1]).split("\n\nA. ")[0]
    assert "[Gap 1]" in text and not re.search(r"\b(She|her)\b", text)
    assert "No item has an answer from both" in report().headline.sentences[0]

    offered_server.answer = lambda body: completion(letter_of(body, "(nothing)"))
    client.post(f"{ASK}&seed=2")
    assert "_" in {row["label"] for row in exported(client)}
    fill(study, random.Random(1))
    assert "cannot be tested" in report().headline.sentences[0]
    assert b"model" not in client.get(f"{PAGES}files/test-set.jsonl").getvalue()


def test_the_prompt_is_in_the_studys_language_and_its_own_words(client, project, offered_server):
    study = study_of(project, "rating", language="de", phrases={"Source": "Fakten", "Fluency": "Lesefluss"})
    prompt = client.get(ASK).context["plan"].example.transcript
    assert "Fakten:\nFact" in prompt and "\nLesefluss: " in prompt
    fill(study, random.Random(1))
    offered_server.answer = lambda body: completion("4")
    client.post(ASK)
    change_study(study, {"instructions": "Bitte bewerten."})
    assert "wording has changed since" not in " ".join(report().headline.notes)  # nobody has seen the new words
    change_study(study, {"per_item": study.per_item + 1})
    fill(study, random.Random(2))
    assert "wording has changed since" in " ".join(report().headline.notes)
    assert client.get(ASK).context["plan"].new == 18


def test_a_run_that_fails_or_is_stopped_never_pays_twice(client, project, offered_server, monkeypatch, caplog):
    monkeypatch.setattr("experiments.judges.services._BATCH", 4)
    monkeypatch.setattr(running, "_PROGRESS_SECONDS", 0)
    fill(study_of(project, "rating"), random.Random(1))
    offered_server.answer = lambda body: completion("4")
    offered_server.script = [*[None] * 5, error(429, KEY, type="insufficient_quota")]
    assert "is spent" in client.post(f"{ASK}&parallel=1", follow=True).text
    page = client.get(Judge.objects.get().get_absolute_url()).text
    assert "did not finish" in page and "only 4 of the 18 questions" in page

    progress, first = running.Attempt.progress, Job.objects.latest("pk")

    def stop_at_ten(attempt, done, total, **more):
        if done == 10:
            jobs.stop(first)
        progress(attempt, done, total, **more)

    with monkeypatch.context() as patched:
        patched.setattr(running.Attempt, "progress", stop_at_ten)
        jobs.retry(first)
    assert (Job.objects.get(pk=first.pk).state, client.get(ASK).context["plan"].new) == ("stopped", 8)
    client.post(ASK)
    jobs.retry(first)
    assert "has been started again since" in Job.objects.get(pk=first.pk).summary
    assert (len(offered_server.requests), JudgeAnswer.objects.count()) == (19, 18)
    database = io.StringIO()
    call_command("dumpdata", stdout=database)
    assert KEY not in database.getvalue() + caplog.text


def test_its_stored_report_goes_with_a_participant_with_the_judge_and_with_the_study(client, project, offered_server):
    study = study_of(project, "preference")
    fill(study, random.Random(1))
    client.post(ASK)
    address = Judge.objects.get().get_absolute_url()
    for remove in (lambda: erase(study.participants.first()), lambda: client.post(f"{address}delete/")):
        assert report() and StoredReport.objects.exists()
        remove()
        assert not StoredReport.objects.exists()
    assert "already been deleted" in client.post(f"{address}delete/", follow=True).text
    client.post(ASK)
    assert report() and len(offered_server.requests) == 6
    delete_study(study, "pilot")
    assert not StoredReport.objects.exists() and not JudgeAnswer.objects.exists()


def test_what_cannot_be_judged_says_why(client, project, offered_server, settings):
    draft = draft_study(project)
    assert "Open the study first" in client.post(ASK, follow=True).text
    typed = opened_study(project, slug="typed", kind="production")
    assert "cannot take production studies" in client.get(f"{typed.get_absolute_url()}judges/", follow=True).text
    open_study(draft)
    assert client.post(f"{ASK}&temperature=9&parallel=0").context["form"].errors.keys() == {"temperature", "parallel"}
    settings.LLM_SERVERS = {}
    assert "No language model is on offer" in client.post(ASK).text
    assert not Judge.objects.exists() and not offered_server.requests


def test_a_script_plans_starts_reads_and_deletes_a_judge(client, project, offered_server):
    fill(study_of(project, "preference"), random.Random(1))
    address, wanted = "/api/v1/projects/pilot-corpus/studies/pilot/judges/", {"server": "local", "model": "small"}
    assert client.post(address, wanted | {"server": "other"}, content_type="application/json").status_code == 400
    assert client.post(f"{address}plan/", wanted, content_type="application/json").json()["new"] == 6
    assert not offered_server.requests
    assert client.post(address, wanted, content_type="application/json").status_code == 202
    [judge] = client.get(address).json()["results"]
    assert (judge["questions"], judge["answered"]) == (6, 6)
    assert client.get(f"/api/v1/reports/{judge['report']}/").json()["settings"]["model"] == "small"
    assert client.delete(f"{address}{judge['id']}/").status_code == 204 and not Judge.objects.exists()
