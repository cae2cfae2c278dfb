import html
import json
import random
import re

import pytest

from annotate.base.reports.store import fresh_report
from experiments.kinds import KINDS
from experiments.participants import exclusion
from experiments.participants.simulation import play
from experiments.results.report import StudySource, current_datasheet
from reg_core.errors import InputError
from tests.support.commands import regweb
from tests.support.results import answered_study, study_with_entities
from tests.support.studies import PAIR, Visitor, opened_study

PAGES = "/p/pilot-corpus/studies/pilot/"
DESIGN, RESPONSE = "heds-sample_evaluators_design-", "heds-criteria-criterion-response_elicitation-"


def test_a_rating_studys_sheet_has_the_forms_keys_and_a_value_for_each_scale(project, tmp_path):
    tone = {"name": "Tone", "question": "Is it <b>polite</b> | kind?", "labels": ["Rude", "Plain", "Polite"]}
    study = answered_study(project, "rating", scales=["Fluency", tone])
    exclusion.exclude(study.participants.earliest("pk"), "a slip")
    for name in ("sheet.json", "sheet.md"):
        regweb("study", "export", "pilot", "--datasheet", "--out", tmp_path / name)

    sheet = json.loads((tmp_path / "sheet.json").read_text("utf-8"))
    assert sheet["heds-criteria-criterion"] == {"data": {}, "text": {}, "control": {"Fluency": True, "Tone": False}}
    assert sheet[f"{DESIGN}sample-number_of_system_outputs"] == {"data": {"": "3"}}
    assert sheet[f"{DESIGN}evaluators-number_of_evaluators"] == {"data": {"": "3"}}  # of four
    assert (
        "We excluded 1 participant" in sheet[f"{DESIGN}experimental_design-quality_assurance-description"]["data"][""]
    )
    assert "simulated answers" in sheet[f"{DESIGN}evaluators-recruitment_method"]["data"][""]
    assert sheet[f"{RESPONSE}size_of_scale"]["data"] == {"Fluency": "7", "Tone": "3"}
    assert sheet[f"{RESPONSE}list_or_range"]["data"]["Tone"] == "1 Rude; 2 Plain; 3 Polite"
    assert sheet[f"{RESPONSE}verbatim_question"]["data"]["Tone"] == tone["question"]
    assert sheet[f"{RESPONSE}form_of_response-2"] == {
        "data": {"Fluency": True, "Tone": True},
        "text": {"Fluency": "2. Direct quality estimation", "Tone": "2. Direct quality estimation"},
    }
    for row in fresh_report(StudySource(study)).table("rating-agreement").rows:
        score = sheet[f"{RESPONSE}inter_annotator-agreement_score"]["data"][row["scale"]]
        assert float(score.split()[0].replace("−", "-").rstrip(",")) == pytest.approx(row["alpha"].value, abs=0.005)
    assert sheet[f"{RESPONSE}effect_size_method"]["data"]["Tone"].count("Holm") == 1

    markdown = (tmp_path / "sheet.md").read_text("utf-8")
    assert "simulated answers" in markdown.split("##")[0] and r"Is it \<b\>polite\</b\> \| kind?" in markdown
    assert "Which ethics committee approved the study | Open" in markdown.split("## Open questions")[1]
    with pytest.raises(InputError, match="--datasheet goes to"):
        regweb("study", "export", "pilot", "--datasheet", "--out", tmp_path / "sheet.csv")


def test_peoples_replies_are_summed_up_and_typed_ones_are_only_counted(project):
    study = opened_study(project, 1, **PAIR, forced_choice=True, questions=["Native? | Yes | No", "Your town?"])
    assert current_datasheet(study).design["3.2.1"] == "0"
    for replies in (["Yes", "Orrin"], ["Yes", ""]):
        visitor = Visitor(study).start().finish()
        visitor.press(**dict(zip(dict.fromkeys(re.findall(r'name="(q[\w-]+)"', visitor.page)), replies, strict=True)))
    sheet = current_datasheet(study)
    assert sheet.design["3.2.5"] == (
        "“Native?” was answered by 2 of 2 evaluators: Yes 2, No 0. “Your town?” was answered by 1 of 2 evaluators."
    )
    [answers] = sheet.criteria.values()
    assert [answers[n] for n in ("4.2.2", "4.3.3", "4.3.4")] == ["2. Relative", "2", "A reads better; B reads better"]
    assert "simulated" not in sheet.as_json() + sheet.as_markdown()


@pytest.mark.parametrize("kind", KINDS)
def test_the_question_is_the_one_on_the_participants_page(client_for, researcher, project, kind):
    study, client = answered_study(project, kind, language="de"), client_for(researcher)
    page = html.unescape(re.sub("<.*?>", "", client.get(f"{PAGES}preview/?page=2").text))
    sheet = current_datasheet(study)
    assert sheet.criteria and [n for n in sheet.open_questions if n.startswith("4.3")] == ["4.3.1.2"]
    for answers in sheet.criteria.values():
        assert answers["4.3.7"] in " ".join(page.split()) and "Undefined" not in answers["4.3.11.2"]
    assert "simulated answers" in client.get(f"{PAGES}datasheet/").text
    assert client.get(f"{PAGES}files/datasheet.json").getvalue().decode() == sheet.as_json()


def test_an_unfinished_study_counts_each_systems_outputs(project):
    study = study_with_entities(project, "rating")
    rated = (
        play(study, random.Random(1), trials=1)
        .pages.filter(purpose="test")
        .exclude(answered_at=None)
        .get()
        .stimulus.condition
    )
    sheet = current_datasheet(study)
    assert sheet.design["3.1.1"] == ", ".join(f"{int(name == rated)} for {name}" for name in ("original", "onlyname"))
    assert "3.2.5" in sheet.open_questions  # nobody was asked about themselves
