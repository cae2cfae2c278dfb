"""Twice, in a second tab, and after someone else has changed or deleted the study."""

import pytest

from annotate.base.jobs.running import run_job
from annotate.corpus.importing import import_texts
from annotate.models import Job, Pool
from experiments.models import Study
from experiments.participants import exclusion
from experiments.studies import material, services
from experiments.studies.cautions import cautions
from experiments.studies.platforms import ending_of
from reg_core.errors import InputError
from tests.support.studies import Visitor, draft_study, fields_on, opened_study
from tests.support.texts import invented_texts

PAGES = "/p/pilot-corpus/studies/pilot/"
BUILDER = "/p/pilot-corpus/new-study/choice/"
CREDIT = "https://sona.example/webstudy_credit.aspx?experiment_id=1&credit_token=t"


@pytest.fixture
def client(client_for, researcher):
    return client_for(researcher)


def form_at(client, address):
    return fields_on(client.get(address))


def test_a_form_from_before_the_opening_cannot_change_frozen_settings_and_says_so(client, project):
    study = draft_study(project)
    form = form_at(client, f"{PAGES}settings/")
    services.open_study(study)
    page = client.post(f"{PAGES}settings/", form | {"per_participant": 9, "title": "New"}, follow=True).text
    assert "so nothing was saved" in page and "settings are saved" not in page
    assert Study.objects.values_list("per_participant", "title").get() == (3, study.title)
    assert "settings are saved" in client.post(f"{PAGES}settings/", form | {"title": "New"}, follow=True).text


def test_an_old_tab_saves_its_own_change_and_keeps_anothers(client, project):
    study = draft_study(project)
    form = form_at(client, f"{PAGES}settings/")
    assert "No setting was changed" in client.post(f"{PAGES}settings/", form, follow=True).text
    services.change_study(study, {"on_completed": "C0DE", "allow_other": True})
    client.post(f"{PAGES}settings/", form | {"title": "New"})
    study.refresh_from_db()
    assert (study.title, study.on_completed, study.kind_settings["allow_other"]) == ("New", "C0DE", True)


def test_a_double_click_makes_one_study_and_one_copy(client, project):
    import_texts(project, invented_texts(4))
    form = form_at(client, BUILDER) | {"slug": "pilot"}
    assert [client.post(BUILDER, form).url for _ in range(2)] == [f"{PAGES}settings/#people"] * 2
    assert len({client.post(f"{PAGES}copy/", {"csrfmiddlewaretoken": "t"}).url for _ in range(2)}) == 1
    assert Study.objects.count() == 2


def test_whatever_comes_second_to_a_delete_is_told_so(project):
    stale = opened_study(project)
    services.delete_study(services.find_study("pilot"))
    for act in (services.delete_study, services.open_study, services.pause_study, services.close_study):
        with pytest.raises(InputError, match="has just been deleted"):
            act(stale)
    assert Pool.objects.count() == 1


def test_an_old_page_cannot_pause_a_closed_study(client, project):
    services.close_study(opened_study(project))
    assert "has been closed" in client.post(f"{PAGES}pause/", follow=True).text
    assert Study.objects.get().state == "closed"


def test_excluding_or_undoing_twice_says_that_nothing_changed(client, project):
    study = opened_study(project)
    Visitor(study).start().answer()
    who = study.participants.get()
    exclusion.exclude(who, "first")
    page = f"{PAGES}participants/{who}/"
    assert "already excluded" in client.post(page, {"reason": "second"}, follow=True).text
    assert "count on 1 item." in client.post(f"{page}reinstate/", follow=True).text
    assert "they are not excluded" in client.post(f"{page}reinstate/", follow=True).text


def test_a_copy_has_no_completion_code_and_warns_if_it_is_given_the_old_one(project):
    copy = services.copy_study(opened_study(project, recruitment="prolific", on_completed="OLD"))
    assert copy.on_completed == ""
    services.change_study(copy, {"on_completed": "OLD"})
    assert "same completion code or address as “pilot”" in cautions(copy)[-1]
    services.change_study(copy, {"on_completed": "NEW"})
    assert "completion code" not in " ".join(cautions(copy))


@pytest.mark.parametrize("ending", ["", "C0DE", CREDIT, f"{CREDIT}&survey_code=12345"])
def test_a_sona_study_does_not_open_with_an_ending_that_credits_nobody(project, ending):
    with pytest.raises(InputError, match="nobody would get credit"):
        opened_study(project, recruitment="sona", on_completed=ending)
    study = services.find_study("pilot")
    services.change_study(study, {"on_completed": f"{CREDIT}&survey_code="})
    services.open_study(study)
    assert ending_of(study, "completed", "77").url == f"{CREDIT}&survey_code=77"


@pytest.mark.parametrize(("changes", "texts"), [({}, 5), ({"sample": "2"}, 2)])
def test_texts_listed_in_the_builder_are_all_used_unless_a_sample_is_asked_for(client, project, changes, texts):
    import_texts(project, invented_texts(6))
    client.post(BUILDER, form_at(client, BUILDER) | {"texts": "t0\nt1\nt2\nt3\nt4"} | changes)
    study = Study.objects.get()
    assert study.sampled.count() == texts
    assert any("2 of the 5 texts" in caution for caution in cautions(study)) == (texts == 2)


class TestALargeStudy:
    @pytest.fixture(autouse=True)
    def queued(self, monkeypatch, project, settings):
        """Jobs wait until the test runs them."""
        import_texts(project, invented_texts(6))
        monkeypatch.setattr(material, "LARGE_SAMPLE", 2)
        monkeypatch.setattr(material, "_BATCH", 2)
        settings.RUN_JOBS_AT_ONCE = False

    def run_jobs(self):
        for pk in Job.objects.order_by("pk").values_list("pk", flat=True):
            run_job(pk)

    def test_is_drawn_and_copied_by_jobs_and_cannot_open_before(self, client):
        client.post(BUILDER, form_at(client, BUILDER) | {"slug": "pilot", "sample": "5"})
        for page in ("", "texts/", "preview/"):
            assert "is being drawn" in client.get(PAGES + page, follow=True).text
        assert "cannot open until" in client.post(f"{PAGES}open/", follow=True).text
        assert "cannot be copied yet" in client.post(f"{PAGES}copy/", follow=True).text
        self.run_jobs()
        assert "Participants needed" in client.get(PAGES).text
        client.post(f"{PAGES}copy/")
        self.run_jobs()
        assert [study.pool.items.count() for study in Study.objects.all()] == [5, 5]

    def test_ends_up_with_the_material_of_its_latest_settings(self, client, project):
        study = draft_study(project, sample=6)
        for size in (5, 3):
            services.change_study(study, {"sample": size}, may_wait=True)
        self.run_jobs()
        assert (study.sampled.count(), study.pool.items.count(), study.stimuli.count()) == (3, 3, 3)

    def test_says_why_its_draw_failed_and_can_be_mended(self, client, project):
        settings = {"slug": "pilot", "kind": "preference", "systems": ["original", "frequent-s4"]}
        study = services.create_study(settings, project, may_wait=True)
        self.run_jobs()
        assert "so leave some out" in client.get(PAGES).text
        services.change_study(study, {"sample": 2}, may_wait=True)
        services.open_study(study)
        assert study.sampled.count() == 2
