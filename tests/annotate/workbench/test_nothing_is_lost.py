import pytest
from playwright.sync_api import Error, expect

from annotate.corpus.correcting import correct_text, delete_text, revision_of
from annotate.corpus.gold import store_gold
from annotate.models import Assignment, Document
from annotate.workbench.guidelines import set_guidelines
from tests.support.browser import assert_accessible
from tests.support.marking import ANNOTATE, expect_saved, expect_text, press, stored
from tests.support.texts import invented_texts, marked_text

SAVES = "**/api/v1/assignments/*/"


def test_a_text_finished_offline_outlasts_a_reload_that_fails(start):
    page = start(invented_texts(1))
    page.context.set_offline(True)
    press(page, "s", "ArrowRight", "o", "Enter")
    expect(page.locator("#advice")).to_contain_text("kept in this browser")
    with pytest.raises(Error, match="INTERNET_DISCONNECTED"):
        page.reload()
    assert stored() == []
    context = page.context
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(ANNOTATE)
    expect_text(page, "No texts are left for you")
    assert stored() == [(0, 4, "subject"), (5, 10, "object")]
    assert Assignment.objects.get().finished_at


def test_marks_outlast_the_network_a_lost_answer_and_a_stale_tab(start):
    (text,) = invented_texts(1)
    page = start([text])
    stale = page.context.new_page()
    stale.goto(ANNOTATE)
    expect_saved(stale)

    def lose_the_answer(route):
        if route.request.method != "PUT":
            return route.continue_()
        if not Assignment.objects.get().revision:
            route.fetch()
        return route.abort()

    page.route(SAVES, lose_the_answer)
    press(page, "s")
    expect(page.locator("#saved")).to_have_text("Waiting for the network")
    press(page, ".", "s")
    page.reload()
    expect(page.locator("#mark-count")).to_have_text("2")
    expect(page.locator("#saved")).to_have_text("Waiting for the network")
    assert len(stored()) == 1
    page.unroute(SAVES)
    page.evaluate("dispatchEvent(new Event('online'))")
    expect_saved(page)
    newer = stored()
    assert len(newer) == 2

    press(stale, "o", "End", "o")
    expect(stale.get_by_role("dialog")).to_contain_text("Newer marks were saved")
    assert stored() == newer
    assert_accessible(stale)
    stale.get_by_role("button", name="Add this page’s marks").click()
    expect(stale.locator("#mark-count")).to_have_text("3")
    expect_saved(stale)
    assert stored() == [*newer, (len(text.body) - 6, len(text.body) - 1, "object")]
    assert not stale.evaluate("Object.keys(localStorage).some((key) => key.startsWith('regweb:marks'))")


def test_an_earlier_revision_is_restored_and_that_can_be_undone(start):
    page = start(invented_texts(1))
    for keys in (["s"], ["ArrowRight", "o"], ["x"], ["Home", "x"]):
        press(page, *keys)
        expect_saved(page)
    page.reload()
    expect_saved(page)
    press(page, "h")
    changes = ["Deleted “Mira”.", "Deleted “Voss0”.", "Marked “Voss0” as object.", "Marked “Mira” as subject."]
    expect(page.locator("#revisions .hint")).to_have_text(changes)
    assert_accessible(page)
    page.get_by_role("button", name="Restore revision 2").click()
    expect(page.locator("#mark-count")).to_have_text("2")
    expect_saved(page)
    assert stored() == [(0, 4, "subject"), (5, 10, "object")]
    press(page, "z")
    expect_saved(page)
    assert stored() == []


def test_the_last_text_can_be_changed_until_it_is_reviewed(start):
    page = start(invented_texts(2))
    first = Assignment.objects.get()
    press(page, "s", "Enter")
    expect(page.get_by_role("button", name="Last text")).to_be_visible()
    press(page, "b")
    expect(page.locator("#state")).to_have_text("Finished")
    press(page, "o")
    expect_saved(page)
    store_gold(Document.objects.get(assignments=first), [])
    press(page, "p")
    expect(page.get_by_role("dialog")).to_contain_text("has been reviewed")
    page.get_by_role("button", name="Use the saved marks").click()
    expect(page.locator("#state")).to_have_text("Reviewed")
    first.refresh_from_db()
    assert [mark["role"] for mark in first.mentions] == ["object"]


def test_merging_two_tabs_keeps_changes_of_role_doubts_and_comments_and_names_what_it_cannot_keep(start):
    page = start(invented_texts(1))
    press(page, "s", "ArrowRight", "s")
    expect_saved(page)
    stale = page.context.new_page()
    stale.goto(ANNOTATE)
    expect_saved(stale)
    press(page, "p", "End", "o")
    expect_saved(page)
    page.context.set_offline(True)
    press(stale, "o", "u", "c")
    stale.keyboard.type("Her first name\n")
    expect(stale.locator("#marks q")).to_have_text("Her first name")
    press(stale, "ArrowRight", "o")
    page.context.set_offline(False)
    stale.get_by_role("button", name="Add this page’s marks").click()
    expect(stale.locator("#message")).to_contain_text("Left out, because the newer marks differ there")
    expect_saved(stale)
    marks = [(mark["role"], mark.get("unsure"), mark.get("comment")) for mark in Assignment.objects.get().mentions]
    assert marks == [("object", True, "Her first name"), ("possessive", None, None), ("object", None, None)]


def test_a_doubled_enter_finishes_no_unread_text_and_new_guidelines_come_with_the_next(start, project):
    page = start(invented_texts(3))
    press(page, "q")
    page.keyboard.type("Too short\n\n")
    expect(page.get_by_role("button", name="Last text")).to_be_visible()
    press(page, "Enter")
    set_guidelines(project, "Mark titles too.")
    assert not Assignment.objects.exclude(finished_at=None).exists()
    with page.expect_request(lambda request: request.method == "PUT" and request.post_data_json.get("next")):
        press(page, "s", "Enter")
    expect(page.locator("#guidelines")).to_have_text("Mark titles too.")
    expect(page.locator("#new-guidelines")).to_be_visible()
    assert Assignment.objects.exclude(finished_at=None).count() == 1


def test_a_text_that_is_corrected_or_deleted_under_an_open_page_says_so(start):
    page = start(invented_texts(1))
    press(page, "s")
    expect_saved(page)
    document = Document.objects.get()
    correct_text(document, revision_of(document), {"body": f"Dr {document.body}"})
    press(page, "o")
    expect(page.locator("#news")).to_have_text("A researcher has corrected this text. Your marks have moved with it.")
    expect(page.locator("#passage")).to_contain_text("Dr Mira")
    expect_saved(page)
    assert stored() == [(3, 7, "object")]
    delete_text(document)
    press(page, "p")
    page.locator("#gone-dialog").get_by_role("button").click()
    expect_text(page, "No texts are left for you")


@pytest.mark.parametrize(("last", "is_finished"), [("Ferns", True), ("Mosses", False)])
def test_marks_made_offline_follow_two_corrections(start, last, is_finished):
    page = start([marked_text("Mira drew a lot.\n\nShe taught art. Ferns made her name.")])
    press(page, "s")
    expect_saved(page)
    page.context.set_offline(True)
    press(page, ".", "s", ".", "o", "Enter")
    context, document = page.context, Document.objects.get()
    expect(page.locator("#advice")).to_contain_text("kept in this browser")
    page.close()
    body = f"She taught arts. {last} made her name.\n\nMira drew a lot."
    for each in ("Dr " + document.body, body):
        correct_text(document, revision_of(document), {"body": each})
    context.set_offline(False)
    page = context.new_page()
    page.goto(ANNOTATE)
    if is_finished:
        expect_text(page, "No texts are left for you")
    else:
        expect(page.locator("#news")).to_contain_text("but for “Ferns”, whose words have changed")
        expect_saved(page)
    assert [body[start:end] for start, end, _ in stored()] == ["She", *["Ferns"] * is_finished, "Mira"]
    assert bool(Assignment.objects.get().finished_at) == is_finished
