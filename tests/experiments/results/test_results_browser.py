from django.urls import reverse
from playwright.sync_api import expect

from experiments.sample.project import create_sample

# A screen of 1366 by 768, less the browser's own bars.
LAPTOP = {"width": 1366, "height": 660}


def test_each_page_of_results_shows_its_answer_and_chart_without_scrolling(open_page, researcher):
    project, page = create_sample(researcher), open_page(researcher, viewport=LAPTOP)
    studies = [f"{study.get_absolute_url()}results/" for study in project.studies.all()]
    assert len(studies) == 7
    for address in ["/p/sample/agreement/", reverse("scores", args=["sample"]), *studies]:
        page.goto(address)
        answer = page.get_by_role("region", name="The answer")
        expect(answer.locator(".finding")).to_be_in_viewport(ratio=1)
        expect(answer.locator(".chart")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("table")).to_have_count(1)  # the others are folded away
