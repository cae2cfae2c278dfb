"""The way that docs/experiment.md describes, in Chromium."""

import random

from django.utils import timezone
from playwright.sync_api import expect

from experiments.kinds import KINDS
from experiments.models import Study
from experiments.participants.simulation import fill
from tests.support.browser import PHONE, assert_accessible
from tests.support.clicking import click, download, open_step
from tests.support.form_filler import FormFiller

TABLE = KINDS["rating"].kind.example_table


def choose_table(page, table):
    page.get_by_label("Table of stimuli").set_input_files({"name": "a.csv", "mimeType": "", "buffer": table.encode()})


def take_part(slug, platform_id, pick=0):
    assert FormFiller(f"/s/{slug}/?PROLIFIC_PID={platform_id}", pick).finish().outcome == "completed"


def run_a_pilot(page):
    page.goto("/p/pilot-corpus/studies/")
    page.get_by_label("From a table: rating study").click()
    choose_table(page, TABLE.replace("2,test,name,object", "2,test,Name,object"))
    expect(page.get_by_role("alert")).to_contain_text("Row 9: the form is spelled both")
    choose_table(page, TABLE)
    expect(page.locator("#layout")).to_contain_text("form has 2 levels, within participants")
    between = page.get_by_role("group", name="Between participants").get_by_label("form")
    between.check()
    expect(page.locator("#layout")).to_contain_text("form has 2 levels, between participants")
    between.uncheck()
    page.get_by_label("Short name").fill("pilot")
    assert_accessible(page)
    click(page, "Create the draft")

    open_step(page, "People")
    expect(page.get_by_label("Completed")).to_be_hidden()
    page.get_by_label("Participants", exact=True).fill("4")
    expect(page.get_by_label("Participants per list")).to_be_hidden()
    expect(page.locator("#plan dd").nth(1)).to_have_text("4")
    page.get_by_label("Prolific").check()
    expect(page.get_by_label("Completed")).to_be_visible()
    click(page, "Next: wording")
    page.get_by_role("textbox", name="Consent").fill("Write to lab@example.org with any question.")
    expect(page.frame_locator("#page").get_by_text("Write to lab@example.org")).to_be_visible()
    expect(page.get_by_label("Participants see")).to_have_value("consent")
    for scale in ("Grammar", "Clarity"):
        page.get_by_role("checkbox", name=scale).uncheck()
    click(page, "Save the settings")

    expect(page.get_by_role("button", name="Open the study")).to_be_disabled()
    assert_accessible(page)
    click(page, "Enter the code")
    expect(page.get_by_label("Completed")).to_be_focused()
    page.keyboard.type("PILOT\n")
    click(page, "Open the study")
    expect(page.get_by_text("0 of 4 places filled")).to_be_visible()
    take_part("pilot", "early")


def preregister_a_copy(page):
    page.get_by_label("Short name for a copy").fill("main")
    click(page, "Copy the study")
    expect(page.get_by_text("This is a copy of")).to_be_visible()
    click(page, "Study settings")
    open_step(page, "People")
    expect(page.get_by_role("checkbox", name="pilot")).to_be_checked()
    page.get_by_label("Plan for").select_option("participants")
    page.get_by_label("Amount").fill("8")
    click(page, "Propose a plan")
    expect(page.get_by_label("Participants", exact=True)).to_have_value("8")
    question = page.get_by_role("group", name="Screening questions").get_by_role("group", name="Number 1", exact=True)
    for label, typed in {
        "Question": "Is English your first language?",
        "Choices": "Yes\nNo",
        "let someone in": "Yes",
    }.items():
        question.get_by_label(label).fill(typed)
    page.get_by_label("Completed").fill("MAIN")
    page.get_by_label("Screened out").fill("SCREENED")
    assert_accessible(page)
    open_step(page, "Wording")
    page.get_by_role("textbox", name="Instructions").fill("Rate how each story reads.")
    open_step(page, "Preregistration")
    page.get_by_label("Hypotheses").fill("A repeated name is worse after a subject.")
    page.get_by_label("Primary comparison").select_option(label="the interaction of form and antecedent, on Fluency")
    click(page, "Save the settings")
    plan = download(page, page.get_by_role("link", name="Download the preregistration"))
    for promised in ("A repeated name is worse", "from 8 participants", "interaction of form and antecedent"):
        assert promised in plan
    click(page, "Open the study")
    expect(page.get_by_text("0 of 8 places filled")).to_be_visible()
    return plan


def test_from_a_table_through_a_pilot_to_results(open_page, project, researcher, monkeypatch):
    monkeypatch.setattr("experiments.participants.pages._RETURNED", ())  # nobody is sent on to Prolific itself
    page = open_page(researcher, viewport={"width": 1366, "height": 768})
    run_a_pilot(page)
    plan = preregister_a_copy(page)

    visitor = open_page(**PHONE)
    visitor.goto("/s/main/?PROLIFIC_PID=early")
    expect(visitor.locator("[data-outcome=took_part]")).to_be_visible()
    visitor.goto("/s/main/?PROLIFIC_PID=learner")
    click(visitor, "I agree to take part")
    visitor.get_by_label("No").check()
    click(visitor, "Continue")
    expect(visitor.get_by_text("SCREENED")).to_be_visible()

    for number in range(2):
        take_part("main", f"person{number}")
    assert fill(Study.objects.get(slug="main"), random.Random(1)) == 6
    page.set_viewport_size(PHONE["viewport"])
    page.reload()
    page.get_by_text("Raise the sample").click()
    page.get_by_role("spinbutton", name="Participants").fill("12")
    assert_accessible(page)
    click(page, "Raise it")
    expect(page.get_by_text("8 of 12 places filled")).to_be_visible()
    assert fill(Study.objects.get(slug="main"), random.Random(2)) == 4
    assert download(page, page.get_by_role("link", name="Download the preregistration")) == plan

    click(page, "Results")
    for true in (
        "We recruited 3 participants through Prolific and simulated 10 participants",
        "Whoever had taken “pilot” was turned away.",
        "answered “Yes” to “Is English your first language?”, and turned away 1 participant.",
        "The analysis has 12 participants",
        "The 4 lists were finished by 3 participants each.",
        f"as follows. On {timezone.now():%Y-%m-%d}, after 16 answers, the sample was raised from 8 to 12 participants.",
        "The preregistered comparison was tested by itself",
    ):
        expect(page.locator("#methods")).to_contain_text(true)
    assert_accessible(page)
