"""The methods, the datasheet and the zip say what people saw, and the preregistration what was planned."""

import io
import json
import random
import tomllib
from zipfile import ZipFile

import pytest
from django.db.models import F

from annotate.base.reports.store import fresh_report, write_zip
from annotate.corpus.importing import import_texts
from experiments.models import Page
from experiments.participants import exclusion
from experiments.participants.simulation import fill, play
from experiments.results.exports import participants_csv
from experiments.results.methods import study_methods
from experiments.results.report import StudySource, current_datasheet
from experiments.studies.preregistration import comparisons_of, preregistration_of
from experiments.studies.services import change_study, create_study, open_study
from reg_core.errors import InputError
from tests.support.form_filler import FormFiller
from tests.support.studies import draft_study, experiment, factorial
from tests.support.texts import invented_texts

QUESTION = "How naturally does the text read?"
SYSTEMS = [{"item": item, "system": name, "text": f"{name} on {item}"} for item in range(6) for name in "ab"]


def zipped(study):
    write_zip(target := io.BytesIO(), study.slug)
    return {name: ZipFile(target).read(name) for name in ZipFile(target).namelist()}


def small(project, **settings):
    return experiment(project, passages=factorial(items=4, fillers=1, practice=1), participants=4, **settings)


def test_words_that_nobody_saw_are_in_no_record(project):
    study = small(project, instructions="Seen.")
    fill(study, random.Random(1))
    change_study(study, {"instructions": "Unseen.", "title": "Unseen", "phrases": {QUESTION: "Unseen?"}})
    files = zipped(study)
    assert [name for name, content in files.items() if b"Unseen" in content] == []
    assert tomllib.loads(files["study.toml"].decode())["instructions"] == "Seen."
    assert current_datasheet(study).design["3.2.4"].endswith("1 practice item. The instructions read:\n\nSeen.")


def test_the_record_says_who_saw_which_wording(project):
    study, rng = small(project, instructions="First."), random.Random(1)
    play(study, rng)
    change_study(study, {"instructions": "Second.", "phrases": {QUESTION: "Is it natural?"}})
    fill(study, rng)
    methods, sheet, files = " ".join(study_methods(study)), current_datasheet(study), zipped(study)
    assert methods.index(QUESTION) < methods.index("For 3 participants it was reworded") < methods.index("Is it nat")
    assert "The instructions had 2 wordings, shown in turn to 1 and 3 participants." in methods
    assert sheet.design["3.2.4"].endswith("For 1 participant: First.\n\nFor 3 participants: Second.")
    assert sheet.criteria["Fluency"]["4.3.7"] == f"For 1 participant: {QUESTION}\n\nFor 3 participants: Is it natural?"
    versions = json.loads(files["wordings.json"])
    assert [(each["instructions"], each["participants"]) for each in versions] == [("First.", 1), ("Second.", 3)]


def test_a_page_keeps_the_wording_that_it_first_showed(project):
    study = small(project, instructions="First.")
    browser = FormFiller("/s/pilot/").answer(2)
    change_study(study, {"instructions": "Second."})
    assert "First." in browser.reload().page and "Second." in browser.answer().page
    assert list(Page.objects.exclude(wording=None).order_by("number").values_list("wording", flat=True)) == [1, 1, 2]


def test_the_zip_lacks_what_people_typed_about_themselves(project):
    study = small(project, questions=["E-mail?", "Native? | Yes | No"])
    FormFiller("/s/pilot/", words="me@example.org").finish()
    files = zipped(study)
    assert not any(b"me@example.org" in content for content in files.values()) and b",Yes," in files["participants.csv"]
    assert "me@example.org" in "".join(participants_csv(study))


@pytest.mark.parametrize(("each", "is_claimed"), [(1, False), (3, False), (2, True)])
def test_a_latin_square_is_claimed_only_where_people_had_one(project, each, is_claimed):
    study = experiment(project, passages=SYSTEMS, factors=[], per_item=1, per_participant=each)
    fill(study, random.Random(1))
    assert ("Latin square" in " ".join(study_methods(study))) == is_claimed


def test_sources_and_subdomains_are_described_as_they_were(project):
    rows = [SYSTEMS[0] | {"source": "a | b | c"}, *SYSTEMS[1:]]
    assert (
        "beside its source where it had one (1 of 6)"
        in study_methods(experiment(project, passages=rows, factors=[]))[1]
    )
    import_texts(project, invented_texts(8))
    project.documents.update(subdomain="people")
    project.documents.filter(text_id="t0").update(subdomain=F("text_id"))
    assert "1 to 5 from each of 2 subdomains" in study_methods(draft_study(project, slug="uneven", sample=6))[0]


def test_the_methods_describe_the_design_that_was_run(project):
    study = small(project, between=["form"])
    fill(study, random.Random(1))
    methods = " ".join(study_methods(study))
    assert (
        "We used 4 items from an uploaded table of passages (seed 1). The factors were form (pronoun, name; between "
        "participants) and antecedent (subject, object; within participants and items). The conditions were spread "
        "over 4 lists in a Latin square, and no list had an item twice. The study began with 1 practice item."
    ) in methods
    assert "The 4 lists were finished by 1 participant each." in methods


def test_opening_freezes_the_preregistration_and_results_lists_each_departure(project):
    design = {"passages": factorial(fillers=0, practice=0), "factors": ["form", "antecedent"], "participants": 8}
    plan = {"hypotheses": "Names are *worse*.", "primary": {"factors": ["antecedent", "form"]}, "scales": ["Fluency"]}
    study, rng = create_study({"slug": "main", "kind": "rating", **design, **plan}, project), random.Random(1)
    written = preregistration_of(study)
    assert "Names are *worse*." in written and "from 8 participants, for 64 answers" in written
    assert "The primary comparison is the interaction of form and antecedent, on Fluency." in written
    open_study(study)
    assert [row["departure"] for row in fresh_report(StudySource(study)).table("departures").rows] == [
        "There was none."
    ]

    fill(study, rng)
    change_study(study, {"participants": 12, "instructions": "New."})
    exclusion.exclude(study.participants.first(), "a duplicate")
    fill(study, rng)
    report, files = fresh_report(StudySource(study)), zipped(study)
    raised, reworded, excluded = (row["departure"] for row in report.table("departures").rows)
    assert raised.endswith("after 64 answers, the sample was raised from 8 to 12 participants.")
    assert reworded == "The instructions had 2 wordings, shown in turn to 8 and 5 participants."
    assert excluded == "We excluded 1 participant by hand." and raised in report.methods
    assert report.findings.primary.factors == ("form", "antecedent")
    assert preregistration_of(study) == written == files["preregistration.md"].decode()
    assert json.loads(files["material.json"])["checksum"] in written


def test_a_study_does_not_open_with_a_primary_comparison_that_it_cannot_make(project):
    with pytest.raises(InputError, match="cannot make that comparison; choose one such as a against b, on Fluency"):
        experiment(project, passages=SYSTEMS, factors=[], primary={"first": "a", "second": "c"})
    study = project.studies.get()
    change_study(study, {"primary": comparisons_of(study)["a against b, on Fluency"]})
    open_study(study)
