"""A study's zip becomes a draft elsewhere, and the two are compared."""

import json
import random
from pathlib import Path

import pytest
from django.forms.models import model_to_dict

from annotate.base.jobs.running import run_job
from annotate.base.projects.services import create_project
from annotate.base.storage import stored_names
from annotate.models import Job
from experiments.kinds import KINDS
from experiments.models import Study
from experiments.participants.simulation import fill, play
from experiments.results.archive import import_results, import_study
from experiments.results.comparison import StudyComparison
from experiments.studies.material import material_checksum
from experiments.studies.services import copy_study, create_study, delete_study, open_study
from experiments.studies.settings import settings_of
from reg_core.errors import InputError
from tests.support.commands import regweb
from tests.support.results import answered_study, files_in, zip_of, zipped
from tests.support.studies import PAIR, as_sent, draft_study

FROZEN = Path(__file__).parent / "frozen"
COPY = "/p/elsewhere/studies/pilot-copy/"


@pytest.fixture
def elsewhere(researcher):
    """A project with no texts and no systems."""
    return create_project("elsewhere", "Elsewhere", researcher)


def material_of(study):
    """Every field but the keys, so that one which the zip forgets is noticed."""
    keys = ["id", "study", "document", "text", "item"]
    return [
        (model_to_dict(each.text, exclude=keys), model_to_dict(each, exclude=keys), each.item is None)
        for each in study.stimuli.order_by("pk")
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_zip_gives_the_same_study_where_its_texts_are_unknown(client_for, researcher, project, elsewhere, kind):
    original, client = answered_study(project, kind, on_completed="C0DE"), client_for(researcher)
    file, material, settings = zip_of(original), material_of(original), settings_of(original)
    delete_study(original, "pilot")

    assert client.post("/p/elsewhere/import-study/", {"file": file}).url == COPY
    copy = Study.objects.get()
    assert copy.is_draft and not copy.participants.exists() and material_of(copy) == material
    assert settings_of(copy) == settings | {"slug": "pilot-copy", "project": "elsewhere", "on_completed": ""}
    assert "copied from the study “pilot”" in client.get(COPY).text

    open_study(copy)
    assert "No answers yet" in client.get(f"{COPY}compare/").text
    fill(copy, random.Random(2))
    page = client.get(f"{COPY}compare/").text
    assert (
        "CV*" in page and "the very same texts and items" in page and "pilot (zip): This study holds simulated" in page
    )


def test_an_imported_draft_keeps_its_material_when_it_asks_more_people(client_for, researcher, project, elsewhere):
    original, client = draft_study(project, **PAIR), client_for(researcher)
    Study.objects.update(split="test")
    copy = import_study(zip_of(original), elsewhere)
    form = client.get(f"{COPY}settings/").context["form"]
    assert "test" in dict(form.fields["split"].choices)
    assert client.post(f"{COPY}settings/", as_sent(form) | {"per_item": 9}).url == COPY
    assert material_checksum(copy) == material_checksum(original)
    assert set(copy.pool.items.values_list("quota", flat=True)) == {9}
    assert not copy.imported_results.exists()


def test_the_command_imports_and_finds_the_texts_that_the_project_has(project, tmp_path):
    draft_study(project, 3)
    regweb("report", "pilot", "--out", tmp_path / "pilot.zip")
    project.documents.filter(text_id="t1").update(body="Another text under that ID.")
    made = regweb("study", "import", tmp_path / "pilot.zip", "--project", project.slug, "--slug", "again", "--json")
    assert json.loads(made.stdout)["items"] == 3
    linked = Study.objects.get(slug="again").sampled.exclude(document=None)
    assert sorted(linked.values_list("document__text_id", flat=True)) == ["t0", "t2"]


def ratings(project, slug="pilot"):
    rows = [{"item": str(n), "system": name, "text": f"{name} {n}."} for n in range(6) for name in "abc"]
    settings = {"kind": "rating", "passages": rows, "scales": ["Fluency"], "per_item": 2, "per_participant": 6}
    return create_study({"slug": slug, **settings}, project)


def run(study, **means):
    """A few passages are rated a point off their system's mean, since answers that never vary give no test."""
    off = {"a 0.": 1, "a 1.": -1, "c 2.": 1, "c 3.": -1}
    open_study(study)
    fill(study, random.Random(1), lambda version, _: means[version["system"]] + off.get(version["passage"], 0))


def test_a_copy_is_compared_with_its_original_from_either_side(client_for, researcher, project):
    original, client = ratings(project), client_for(researcher)
    run(original, a=6, b=4, c=2)
    assert "Nothing to compare with yet" in client.get("/p/pilot-corpus/studies/pilot/compare/").text
    run(copy := copy_study(original), a=6, b=2, c=4)
    run(ratings(project, "unrelated"), a=2, b=2, c=2)

    for study in (original, copy):
        report = client.get(f"/p/pilot-corpus/studies/{study.slug}/compare/").context["shown"].report
        assert report.headline.sentences[0] == "pilot-copy ranks the systems differently from pilot."
        assert "After exclusions, pilot has 6 participants and pilot-copy has 6." in report.headline.notes
        scores = [(r["name"], r["original"].value, r["copy"].value, r["cv_star"]) for r in report.tables[0].rows]
        cv_star = pytest.approx(99.70, abs=0.01)  # of 3 and 1, on the scale shifted to start at 0
        assert scores == [("a", 6, 6, 0), ("b", 4, 2, cv_star), ("c", 2, 4, cv_star)]
        results = {row["first"] + row["second"]: row["result"] for row in report.table("both-differences").rows}
        assert results == {"ab": "Held", "ac": "Held", "bc": "Reversed"}
    assert client.get("/reports/comparison:pilot:pilot-copy/bundle.zip").status_code == 200

    delete_study(copy, copy.slug)
    assert "has been deleted" in client.get("/p/pilot-corpus/studies/pilot/compare/?with=pilot-copy", follow=True).text
    assert client.get("/reports/comparison:pilot:pilot-copy/tables.csv").status_code == 404


def test_a_zip_that_was_packed_again_opens_and_a_changed_one_says_what_is_wrong(project):
    study = answered_study(project, "choice")
    files = files_in(zip_of(study))
    repacked = {f"pilot/{name}": content for name, content in files.items()} | {"__MACOSX/pilot/._report.json": "\0"}
    repacked["pilot/material.json"] = json.dumps(json.loads(files["material.json"]), indent=2).encode("utf-8-sig")
    assert material_checksum(import_study(zipped(repacked), project)) == material_checksum(study)

    for changes, message in [
        ({"material.json": files["material.json"].replace(b"Orrin", b"Paris")}, "material.json has been changed"),
        ({"material.json": b"[1"}, "material.json is not JSON"),
        ({"material.json": b'{"format": 2}'}, "format 1 only"),
        ({"study.toml": files["study.toml"].replace(b'"choice"', b'"rating"')}, "kind must stay “choice”"),
        ({"study.toml": b"="}, "study.toml: this is not valid TOML"),
        ({"report.json": b'{"format": 1}'}, "its tables cannot be read"),
        ({"other/report.json": b"{}"}, "several studies"),
    ]:
        with pytest.raises(InputError, match=message):
            import_study(zipped(files | changes), project)
    with pytest.raises(InputError, match="has no report"):
        import_study(zipped({"texts.jsonl": ""}), project)
    with pytest.raises(InputError, match="cannot be compared with a rating study"):
        import_results(zipped(files), ratings(project, "rated"))
    assert Study.objects.count() == 3


@pytest.mark.parametrize("kind", ["choice", "production", "preference", "rating", "identification"])
def test_a_frozen_zip_can_be_run_again(elsewhere, kind):
    open_study(copy := import_study(FROZEN / f"v1-{kind}.zip", elsewhere))
    assert play(copy, random.Random(1)).answered == 3
    assert (
        "the very same texts and items" in StudyComparison(copy, copy.imported_results.get()).build().headline.notes[1]
    )


@pytest.mark.parametrize("kind", ["choice", "preference"])
def test_a_zip_of_the_first_release_can_be_compared_with_but_not_repeated(project, kind):
    study, file = answered_study(project, kind), FROZEN / f"0.1.0-{kind}.zip"
    with pytest.raises(InputError, match=r"lacks material\.json and study\.toml"):
        import_study(file, project)
    report = StudyComparison(study, import_results(file, study)).build()
    assert report.table("both-scores").rows and "is not known" in report.headline.notes[1]
    assert report.headline.notes[0] == f"After exclusions, {kind} (zip) has 2 participants and pilot has 2."


def test_a_large_zip_is_read_by_a_worker(client_for, researcher, project, elsewhere, settings):
    study, client = answered_study(project, "choice"), client_for(researcher)
    files = files_in(zip_of(study))
    files["material.json"] += b" " * 3 * 1024**2
    settings.RUN_JOBS_AT_ONCE, stored_before = False, set(stored_names())
    for page, shown in [
        ("/p/elsewhere/import-study/", "copied from the study “pilot”"),
        ("/p/pilot-corpus/studies/pilot/compare/", "the very same texts and items"),
    ]:
        response, job = client.post(page, {"file": zipped(files)}), Job.objects.latest("pk")
        assert response.url == job.get_absolute_url()
        run_job(job.pk)
        job.refresh_from_db()
        assert shown in client.get(job.result_url).text
    assert set(stored_names()) == stored_before


def test_a_zip_of_too_many_values_is_refused_before_they_are_read(project):
    with pytest.raises(InputError, match=r"report\.json: it holds more than 10,000,000 values"):
        import_study(zipped({"report.json": b"[" + b"{}," * 6_000_000 + b"{}]"}), project)
