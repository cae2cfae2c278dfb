"""What a researcher and a participant do in the browser, for the tests that follow a how-to."""

import csv

import pytest
from playwright.sync_api import expect


def click(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def open_step(page, name):
    """One of the builder's."""
    page.wait_for_url("**/settings/*")
    page.wait_for_load_state()
    if page.locator(f"#{name.lower()}").get_attribute("open") is None:
        page.get_by_role("heading", name=name, exact=True).click()


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path().read_text("utf-8-sig")


def downloaded(page, table):
    """A table's rows, from its CSV."""
    part = page.locator(f"#table-{table}")
    part.evaluate("part => part.open = true")
    return list(csv.DictReader(download(page, part.get_by_role("link", name="CSV")).splitlines()))


def numbers(row, *columns):
    return pytest.approx([float(row[column]) for column in columns])


def create_project(page, name):
    page.get_by_label("Project name").fill(name)
    click(page, "Create the project")


def import_file(page, name, content):
    click(page, "Import texts")
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("Files", exact=True).set_input_files(file)
    click(page, "Import the files")


def take_part(page, link, answer, pages=2):
    page.goto(link)
    click(page, "I agree to take part")
    click(page, "Start")
    for number in range(1, pages + 1):
        expect(page.get_by_text(f"{number} of {pages}")).to_be_visible()
        answer(page)
        click(page, "Save and continue")
    expect(page.get_by_text("All your answers are stored")).to_be_visible()
