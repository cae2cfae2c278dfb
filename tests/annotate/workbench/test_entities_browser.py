"""Every entity in a text, and scripts other than the Latin one."""

import csv
from dataclasses import replace

from playwright.sync_api import expect

from annotate.base.projects.services import set_per_text
from annotate.corpus.importing import import_texts
from annotate.models import Assignment, Project
from reg_core.corpus import Entity, Mention, Option, Text
from tests.support.browser import assert_accessible
from tests.support.marking import ANNOTATE, centre, expect_saved, expect_text, press, stored
from tests.support.studies import opened_study
from tests.support.texts import marked_text

NAMES = ["Mira", "Jon", "Orrin"]
BOB = "[s Mira] met [o2 Jon] in [o3 Orrin]. [s She] showed [o him] [p3 its] mills and [s] left."
RIGHT, LEFT = "ArrowRight", "ArrowLeft"


def chains(text):
    return {
        entity.name: [text.expression(mention) or "∅" for mention in chain] for entity, chain in text.chains().items()
    }


def expect_message(page, words):
    expect(page.locator("#message")).to_contain_text(words)


def test_three_entities_are_marked_by_keyboard_reviewed_and_asked_about(open_page, project, researcher, add_annotator):
    reviewer = open_page(researcher)
    reviewer.goto("/p/pilot-corpus/settings/")
    reviewer.get_by_label("Mark every entity").check()
    reviewer.get_by_label("Further roles").fill("Other")
    reviewer.get_by_label("Annotators for each text").fill("2")
    reviewer.locator("[name=suggestions][value=off]").check()
    reviewer.get_by_label("Further roles").press("Enter")
    expect(reviewer.get_by_label("Further roles")).to_have_value("other")
    project.refresh_from_db()
    import_texts(project, [marked_text(BOB, title="Mira", names=NAMES, annotator="bob")])

    page = open_page(add_annotator("ann"))
    page.goto(ANNOTATE)
    expect_saved(page)
    press(page, "s", RIGHT, RIGHT, "e", "o", RIGHT, RIGHT, "e", "f", RIGHT, "1", RIGHT, RIGHT, "2", "o")
    press(page, RIGHT, "3", "p", "End", "n", "1")
    expect(page.locator("#chains .name")).to_have_text(["Mira3", "Jon2", "Orrin2"])
    press(page, "Shift+K", "Shift+E")
    expect_message(page, "Moved 2 mentions to entity 4, She.")
    press(page, "Shift+G")
    page.keyboard.type("mir")
    assert_accessible(page)
    press(page, "Enter")
    expect_message(page, "Merged She into entity 1, Mira.")
    press(page, "k", "k", "Shift+R")
    page.keyboard.type("Jon Ash\n")
    expect_message(page, "Entity 2 is now called Jon Ash.")
    assert_accessible(page)
    press(page, "Enter")
    expect_text(page, "No texts are left for you")
    own = {"Mira": ["Mira", "She", "∅"], "Jon Ash": ["Jon", "him"], "Orrin": ["Orrin", "its"]}
    assert chains(Assignment.objects.get(annotator__username="ann").as_text()) == own

    reviewer.goto("/p/pilot-corpus/agreement/")
    for measure in ("MUC", "B-cubed", "CEAF-e"):
        expect(reviewer.get_by_role("main")).to_contain_text(measure)
    reviewer.goto("/p/pilot-corpus/review/next/")
    expect(reviewer.locator("#dispute-title")).to_have_text("Disagreement 1 of 2")
    press(reviewer, "2")
    expect(reviewer.locator("#dispute-title")).to_have_text("Disagreement 2 of 2: which entity?")
    assert_accessible(reviewer)
    press(reviewer, "2", "Enter")
    expect_text(reviewer, "Review")
    gold = project.documents.get().as_text()
    assert list(chains(gold).values()) == list(own.values())
    assert gold.mentions[2].role == "other"

    study = opened_study(project, kind="identification", systems=["original"], per_text=1, per_item=1)
    page.goto(f"/s/{study.slug}/")
    page.locator("button.primary").click()
    page.locator("button.primary").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Who or what is meant?")
    names = [entity.name for entity in gold.entities]
    expect(page.locator(".verdict label")).to_have_text([*sorted(names), "I cannot tell"])
    asked = page.locator(".asked mark").text_content().replace("___", "∅")
    meant = next(name for name, chain in chains(gold).items() if asked in chain)
    page.get_by_label(meant).check()
    page.locator("button.primary").click()
    expect(page.locator("[data-outcome=completed]")).to_be_visible()
    answers = reviewer.request.get("/p/pilot-corpus/studies/pilot/files/answers.csv").text()
    [answer] = csv.DictReader(answers.splitlines())
    assert (answer["entity"], answer["answer"], answer["correct"].lower()) == (meant, meant, "true")


def test_any_of_a_hundred_entities_is_reached_by_its_number_or_its_name(start, project):
    Project.objects.update(every_entity=True)
    entities = tuple(Entity(f"e{number}", f"Person {number}") for number in range(1, 101))
    page = start([Text("t", "Crowd", "I, I saw them leave.", entities=entities)])
    expect(page.locator("#entity-count")).to_have_text("100")
    press(page, "1", "0", "0", RIGHT, "g")
    page.keyboard.type("son 57\n")
    expect(page.locator("#chains > [aria-current=true]")).to_contain_text("Person 57")
    expect(page.locator("#chains > [aria-current=true]")).to_be_in_viewport()
    expect_saved(page)
    assert [mark["entity"] for mark in Assignment.objects.get().mentions] == ["e100", "e57"]
    first, second = (tag.bounding_box() for tag in page.locator("#layer .tags").all())
    assert first["x"] + first["width"] < second["x"]


def test_a_second_digit_continues_a_number_whatever_the_first_one_did(start, project):
    Project.objects.update(every_entity=True)
    entities = tuple(Entity(f"e{number}", f"Person {number}") for number in range(1, 14))
    page = start([Text("t", "Crowd", "I saw them leave.", entities=entities)])
    press(page, "s", "1", "2", RIGHT, RIGHT, "1", "3", "o", "1", "3", "End", "2", "k", "3")
    expect_saved(page)
    assert [mark["entity"] for mark in Assignment.objects.get().mentions] == ["e12", "e3", "e2"]


def test_one_verb_gets_a_dropped_subject_and_a_dropped_object_and_each_can_be_changed(start, project):
    Project.objects.update(every_entity=True)
    page = start(
        [Text("t", "Mira", "Viděla včera.", language="cs", entities=(Entity("a", "Mira"), Entity("b", "Jon")))]
    )

    def gaps():
        expect_saved(page)
        return [(mark["role"], mark["entity"], mark.get("unsure")) for mark in Assignment.objects.get().mentions]

    press(page, "n", "n", "2")
    assert gaps() == [("subject", "a", None), ("object", "b", None)]
    press(page, "k", "u", "j", "p")
    assert gaps() == [("subject", "a", True), ("possessive", "b", None)]
    press(page, "1", "s")
    expect_message(page, "There is already ∅ before “Viděla”, subject")
    page.locator("#marks button").first.click()
    expect(page.locator("#marks [aria-current]")).to_have_count(1)
    press(page, "x")
    assert gaps() == [("possessive", "a", None)]


def test_split_and_merge_keep_the_options_of_gold_marks(open_page, project, researcher):
    text = marked_text(BOB, names=NAMES)
    options = (Option("the botanist", "common"), Option("she", "pronoun"))
    import_texts(project, [replace(text, mentions=tuple(replace(mark, options=options) for mark in text.mentions))])
    page = open_page(researcher)
    page.goto(f"/p/pilot-corpus/review/{project.documents.get().pk}/")
    expect(page.locator("#mark-count")).to_have_text("7")
    press(page, "Shift+J", "Shift+E", "Shift+G")
    page.keyboard.type("jon\n")
    expect_message(page, "Merged She into entity 2, Jon.")
    press(page, "Enter")
    expect(page.locator("mark[data-entity='2']")).to_have_text(["Jon", "She", "him", "∅"])
    assert {mark.options for mark in project.documents.get().as_text().mentions} == {options}
    assert_accessible(page)


def test_chinese_is_marked_by_character(start):
    page = start([Text("t", "李白", "李白是诗人，写了很多诗。", language="zh")])
    press(page, f"Shift+{RIGHT}", "s")
    page.mouse.click(*centre(page, 6))
    press(page, "n")
    expect_saved(page)
    assert stored() == [(0, 2, "subject"), (6, 6, "subject")]


def test_in_arabic_the_left_arrow_goes_forward_and_the_empty_mark_stands_to_the_right_of_its_word(
    start, project, open_page, researcher
):
    text = Text("t", "ليلى", "ليلى رسامة و تعيش في عمان.", language="ar")
    verb = text.body.index("تعيش")
    set_per_text(project, 2)
    page = start([text])
    press(page, "s", LEFT, LEFT, LEFT, LEFT, RIGHT, "n")
    expect_saved(page)
    assert stored() == [(0, 4, "subject"), (verb, verb, "subject")]
    press(page, "Enter")
    expect_text(page, "No texts are left for you")
    other = (Mention(0, 4, "subject", "name"),)
    import_texts(project, [Text("t", text.title, text.body, mentions=other, annotator="bob")])
    page = open_page(researcher)
    page.goto("/p/pilot-corpus/review/next/")
    expect(page.locator("#dispute-title")).to_have_text("Disagreement 1 of 1")
    caret = page.locator("#layer .caret").bounding_box()["x"]
    assert centre(page, verb)[0] < caret < centre(page, verb - 2)[0] < centre(page, 0)[0]
