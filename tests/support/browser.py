"""Chromium against a live server."""

import shutil

import pytest

from annotate.base.accounts.links import issue_link

PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_RULES = {  # a dark page differs in its colours alone
    "dark": ["color-contrast", "link-in-text-block"],
    "light": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
}
_VIOLATIONS = "async (runOnly) => (await axe.run({runOnly, resultTypes: ['violations']})).violations"


def launch_chromium(playwright):
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    return playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_page(chromium, live_server, transactional_db):
    """A page in a browser of its own, signed in as `user` if given. A script error or CSP refusal fails the test."""
    contexts, faults = [], []

    def new_page(user=None, **options):
        contexts.append(chromium.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        if user:
            page.goto(issue_link(user))
            page.wait_for_url(lambda url: "/link/" not in url)
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


def assert_accessible(page):
    """axe-core finds no WCAG 2.1 AA fault, light or dark, and the page does not scroll sideways."""
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate(Axe().axe_script)
    for scheme, rules in _RULES.items():
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate(_VIOLATIONS, rules)
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in violations] == [], f"{page.url}, {scheme}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
