"""A continuation study in Chromium, from a participant's page to the result."""

import re

from playwright.sync_api import expect

from annotate.base.accounts.operator import admit
from experiments.models import Coding
from tests.support.browser import PHONE, assert_accessible
from tests.support.stories import PAGES, story_study
from tests.support.studies import trials

KEYS = {"she won": "1p", "Tom lost": "2n", "it rained": "op"}


def code(page, keys, times=3):
    for _ in range(times):
        page.keyboard.type(keys[page.locator("#words").inner_text()])


def test_two_coders_go_by_keyboard_through_a_dispute_to_the_result(open_page, project, researcher):
    story_study(project, *KEYS)
    ann, bob = (open_page(admit(name, project, "annotator")) for name in ("ann", "bob"))
    for page in (ann, bob):
        page.goto("/p/pilot-corpus/")
        expect(page.locator("#words")).to_be_visible()
    assert_accessible(ann)

    first = ann.locator("#words").inner_text()
    ann.keyboard.type("ue")
    expect(ann.locator("#words")).not_to_have_text(first)
    for _ in range(2):
        ann.keyboard.press("Backspace")
    expect(ann.locator("#words")).to_have_text(first)
    code(ann, KEYS)
    expect(ann.get_by_text("No answers are left for you")).to_be_visible()

    bob.context.set_offline(True)
    code(bob, KEYS | {"it rained": "2p"})
    expect(bob.locator("#saved")).to_have_text("Waiting for the network")
    bob.close()
    assert Coding.objects.count() == 3
    bob = bob.context.new_page()
    bob.context.set_offline(False)
    bob.goto("/p/pilot-corpus/code/")
    expect(bob.get_by_text("No answers are left for you")).to_be_visible()

    page = open_page(researcher, **PHONE)
    page.goto(f"{PAGES}results/")
    expect(page.get_by_text("disputed: 1.").first).to_be_visible()
    expect(page.get_by_text("empty answer")).to_have_count(0)
    page.goto(f"{PAGES}coding/")
    expect(page.locator(".disputed + small")).to_have_text("ann: otherbob: Tom")
    assert_accessible(page)
    page.get_by_label("referent of “it rained”").focus()
    for key in ("o", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("The codes of 1 answer were changed.")).to_be_visible()
    page.goto(f"{PAGES}results/")
    expect(page.get_by_text("A researcher settled or corrected 1 of the answers").first).to_be_attached()
    expect(page.get_by_text("disputed: ")).to_have_count(0)


def test_pasting_is_noted_through_a_reload_at_phone_width(open_page, project):
    story_study(project, on_completed="C0DE")
    page = open_page(**PHONE)
    page.goto("/s/pilot/")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    assert_accessible(page)
    page.get_by_label("Your continuation").fill("she won ")
    for key in ("Control+a", "Control+c", "End", "Control+v"):
        page.keyboard.press(key)
    page.reload()
    expect(page.get_by_label("Your continuation")).to_have_value(re.compile("she won she won"))
    page.get_by_role("button", name="Save and continue").click()
    expect(page.get_by_text("C0DE")).to_be_visible()
    assert trials().get().answer == {"continuation": "she won she won", "pasted": True}
