"""The participant's path, over HTTP."""

import re

import pytest
from django.test import Client

from annotate.corpus.importing import import_texts
from experiments.models import Participant
from experiments.participants import views
from experiments.studies.services import close_study, open_study, pause_study
from tests.support.studies import PAIR, Visitor, draft_study, listed, opened_study, person, trials
from tests.support.texts import marked_text


def test_the_path_runs_from_consent_to_a_code_that_shows_only_at_the_end(project):
    study = opened_study(project, on_completed="C0DE42", questions=["Age?", "Native? | Yes | No"], debriefing="*Why*")
    visitor, steps = Visitor(study), []
    while not visitor.outcome:
        assert "C0DE42" not in visitor.page
        steps.append(visitor.step)
        visitor.send(visitor.filled() | {"question-2": "Yes"})
    assert steps == ["consent", "instructions", "trial", "trial", "trial", "questions"]
    assert "C0DE42" in visitor.page and "<em>Why</em>" in visitor.page
    who = person(study)
    assert (who.outcome, who.answered, who.pages.latest("number").answer) == ("completed", 3, {"replies": ["", "Yes"]})


def test_a_volunteer_may_go_on_but_never_gets_a_text_twice(project):
    study = opened_study(
        project, 4, **PAIR | {"systems": ["original", "onlyname", "frequent-s1"], "sample": 3}, per_participant=2
    )
    visitor = Visitor(study).start().finish()
    assert "Pair 3 of 3" in visitor.press().page
    assert "Do one more" not in visitor.finish().page
    assert len(set(trials().values_list("stimulus__text"))) == trials().count() == 3


def test_scanners_decliners_and_readers_of_the_instructions_hold_nothing(project):
    study = opened_study(project, on_no_consent="NOPE")
    for _ in range(5):
        Visitor(study)
    declined = Visitor(study).press(consent="no")
    assert declined.outcome == "no_consent" and "NOPE" in declined.page
    assert not Participant.objects.exists()
    Visitor(study).press().reload()
    assert not study.pool.places.exists()


def test_repeating_any_request_doubles_nothing(project):
    study = opened_study(project)
    visitor = Visitor(study)
    while not visitor.outcome:
        url, form = visitor.url, visitor.filled()
        for _ in range(2):
            assert Client().post(url, form).status_code == 302
        visitor.send(form | {"slot-1": "1"}).reload()
    assert person(study).answered == study.pool.places.count() == 3
    for trial in trials():
        assert listed(trial)[0] == trial.stimulus.text.frozen.mentions[0].options[0].text


def test_an_unanswered_slot_keeps_the_others_even_after_a_reload(project):
    visitor = Visitor(opened_study(project)).start()
    visitor.send(visitor.filled() | {"slot-1": "2", "slot-3": "", "slot-4": "99"})
    assert "2 gaps still need an answer" in visitor.page
    assert re.findall(r'value="(\d)" selected', visitor.reload().page) == ["2", "0", "0"]
    assert trials().get().answered_at is None


def test_something_else_takes_typed_text_only_where_it_is_allowed(project):
    closed = Visitor(opened_study(project, slug="closed")).start()
    assert "Gap 1: choose" in closed.send(closed.filled() | {"slot-1": "other", "slot-1-other": "x"}).page
    visitor = Visitor(opened_study(project, allow_other=True)).start()
    for typed, complaint in (("  ", "type your own words"), ("a\x00", "ordinary"), ("a" * 201, "at most 200")):
        assert complaint in visitor.send(visitor.filled() | {"slot-2": "other", "slot-2-other": typed}).page
    visitor.send(visitor.filled() | {"slot-2": "other", "slot-2-other": " =The  <b>one "})
    assert listed(trials().exclude(answered_at=None).get())[1] == "=The <b>one"


def test_the_page_is_the_same_whichever_option_was_the_original(project):
    bodies = ["[s Mira Voss] drew. [s She] sang and [s] left.", "[s She] drew. [s Mira Voss] sang and [s she] left."]
    import_texts(project, [marked_text(body, id) for id, body in zip("ab", bodies, strict=True)])
    pages = [Visitor(opened_study(project, slug=id, texts=[id])).start().page for id in "ab"]
    assert len({re.sub(r'name="page"[^>]*', "", page) for page in pages}) == 1
    assert '<option value="2">She</option>' in pages[0] and ">she<" in pages[0] and "(nothing)" in pages[0]


@pytest.mark.parametrize(("wrong_tries", "step"), [(1, "trial"), (2, "screened_out")])
def test_the_comprehension_check_allows_two_tries_and_a_double_click_is_one(project, wrong_tries, step):
    study = opened_study(project, comprehension_check=True, comprehension_question="Which? | Right | Amiss")
    visitor = Visitor(study).press()
    assert "Choose an answer" in visitor.press().page
    for _ in range(wrong_tries):
        form = visitor.hidden | {"comprehension": "Amiss"}
        visitor.send(form).send(form)
    assert visitor.send({"step": "instructions", "comprehension": "Right"}).step == step
    assert study.pool.places.count() == (3 if step == "trial" else 0)


def test_a_prolific_id_resumes_on_another_device_and_returns_with_its_code(project):
    study = opened_study(project, recruitment="prolific", on_completed="C1A2")
    first = Visitor(study, "?PROLIFIC_PID=5f2a&STUDY_ID=1").start().answer()
    second = Visitor(study, "?PROLIFIC_PID=5f2a")
    assert second.page == first.page and "Text 2 of 3" in second.page
    assert second.finish().response["Refresh"] == "4; url=https://app.prolific.com/submissions/complete?cc=C1A2"
    assert "Do one more" not in second.page
    second.url = "/s/pilot/?PROLIFIC_PID=other"
    assert second.reload().step == "consent"


def test_a_missing_or_unfilled_id_is_asked_for(project):
    credit = "https://sona.example/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="
    study = opened_study(project, recruitment="sona", on_completed=credit + "XXXX")
    visitor = Visitor(study, "?survey_code=%25SURVEY_CODE%25")
    assert "Your SONA ID" in visitor.page and visitor.press().step == "consent"
    assert visitor.press(id=" 30+1 ").press().finish().response["Refresh"] == f"4; url={credit}30%2B1"


def test_consents_from_one_address_are_limited(project, monkeypatch):
    monkeypatch.setattr(views, "CONSENTS_PER_MINUTE", 0)
    assert Client().post(f"/s/{opened_study(project).slug}/", {"consent": "yes"}).status_code == 429
    assert not Participant.objects.exists()


def test_whoever_found_it_full_can_come_back(project, lapse):
    study = opened_study(project, 1, per_item=1)
    second = Visitor(study).press()
    Visitor(study).start()
    assert second.press().outcome == "full"
    lapse()
    assert "come free" in second.reload().page and "Every place" not in second.page
    assert second.press().finish().outcome == "completed"


def test_pausing_lets_people_finish_and_closing_takes_their_last_answer(project, statuses):
    study = draft_study(project)
    assert Client().get("/s/pilot/").status_code == 404
    open_study(study)
    visitor = Visitor(study).start()
    pause_study(study)
    assert "is paused" in Visitor(study).page and visitor.answer().step == "trial"
    close_study(study)
    assert "has closed" in Visitor(study).page and visitor.answer().outcome == "completed"
    assert statuses(study) == {"counted": 2}


@pytest.mark.parametrize("form", [{}, {"step": "trial", "trial": "9" * 30}, {"step": "more"}, {"step": "questions"}])
def test_a_form_out_of_turn_changes_nothing(project, form):
    visitor = Visitor(opened_study(project)).start()
    assert visitor.page == visitor.send(form).page


def test_a_full_study_lets_someone_come_back_by_typing_their_id(project):
    study = opened_study(project, 3, per_item=1, recruitment="prolific", on_completed="PAID")
    Visitor(study, "?PROLIFIC_PID=first").start().answer()
    back = Visitor(study)
    assert back.outcome == "full" and "Nobody has started with this ID" in back.press(id="other").page
    assert "Text 2 of 3" in back.press(id="first").page and study.participants.count() == 1
