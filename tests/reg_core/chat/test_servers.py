import json

import pytest

from reg_core.chat import Server
from reg_core.chat.servers import server_at
from reg_core.errors import InputError
from reg_core.slots import Slot
from reg_core.systems import create
from tests.support.chat_server import KEY, chat_server, error

OPENAI = "https://api.openai.com/v1"


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-organisation")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "secret-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-gateway")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("REGWEB_LLM_SERVERS", raising=False)


@pytest.mark.parametrize(
    ("base_url", "url", "gets_key"),
    [
        ("", OPENAI, True),
        ("", "https://API.openai.com:443/v1/", True),
        ("", "http://api.openai.com/v1", False),
        ("", "https://api.openai.com.example.org/v1", False),
        ("", "https://example.org/api.openai.com/v1", False),
        ("http://localhost:8080/v1/", "http://localhost:8080/v1", True),
        ("http://localhost:8080/v1", "http://localhost:8081/v1", False),
        ("http://localhost:8080/v1", "http://localhost:8080/v1/../other", False),
        ("http://localhost:8080/v1", OPENAI, False),
    ],
)
def test_the_key_belongs_to_one_address(monkeypatch, base_url, url, gets_key):
    """Nothing is sent here: it only asks which headers each address would get."""
    monkeypatch.setenv("OPENAI_BASE_URL", base_url)
    assert len(server_at(url).headers) == (4 if gets_key else 0)


def test_a_models_server_gets_only_what_the_environment_gives_to_it(monkeypatch):
    def predict():
        server.headers.clear()
        slot = Slot(text_id="1", entity="ada", name="Ada", profile="", before="", after=" wrote.")
        create("llm", url=server.url, model="small", task="write").predict([slot])
        return sorted(each for each in server.headers if "secret" in each or "authorization" in each)

    with chat_server() as server:
        assert predict() == []
        server.script = [error(401)]
        with pytest.raises(InputError, match=f"none was sent; .* set OPENAI_BASE_URL={server.url}"):
            predict()
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert len(predict()) == 4 and f"authorization: Bearer {KEY}" in server.headers
        monkeypatch.setenv("REGWEB_LLM_SERVERS", json.dumps({"own": {"url": server.url, "key": "its-own"}}))
        assert predict() == ["authorization: Bearer its-own"]


@pytest.mark.parametrize("url", ["localhost:8080", "http://me:secret@localhost/v1", "http://localhost/v1?key=secret"])
def test_an_address_cannot_hide_a_key(url):
    with pytest.raises(InputError, match="no password or query"):
        Server(url)
