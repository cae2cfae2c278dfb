"""The builder, as a browser without scripts uses it."""

import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.corpus.importing import import_texts
from experiments.kinds import KINDS
from experiments.models import Study
from experiments.studies import services
from experiments.studies.cautions import checklist
from experiments.studies.settings import as_toml
from tests.support.studies import Visitor, draft_study, experiment, factorial, fields_on, opened_study
from tests.support.texts import invented_texts

NEW = "/p/pilot-corpus/new-study/"
PAGES = "/p/pilot-corpus/studies/pilot/"
SETTINGS = f"{PAGES}settings/"
TABLE = KINDS["rating"].kind.example_table
SCREENING = {"screening-0-question": "Native?", "screening-0-choices": "Yes\r\nNo", "screening-0-admit": "Yes"}


@pytest.fixture
def client(client_for, researcher):
    return client_for(researcher)


def upload(table, encoding="utf-8"):
    return SimpleUploadedFile("stimuli.csv", table.encode(encoding))


def send(client, page, **changes):
    return client.post(page.wsgi_request.get_full_path(), fields_on(page) | changes)


def read(client, table=TABLE, kind="rating", encoding="utf-8"):
    return send(client, client.get(f"{NEW}{kind}-table/"), passages=upload(table, encoding), look="")


def factorial_draft(project, **settings):
    usual = {"slug": "pilot", "kind": "rating", "passages": factorial(), "factors": ["form", "antecedent"]}
    return services.create_study(usual | settings, project)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kinds_template_makes_a_study_whose_builder_shows_every_page(client, project, kind):
    page = read(client, client.get(f"{NEW}{kind}/template.csv").getvalue().decode(), kind)
    sizes = page.context["layout"].sizes
    assert (sizes["Test items"], sizes["Fillers"], sizes["Practice"]) == (2, 1, 1) and not Study.objects.exists()
    send(client, page, slug="pilot")
    study = Study.objects.get()
    assert study.factors and study.pool.items.count() == sizes["Lists"]
    before, builder = as_toml(study), client.get(SETTINGS)
    for shown in builder.context["pages"]:
        looked = send(client, builder, look="", shown=shown).context
        assert looked["shown"] == shown and "<h1" in looked["participant_page"] and not looked["unsaved"].redraws
    assert send(client, builder).url == PAGES and as_toml(Study.objects.get()) == before


def test_the_design_follows_the_ticks(client, project):
    page = read(client)
    assert fields_on(page)["factors"] == ["form", "antecedent"]
    assert [cells for _, _, cells in page.context["layout"].grid] == [["1", "2", "3", "4"], ["4", "1", "2", "3"]]
    between = send(client, page, between=["form"], look="").context["layout"].factors
    assert [factor.varies for factor in between] == ["between participants", "within participants and items"]
    assert "so make that a factor" in send(client, page, factors=["form"], look="").text


def test_a_fault_is_named_with_its_row_and_every_error_keeps_the_file(client, project):
    assert "Row 3: the double brackets" in read(client, TABLE.replace("Ada. [[She]]", "Ada. [[She]")).text
    page = read(client, TABLE.replace("Ada", "Zoë"), encoding="cp1252")
    assert "UTF-8" in page.text and page.context["step"].folds[0].is_open
    page = send(client, page, encoding="windows-1252", look="")
    page = send(client, page, slug="pilot-corpus")
    assert "already called" in page.text and "stimuli.csv" in page.text
    send(client, page, slug="pilot")
    assert "Zoë" in Study.objects.get().table_rows.first().cells["text"]


def test_a_study_file_is_kept_until_its_table_comes(client, project):
    file = SimpleUploadedFile("a.toml", b'slug="pilot"\nkind="rating"\npassages="a.csv"\nfactors=["form","antecedent"]')
    refused = client.post(f"{NEW}file/", {"file": file})
    assert send(client, refused, passages=upload(TABLE)).url == PAGES


def test_a_drafts_table_can_be_replaced_by_one_with_other_factors(client, project):
    factorial_draft(project, between=["form"])
    page = send(client, client.get(SETTINGS), passages=upload(TABLE.replace("form", "shape")), look="")
    assert "Ada thanked" in page.context["participant_page"] and Study.objects.get().between == ["form"]
    send(client, page)
    assert Study.objects.values_list("factors", "between").get() == (["shape", "antecedent"], [])


def test_the_plan_and_the_page_follow_unsaved_settings(client, project):
    factorial_draft(project)
    before = as_toml(Study.objects.get())
    looked = send(client, client.get(SETTINGS), participants="44", consent="Ask *me*", shown="consent", look="").context
    assert looked["plan"].participants == 44 and "Ask <em>me</em>" in looked["participant_page"]
    assert as_toml(Study.objects.get()) == before


def test_a_proposal_fills_the_fields_and_keeps_what_was_typed(client, project):
    factorial_draft(project)
    page = send(client, client.get(SETTINGS), title="Mine", goal="budget", amount="60", propose="")
    plan = page.context["plan"]
    assert 50 < plan.cost <= 60 and Study.objects.get().wanted_participants == 0
    send(client, page)
    assert Study.objects.values_list("title", "wanted_participants").get() == ("Mine", plan.participants)


def test_questions_have_fields_of_their_own(client, project):
    draft_study(project, questions=["Age?", "Hand?|Left|Right"])
    typed = {"questions-0-question": "", "questions-2-question": "Why?", "comprehension_question-0-right": "Words"}
    send(client, client.get(SETTINGS), **typed, **SCREENING)
    study = Study.objects.get()
    assert study.questions == ["Hand? | Left | Right", "Why?"] and "? | Words | " in study.comprehension_question
    assert study.screening == [{"question": "Native?", "choices": ["Yes", "No"], "admit": ["Yes"]}]


def test_all_faults_show_at_once_beside_their_fields_with_what_was_typed(client, project):
    draft_study(project)
    typed = SCREENING | {"screening-0-admit": "Ja", "questions-0-question": "A | B", "per_item": "0", "on_full": "a b"}
    page = send(client, client.get(SETTINGS), **typed, **{"comprehension_question-0-right": ""})
    assert set(page.context["form"].errors) == {
        "screening",
        "questions",
        "per_item",
        "on_full",
        "comprehension_question",
    }
    assert fields_on(page)["screening-0-admit"] == ["Ja"]


def test_a_study_is_made_from_the_texts_that_were_listed(client, project):
    import_texts(project, invented_texts(6))
    project.documents.filter(text_id__in=["t1", "t4"]).update(subdomain="rivers")
    query = "?from=texts&subdomain=rivers"
    assert f"{NEW}choice/{query}" in html.unescape(client.get(f"/p/pilot-corpus/studies/{query}").text)
    send(client, client.get(f"{NEW}choice/{query}"))
    assert set(Study.objects.get().sampled.values_list("text_id", flat=True)) == {"t1", "t4"}


def test_the_checklist_says_what_to_mend_and_only_pay_blocks(client, project):
    Visitor(opened_study(project, slug="first", sample=1)).start()
    project.documents.filter(text_id="t5").update(has_gold=False, versions=2)
    settings = {"recruitment": "prolific", "comprehension_check": True, "exclude_studies": ["first"]}
    study = draft_study(project, sample=1, **settings)

    def to_mend(link):
        return {check.address.rpartition("#")[2]: check.blocks for check in checklist(study, link) if check.action}

    advice = ["id_consent", "id_on_screened_out", "/help/hosting", "/p/pilot-corpus/review/", "id_screening"]
    assert to_mend("http://localhost/s/pilot/") == {"id_on_completed": True, **dict.fromkeys(advice, False)}
    builder = client.get(SETTINGS).text
    assert all(f'id="{place}"' in builder for place in to_mend("") if place.startswith("id_"))
    mended = {"on_completed": "A", "on_screened_out": "B", "consent": "Ask a@example.org", "exclude_studies": []}
    services.change_study(study, mended | {"texts": ["t3"], "seed": 2})
    assert set(to_mend("https://regweb.example.org/s/pilot/")) <= {"id_seed"}


def test_the_sample_is_raised_from_the_studys_page_and_never_lowered(client, project):
    study = experiment(project, participants=8)
    for size, said in (("12", "is raised"), ("12", "as it was"), ("4", "can only be raised"), ("x", "no whole number")):
        assert said in client.post(f"{PAGES}sample/", {"participants": size}, follow=True).text
    study.refresh_from_db()
    assert [(each["before"], each["after"]) for each in study.top_ups] == [(8, 12)]


def test_judges_are_offered_only_where_a_server_is_set(client, project, monkeypatch):
    experiment(project)
    assert "Datasheet" in (page := client.get(f"{PAGES}results/").text) and "Judges" not in page
    monkeypatch.setattr("experiments.studies.views.access.offered_servers", lambda: {"local": None})
    assert "Judges" in client.get(f"{PAGES}results/").text and "Datasheet" not in client.get(PAGES).text


HALF_TYPED = [
    {"systems": []},
    {"systems": ["original"]},
    {"against": "frequent-s1"},
    {"sample": "1", "per_participant": "1000"},
    {"sample": "0"},
    {"texts": "nowhere"},
    {"participants": "1"},
    {"participants": "100000", "language": "ar"},
    {"factors": []},
    {"factors": ["form"]},
    {"between": ["form", "antecedent"]},
    {"attention_checks": "20", "hourly_rate": "0"},
    {"scales-0-name": "text", "shown": "nothing"},
]


@pytest.mark.parametrize("kind", ["choice", "preference", "rating", "table"])
@pytest.mark.one_database
def test_half_typed_settings_get_a_page_and_store_nothing(client, project, kind):
    own = {} if kind == "choice" else {"systems": ["original", "onlyname"]}
    factorial_draft(project) if kind == "table" else draft_study(project, kind=kind, sample=3, **own)
    before, builder = as_toml(Study.objects.get()), client.get(SETTINGS)
    for typed in HALF_TYPED:
        if typed.keys() & builder.context["form"].fields.keys() or "shown" in typed:
            for button in ({"look": ""}, {"propose": "", "goal": "budget", "amount": "30"}):
                assert send(client, builder, **typed, **button).status_code == 200, typed
    assert as_toml(Study.objects.get()) == before


def test_a_primary_comparison_that_new_factors_rule_out_can_be_taken_back(client, project):
    study = factorial_draft(project, primary={"factors": ["form"]})
    services.change_study(study, {"passages": factorial()[::4], "factors": []})
    assert "no longer make its primary comparison" in client.get(PAGES).text
    send(client, client.get(SETTINGS), primary="{}")
    assert "places filled" in client.post(f"{PAGES}open/", follow=True).text


def test_an_opened_studys_codes_can_be_added_to(client, project):
    send(client, read(client, KINDS["continuation"].kind.example_table, "continuation"), slug="pilot")
    client.post(f"{PAGES}open/")
    send(client, client.get(SETTINGS), **{"codes-0-name": "relation", "codes-0-labels": "cause\nresult"})
    assert Study.objects.get().kind_settings["codes"] == ["relation | cause | result"]


def test_a_copy_takes_the_name_that_it_is_given_if_that_can_be_used(client, project):
    draft_study(project)
    for name, said in (
        ("pilot", "already called"),
        ("two words", "is no slug"),
        ("\0", "is no slug"),
        ("main", "is a copy"),
    ):
        assert said in client.post(f"{PAGES}copy/", {"slug": name}, follow=True).text
    assert set(Study.objects.values_list("slug", flat=True)) == {"pilot", "main"}
