"""Rating and identification studies in Chromium, at phone width."""

import pytest
from playwright.sync_api import expect

from annotate.corpus.importing import import_texts
from tests.support.browser import PHONE, assert_accessible
from tests.support.clicking import open_step
from tests.support.studies import listed, opened_study, trials
from tests.support.texts import texts_with_entities

PASSAGES = b"""item,system,text,source
1,human,[[She]] wrote it.,Augusta_Ada_King_Countess_of_Lovelace | wrote | Notes
1,rules,[[Ada]] wrote it.,
"""


def keys(page, *presses):
    for key in presses:
        page.keyboard.press(key)


def begin(page, title):
    page.goto("/s/pilot/")
    for heading in (title, "Instructions"):
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        keys(page, "Tab", "Enter")
    expect(page.get_by_text("Text 1 of 1")).to_be_visible()
    page.wait_for_load_state()


def test_a_rating_study_is_built_from_a_table_and_answered_by_keyboard(open_page, project, researcher):
    page = open_page(researcher, **PHONE)
    page.goto("/p/pilot-corpus/studies/")
    page.get_by_label("From a table: rating study").click()
    page.get_by_label("Short name").fill("pilot")
    page.get_by_label("Table of stimuli").set_input_files({"name": "a.csv", "mimeType": "", "buffer": PASSAGES})
    page.get_by_role("button", name="Create the draft").click()
    open_step(page, "Material")
    page.get_by_label("Highlight the references").check()
    open_step(page, "Wording")
    for ready_made in ("Grammar", "Clarity"):
        page.get_by_role("checkbox", name=ready_made).uncheck()
    page.get_by_text("Add a scale of your own").first.click()
    page.get_by_role("textbox", name="Name", exact=True).fill("Tone")
    page.get_by_role("combobox", name="Points").select_option("3")
    page.get_by_role("textbox", name="Labels").fill("Rude\nPlain\nPolite")
    assert_accessible(page)
    for button in ("Save the settings", "Open the study"):
        page.get_by_role("button", name=button).click()
    expect(page.get_by_text("0 of 10 places filled")).to_be_visible()

    for scripts in (True, False):
        visitor = open_page(java_script_enabled=scripts, **PHONE)
        begin(visitor, "Rating short texts")
        expect(visitor.locator(".source")).to_contain_text("wrote Notes")
        expect(visitor.locator("mark")).to_have_count(1)
        keys(visitor, "Tab", "ArrowRight", "ArrowRight", "Enter")
        expect(visitor.get_by_role("alert")).to_contain_text("Tone: choose a rating")
        expect(visitor.get_by_role("alert")).to_be_focused()
        if scripts:
            assert_accessible(visitor)
        keys(visitor, "Tab", "Tab", "Tab", "ArrowDown", "Enter")
        expect(visitor.locator("[data-outcome=completed]")).to_be_visible()
    assert [listed(trial) for trial in trials()] == [["3", "2"]] * 2


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
def test_an_identification_study_is_answered_by_keyboard(open_page, project, scripts):
    import_texts(project, texts_with_entities(1))
    opened_study(project, kind="identification", systems=["original"])
    page = open_page(java_script_enabled=scripts, **PHONE)
    begin(page, "Who or what is meant?")
    if scripts:
        assert_accessible(page)
    keys(page, "Tab", "ArrowDown", "Enter")
    expect(page.locator("[data-outcome=completed]")).to_be_visible()
    assert listed(trials().get()) == ["Mira Voss0"]
