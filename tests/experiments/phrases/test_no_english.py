"""Studies in Czech, Chinese and Arabic, from consent to the end."""

import html
import random
import re

import polib
import pytest
from playwright.sync_api import expect

from experiments.kinds import KINDS, task_of
from experiments.phrases import translated
from experiments.phrases.catalogues import catalogue_path
from experiments.studies.services import close_study, pause_study
from tests.support.browser import PHONE, assert_accessible
from tests.support.languages import import_texts_in
from tests.support.studies import Visitor, opened_study, trials

CHECKED = {"per_item": 1, "comprehension_check": True, "attention_checks": 1}


def words(text):
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def english_on(page, language):
    """In its text, labels and title. For Czech, these are the words that only the English catalogue has."""
    page = re.sub(r'<strong dir="auto">[\w-]+</strong>\W*</p>', "", page)  # the random pseudonym
    labels = re.findall(r'(?:aria-label|title|placeholder)="([^"]*)"', page)
    shown = words(html.unescape(" ".join([re.sub("<[^>]*>", " ", page), *labels])))
    if language != "cs":
        return {word for word in shown if word.isascii()} - {"ip"}
    catalogue = polib.pofile(str(catalogue_path(language)))
    english, czech = (words(" ".join(side)) for side in zip(*((e.msgid, e.msgstr) for e in catalogue), strict=True))
    return shown & english - czech - {"on"}  # a Czech pronoun too


@pytest.mark.parametrize(
    ("language", "direction", "answers"),
    [
        ("cs", "ltr", ["Eva Holá", "", "Petr Novák", "ji", "Její"]),
        ("zh", "ltr", ["林小雨", "", "王大山", "她", "她的"]),
        ("ar", "rtl", ["ليلى حداد", "", "ها", "سمير نصار", "هي"]),
    ],
    ids=["cs", "zh", "ar"],
)
def test_a_choice_study_with_a_dropped_subject_on_a_phone(open_page, project, language, direction, answers):
    import_texts_in(project, language)
    study = opened_study(project, texts=[f"{language}1"], allow_other=True, **CHECKED)
    page = open_page(**PHONE)

    def said(english):
        return translated(english, language)

    def press(button, then):
        page.get_by_role("button", name=said(button)).click()
        expect(page.locator(then)).to_be_visible()
        assert english_on(page.content(), language) == set()

    page.goto("/s/pilot/")
    assert page.evaluate("[document.documentElement.lang, document.dir]") == [language, direction]
    assert english_on(page.content(), language) == set()
    press("I agree to take part", then="fieldset")
    page.get_by_label(study.comprehension_question.split(" | ")[1]).check()
    press("Start", then="#slot-1")
    press("Save and continue", then="[role=alert]")
    assert_accessible(page)
    for number, answer in enumerate(answers, 1):
        gap = page.get_by_label(said("Gap {number}").format(number=number), exact=True)
        gap.select_option(label=answer or said("(nothing)"))
    instructed = re.search("[„“«](.+?)[“”»]", page.locator("p.gaps").inner_text())[1]
    page.locator("#check").select_option(label=instructed)
    press("Save and continue", then="[data-outcome=completed]")
    assert trials().values_list("answer", "passed").get() == ({"expressions": answers}, True)


@pytest.mark.django_db
@pytest.mark.parametrize("kind", KINDS)
def test_no_page_of_any_kind_has_english(project, kind):
    import_texts_in(project, "ar")
    systems = {"systems": ["original", "onlyname"]} if "systems" in KINDS[kind].kind.settings() else {}
    study = opened_study(project, kind=kind, per_participant=1, questions=["العمر؟"], **systems, **CHECKED)
    visitor = Visitor(study)
    pages = [visitor.page, Visitor(study).send({"consent": "no"}).page, visitor.press().page, visitor.press().page]
    _, right, wrong, _ = study.comprehension_question.split(" | ")
    pages += [visitor.press(comprehension=answer).page for answer in (wrong, right)]
    pages.append(visitor.press().page)
    assert visitor.step == "trial" and 'role="alert"' in visitor.page
    task = task_of(study, trials().get(), {})
    pages += [visitor.press(**task.simulated(random.Random(1))).page, visitor.press().page]
    assert visitor.outcome == "completed"
    for move in (pause_study, close_study):
        move(study)
        pages.append(Visitor(study).page)
    assert all('<html lang="ar" dir="rtl">' in page for page in pages)
    assert [english_on(page, "ar") for page in pages] == [set()] * len(pages)
