"""Production studies: typed answers, their forms, and a researcher's corrections."""

import csv
import json
import math
import random
import re

import pytest
from playwright.sync_api import expect

from annotate.corpus.importing import import_texts
from experiments.models import TypedAnswer
from experiments.participants.simulation import fill, play
from experiments.studies.selectors import counted_trials
from experiments.studies.services import change_study
from reg_core.corpus import Entity, Mention, Text
from tests.support.browser import PHONE, assert_accessible
from tests.support.stories import code_all
from tests.support.studies import Visitor, listed, opened_study, trials

PAGES = "/p/pilot-corpus/studies/pilot/"


def typing(visitor, *answers):
    """None ticks “no words”."""
    fields = {}
    for number, words in enumerate(answers, 1):
        fields |= {f"slot-{number}-nothing": "on"} if words is None else {f"slot-{number}": words}
    return visitor.press(**fields)


@pytest.fixture
def answered(project):
    study = opened_study(project, 1, kind="production", per_item=2, per_participant=1)
    typing(Visitor(study).start(), "Mira Voss0", "She", None, "<b>Ferny</b>", "her")
    typing(Visitor(study).start(), "Voss0", "she", "-", "<B>ferny</b>", "the botanist's")
    return study


def forms_at(client, slot):
    rows = csv.DictReader(client.get(f"{PAGES}files/answers.csv").getvalue().decode().splitlines())
    return [(row["answer"], row["form"]) for row in rows if row["slot"] == str(slot)]


def field_of(client, words):
    return re.search(f'(?s)<bdi>{words}</bdi>.*?name="(.*?)"', client.get(f"{PAGES}coding/").text)[1]


def test_the_page_says_what_is_meant_and_holds_no_original(project):
    page = Visitor(opened_study(project, 1, kind="production")).start().page
    assert 'Every gap stands for <strong dir="auto">Mira Voss0</strong>' in page
    assert not re.search(r"\b(She|her)\b", page)


def test_with_several_entities_each_box_names_its_own(project):
    marks = (Mention(0, 3, "subject", "name", "a"), Mention(8, 11, "object", "pronoun", "b"))
    entities = (Entity("a", "Ada"), Entity("b", "Babbage"))
    import_texts(project, [Text("t", "Ada", "Ada met him.", mentions=marks, entities=entities)])
    page = Visitor(opened_study(project, kind="production")).start().page
    assert re.findall('aria-label="(Gap.*?)"', page) == ["Gap 1: Ada", "Gap 2: Babbage"]


def test_an_unfinished_page_keeps_what_was_typed_and_says_what_is_wrong(project):
    visitor = Visitor(opened_study(project, 1, kind="production")).start()
    visitor.press(**{"slot-1": "Voss", "slot-2": "she", "slot-2-nothing": "on", "slot-3": "x" * 201, "slot-4": "  "})
    assert re.findall(r"Gap (\d): (either|use at most|type some)", visitor.page) == [
        ("2", "either"),
        ("3", "use at most"),
        ("4", "type some"),
        ("5", "type some"),
    ]
    assert 'value="Voss"' in visitor.reload().page and trials().exclude(answered_at=None).count() == 0


def test_answers_get_forms_by_rule_in_the_export_and_the_report(answered, client_for, researcher):
    client = client_for(researcher)
    assert forms_at(client, 1) == [("Mira Voss0", "name"), ("Voss0", "name")]
    assert forms_at(client, 3) == [("_", "empty")] * 2
    assert forms_at(client, 5) == [("her", "pronoun"), ("the botanist's", "description")]
    overall = client.get("/api/v1/reports/pilot/").json()["tables"][0]["rows"][0]
    assert (overall["slots"], overall["answers"]) == (4, 8)  # both answers to slot 4 are “other”
    assert overall["entropy"]["value"] == pytest.approx(math.log(2, 5) / 4)  # two forms at one slot of the four
    assert "&lt;b&gt;ferny" in client.get(f"{PAGES}texts/{answered.sampled.get().pk}/").text.lower()


def test_one_correction_reaches_every_spelling_and_outlasts_a_stale_tab(answered, client_for, researcher):
    client = client_for(researcher)
    assert client.get(f"{PAGES}coding/").text.count("<select") == 6
    assert client.get("/api/v1/reports/pilot/").json()["tables"][0]["rows"][0]["answers"] == 8
    ferny, voss = field_of(client, "&lt;b&gt;Ferny&lt;/b&gt;"), field_of(client, "Voss0")
    assert "The codes of 1 answer were changed" in client.post(f"{PAGES}coding/", {ferny: "name"}, follow=True).text
    stale = {ferny: "", voss: "nonsense", "999-0": "name"}
    assert "No code was changed" in client.post(f"{PAGES}coding/", stale, follow=True).text

    assert [form for _, form in forms_at(client, 4)] == ["name", "name"]
    report = client.get("/api/v1/reports/pilot/").json()
    assert report["tables"][0]["rows"][0]["answers"] == 10
    assert "A researcher settled or corrected 1 of the answers" in " ".join(report["methods"])
    test_set = json.loads(client.get(f"{PAGES}files/test-set.jsonl").getvalue())
    assert test_set["mentions"][3]["answer_forms"] == ["name", "name"]
    assert "ferny" not in str(TypedAnswer.objects.values().get()).lower()


def test_a_second_coder_beside_the_rule_disputes_a_form_and_it_stops_counting(answered, client_for, researcher):
    client = client_for(researcher)
    change_study(answered, {"coders": 2})
    assert len(code_all(client, lambda words: {"form": "name"})) == 6
    assert [forms_at(client, slot)[0][1] for slot in (1, 2, 3)] == ["name", "", "empty"]
    assert client.get("/api/v1/reports/pilot/").json()["tables"][0]["rows"][0]["answers"] == 4


def test_only_a_kind_with_free_answers_has_a_page_for_coding(project, client_for, researcher):
    opened_study(project)
    assert client_for(researcher).get(f"{PAGES}coding/").status_code == 404


def test_a_crowd_with_drop_outs_fills_it_exactly_and_a_planted_difference_is_found(
    project, lapse, client_for, researcher
):
    study, rng = opened_study(project, 6, kind="production", per_item=5, per_participant=3), random.Random(1)

    def write(text, mention):
        is_named = rng.random() < (0.9 if mention.start == 0 else 0.2)
        return text.title if is_named else {"person": "she", "river": "it"}[text.subdomain]

    for person in range(10):
        play(study, rng, write, trials=person % 2 if person < 3 else None)
    lapse()
    fill(study, rng, write)
    assert counted_trials(study).count() == 30 and set(study.pool.items.values_list("taken", flat=True)) == {5}
    rows = client_for(researcher).get("/api/v1/reports/pilot/").json()["tables"][0]["rows"]
    first, later = (next(row["name"] for row in rows if group in row["group"].lower()) for group in ("first", "later"))
    assert later["low"] < 0.2 < later["high"] < first["low"]


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
def test_a_text_is_filled_in_by_keyboard_at_phone_width(open_page, project, scripts):
    opened_study(project, 1, kind="production", on_completed="C0DE")
    page = open_page(java_script_enabled=scripts, **PHONE)
    page.goto("/s/pilot/")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("textbox").first.focus()
    for words in ("Voss", "She", "", "her", "her"):
        page.keyboard.type(words)
        for key in ["Tab", "Tab"] if words else ["Tab", "Space", "Tab"]:
            page.keyboard.press(key)
    if scripts:
        assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("C0DE")).to_be_visible()
    assert listed(trials().get()) == ["Voss", "She", "", "her", "her"]
