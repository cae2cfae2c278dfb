import pytest

from annotate.base.accounts.operator import admit
from annotate.base.projects.services import create_project
from annotate.base.storage import project_files
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import train
from reg_core.forms import TYPES
from reg_core.systems import SYSTEMS

API = "/api/v1/projects/pilot-corpus/"
SLOT = {"name": "Arle", "profile": "The Arle is a river.", "before": "Arle is a river.", "after": "rises in fens."}


@pytest.fixture
def client(researcher, client_for):
    return client_for(researcher)


def post(client, address, body):
    return client.post(API + address, body, content_type="application/json")


def test_models_and_runs_are_listed_and_deleted(client, corpus, ranker):
    stored = run(ranker)
    (model,) = client.get(f"{API}models/").json()["results"]
    assert (model["name"], model["system"], model["texts"], model["ready"]) == ("ranker", "ranker", 16, True)
    (listed,) = client.get(f"{API}runs/").json()["results"]
    assert (listed["name"], listed["model"], listed["texts"]) == ("ranker", ranker.pk, 4)
    assert client.delete(f"{API}runs/{stored.pk}/").status_code == 204
    assert (corpus.runs.count(), corpus.trained_models.count()) == (0, 1)
    run(ranker)
    assert client.delete(f"{API}models/{ranker.pk}/").status_code == 204
    assert (corpus.runs.count(), corpus.trained_models.count(), project_files(corpus)) == (0, 0, [])


def test_a_typed_slot_is_answered_at_its_location(client, ranker):
    started = post(client, f"models/{ranker.pk}/predict/", SLOT)
    assert started.status_code == 202
    result = client.get(started["Location"]).json()["result"]
    odds = [candidate["probability"] for candidate in result["candidates"]]
    assert result["expression"] == result["candidates"][0]["expression"]
    assert odds == sorted(odds, reverse=True)
    assert sum(odds) == pytest.approx(1, abs=1e-4)


def test_a_typed_slot_in_another_language_gets_no_english(client, ranker):
    slot = {"name": "李白", "before": "诗人李白生于碎叶。", "after": "喜欢饮酒。", "language": "zh"}
    result = client.get(post(client, f"models/{ranker.pk}/predict/", slot)["Location"]).json()["result"]
    assert {each["expression"] for each in result["candidates"]} == {"李白", ""}
    assert "Nothing settles the pronouns" in result["notes"][0]
    stated = client.get(post(client, f"models/{ranker.pk}/predict/", slot | {"gender": "male"})["Location"]).json()
    assert {each["expression"] for each in stated["result"]["candidates"]} == {"李白", "他", ""}


@pytest.mark.parametrize("system", [name for name in SYSTEMS if not SYSTEMS[name].asks_server])
def test_every_system_answers_a_typed_slot_and_rewrites(client, corpus, system):
    model = train(corpus, TrainingChoices(system, size="tiny", epochs=1))
    assert post(client, f"models/{model.pk}/predict/", SLOT).json()["result"]["type"] in TYPES
    text = {"title": "Ada Vale", "body": "Ada Vale was a poet. Ada Vale taught."}
    assert post(client, f"models/{model.pk}/rewrite/", text).json()["result"]["body"].startswith("Ada Vale was a poet.")


def test_a_text_is_rewritten_from_its_repeats_or_its_marks(client, ranker):
    text = {"title": "Ada Vale", "body": "Ada Vale was a poet. Ada Vale taught.", "gender": "female"}
    result = post(client, f"models/{ranker.pk}/rewrite/", text).json()["result"]
    assert result["body"] == "Ada Vale was a poet. She taught."
    assert [(each["start"], each["original"]) for each in result["references"]] == [(0, "Ada Vale"), (21, "Ada Vale")]
    marked = text | {"mentions": [{"start": 0, "end": 8, "role": "subject"}]}
    assert post(client, f"models/{ranker.pk}/rewrite/", marked).json()["result"]["body"] == text["body"]
    nothing = post(client, f"models/{ranker.pk}/rewrite/", {"title": "Ada", "body": "it rained."}).json()
    assert (nothing["state"], nothing["result"]) == ("failed", None)
    assert "no reference to “Ada”" in nothing["detail"]


@pytest.mark.parametrize(
    ("action", "body"),
    [
        ("predict", []),
        ("predict", SLOT | {"role": "verb"}),
        ("predict", SLOT | {"before": "\x00"}),
        ("predict", SLOT | {"after": "\ud800"}),
        ("rewrite", {"title": "Ada", "body": " "}),
        ("rewrite", {"title": "Ada", "body": "Ada", "mentions": [{"start": 0, "end": 9, "role": "subject"}]}),
    ],
)
def test_bad_input_is_refused_before_a_worker_sees_it(client, ranker, action, body):
    assert post(client, f"models/{ranker.pk}/{action}/", body).status_code == 400


def test_only_the_projects_researchers_get_in_and_an_answer_is_its_askers(
    client, corpus, ranker, researcher, add_annotator, client_for
):
    location = post(client, f"models/{ranker.pk}/predict/", SLOT)["Location"]
    assert client_for(admit("colleague", corpus, "researcher")).get(location).status_code == 404
    assert client_for(add_annotator("ann")).get(f"{API}models/").status_code == 403
    create_project("other", researcher=researcher)
    assert client.delete(f"/api/v1/projects/other/models/{ranker.pk}/").status_code == 404
    assert client.get(location.replace("pilot-corpus", "other")).status_code == 404
