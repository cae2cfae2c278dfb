import random

from playwright.sync_api import expect

from experiments.participants.simulation import fill
from experiments.studies.services import create_study, open_study
from tests.support.browser import PHONE, assert_accessible
from tests.support.ratings import study as published

LAPTOP = {"viewport": {"width": 1366, "height": 660}}
SYSTEMS = ["original", "profilereg", "names only"]


def filled(project, kind, **settings):
    """The first two systems wrote the same for every fourth text."""
    rows = [
        {"item": str(n), "system": name, "text": f"Text {n} by {name if n % 4 or name == SYSTEMS[2] else 'both'}."}
        for n in range(8)
        for name in SYSTEMS
    ]
    open_study(
        study := create_study({"slug": kind, "kind": kind, "passages": rows, "per_item": 2, **settings}, project)
    )
    fill(study, random.Random(1))
    return study.get_absolute_url()


def test_a_study_is_compared_with_a_file_and_with_a_paper(open_page, researcher, project, tmp_path):
    address = filled(project, "rating", scales=["Fluency", "Clarity"], per_participant=8)
    published().to_csv(tmp_path / "theirs.csv", index=False)
    page = open_page(researcher, **PHONE)
    page.goto(f"{address}compare/")
    page.get_by_role("link", name="Upload its answers").click()
    page.get_by_label("What to call that study").fill("The original")
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "theirs.csv")
    page.get_by_label("Columns of ratings").fill("fluency")
    page.get_by_label("Points of the scale").fill("1..7")
    page.get_by_role("button", name="Analyse the file").click()
    page.get_by_role("link", name="Match it to your study").click()
    for theirs, ours in zip("cba", SYSTEMS, strict=True):
        page.get_by_label(theirs, exact=True).select_option(ours)
    assert_accessible(page)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".finding")).to_contain_text("ranks the systems")

    page.get_by_role("link", name="Type its paper’s scores").click()
    for label, value in {"What to call": "The paper", "highest": "5", "Fluency, original": "4.5"}.items():
        page.get_by_label(label).fill(value)
    assert_accessible(page)
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("list", name="Cautions")).to_contain_text("from 1 to 5 in The paper")
    assert_accessible(page)


def test_the_whole_table_of_preferences_fits_a_laptop(open_page, researcher, project):
    page = open_page(researcher, **LAPTOP)
    page.goto(f"{filled(project, 'preference', per_participant=6)}results/")
    table = page.get_by_role("group", name="Wins, ties and losses")
    expect(table.get_by_role("columnheader", name="Of them identical")).to_be_visible()
    assert table.evaluate("box => box.scrollWidth <= box.clientWidth")
