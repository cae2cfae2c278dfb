import random

from playwright.sync_api import expect

from experiments.participants.simulation import fill
from tests.experiments.results.test_effects import PAGES, experiment, merit
from tests.experiments.studies.test_planning import like_neuralreg
from tests.support.browser import PHONE, assert_accessible


def test_a_researcher_reads_the_effects_and_picks_another_outcome(open_page, researcher, project):
    study, rng = experiment(project, scales=["Fluency", "Clarity"], participants=8), random.Random(1)
    fill(study, rng, lambda version, scale: rng.gauss(merit(version["passage"]), 0.3))
    page = open_page(researcher, **PHONE)
    page.goto(f"{PAGES}results/")
    page.get_by_label("Outcome").select_option("Mean Clarity")
    page.get_by_role("button", name="Show its effects").click()
    expect(page.locator(".finding")).to_contain_text("From pronoun to name, mean Clarity goes from")
    expect(page.locator(".interaction circle")).to_have_count(4)
    assert_accessible(page)


def test_a_researcher_asks_for_a_plan_and_uses_it(open_page, researcher, project):
    like_neuralreg(project, against="a")
    page = open_page(researcher, **PHONE)
    page.goto(PAGES)
    page.get_by_label("Amount").fill("0.67")
    page.get_by_role("button", name="Propose a plan").click()
    expect(page.get_by_role("row", name="Participants per item")).to_have_text("Participants per item 102")
    assert_accessible(page)
    page.get_by_role("button", name="Use this plan").click()
    expect(page.locator("#plan")).to_contain_text("a difference of 0.67 points")
