"""Studies in Chromium, at phone width."""

import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from annotate.corpus.importing import import_texts
from experiments.models import Study
from experiments.participants.simulation import play
from reg_core.formats import load_texts
from tests.support.browser import PHONE, assert_accessible
from tests.support.studies import PAIR, Visitor, listed, opened_study, trials
from tests.support.texts import invented_texts

with_and_without_scripts = pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])


@pytest.fixture
def platform():
    """The address of a stand-in for a recruitment platform, on an origin of its own."""

    class Credit(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"Credited {self.path}; came from {self.headers['Referer']}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Credit) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def press(page, name, then):
    page.get_by_role("button", name=name).click()
    expect(page.get_by_text(then).first).to_be_visible()


def check(page, scripts=True):
    if scripts:  # axe is a script too
        assert_accessible(page)


@with_and_without_scripts
def test_a_choice_study_from_consent_to_its_code(open_page, live_server, project, scripts):
    settings = {"allow_other": True, "comprehension_check": True, "questions": ["Age?"], "on_completed": "C0DE"}
    opened_study(project, 1, **settings)
    page, loaded = open_page(java_script_enabled=scripts, **PHONE), []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto("/s/pilot/")
    check(page, scripts)
    press(page, "I agree", then="Instructions")
    check(page, scripts)
    page.get_by_label("The words that make the text read best").check()
    press(page, "Start", then="Text 1 of 1")

    expect(page.get_by_label("Gap 2, in your own words")).to_be_hidden()
    page.get_by_label("Gap 2", exact=True).select_option("other")
    page.get_by_label("Gap 2, in your own words").fill("The artist")
    press(page, "Save and continue", then="4 gaps still need an answer")
    check(page, scripts)
    for gap, words in ((1, "Mira Voss0"), (3, "(nothing)"), (4, "her"), (5, "her")):
        page.get_by_label(f"Gap {gap}", exact=True).select_option(label=words)
    press(page, "Save and continue", then="This is the last step")
    check(page, scripts)
    press(page, "Finish", then="C0DE")
    check(page, scripts)

    assert listed(trials().get()) == ["Mira Voss0", "The artist", "", "her", "her"]
    assert all(url.startswith(live_server.url) for url in loaded)
    page.goto("/s/pilot/")
    expect(page.get_by_text("C0DE")).to_be_visible()


@with_and_without_scripts
def test_a_preference_study_by_keyboard_returns_to_its_platform(open_page, project, platform, scripts, monkeypatch):
    monkeypatch.setattr("experiments.participants.pages._SECONDS_BEFORE_RETURN", 0)
    back = platform + "/credit?survey_code={id}"
    opened_study(project, 2, highlight=True, recruitment="sona", on_completed=back, **PAIR)
    page = open_page(java_script_enabled=scripts, **PHONE)
    page.goto("/s/pilot/?survey_code=4711")
    for heading in ("Comparing two versions", "Instructions"):
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    for number in (1, 2):
        expect(page.get_by_text(f"Pair {number} of 2")).to_be_visible()
        if number == 1:
            check(page, scripts)
        else:
            page.go_back()
            expect(page.get_by_text("Pair 2 of 2")).to_be_visible()
        original_is_left = any(word in ("She", "It") for word in page.locator("#left mark").all_inner_texts())
        for key in ("Tab", "Space" if original_is_left else "ArrowUp", "Enter"):
            page.keyboard.press(key)
    expect(page.locator("body")).to_have_text("Credited /credit?survey_code=4711; came from None")
    assert list(map(listed, trials())) == [["original"]] * 2


def test_choices_survive_a_closed_tab(open_page, project):
    opened_study(project, 1, id_parameter="id")
    page = open_page(**PHONE)
    page.goto("/s/pilot/?id=a")
    press(page, "I agree", then="Instructions")
    press(page, "Start", then="Text 1 of 1")
    page.wait_for_load_state()
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_label("Gap 2").select_option(label="She")
    page.close()
    elsewhere = open_page(**PHONE)
    elsewhere.goto("/s/pilot/?id=a")
    expect(elsewhere.locator("#slot-2 option:checked")).to_have_text("She")


def test_the_heaviest_real_text_loads_in_under_100_kb_even_uncompressed(project, shared_data, settings):
    texts = load_texts([shared_data / "grec"])
    longest = max(texts, key=lambda text: len(text.mentions))
    import_texts(project, [longest, max(texts, key=lambda text: sum(len(each.options) for each in text.mentions))])
    visitor = Visitor(opened_study(project, allow_other=True, attention_checks=2)).start()
    files = ("css/site.css", "css/participants.css", "js/draft.js", "favicon.svg")
    assets = sum((settings.STATICFILES_DIRS[0] / name).stat().st_size for name in files)
    for _ in range(2):
        assert visitor.page.count("/static/") == len(files)
        assert len(visitor.response.content) + assets < 100_000
        visitor.answer()
    assert max(len(listed(trial)) for trial in trials()) == 62


def test_a_researcher_builds_previews_opens_and_reads_a_study(open_page, project, researcher):
    import_texts(project, invented_texts(2))
    page = open_page(researcher, **PHONE)

    def follow(name, then):
        page.get_by_role("main").get_by_role("link", name=name).first.click()
        expect(page.get_by_text(then).first).to_be_visible()
        assert_accessible(page)

    page.goto("/p/pilot-corpus/studies/")
    assert_accessible(page)
    follow("New choice study", then="It starts as a draft")
    page.get_by_label("Short name").fill("pilot")
    press(page, "Create the draft", then="Participants needed")
    assert_accessible(page)
    press(page, "Save the settings", then="Before you open it")
    assert_accessible(page)
    title = Study.objects.get().sampled.get().title
    follow("Items", then="inspect and edit")
    follow(title, then="One option a line")
    page.get_by_label("2. ").fill("that one")
    press(page, "Save the options", then="The options are saved")
    page.goto("/p/pilot-corpus/studies/pilot/preview/?page=2")
    expect(page.locator("#slot-2")).to_contain_text("That one")
    page.get_by_role("link", name="Leave the preview").click()
    press(page, "Open the study", then="0 of 3 places filled")

    who = play(Study.objects.get(), random.Random(1))
    follow("Results", then="Agreement between participants and the corpus")
    page.get_by_role("link", name="See the answers in the texts").click()
    follow(title, then="The original is in bold")
    follow("Participants", then=who.pseudonym)
    follow(who.pseudonym, then="You can undo this")
    page.get_by_label("Reason").fill("a test run")
    press(page, "Exclude", then="a researcher’s decision: a test run")
    press(page, "Undo the exclusion", then="Their answers count on 1 item")
    follow("Erase their data", then="It cannot be undone")
    page.get_by_label("to confirm").fill(who.pseudonym)
    press(page, "Erase their data", then="Nobody has come yet")
    follow("Overview", then="0 of 3 places filled")
    follow("Study settings", then="were frozen")

    pairs = opened_study(project, slug="pairs", **PAIR)
    for address in (f"studies/pairs/texts/{pairs.sampled.first().pk}/", "studies/pairs/delete/", "new-study/file/"):
        page.goto(f"/p/pilot-corpus/{address}")
        assert_accessible(page)
