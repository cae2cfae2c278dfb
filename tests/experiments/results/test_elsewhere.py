"""A study beside published work: a file of its answers, or its paper's scores."""

import csv
import io
import random
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.models import Job
from experiments.kinds import kind_of
from experiments.participants.simulation import fill
from experiments.results.archive import import_results
from experiments.results.exports import answers_csv
from experiments.results.report import StudySource
from experiments.studies.services import create_study, open_study
from reg_core.report import Report
from tests.support.results import answered_study, files_in, zipped
from tests.support.studies import as_sent, experiment

COMPARE = "/p/pilot-corpus/studies/pilot/compare/"
TESTS = Path(__file__).parents[2]


def rated(project, means, texts=6, scale="Fluency", **settings):
    rows = [{"item": str(n), "system": name, "text": f"{name} {n}."} for n in range(texts) for name in means]
    settings = {
        "kind": "rating",
        "passages": rows,
        "scales": [scale],
        "per_item": 2,
        "per_participant": texts,
        **settings,
    }
    open_study(study := create_study({"slug": "pilot", **settings}, project))
    rng = random.Random(1)
    fill(study, rng, lambda version, _: min(7, max(1, round(rng.gauss(means[version["system"]], 0.6)))))
    return study


def upload(client, content, **fields):
    """The page that the finished job leads to."""
    form = as_sent(client.get(f"{COMPARE}answers/").context["form"])
    file = SimpleUploadedFile("answers.csv", content)
    page = client.post(f"{COMPARE}answers/", form | fields | {"file": file, "encoding": "utf-8"})
    assert page.status_code == 302, page.context["form"].errors
    job = Job.objects.latest("pk")
    assert job.state == Job.State.DONE, job.summary
    return client.get(job.result_url, follow=True)


def test_the_neuralreg_study_beside_a_simulated_repeat(shared_data, client_for, researcher, project):
    rated(project, {"Original": 5.6, "CAtt": 5.2, "names only": 4.4}, texts=24, per_item=3)
    client, content = client_for(researcher), (shared_data / "ratings" / "neuralreg-2018.csv").read_bytes()
    page = upload(client, content, name="NeuralREG", scales="fluency, clarity", scale_points="1..7")
    form = page.context["form"]
    chosen = {field.label: field for field in form}
    assert [chosen[name].value() for name in ("fluency", "clarity", "catt", "only")] == ["Fluency", "", "CAtt", ""]

    sent = as_sent(form)
    assert "chosen twice" in client.post(page.request["PATH_INFO"], sent | {chosen["only"].name: "CAtt"}).text
    page = client.post(page.request["PATH_INFO"], sent | {chosen["only"].name: "names only"}, follow=True)
    report = page.context["shown"].report
    theirs = {row["name"]: row["original"].value for row in report.table("both-scores").rows}
    assert theirs == pytest.approx({"Original": 5.4125, "CAtt": 5.225, "names only": 4.7375})
    assert report.headline.sentences[:2] == (
        "pilot ranks the systems in the same order as NeuralREG.",
        "Of the 2 significant differences in NeuralREG, 2 held.",
    )
    assert [caution.text for caution in report.cautions] == ["pilot: This study holds simulated answers."]
    assert "Left out of NeuralREG: clarity, hieratt, seq2seq and ferreira." in report.headline.notes


def test_scores_from_a_paper_can_be_typed_replaced_and_removed(client_for, researcher, project):
    study, client = rated(project, {"a": 6, "b": 2}), client_for(researcher)
    form = client.get(f"{COMPARE}paper/").context["form"]
    a, b = (boxes[0].name for _, boxes in form.grid())
    typed = {"name": "论文", "lowest": 1, "highest": 5, a: 2, b: 6}
    assert "outside its scale" in client.post(f"{COMPARE}paper/", typed).text
    for score, order in ((1, "in the same order as"), (3, "differently from")):
        report = client.post(f"{COMPARE}paper/", typed | {b: score}, follow=True).context["shown"].report
        assert report.headline.sentences[0] == f"pilot ranks the systems {order} 论文."
    assert report.has_caution("mismatch")

    slug = study.imported_results.get().slug
    assert "Nothing to compare with yet" in client.post(COMPARE, {"remove": slug}, follow=True).text
    assert "already been removed" in client.post(COMPARE, {"remove": slug}, follow=True).text
    assert "have been removed" in client.get(f"{COMPARE}names/{slug}/", follow=True).text


@pytest.mark.parametrize("kind", ["choice", "production", "identification"])
def test_a_studys_own_export_gives_its_own_scores(client_for, researcher, project, kind):
    study, client = answered_study(project, kind), client_for(researcher)
    upload(client, "".join(answers_csv(study)).encode(), name="Again")
    report = client.get(COMPARE).context["shown"].report
    assert all(row["original"] == row["copy"] for row in report.table("both-scores").rows)
    assert "Again: It holds simulated answers." in report.headline.notes


@pytest.mark.parametrize("kind", ["choice", "preference"])
def test_the_answers_in_a_zip_of_the_first_release_are_analysed_anew(project, kind):
    with ZipFile(TESTS / "samples" / "releases" / "0.1.0" / "exports.zip") as exports:
        content = exports.read(f"{kind}s.csv")
    files = files_in(Path(__file__).parent / "frozen" / f"0.1.0-{kind}.zip") | {"answers.csv": content}
    study = answered_study(project, kind)
    findings = Report.from_record(import_results(zipped(files), study).report).findings
    counted = [row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"))) if row["status"] == "counted"]
    assert findings.counts.answers == len(counted)
    for score in findings.scores if kind == "preference" else ():
        assert score.tally["wins"] == sum(row["answer"] == score.name for row in counted)


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_that_a_system_was_trained_on_the_texts_is_in_every_download(
    client_for, researcher, project, is_from_an_earlier_release
):
    study, client = rated(project, {"a": 6, "b": 2}), client_for(researcher)
    said = "“a” was trained on 6 of the study’s 6 texts, which flatters it."
    study.notes = [said]
    study.save()
    for stimulus in [] if is_from_an_earlier_release else study.stimuli.filter(condition="a"):
        stimulus.versions[0]["trained"] = True
        stimulus.save()
    assert StudySource(study).build().headline.notes.count(said) == 1
    files = files_in(io.BytesIO(client.get("/reports/pilot/bundle.zip").getvalue()))
    files["export"] = client.get("/p/pilot-corpus/studies/pilot/files/answers.csv").getvalue()
    for name in ("answers.csv", "export", "methods.txt", "datasheet.md", "datasheet.json", "figures/mean-ratings.svg"):
        assert said in files[name].decode(), name
    assert said in client.get("/p/pilot-corpus/studies/pilot/datasheet/").text


def test_an_experiments_effects_beside_a_file_and_a_paper(client_for, researcher, project):
    study, client = experiment(project), client_for(researcher)
    fill(study, random.Random(1))
    rows = csv.DictReader("".join(answers_csv(study)).lstrip("\ufeff").splitlines())
    first, second = study.factors
    lines = [f"{r['participant']},{r['text']},{r[first]},{r[second]},{r['answer']}" for r in rows if r[first]]
    content = "\n".join(["participant,text,one,two,rating", *lines]).encode()
    page = upload(client, content, name="Again", outcome="rating", factors="one, two", scale_points="1..7")
    form, ours = page.context["form"], {"rating": kind_of(study).scales[0]["name"], "one": first, "two": second}
    matched = as_sent(form) | {field.name: ours[field.label] for field in form if field.label in ours}
    report = client.post(page.request["PATH_INFO"], matched, follow=True).context["shown"].report
    assert [row["cv_star"] for row in report.table("both-scores").rows] == pytest.approx([0] * 4)
    assert {row["direction"] for row in report.table("both-differences").rows} <= {"Same", ""}
    assert len(client.get(f"{COMPARE}paper/").context["form"].grid()) == 4
