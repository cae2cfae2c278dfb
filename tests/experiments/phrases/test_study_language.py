"""A study's language and its own phrases, from the file, the API and the browser to the participant's page."""

import pytest
from django.test import Client

from experiments.phrases import translated
from experiments.studies.cautions import cautions
from experiments.studies.description import design_sentences
from experiments.studies.services import change_study, copy_study, create_study, open_study
from experiments.studies.settings import as_toml, read_toml
from reg_core.errors import InputError
from tests.support.languages import import_texts_in
from tests.support.studies import Visitor, as_sent, draft_study, opened_study

pytestmark = pytest.mark.django_db

AGREE, PROGRESS = "I agree to take part", "Text {number} of {total}"


@pytest.fixture
def client(researcher, client_for):
    return client_for(researcher)


def test_by_default_it_is_that_of_the_studys_texts(project):
    assert draft_study(project, slug="english").language == "en"
    import_texts_in(project, "cs")
    czech = draft_study(project, texts=["cs1", "cs2"])
    assert (czech.language, czech.title) == ("cs", translated("Choosing words in a text", "cs"))
    assert "The pages were in Czech." in design_sentences(czech)
    mixed = draft_study(project, slug="mixed")
    assert mixed.language == "en" and cautions(mixed)[0].startswith(
        "Its language is English, but it has texts in Czech."
    )


@pytest.mark.parametrize(("given", "stored"), [("DE", "de"), ("German", "de"), ("de_at", "de-AT")])
def test_it_is_read_as_people_write_it(project, given, stored):
    page = Visitor(opened_study(project, language=given)).page
    assert f'<html lang="{stored}" dir="ltr">' in page and translated(AGREE, "de") in page


def test_only_unedited_texts_follow_a_new_language_and_opening_freezes_it(project, client):
    study = draft_study(project, language="de", instructions="Lesen Sie genau.")
    address = f"{study.get_absolute_url()}settings/"
    page = client.get(address)
    assert '<html lang="en">' in page.text and '<option value="de" selected>German' in page.text
    response = client.patch(f"/api/v1/projects/{project.slug}/studies/pilot/", {"language": "fr"}, "application/json")
    french = draft_study(project, slug="french", language="fr")
    assert {key: response.json()[key] for key in ("consent", "criterion", "instructions")} == {
        "consent": french.consent,
        "criterion": french.criterion,
        "instructions": "Lesen Sie genau.",
    }
    assert french.consent != study.consent
    open_study(french)
    with pytest.raises(InputError, match="language: it was frozen"):
        change_study(french, {"language": "de"})


def test_the_builder_translates_the_texts_that_it_offered(project, client):
    address = f"{draft_study(project, slug='dutch').get_absolute_url()}settings/"
    form = as_sent(client.get(address).context["form"]) | {"language": "nl"}
    client.post(address, form | {"consent": form["consent"].replace("\n", "\r\n")})
    assert project.studies.get(slug="dutch").consent == draft_study(project, language="nl").consent


def test_own_words_are_shown_as_text_and_in_no_other_study(project):
    words = {
        AGREE: '<b>100% "sure"</b> %(x)s {',
        PROGRESS: "{total}<i>{number}",
        "Choose an answer.": "5% more",
        "(nothing)": "<none>",
        "Gap {number}": '"><u>{number}',
    }
    study = opened_study(project, 2, language="de", phrases=words, comprehension_check=True)
    visitor = Visitor(study)
    assert "&lt;b&gt;100% &quot;sure&quot;&lt;/b&gt; %(x)s {" in visitor.page
    assert "5% more" in visitor.press().press().page and "5% more" in visitor.press(comprehension="?").page
    page = visitor.press(comprehension=study.comprehension_question.split(" | ")[1]).press().page
    assert "2&lt;i&gt;1" in page and "&lt;none&gt;" in page and "&quot;&gt;&lt;u&gt;1" in page and "<u>" not in page
    assert AGREE in Visitor(opened_study(project, slug="other")).page


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "Deutsch!"}, "is no language code"),
        ({"phrases": ["Start"]}, "it must be a table"),
        ({"phrases": {"Start": 1}}, "phrases: .*“Start”"),
        ({"phrases": {"start": "Go"}}, "no page says “start”; did you mean “Start”"),
        ({"phrases": {PROGRESS: "Text {number}"}}, "must keep {total}"),
        ({"phrases": {"Start": "Go, {name}"}}, "nothing to put in place of {name}"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(project, settings, message):
    with pytest.raises(InputError, match=message):
        draft_study(project, **settings)


def test_rewording_in_two_tabs_keeps_both_and_a_fault_loses_nothing(project, client):
    study = opened_study(project, language="es")
    address = f"{study.get_absolute_url()}phrases/"
    names = {field.label: field.name for field in client.get(address).context["form"]}
    assert "(nothing)" in names and "Version A" not in names
    client.post(address, {names[AGREE]: "Vale"})
    refused = client.post(address, {names["Start"]: "Vamos", names[PROGRESS]: "Texto"})
    assert "must keep {number}" in refused.text and "Vamos" in refused.text
    client.post(address, {names["Start"]: "Vamos"})
    study.refresh_from_db()
    assert study.phrases == copy_study(study).phrases == {AGREE: "Vale", "Start": "Vamos"}
    client.post(address, {names[AGREE]: "", f"initial-{names[AGREE]}": "Vale"})
    assert translated(AGREE, "es") in Visitor(study).page


def test_a_tenth_language_is_translated_in_the_study_file(project, client):
    study = draft_study(project, language="he")
    assert any("regweb has no Hebrew pages" in caution for caution in cautions(study))
    assert '<html lang="en" dir="ltr">' in client.get(f"{study.get_absolute_url()}preview/").text
    settings = read_toml(as_toml(study).encode())
    settings |= dict.fromkeys(["title", "consent", "instructions"], "שלום") | {"slug": "hebrew"}
    settings["phrases"] = {english: f"א {english}" for english in settings["phrases"]}
    hebrew = create_study(settings)
    assert not any("still English" in caution for caution in cautions(hebrew))
    open_study(hebrew)
    page = Visitor(hebrew).page
    assert '<html lang="he" dir="rtl">' in page and f"א {AGREE}" in page


def test_an_error_page_follows_the_study_or_else_the_browser(project, client):
    opened_study(project, language="ar")
    dutch, missing = Client(headers={"Accept-Language": "it, nl-BE;q=0.8, en;q=0.5"}), "There is nothing here"
    for address, language in [("/s/pilot/erased/", "ar"), ("/s/gone/", "nl"), ("/s/gone/erased/", "nl")]:
        page = dutch.get(address)
        assert page.status_code == 404 and f'lang="{language}"' in page.text
        assert translated(missing, language) in page.text
    assert missing in client.get("/p/gone/", headers={"Accept-Language": "nl"}).text


def test_a_study_from_a_table_keeps_its_language(project):
    rows = [{"item": "1", "text": "Es regnete."}]
    study = create_study({"slug": "regen", "kind": "rating", "passages": rows, "language": "de"}, project)
    assert study.language == "de" and "The pages were in German." in design_sentences(study)
    assert "Taking part" not in study.consent
