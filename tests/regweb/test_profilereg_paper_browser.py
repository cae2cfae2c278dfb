"""docs/profilereg-paper.md in a browser, on a small corpus, to each table and figure of that paper."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.clicking import (
    click,
    create_project,
    download,
    downloaded,
    import_file,
    numbers,
    open_step,
    take_part,
)
from tests.support.webnlg import write_corpus

SYSTEMS = "/p/webnlg/systems/"


def train(page, system, split=None):
    page.goto(f"{SYSTEMS}train/")
    page.locator(f"[name=system][value={system}]").check()
    if split:
        page.get_by_label("Split", exact=True).select_option(label=f"{split}, seed 1")
    if system == "profilereg":
        page.get_by_role("radio", name="Tiny").check()
        page.get_by_label("Let it write its own words").check()
        page.get_by_text("Another corpus, word vectors and settings").click()
        page.get_by_label("Other references in the context").select_option("gold")
        page.get_by_label("Epochs").fill("2")
    click(page, "Train")
    click(page, "See the scores")


def draw(page, split):
    page.goto(SYSTEMS)
    click(page, "Split the gold")
    page.get_by_role("radio", name=split).check()
    click(page, "Draw the split")
    expect(page.get_by_text("references for train")).to_be_visible()


def test_from_webnlgs_files_to_every_table_and_figure(open_page, researcher, tmp_path):
    folder = write_corpus(tmp_path / "webnlg")
    page = open_page(researcher)
    page.set_default_timeout(120_000)  # a job runs inside its request here, and the first neural one imports torch
    create_project(page, "WebNLG")
    import_file(page, "webnlg.zip", Path(shutil.make_archive(tmp_path / "webnlg", "zip", folder)).read_bytes())
    expect(page.get_by_text("Imported 33 texts with 132 gold references")).to_be_visible()

    # Table 2 on Original, with an output that follows the corpus's rows and says "It" for each "She".
    published = (folder / "test" / "refex.txt").read_bytes().replace(b"She", b"It")
    page.goto(f"{SYSTEMS}upload-output/")
    page.get_by_label("Name", exact=True).fill("published")
    page.get_by_label("Output", exact=True).set_input_files({"name": "o.txt", "mimeType": "", "buffer": published})
    click(page, "Upload")
    train(page, "onlyname")
    page.goto(SYSTEMS)
    click(page, "Score")
    theirs, names = downloaded(page, "scores")
    measures = ("Accuracy", "Edit distance", "Name accuracy", "Pronoun accuracy", "Pronoun F1")
    assert numbers(theirs, *measures) == [0.75, 0.75, 1, 0, 1]
    assert numbers(names, "Accuracy", "Name accuracy", "Pronoun F1") == [0.75, 1, 0]

    # Table 1
    page.goto(f"{SYSTEMS}upload-output/")
    slots = download(page, page.get_by_role("link", name="JSONL without options: The test split"))
    second = json.loads(slots.splitlines()[1])
    assert second["before"].endswith(" was born in ") and second["profile"].endswith(" is a town .")

    # Table 2 on Entity-separated, and Table 4
    draw(page, "Entity-separated")
    train(page, "ferreira", "Entity-separated")
    assert downloaded(page, "scores")[0]["System"] == "ferreira-entity (upper bound)"
    draw(page, "Seen and unseen")
    train(page, "onlyname", "Seen and unseen")
    totals = [row for row in downloaded(page, "seen-unseen") if row["Form"] == "total"]
    assert [row["Entities"] for row in totals] == ["seen", "unseen"]
    assert totals[0]["References"] == str(132 // 20)

    # Table 2 on Random, and Figure 3
    draw(page, "Random")
    for system in ("onlyname", "profilereg"):
        train(page, system, "Random")
    page.goto(SYSTEMS)
    assert_accessible(page)
    click(page, "Scores on Random, seed 1")
    assert [row["System"] for row in downloaded(page, "scores")] == ["onlyname-random", "profilereg-random (free)"]
    switch = downloaded(page, "switch")
    assert sum(int(row["References"]) for row in switch) == 132 - 132 * 9 // 10
    assert all(abs(float(row["COPY"]) + float(row["PRO"]) + float(row["GEN"]) - 1) < 0.01 for row in switch)
    page.locator("#figure-switch-1").evaluate("part => part.open = true")
    assert "<svg" in download(page, page.locator("#figure-switch-1").get_by_role("link", name="SVG"))

    # Tables 3 and 5
    click(page, "Side by side")
    assert_accessible(page)
    passages = download(page, page.get_by_role("link", name="Markdown"))
    for part in ("The corpus", "onlyname-random", "profilereg-random (free)", "Profile of", "COPY"):
        assert part in passages

    # Figure 2
    click(page, "Make a preference study")
    click(page, "Study settings")
    page.get_by_label("Texts to sample").fill("3")
    page.get_by_label("Pairs", exact=True).select_option("profilereg-random (free)")
    page.get_by_label("Ask about identical pairs too").check()
    open_step(page, "People")
    page.get_by_label("Participants", exact=True).fill("3")
    page.get_by_label("Items per participant").fill("2")
    click(page, "Save the settings")
    click(page, "Open the study")
    link = page.get_by_label("Link for participants").input_value()
    for _ in range(3):
        take_part(open_page(), link, lambda page: page.get_by_label("equally").check())
    click(page, "Results")
    pairs = downloaded(page, "pairs")
    assert [row["Ties"] for row in pairs if "profilereg-random (free)" in (row["System"], row["Against"])] == ["3", "3"]
    expect(page.locator("#figure-preferences .chart")).to_be_attached()
