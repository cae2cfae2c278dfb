import io
import json
import zipfile

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotate.base import jobs
from annotate.models import Job
from experiments.systems.comparing.scores import Comparison
from experiments.systems.models.language_models import LanguageModelForm
from experiments.systems.selections import find_selection
from reg_core.systems.llm.prompts import DEFAULT_PROMPTS
from regweb.environment import llm_servers
from tests.support.chat_server import KEY, completion, error


def add_model(browse, **changes):
    defaults = {name: field.initial for name, field in LanguageModelForm().fields.items() if field.initial is not None}
    form = defaults | {"server": "local", "model": "acme/small", "task": "choose", "prompt": DEFAULT_PROMPTS["choose"]}
    return browse("language-model/", form | changes)


def test_nothing_is_sent_until_a_run_is_started_from_its_preview(corpus, browse, offered_server):
    assert "No text has been sent to it" in add_model(browse).text
    model = corpus.trained_models.get(name="small")
    browse(f"models/{model.pk}/", {"texts": "test"})
    preview = browse(f"models/{model.pk}/preview/?texts=test")
    assert (preview.context["plan"].total, preview.context["plan"].new) == (20, 20)
    assert "Entity: Mira Voss16" in preview.text and not offered_server.requests
    browse(f"models/{model.pk}/preview/?texts=test", {})
    browse("complete/?texts=gold", {})
    assert (len(offered_server.requests), offered_server.keys) == (20, {f"Bearer {KEY}"})
    assert browse(f"models/{model.pk}/preview/?texts=gold").context["plan"].new == 80
    assert "model=acme/small,task=choose" in browse("scores/?texts=test").text


def test_a_run_that_fails_half_way_says_why_resumes_and_leaves_the_key_nowhere(corpus, browse, offered_server, caplog):
    add_model(browse, parallel=1)
    model = corpus.trained_models.get()
    offered_server.script = [*[None] * 7, error(429, KEY, type="insufficient_quota")]
    assert "credit at the server “local” is spent" in browse(f"models/{model.pk}/preview/?texts=test", {}).text
    jobs.retry(Job.objects.latest("pk"))
    assert (Job.objects.latest("pk").state, len(offered_server.requests)) == ("done", 21)
    database = io.StringIO()
    call_command("dumpdata", stdout=database)
    download = b"".join(browse(f"models/{model.pk}/download/").streaming_content).decode(errors="replace")
    pages = [browse(page).text for page in ("language-model/", f"models/{model.pk}/", "scores/")]
    assert KEY not in "".join([database.getvalue(), download, caplog.text, *pages])


def test_a_refused_setting_says_where_to_change_it_and_no_answers_stand_in_the_headline(corpus, browse, offered_server):
    add_model(browse)
    preview = f"models/{corpus.trained_models.get().pk}/preview/?texts=test"
    offered_server.script = [error(400, param="temperature"), completion("I cannot say.")]
    assert "set it to 1. To change its settings, press “Make a variant”" in browse(preview, {}).text
    browse(preview, {})
    report = Comparison(corpus, list(corpus.runs.all()), find_selection(corpus, "test")).build()
    assert "small gave no answer for 1 of 20 references" in " ".join(report.headline.notes)


def test_unusable_replies_are_shown_and_asked_again_and_all_can_be_forgotten(corpus, browse, offered_server):
    add_model(browse)
    page = f"models/{corpus.trained_models.get().pk}/"
    preview = f"{page}preview/?texts=test"
    offered_server.script = [completion("Lorem ipsum"), completion("")]
    browse(preview, {})
    assert "to ask again" in browse(page).text and "Lorem ipsum" in browse(preview).text
    browse(preview, {})
    assert len(offered_server.requests) == 22 and "to ask again" not in browse(page).text
    assert browse(preview, {"forget": ""}).context["plan"].new == 20 and len(offered_server.requests) == 22


def test_an_uploaded_model_cannot_name_a_server_of_its_own(corpus, browse, offered_server):
    add_model(browse)
    packed = zipfile.ZipFile(io.BytesIO(b"".join(browse(f"models/{corpus.trained_models.get().pk}/download/"))))

    def upload(name, url):
        changed = io.BytesIO()
        with zipfile.ZipFile(changed, "w") as archive:
            for member in packed.namelist():
                archive.writestr(member, packed.read(member).replace(offered_server.url.encode(), url.encode()))
        return browse("upload-model/", {"name": name, "file": SimpleUploadedFile("m.zip", changed.getvalue())}).text

    assert "not one that this regweb offers" in upload("theirs", f"{offered_server.url}/elsewhere")
    assert "No text has been sent to it" in upload("ours", offered_server.url)
    assert not offered_server.requests


def test_researchers_pick_only_what_the_operator_offers(corpus, browse, offered_server, settings):
    assert "which stands for nothing" in add_model(browse, prompt="{before} {answer} {options}").text
    settings.LLM_SERVERS["local"]["models"] = ["cheap"]
    assert add_model(browse).context["form"].errors.keys() == {"model"}
    settings.LLM_SERVERS = {}
    assert "No language model is on offer yet" in add_model(browse).text
    assert not corpus.trained_models.exists()


@pytest.mark.parametrize(
    "server",
    [KEY, {"key": KEY}, {"url": f"http://localhost/v1?key={KEY}"}, {"url": "http://localhost", "api_key": KEY}],
)
def test_a_mistake_in_the_operators_setting_is_named_without_the_key(monkeypatch, server):
    monkeypatch.setenv("REGWEB_LLM_SERVERS", json.dumps({"local": server}))
    with pytest.raises(ImproperlyConfigured, match="REGWEB_LLM_SERVERS") as raised:
        llm_servers()
    assert KEY not in str(raised.value)


def test_a_run_with_no_usable_reply_fails_and_leaves_no_run(corpus, browse, offered_server):
    add_model(browse)
    offered_server.script = [completion("I cannot say.")] * 20
    page = browse(f"models/{corpus.trained_models.get().pk}/preview/?texts=test", {}).text
    assert (Job.objects.latest("pk").state, corpus.runs.count()) == ("failed", 0)
    assert "I cannot say." in page
