from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotate.corpus.importing import import_texts
from annotate.models import Assignment, Project
from benchmarks.keystrokes import plan
from reg_core.formats import load_texts
from reg_core.systems.detector import suggest
from reg_core.tokens import tokenize
from tests.support.browser import PHONE, assert_accessible
from tests.support.marking import centre, expect_saved, expect_text, keys_of, press, select
from tests.support.texts import invented_texts, marked_text

ANNOTATE = "/p/pilot-corpus/annotate/"
SAVES = "**/api/v1/assignments/*/"


@pytest.fixture
def start(open_page, project, add_annotator):
    def open_workbench(texts, suggestions="off", **options):
        import_texts(project, texts, unmarked=True)
        Project.objects.update(suggestions=suggestions)
        page = open_page(add_annotator("ann"), **options)
        page.goto(ANNOTATE)
        expect_saved(page)
        return page

    return open_workbench


def stored():
    return keys_of(Assignment.objects.latest("pk").mentions)


def hard_texts(folder):
    """Short real texts with a non-realised subject, with wrong suggestions, and with a mark that splits a word."""
    texts = sorted(load_texts(folder), key=lambda text: len(text.body))
    tests = [
        lambda text: any(mention.is_empty for mention in text.mentions),
        lambda text: len({m.key for m in suggest(text)} ^ {m.key for m in text.mentions}) > 3,
        lambda text: {m.end for m in text.mentions if not m.is_empty} - {token.end for token in tokenize(text.body)},
        lambda text: "m" in plan(text, (), has_mouse=True),
    ]
    return {text.title: text for test in tests for text in list(filter(test, texts))[:1]}


@pytest.mark.parametrize("has_mouse", [False, True], ids=["keyboard", "mouse"])
@pytest.mark.parametrize("suggestions", ["off", "rules"])
def test_the_benchmarks_plans_take_real_texts_to_their_gold(shared_data, start, has_mouse, suggestions):
    waiting = hard_texts(shared_data / "grec" / "test")
    gold = {text.id: [mention.key for mention in text.mentions] for text in waiting.values()}
    page = start(waiting.values(), suggestions)
    while waiting:
        text = waiting.pop(page.locator("#title").text_content())
        for action in plan(text, suggest(text) if suggestions == "rules" else (), has_mouse):
            press(page, action) if isinstance(action, str) else select(page, *action)
        expect(page.get_by_role("heading", level=1)).not_to_have_text(text.title)
    finished = Assignment.objects.exclude(finished_at=None)
    assert {row.document.text_id: keys_of(row.mentions) for row in finished} == gold
    assert all(row.active_seconds for row in finished)


def test_marking_awkward_text_with_nesting_undo_and_doubts(start):
    text = marked_text("👩‍👩‍👧 𝒳 Zoe\u0308  met <b>\r\nher twin Zoe\u0308's cat and  left. Zoe\u0308!")
    at = text.body.index
    page = start([text])
    weight = "performance.getEntries().reduce((bytes, entry) => bytes + (entry.decodedBodySize ?? 0), 0)"
    assert 20_000 < page.evaluate(weight) < 150_000
    place = centre(page, len(text.body) - 1)
    press(page, "ArrowRight", "ArrowRight", "s", "m")
    select(page, at("her"), at(" cat"))
    press(page, "p")
    page.mouse.click(*centre(page, at("her")))
    press(page, "p", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "o")
    expect(page.locator("#message")).to_contain_text("nest, but not cross")
    press(page, "ArrowLeft", "ArrowRight", "Alt+Shift+ArrowLeft", "Alt+Shift+ArrowLeft", "o", "u", "c")
    page.get_by_label("Comment on").last.fill("Is this <i>she</i>?")
    press(page, "Enter")
    expect(page.locator("#marks q")).to_have_text("Is this <i>she</i>?")
    select(page, at("left"), at("."))
    press(page, "n", "x", "x", "Control+z", "Control+z", "Control+Shift+z")
    expect_saved(page)
    words = [(text.body[start:end], role) for start, end, role in stored()]
    assert words == [
        ("Zoe\u0308", "subject"),
        ("her twin Zoe\u0308's", "possessive"),
        ("her", "possessive"),
        ("Zoe\u0308", "object"),
        ("", "subject"),
        ("Zoe\u0308", "subject"),
    ]
    assert stored()[4][0] == at("left")
    assert Assignment.objects.get().mentions[3]["unsure"]
    assert centre(page, len(text.body) - 1) == place
    press(page, "Home", "ArrowDown")
    expect(page.locator("#message")).to_contain_text("“her”, possessive")
    assert_accessible(page)
    press(page, "h")
    page.get_by_role("button", name="Restore revision").last.wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Restore revision").last.click()
    expect(page.locator("#mark-count")).to_have_text("1")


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
    stale.get_by_role("button", name="Add this page’s marks").click()
    expect(stale.locator("#mark-count")).to_have_text("3")
    expect_saved(stale)
    assert stored() == [*newer, (len(text.body) - 6, len(text.body) - 1, "object")]
    assert stale.evaluate("localStorage.length") == 0


def test_practice_suggestions_skipping_and_going_back_on_a_touch_screen(start, project):
    gold, *others = invented_texts(3)
    import_texts(project, [gold])
    Project.objects.update(practice_size=1)
    page = start([replace(text, title="Arle") for text in others], "rules", **PHONE)

    def tap(name):
        page.get_by_role("button", name=name, exact=True).tap()

    page.touchscreen.tap(*centre(page, gold.body.index("She")))
    tap("Object")
    tap("Check")
    expect(page.locator("#differences")).to_contain_text("“She” should be subject, not object.")
    expect(page.locator("#differences li")).to_have_count(5)
    assert_accessible(page)
    tap("Next text")
    expect_text(page, "Arle")
    first = Assignment.objects.latest("pk")
    assert_accessible(page)
    tap("Reject")
    tap("Accept")
    tap("Finish")
    expect(page.locator("#message")).to_contain_text("will be left out")
    tap("Finish")
    expect(page.locator("#mark-count")).to_have_text("0")
    first.refresh_from_db()
    assert [mark["origin"] for mark in first.mentions] == ["rules"]
    tap("Skip")
    page.get_by_role("textbox").fill("Not about a river")
    tap("Skip the text")
    expect_text(page, "No texts are left for you")
    page.get_by_role("link", name="Your texts").tap()
    expect(page.get_by_role("table")).to_contain_text("Not about a river")
    assert_accessible(page)
    page.get_by_role("row").filter(has=page.locator(".success")).get_by_role("link").tap()
    expect(page.locator("#state")).to_have_text("Finished")
    press(page, "j", "x")
    expect_saved(page)
    first.refresh_from_db()
    assert (first.mentions, first.finished_at is not None) == ([], True)
