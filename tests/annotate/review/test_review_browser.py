from dataclasses import replace

from playwright.sync_api import expect

from annotate.corpus.correcting import correct_text, revision_of
from annotate.corpus.importing import import_texts
from annotate.workbench.assigning import next_assignment
from annotate.workbench.services import Save, save_marks
from tests.support.browser import assert_accessible
from tests.support.marking import expect_text, keys_of, press, select
from tests.support.texts import marked_text

VERSIONS = {
    "ann": "[s Mira Voss] drew ferns and [s] taught. [s She] loved [p her] books. All knew the [o botanist].",
    "bob": "[s Mira Voss] drew ferns and taught. [s She] loved [o her] books. All knew the botanist.",
    "cyd": "[s Mira Voss] drew ferns and [s] taught. [s She] loved [p her] books. All knew the botanist.",
}
GOLD = "[s Mira Voss] drew ferns and [s] taught. [s She] loved [p her] books. All knew [o the botanist]."


def test_a_reviewer_settles_each_disagreement_and_corrects_a_type_and_its_options(open_page, project, researcher):
    versions = [marked_text(source, annotator=name) for name, source in VERSIONS.items()]
    doubt = replace(versions[0].mentions[-1], unsure=True, comment="With the article?")
    import_texts(project, [replace(versions[0], mentions=(*versions[0].mentions[:-1], doubt)), *versions[1:]])
    gold = marked_text(GOLD)
    page = open_page(researcher)
    for path in ("progress", "guidelines", "review"):
        page.goto(f"/p/pilot-corpus/{path}/")
        assert_accessible(page)
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#dispute-title")).to_have_text("Disagreement 1 of 3")
    expect(page.get_by_role("complementary")).to_contain_text("With the article?")
    expect(page.locator("#readings button").first).to_contain_text("ann, cyd")
    press(page, "q")
    page.get_by_role("link", name="Mira Voss").click()
    page.get_by_text("Each annotator’s whole version").click()
    assert_accessible(page)
    press(page, "1", "2", "z", "1", "Enter")
    expect(page.locator("#message")).to_have_text("Settle 1 more disagreement first.")
    page.reload()
    expect(page.locator("#dispute-title")).to_have_text("Disagreement 3 of 3")
    select(page, gold.mentions[-1].start, gold.mentions[-1].end)
    press(page, "o", "t")
    expect(page.get_by_label("Referential type")).to_have_value("common")
    assert_accessible(page)
    page.get_by_label("Referential type").select_option("name")
    page.get_by_role("button", name="Remove herself").click()
    page.get_by_role("button", name="Add an option").click()
    page.keyboard.type("the Fern Lady")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("has the type name")
    press(page, "Enter")
    expect_text(page, "Review")
    assert_accessible(page)

    document = project.documents.get()
    assert keys_of(document.gold) == [mention.key for mention in gold.mentions]
    options = {option["text"] for option in document.gold[-1]["options"]}
    assert (document.gold[-1]["type"], {"her", "the Fern Lady"} <= options, "herself" in options) == (
        "name",
        True,
        False,
    )
    assert {"text": "the Fern Lady", "type": "name"} in document.gold[-1]["options"]
    assert {"text": "her", "type": "pronoun"} in document.gold[-1]["options"]
    assert not any("options" in mark for mark in document.gold[:-1])
    own = [keys_of(row.mentions) for row in project.assignments.order_by("pk")]
    assert own == [[mention.key for mention in version.mentions] for version in versions]


def test_a_reviewers_changes_outlast_an_amendment_and_gold_can_be_discarded_and_taken_back(
    open_page, project, researcher, add_annotator
):
    import_texts(project, [marked_text(GOLD)], unmarked=True)
    assignment = next_assignment(project, add_annotator("ann"))
    save_marks(assignment, Save(0, [], done=True))
    document, page = project.documents.get(), open_page(researcher)
    url = f"/p/pilot-corpus/review/{document.pk}/"
    page.goto(url)
    expect(page.locator("#saved")).to_have_text("Not yet gold")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Save gold with no marks?")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()

    save_marks(assignment, Save(1, [{"start": 15, "end": 20, "role": "object"}]))
    press(page, "s", "Enter")
    expect(page.locator("#news")).to_have_text(
        "Nothing was saved. An annotator’s marks changed after you opened this text. "
        "Marked “ferns” as object. Your own changes are kept."
    )
    assert not project.documents.get().has_gold
    press(page, "Enter")
    expect_text(page, "Review")
    assert keys_of(project.documents.get().gold) == [(0, 4, "subject", ""), (15, 20, "object", "")]

    page.goto(url)
    expect(page.locator("#saved")).to_have_text("Gold")
    press(page, "x")
    page.get_by_role("button", name="Discard the changes").click()
    page.reload()
    expect(page.locator("#saved")).to_have_text("Gold")
    page.get_by_role("button", name="Take the gold back").click()
    page.get_by_role("button", name="Take it back").click()
    expect(page.locator("#saved")).to_have_text("Changes not yet saved as gold")
    expect(page.locator("#mark-count")).to_have_text("2")
    assert not project.documents.get().has_gold

    correct_text(document, revision_of(document), {"body": f"Dr {document.body}"})
    page.reload()
    expect(page.locator("#marks .words")).to_have_text(["Mira", "ferns"])


def test_a_reviewers_draft_follows_a_correction_and_settled_disagreements_stay_settled(open_page, project, researcher):
    import_texts(project, [marked_text(marked, annotator=name) for name, marked in VERSIONS.items()])
    document, page = project.documents.get(), open_page(researcher)
    page.goto(f"/p/pilot-corpus/review/{document.pk}/")
    expect(page.locator("#dispute-title")).to_have_text("Disagreement 1 of 3")
    press(page, "1", "2", "Home", "ArrowRight", "ArrowRight", "ArrowRight", "o")
    body = "She loved her books. Mira Voss drew green ferns and taught. All knew the botanist."
    correct_text(document, revision_of(document), {"body": body})
    page.reload()
    expect(page.locator("#news")).to_contain_text("Your marks have moved with it.")
    expect(page.locator("#dispute-title")).to_have_text("Disagreement 3 of 3")
    press(page, "1", "Enter")
    expect_text(page, "Review")
    gold = "[s She] loved [o her] books. [s Mira Voss] drew green [o ferns] and [s] taught. All knew the botanist."
    assert project.documents.get().as_text() == marked_text(gold)
