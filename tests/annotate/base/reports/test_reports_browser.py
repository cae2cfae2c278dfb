import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible


def test_from_a_file_of_ratings_to_its_answer_without_scrolling(open_page, project, researcher, tmp_path):
    pd.DataFrame(
        {"participant": who, "text": text, "system": f"system {(who + text) % 10}", "fluency": 1 + who * text % 7}
        for who in range(10)
        for text in range(10)
    ).to_csv(tmp_path / "pilot.csv", index=False)
    page = open_page(researcher, viewport={"width": 1366, "height": 768})
    page.goto("/analyse/")
    page.get_by_role("link", name="Ratings").click()
    page.get_by_label("File").set_input_files(tmp_path / "pilot.csv")
    page.get_by_label("Columns of ratings").fill("fluency")
    page.get_by_role("button", name="Analyse the file").click()
    page.get_by_role("link", name="See the results").click()

    expect(page.get_by_text("This rests on 100 ratings")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("img", name="Ratings of fluency")).to_be_in_viewport(ratio=1)
    differences = page.locator("#table-pairs")
    expect(differences.get_by_role("table")).to_be_hidden()
    page.set_viewport_size(PHONE["viewport"])
    differences.get_by_text("Differences between systems").click()
    expect(differences.get_by_role("table")).to_be_visible()
    assert_accessible(page)
