"""A reader follows the tutorial in a browser. Each control that they use is the next one that it prints in bold."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.clicking import click, download

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")


class Reader:
    def __init__(self, page):
        self.page, self.steps = page, re.findall(r"\*\*(.+?)\*\*(?: to `(.+?)`)?", " ".join(TUTORIAL.split()))

    def label(self):
        return self.steps.pop(0)[0]

    def field(self):
        return self.page.get_by_label(re.compile(rf"^\s*{self.label()}(:|\s*$)"))

    def follow(self, through):
        """Press each button or link, and set each field, up to and including this one."""
        label = None
        while label != through:
            label, value = self.steps.pop(0)
            if value:
                self.page.get_by_label(label).fill(value)
            else:
                self.page.get_by_role("button", name=label, exact=True).or_(
                    self.page.get_by_role("link", name=label, exact=True)
                ).first.click()


def import_texts(reader, manual):
    reader.follow(through="Set a password")
    for box in reader.page.locator("[type=password]").all():
        box.fill("four short texts")
    reader.follow(through="Import texts")
    with manual.expect_download() as started:
        click(manual, "texts.csv")
    file = {"name": started.value.suggested_filename, "mimeType": "text/csv"}
    reader.field().set_input_files(file | {"buffer": started.value.path().read_bytes()})
    reader.follow(through="Annotate")


def annotate(reader):
    page, buttons = reader.page, (reader.label(), reader.label())
    for _ in range(4):
        for name in buttons:
            page.locator("main").get_by_role("button", name=re.compile(f"^{name}")).click()
    expect(page.get_by_text("No texts are left for you")).to_be_visible()


def build_the_study(reader):
    reader.follow(through="Accept them all as gold")
    expect(reader.page.get_by_text("Done", exact=True)).to_be_visible()
    reader.follow(through="New rating study")
    reader.field().uncheck()
    reader.field().check()
    reader.follow(through="Items per participant")
    expect(reader.page.locator("#plan")).to_contain_text(re.compile(r"Participants needed\s*2\b"))
    reader.follow(through="Open the study")
    return reader.field().input_value()


def take_part(page, link, agree, start, save):
    page.goto(link)
    click(page, agree)
    click(page, start)
    for number in range(1, 5):
        expect(page.get_by_text(f"{number} of 4")).to_be_visible()
        has_pronouns = re.search(r"\. (She|He|It) ", page.locator(".passage").inner_text())
        for point in page.locator(f"[type=radio][value='{6 if has_pronouns else 2}']").all():
            point.check()
        click(page, save)
    expect(page.get_by_text("All your answers are stored")).to_be_visible()


def test_the_tutorial_ends_with_a_table(open_page, researcher):
    page = open_page(researcher)
    with page.expect_popup() as opened:
        click(page, "Help")
    expect(opened.value.get_by_role("heading", level=1)).to_have_text("Tutorial")

    reader = Reader(page)
    import_texts(reader, opened.value)
    annotate(reader)
    link = build_the_study(reader)
    buttons = [reader.label() for _ in range(3)]
    for _ in range(2):
        take_part(open_page(), link, *buttons)
    reader.follow(through="Results")
    expect(page.get_by_text("holds for those people only").first).to_be_visible()
    table = download(page, page.locator("#table-means").get_by_role("link", name=reader.label()))

    assert re.search(r"original & .*6\.00", table) and re.search(r"onlyname & .*2\.00", table)
    assert reader.steps == []
