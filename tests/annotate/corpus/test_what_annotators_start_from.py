"""Marks and entities that came with a text, and gold that annotators must not see."""

from dataclasses import replace

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotate.corpus.correcting import correct_text, revision_of
from annotate.corpus.gold import hand_out_for_roles, recall_without_roles, store_gold, withdraw_gold
from annotate.corpus.importing import import_texts
from annotate.models import Project
from annotate.workbench.assigning import next_assignment
from reg_core.corpus import Option
from reg_core.records import entity_records, mention_records
from tests.support.browser import assert_accessible
from tests.support.marking import expect_saved, expect_text, press
from tests.support.texts import invented_texts, marked_text

MARKED = marked_text("[s Mira] met [o2 Jon]. [p Her] aunt left.", names=["Mira", "Jon"])
MARKED = replace(MARKED, mentions=tuple(replace(m, options=(Option("it", "pronoun"),)) for m in MARKED.mentions))
BARE = replace(MARKED, mentions=tuple(replace(mark, role="unknown") for mark in MARKED.mentions))


@pytest.mark.parametrize(
    ("first", "names"),
    [
        (MARKED, ["Mira"]),
        (replace(MARKED, mentions=(), entities=()), []),
        (replace(MARKED, mentions=(), entities=MARKED.entities[::-1]), ["Jon", "Mira"]),
    ],
)
def test_gold_that_is_taken_back_leaves_only_the_entities_that_the_text_came_with(project, add_annotator, first, names):
    import_texts(project, [first])
    Project.objects.update(every_entity=True)
    project.refresh_from_db()
    document = project.documents.get()
    aunt = [{"id": "3", "name": "The aunt", "profile": "From a file."}]
    for _ in range(2):
        store_gold(document, mention_records(MARKED.mentions), entities=entity_records(MARKED.entities) + aunt)
        withdraw_gold(document)
    assert [entity["name"] for entity in next_assignment(project, add_annotator("ann")).entities] == names
    assert project.documents.get().entities[-1:] == aunt


def test_only_gold_without_roles_is_handed_out_and_it_comes_back_whole(project, add_annotator):
    import_texts(project, [*invented_texts(1), BARE])
    ann, document = add_annotator("ann"), project.documents.get(text_id=BARE.id)
    assert next_assignment(project, ann) is None
    assert [hand_out_for_roles(project, project.documents.all()) for _ in range(2)] == [1, 0]
    assert [recall_without_roles(project) for _ in range(2)] == [1, 0]
    assert next_assignment(project, ann) is None
    assert project.documents.get(text_id=BARE.id).as_text() == BARE
    hand_out_for_roles(project, project.documents.all())
    document.refresh_from_db()
    correct_text(document, revision_of(document), {"body": f"Dr {BARE.body}"})
    start = next_assignment(project, ann).as_text()
    assert ([start.expression(mark) for mark in start.mentions], start.entities) == (
        ["Mira", "Jon", "Her"],
        BARE.entities,
    )


def test_nobody_practises_on_gold_without_roles(project, add_annotator):
    import_texts(project, [BARE])
    project.practice_size = 1
    assert next_assignment(project, add_annotator("ann")) is None


def test_an_annotator_adds_the_roles_with_a_key_each(open_page, project, researcher):
    assert "No role came with 3 references" in str(import_texts(project, [BARE]))
    page = open_page(researcher)
    page.goto(reverse("texts", args=[project.slug]))
    assert_accessible(page)
    page.get_by_role("link", name="Have annotators add the roles").click()
    page.get_by_role("button", name="Hand it to annotators").click()
    assert_accessible(page)
    page.get_by_role("link", name="Add the roles yourself").click()
    expect(page.locator("#without-role")).to_contain_text("3 without a role")
    assert_accessible(page)
    press(page, "s", "o", "Enter")
    expect(page.locator("#message")).to_contain_text("1 mark will stay without a role.")
    press(page, "p")
    expect_saved(page)
    press(page, "Enter")
    expect_text(page, "No texts are left for you")
    page.goto(reverse("review-next", args=[project.slug]))
    expect(page.locator("#mark-count")).to_have_text("3")
    press(page, "Enter")
    expect_text(page, "Review")
    assert project.documents.get().as_text() == MARKED
