import threading

from django.db import connection
from playwright.sync_api import expect

from annotate.base import jobs
from annotate.base.jobs.running import run_job
from annotate.models import Job
from experiments.systems.models.running import run
from tests.support.browser import PHONE, assert_accessible

PAGE = "/p/pilot-corpus/systems/"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def train_tiny_profilereg(page):
    page.get_by_role("radio", name="profilereg ProfileREG, which").check()
    page.get_by_role("radio", name="Tiny").check()
    press(page, "Train")


def test_from_training_through_a_studys_answers_to_an_open_preference_study(
    open_page, corpus, researcher, add_choice_study
):
    add_choice_study()
    page = open_page(researcher)
    page.goto(PAGE)
    follow(page, "Choose another system")
    train_tiny_profilereg(page)
    follow(page, "See the scores")
    follow(page, "choices")

    table = page.locator("#table-against-participants")
    table.evaluate("part => part.open = true")
    expect(table.get_by_role("row", name="profilereg")).to_contain_text("%")
    expect(table.get_by_role("row", name="The corpus")).to_contain_text("66.7%")
    expect(table.get_by_role("row", name="Participants, with each other")).to_contain_text("33.3%")
    expect(table).not_to_contain_text("was trained on")
    expect(page.locator("#figure-switch-1 .chart")).to_be_attached()
    assert_accessible(page)

    follow(page, "Side by side")
    expect(page.locator("#slot-1")).to_contain_text("Simulated participants (3)")
    expect(page.locator("#slot-1 tfoot")).to_contain_text("Distance from the participants")
    expect(page.locator(".versions [class^=switch-]").first).to_be_visible()
    assert_accessible(page)

    press(page, "Make a preference study")
    press(page, "Open the study")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    study = corpus.studies.get(kind="preference")
    assert (study.state, study.kind_settings["systems"], study.sampled.count()) == (
        "open",
        ["original", "profilereg"],
        3,
    )


def test_the_curve_grows_by_itself_and_stop_ends_the_training(open_page, corpus, researcher, settings, monkeypatch):
    """A thread is the worker, and waits after each epoch until the test has looked."""
    settings.RUN_JOBS_AT_ONCE = False
    report, looked = jobs.Attempt.progress, threading.Semaphore(0)

    def report_and_wait(attempt, done, total, metrics=None, status=""):
        report(attempt, done, total, metrics, status)
        if metrics:
            looked.acquire(timeout=60)

    def work():
        run_job(Job.objects.get().pk)
        connection.close()

    monkeypatch.setattr(jobs.Attempt, "progress", report_and_wait)
    page = open_page(researcher)
    page.goto(f"{PAGE}train/")
    train_tiny_profilereg(page)
    expect(page.locator("#job")).to_contain_text("Waiting")
    worker = threading.Thread(target=work)
    worker.start()
    try:
        points = page.locator(".curve").first.locator("circle")
        expect(points).to_have_count(1, timeout=60_000)
        looked.release()
        expect(points).to_have_count(2)
        expect(page.locator("#job")).to_contain_text("Epoch 2.")
        press(page, "Stop")
        expect(page.locator("#job")).to_contain_text("Stopping")
    finally:
        looked.release(3)
        worker.join()
    expect(page.locator("#job")).to_contain_text("It was stopped.")
    assert not corpus.trained_models.get().is_ready


def test_a_model_is_tried_on_a_phone_and_every_page_is_accessible(open_page, corpus, researcher, ranker):
    corpus.documents.filter(split="train").update(split="")
    compared, model = f"?run={run(ranker).pk}&texts=gold", f"models/{ranker.pk}/"
    page = open_page(researcher, **PHONE)
    forms = ["train/", "split/", "upload-output/", "upload-model/", "profiles/", model, f"{model}delete/"]
    for address in ["", f"outputs/{compared}", *forms]:
        page.goto(PAGE + address)
        assert_accessible(page)

    page.goto(f"{PAGE}{model}try/")
    page.get_by_label("she", exact=True).check()
    press(page, "Choose the reference")
    expect(page.locator("#answer .passage")).to_have_text("Mira Voss was born in Leiden. In 1902 she moved to Java.")
    assert_accessible(page)

    follow(page, "Rewrite a text")
    page.get_by_label("Text", exact=True).fill("Mira Voss was a poet. Mira Voss taught. She left.")
    page.get_by_label("she", exact=True).check()
    press(page, "Rewrite")
    expect(page.locator("#answer .passage")).to_have_text("Mira Voss was a poet. She taught. She left.")
    assert_accessible(page)
