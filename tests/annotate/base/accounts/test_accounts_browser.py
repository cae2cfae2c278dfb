import threading

from playwright.sync_api import expect

from annotate.base.accounts import views
from annotate.base.accounts.links import issue_link
from tests.support.browser import assert_accessible


def test_a_link_signs_in_and_a_password_can_then_be_set(open_page, researcher):
    page = open_page(researcher)
    page.goto("/account/")
    assert_accessible(page)
    page.get_by_label("New password", exact=True).fill("ferns and mosses")
    page.get_by_label("New password confirmation").fill("ferns and mosses")
    page.get_by_role("button", name="Set the password").click()
    page.get_by_role("button", name="Sign out").click()
    assert_accessible(page)
    page.get_by_label("Username").fill("researcher")
    page.get_by_label("Password").fill("ferns and mosses")
    page.get_by_role("button", name="Sign in").click()
    page.goto("/account/")
    expect(page.get_by_role("heading", level=1)).to_have_text("researcher")


def test_a_double_click_on_join_lets_the_annotator_in(open_page, project, monkeypatch):
    second_came, redeem = threading.Event(), views.redeem
    clicks = []

    def redeem_and_wait(*arguments):
        """The first answer is still on its way when the second click lands."""
        clicks.append(user := redeem(*arguments))
        if len(clicks) > 1:
            second_came.set()
        second_came.wait(10)
        return user

    monkeypatch.setattr(views, "redeem", redeem_and_wait)
    page = open_page()
    page.goto(issue_link(project=project, role="annotator"))
    page.get_by_label("Choose a name").fill("ann")
    page.get_by_role("button", name="Join").evaluate("join => { join.click(); setTimeout(() => join.click(), 300) }")
    expect(page).to_have_url(f"/p/{project.slug}/annotate/")
    assert [user.username for user in clicks] == ["ann", "ann"]
