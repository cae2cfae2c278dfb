"""docs/corpus-paper.md in a browser, with each table compared with values that are worked out here."""

import re
from itertools import combinations
from statistics import mean

import pytest
from playwright.sync_api import expect

from tests.support.clicking import click, create_project, downloaded, import_file, numbers, take_part
from tests.support.marking import expect_text, press, select
from tests.support.texts import marked_text

NAMES = ["Mira Voss", "Lena Hart", "Nora Quill"]
MARKS = {
    "careful": "[s {}] drew ferns and [s] taught. [s She] loved [p her] books.",
    "hasty": "[s {}] drew ferns and taught. [s She] loved [p her] books.",
    "muddled": "[s {}] drew ferns and [s] taught. [s She] loved [o her] books.",
}
ORIGINAL = ["{}", "(nothing)", "She", "her"]
CHOICES = [ORIGINAL, ["{}", "she", "She", "her"], ["{}", "(nothing)", "{}", "{}'s"]]


def marked(annotator, name):
    return marked_text(MARKS[annotator].format(name))


def import_corpus(page):
    create_project(page, "Botanists")
    rows = ["Title;Subdomain;Body", *(f"{name};person;{marked('careful', name).body}" for name in NAMES)]
    import_file(page, "a.csv", "\r\n".join(rows).encode("utf-8-sig"))
    expect(page.get_by_text("Imported 3 texts")).to_be_visible()
    click(page, "Settings")
    page.get_by_label("Annotators for each text").fill("3")
    page.get_by_label("None", exact=True).check()
    click(page, "Save the settings")


def annotate(page, invitation, annotator):
    page.goto(invitation)
    page.get_by_label("Choose a name").fill(annotator)
    click(page, "Join")
    heading, left = page.get_by_role("heading", level=1), set(NAMES)
    while left:
        heading.filter(has_text=re.compile("|".join(left))).wait_for()
        left.remove(name := heading.text_content())
        for mention in marked(annotator, name).mentions:
            select(page, mention.start, mention.end + mention.is_empty * len("taught"))
            press(page, "n" if mention.is_empty else mention.role[0])
        press(page, "Enter")
    expect(page.locator("#passage")).to_be_hidden()


def review(page):
    click(page, "Review")
    click(page, "Start reviewing")
    left = set(NAMES)
    while left:
        heading = page.get_by_role("heading", level=1).filter(has_text=re.compile("|".join(left)))
        left.remove(heading.text_content())
        expect(page.locator("#dispute-title")).to_have_text("Disagreement 1 of 2")
        press(page, "1", "1", "Enter")  # the majority's reading comes first
    expect_text(page, "Review")


def open_choice_study(page):
    page.goto("/p/botanists/studies/")
    click(page, "New choice study")
    page.get_by_label("Texts to sample").fill("2")
    click(page, "Create the draft")
    page.get_by_label("Participants per item").fill("3")
    page.get_by_label("Items per participant").fill("2")
    click(page, "Save the settings")
    click(page, "Preview as a participant")
    click(page, "I agree to take part")
    click(page, "Start")
    expect(page.get_by_role("combobox")).to_have_count(4)  # Figure 1
    click(page, "Leave the preview")
    click(page, "Open the study")
    return page.get_by_label("Link for participants").input_value()


def choosing(expressions):
    def answer(page):
        name = page.get_by_role("heading", level=1).text_content()
        for gap, expression in zip(page.get_by_role("combobox").all(), expressions, strict=True):
            gap.select_option(label=expression.format(name))

    return answer


def test_from_plain_texts_to_every_table_and_figure(open_page, researcher):
    page = open_page(researcher)
    import_corpus(page)
    for annotator in MARKS:
        click(page, "People")
        click(page, "Invite an annotator")
        annotate(open_page(), page.get_by_label("Link", exact=True).input_value(), annotator)
    review(page)

    click(page, "Agreement")
    pairs = {(row["Annotator"], row["Other annotator"]): row for row in downloaded(page, "annotator-pairs")}
    for pair in combinations(MARKS, 2):
        first, second = ({mention.key for mention in marked(each, NAMES[0]).mentions} for each in pair)
        assert numbers(pairs[pair], "F1, span and role") == [2 * len(first & second) / (len(first) + len(second))]

    link = open_choice_study(page)
    for expressions in CHOICES:
        take_part(open_page(), link, choosing(expressions))
    click(page, "Results")
    slots = list(zip(*CHOICES, strict=True))
    all_same = mean(len(set(slot)) == 1 for slot in slots)
    same_non_realisation = mean(len({each == "(nothing)" for each in slot}) == 1 for slot in slots)
    pairwise = mean(a == b for slot in slots for a, b in combinations(slot, 2))
    columns = ("Slots", "All exactly the same", "All same non-realisation", "Pairwise agreement")
    assert numbers(downloaded(page, "among-participants")[0], *columns) == [8, all_same, same_non_realisation, pairwise]
    as_corpus = mean(each == original for slot, original in zip(slots, ORIGINAL, strict=True) for each in slot)
    assert numbers(downloaded(page, "with-corpus")[0], "Same expression") == [as_corpus]
    outside_the_sample = downloaded(page, "expression-frequencies")[0]
    assert numbers(outside_the_sample, "Total", "Default", "Pronoun", "Empty") == [4, 1, 2, 1]
    # S3 says the same at every subject, and so is right at one of the three.
    by_role = {row["Role"]: row for row in downloaded(page, "most-frequent-choice")}
    assert [float(by_role[role]["All"]) for role in ("Subject", "Possessive")] == pytest.approx([1 / 3, 1])
