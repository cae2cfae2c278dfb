import json
import sys

import pytest

from experiments.systems.comparing.scores import Comparison
from experiments.systems.selections import find_selection
from reg_core.errors import InputError
from reg_core.systems import create
from tests.support.commands import regweb
from tests.support.plugins import install_plugin


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    install_plugin(tmp_path / "site-packages", monkeypatch)


def test_another_packages_generator_predicts_and_is_scored_without_training_data(tmp_path):
    body = "Arle is a river. It floods."
    marks = [{"start": 0, "end": 4, "role": "subject"}, {"start": 17, "end": 19, "role": "subject"}]
    data, model, output = tmp_path / "test.jsonl", tmp_path / "model", tmp_path / "out.txt"
    data.write_text(json.dumps({"id": "1", "title": "Arle", "body": body, "mentions": marks}))
    regweb("train", "constant", "--out", model, "--set", "word=It")
    regweb("predict", model, "--data", data, "--out", output)
    assert output.read_text() == "It\nIt\n"
    scored = json.loads(regweb("score", "--data", data, "--output", output, "--json").stdout)
    assert scored["accuracy"] == 0.5


def test_the_browser_lists_it_without_importing_it_and_then_scores_it(corpus, researcher, client_for):
    client = client_for(researcher)
    page = client.get("/p/pilot-corpus/systems/train/").text
    assert "Always says one word" in page and "broken" not in page
    assert "their_systems" not in sys.modules
    form = {"system": "constant", "size": "standard", "context": "names", "seed": 1, "other_settings": "word=she"}
    assert "“constant” is ready" in client.post("/p/pilot-corpus/systems/train/", form, follow=True).text
    comparison = Comparison(corpus, list(corpus.runs.all()), find_selection(corpus, "test"))
    assert {row[6] for row in comparison.answers() if row[4] == "system"} == {"she"}
    assert comparison.build().table("scores").rows[0]["task"] == "generated"


def test_one_that_asks_its_own_server_runs_only_from_its_preview(corpus, browse):
    browse("train/", {"system": "remote", "size": "standard", "context": "names", "seed": 1})
    preview = f"models/{corpus.trained_models.get().pk}/preview/?texts=test"
    assert "sends 4 texts to a server of its own" in browse(preview).text
    assert not corpus.runs.exists()
    browse(preview, {})
    assert corpus.runs.get().texts.count() == 4


def test_a_broken_entry_point_says_why_and_none_replaces_a_built_in_system():
    with pytest.raises(InputError, match=r"the system broken cannot be imported: .* no attribute 'Gone'"):
        create("broken")
    assert type(create("ranker")).__name__ == "Ranker"
