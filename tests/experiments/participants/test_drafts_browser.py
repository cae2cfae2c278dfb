"""Nothing that a participant fills in is lost, on any kind of page, on a phone."""

import pytest
from playwright.sync_api import expect

from experiments.design.table import TableFile, likely_factors, read_table
from experiments.kinds import KINDS
from experiments.models import Page, Participant
from tests.support.browser import PHONE, assert_accessible
from tests.support.processes import wait_until
from tests.support.studies import experiment, opened_study

VALUES = "[...new FormData(document.forms[0])].filter(([name]) => name !== 'pasted')"


def fill_in(page):
    for menu in page.locator("form select").all():
        menu.select_option(index=1)
    for box in page.locator("form :is(textarea, input:not([type]), input[type=text]):visible").all():
        box.fill("she was kind")
    for group in page.locator("form fieldset").all():
        group.locator("label").first.click()


def start(page):
    page.goto("/s/pilot/")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    page.wait_for_selector("input[name=trial][value='1']", state="attached")
    page.wait_for_load_state()
    return page


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_runs_from_a_table_and_every_page_survives_a_quick_reload(open_page, project, kind):
    table = TableFile(KINDS[kind].kind.example_table.encode())
    experiment(project, kind=kind, passages=table, factors=likely_factors(read_table(table)), questions=["Age?"])
    page = start(open_page(**PHONE))
    assert_accessible(page)
    while not page.locator("#ended").count():
        empty = page.evaluate(VALUES)
        fill_in(page)
        filled = page.evaluate(VALUES)
        page.reload()
        assert page.evaluate(VALUES) == filled != empty
        with page.expect_navigation():
            page.locator("form .primary").click()
    expect(page.locator("#ended")).to_have_attribute("data-outcome", "completed")


@pytest.mark.parametrize("is_safari, redirects", [(False, 0), (True, 3)])
def test_reload_and_back_never_send_a_form_again(open_page, project, is_safari, redirects):
    opened_study(project)
    page, statuses, methods = open_page(), [], []
    if is_safari:
        page.add_init_script("window.GestureEvent = class {}")
    page.on("response", lambda response: statuses.append(response.status))
    fill_in(start(page))
    with page.expect_navigation():
        page.locator("form .primary").click()
    assert statuses.count(302) == redirects and page.url.endswith(Participant.objects.get().get_absolute_url())
    page.on("request", lambda request: request.is_navigation_request() and methods.append(request.method))
    for move in (page.reload, page.go_back, page.go_back, page.go_forward):
        move()
        expect(page.locator("input[name=trial]")).to_have_value("2")
    assert set(methods) == {"GET"}


def test_a_draft_that_failed_offline_is_sent_again_and_reaches_another_device(open_page, project):
    opened_study(project)
    page = start(open_page())
    page.context.set_offline(True)
    fill_in(page)
    page.context.set_offline(False)
    wait_until(lambda: len(Page.objects.get(number=1).draft) == 5)
    other = open_page()
    other.goto(page.url)
    assert other.evaluate(VALUES) == page.evaluate(VALUES)


def test_leaving_a_first_page_untouched_frees_its_places_and_a_reload_does_not(open_page, project):
    study = opened_study(project)
    page = start(open_page())
    page.reload()
    wait_until(lambda: Page.objects.get(number=1).tabs == 1)
    assert study.pool.places.filter(state="held").count() == 3
    page.goto("about:blank")
    wait_until(lambda: not study.pool.places.filter(state="held").exists())
