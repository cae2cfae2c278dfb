"""Who keeps their place, how it ends for them, and what they are owed."""

import csv
import io
import random
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from experiments.models import Page
from experiments.participants import exclusion
from experiments.participants.payments import ids_to_approve, payments_csv
from experiments.participants.simulation import play
from experiments.studies.services import change_study, close_study, copy_study, delete_study, open_study, pause_study
from reg_core.errors import InputError
from tests.support.studies import PAIR, Visitor, opened_study, person, trials

PROLIFIC = {"recruitment": "prolific", "on_completed": "PAID"}


def arrive(study, name):
    return Visitor(study, f"?PROLIFIC_PID={name}")


def wait(study, minutes):
    study.pool.places.update(expires_at=F("expires_at") - timedelta(minutes=minutes))
    study.participants.update(seen_at=F("seen_at") - timedelta(minutes=minutes))


def owed(study):
    rows = csv.DictReader(io.StringIO("".join(payments_csv(study))))
    return {row["platform_id"]: (row["decision"], int(row["done"]), int(row["planned"])) for row in rows}


def draft(visitor, **fields):
    return Client().post(visitor.url, visitor.hidden | {"draft": "1"} | fields).status_code


def test_nobody_loses_their_place_before_the_time_that_they_were_told(project):
    study = opened_study(project, 3, per_item=1, **PROLIFIC)
    slow = arrive(study, "slow").press()
    assert "up to 30 min" in slow.page
    slow.press()
    for _ in range(3):
        wait(study, 30)
        assert arrive(study, "other").outcome == "full"
        assert draft(slow, **{"slot-1": "1"}) == 204
    with pytest.raises(InputError, match="were told 30"):
        change_study(study, {"hold_minutes": 5})
    wait(study, 31)
    assert arrive(study, "other").step == "consent"


@pytest.mark.parametrize("how", ["reload", "answer", "draft"])
def test_whoever_comes_back_too_late_is_told_and_gets_no_code(project, statuses, how):
    study = opened_study(project, 3, per_item=1, **PROLIFIC)
    away = arrive(study, "away").start().answer()
    wait(study, 31)
    assert arrive(study, "next").start().finish().outcome == "completed"
    if how == "draft":
        assert draft(away) == 409
    away.answer() if how == "answer" else away.reload()
    assert away.outcome == "late" and "PAID" not in away.page and "full" not in away.page
    assert owed(study) == {"away": ("part", 1 + (how == "answer"), 3), "next": ("approve", 2, 2)}
    assert statuses(study) == {"counted": 3} | ({"surplus": 1} if how == "answer" else {})
    assert list(ids_to_approve(study)) == ["next\n"]


def test_whoever_comes_back_to_places_that_are_still_free_carries_on(project):
    study = opened_study(project, 3, per_item=3)
    away = Visitor(study).start().answer()
    wait(study, 31)
    play(study, random.Random(1))
    assert "Text 2 of 3" in away.reload().page and away.finish().outcome == "completed"


def test_someone_who_answered_nothing_starts_afresh_and_their_old_tab_cannot_answer_the_new_text(project, lapse):
    study = opened_study(project, 2, per_item=1, per_participant=1)
    slow = Visitor(study).start()
    old_form, first = slow.filled(), trials().get().stimulus
    lapse()
    Visitor(study).start().finish()
    assert slow.reload().step == "trial" and trials().get(answered_at=None).stimulus != first
    assert "was not stored" in slow.send(old_form).page and slow.answer().outcome == "completed"


def test_a_place_goes_early_only_when_every_tab_is_closed_with_nothing_answered(project):
    study = opened_study(project, 3, per_item=1)
    visitor = Visitor(study).start().reload()
    draft(visitor, closed="1")
    assert Visitor(study).outcome == "full"
    draft(visitor, closed="1")
    assert Visitor(study).step == "consent"
    draft(visitor.reload(), closed="1", **{"slot-1": "1"})
    assert Visitor(study).outcome == "full"


def test_failed_attention_checks_give_no_completion_code_and_need_a_decision(project):
    study = opened_study(project, attention_checks=3, **PROLIFIC)
    careless = arrive(study, "a").start().finish(attentive=False)
    assert careless.outcome == "failed_attention" and "PAID" not in careless.page and "Refresh" not in careless.response
    assert owed(study) == {"a": ("review", 2, 3)}
    assert copy_study(study).on_completed == ""


def test_undoing_an_exclusion_leaves_the_other_rules_on(project):
    study = opened_study(project, attention_checks=3, exclude_speeding=True, **PROLIFIC)
    careless = arrive(study, "a").start().finish(attentive=False)
    exclusion.reinstate(person(study))
    assert owed(study) == {"a": ("part", 2, 3)}
    assert careless.reload().finish().outcome == "completed" and person(study).exclusion == "speeding"
    assert owed(study) == {"a": ("approve", 3, 3)}


def test_closing_and_reopening_excludes_nobody_for_one_quick_answer(project):
    study = opened_study(project, exclude_speeding=True)
    visitor = Visitor(study).start().answer()
    close_study(study)
    open_study(study)
    assert person(study).exclusion == "" and study.pool.places.filter(state="held").count() == 2
    for _ in range(2):
        Page.objects.update(shown_at=F("shown_at") - timedelta(seconds=9))
        visitor.answer()
    assert (visitor.outcome, person(study).answered, person(study).exclusion) == ("completed", 3, "")


def test_closing_completes_those_in_the_study_and_not_those_who_had_left(project):
    study = opened_study(project, **PROLIFIC)
    gone = arrive(study, "gone").start().answer()
    wait(study, 31)
    working, reading = arrive(study, "working").start(), arrive(study, "reading").press()
    close_study(study)
    assert [working.answer().outcome, gone.reload().outcome, reading.press().outcome] == ["completed", *["closed"] * 2]
    assert owed(study) == {"gone": ("part", 1, 3), "working": ("approve", 1, 1), "reading": ("none", 0, 0)}
    assert "found the study closed" in "".join(payments_csv(study))


def test_a_paused_study_gives_one_piece_of_advice(project):
    study = opened_study(project, on_full="FULL", **PROLIFIC)
    pause_study(study)
    page = arrive(study, "a").page
    assert "try again later" in page and "return your" not in page.lower() and "FULL" not in page


def test_two_tabs_drafts_are_merged_and_a_field_can_be_cleared(project):
    visitor = Visitor(opened_study(project)).start()
    draft(visitor, **{"slot-1": "1", "slot-2": "1", "slot-3": "1"})
    draft(visitor, **{"slot-1": "", "slot-2": "2"})
    draft(visitor, cleared="slot-3")
    assert trials().get().draft == {"slot-1": "1", "slot-2": "2"}


def test_a_second_tabs_other_answer_is_said_not_to_be_stored(project):
    visitor = Visitor(opened_study(project, **PAIR)).start()
    form = visitor.filled()
    assert "not stored" not in visitor.send(form).page + visitor.send(form).page
    assert "was not stored" in visitor.send(form | {"choice": "right"}).page
    assert trials().first().answer["side"] == "left"


def test_a_link_without_an_id_never_leads_to_the_last_persons_ending(project):
    study = opened_study(project, recruitment="sona", on_completed="https://sona.example/?survey_code=XXXX")
    first = Visitor(study, "?survey_code=77").start().finish()
    first.client.cookies["participant"] = study.participants.get().token  # as earlier releases set it
    second = Visitor(study, client=first.client)
    assert second.step == "consent" and "sona.example" not in second.page


def test_someone_else_can_start_on_a_computer_that_remembers_a_volunteer(project):
    study = opened_study(project)
    first = Visitor(study).start().finish()
    assert Visitor(study, client=first.client).outcome == "completed" and '/s/pilot/?new"' in first.page
    assert Visitor(study, "?new", client=first.client).start().step == "trial" and study.participants.count() == 2


def test_declining_in_an_old_tab_frees_the_places_and_can_be_taken_back(project):
    study = opened_study(project, on_completed="PAID", on_no_consent="NOPE")
    first = Visitor(study)
    second = Visitor(study, client=first.client)
    assert "has stored nothing" in Visitor(study).press(consent="no").page
    first.start().answer()
    page = second.send({"consent": "no"}).page
    assert "are stored" in page and study.participants.get().pseudonym in page
    assert not study.pool.places.filter(state="held").exists() and first.answer().outcome == "no_consent"
    assert first.press().finish().outcome == "completed"
    assert "PAID" in Visitor(study, client=first.client, url="/s/pilot/").page


def test_an_erased_person_and_a_deleted_study_say_so_in_the_studys_language(project, client_for, researcher):
    study = opened_study(project, language="de")
    erased, working = Visitor(study).start(), Visitor(study).start()
    exclusion.erase(study.participants.first())
    assert "Löschung Ihrer Antworten" in Client().get(erased.url).text
    assert "1 person is in the study now" in client_for(researcher).get(f"{study.get_absolute_url()}delete/").text
    with pytest.raises(InputError, match="has people in it"):
        delete_study(study)
    delete_study(study, "pilot")
    for address in (working.url, "/s/pilot/"):
        assert "mit allen Antworten gelöscht" in Client().get(address).text


def test_screening_comes_before_any_place_and_has_its_own_ending(project):
    asked = [{"question": "Native?", "choices": ["Yes", "No"], "admit": ["Yes"]}]
    study = opened_study(project, screening=asked, on_ineligible="OUT", **PROLIFIC)
    refused = arrive(study, "a").press()
    assert "Choose an answer" in refused.press().page
    form = refused.hidden
    assert refused.send(form | {"screening-1": "No"}).outcome == "ineligible" and "OUT" in refused.page
    assert refused.send(form | {"screening-1": "Yes"}).outcome == "ineligible" and not study.pool.places.exists()
    assert arrive(study, "b").press().press(**{"screening-1": "Yes"}).press().finish().outcome == "completed"
    assert owed(study) == {"a": ("none", 0, 0), "b": ("approve", 3, 3)}


def test_a_copy_turns_away_those_who_saw_an_item_of_its_original(project):
    pilot = opened_study(project, **PROLIFIC)
    arrive(pilot, "took").start(), arrive(pilot, "read").press()
    main = opened_study(project, slug="main", exclude_studies=["pilot"], **PROLIFIC)
    assert [arrive(main, name).step for name in ("took", "read", "new")] == ["took_part", "consent", "consent"]
    assert Visitor(main).press(id="took").outcome == "took_part" and not main.participants.exists()
    assert copy_study(main).exclude_studies == ["pilot", "main"]
    with pytest.raises(InputError, match="no other study “pilto”"):
        opened_study(project, slug="third", exclude_studies=["pilto"])
