import json
import os
import re
import signal
import socket
from urllib.parse import urlencode

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from experiments.models import Page
from reg_core.errors import InputError
from regweb import environment
from regweb.database import open_database
from regweb.processes import checked_ip
from tests.support.processes import Installation, is_listening, request, wait_until
from tests.support.studies import Visitor, opened_study


def test_a_new_installation_prints_a_link_that_works_once_and_stops_quietly_on_ctrl_c(new_installation):
    server = new_installation.serve().ready()
    (link,) = re.findall(rf"http://127.0.0.1:{server.port}(/link/\S+)", server.log.read_text())
    page = request(server.port, "GET", link)
    secret = re.search("csrftoken=(\\w+)", page.headers["Set-Cookie"])[1]
    headers = {"Cookie": f"csrftoken={secret}", "X-CSRFToken": secret}
    assert "sessionid=" in str(request(server.port, "POST", link, "", headers).headers)
    assert "sessionid=" not in str(request(server.port, "POST", link, "", headers).headers)
    assert request(server.port, "GET", "/static/css/site.css").status == 200

    os.killpg(server.pid, signal.SIGINT)

    assert server.wait(30) == 0
    assert "Traceback" not in server.log.read_text()
    assert not is_listening(server.port)


@pytest.mark.parametrize("sent", [signal.SIGHUP, signal.SIGKILL], ids=["the terminal closes", "SIGKILL"])
def test_no_child_keeps_the_port_when_the_parent_alone_is_ended(installation, sent):
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    server = installation.serve("--no-worker")
    signal.signal(signal.SIGHUP, usual)
    server.ready().send_signal(sent)
    assert server.wait(30) == (0 if sent == signal.SIGHUP else -sent)
    wait_until(lambda: not is_listening(server.port), seconds=10)


def test_a_server_stores_a_draft_by_itself_and_hands_an_answer_on(installation, project):
    port = installation.serve("--no-worker").ready().port
    visitor, as_form = Visitor(opened_study(project)).start(), {"Content-Type": "application/x-www-form-urlencoded"}
    draft = request(port, "POST", visitor.url, urlencode({"draft": 1, **visitor.hidden, "slot-1": 1}), as_form)
    assert (draft.status, draft.getheader("Cache-Control"), Page.objects.get(number=1).draft) == (
        204,
        None,
        {"slot-1": "1"},
    )
    assert (
        "Text 2 of 3" in request(port, "POST", visitor.url, urlencode(visitor.filled() | {"direct": 1}), as_form).text
    )


def test_a_port_in_use_is_refused_even_if_its_owner_would_share_it():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken, pytest.raises(InputError, match="in use"):
        checked_ip(*taken.getsockname())


def test_the_deployment_check_is_clean_when_hosted(tmp_path):
    hosted = Installation(tmp_path, REGWEB_URL="https://regweb.example.org")
    checked = hosted.run("check", "--deploy", "--fail-level", "WARNING", program=["manage.py"])
    assert checked.returncode == 0, checked.stderr
    assert "no issues" in checked.stdout
    assert len((tmp_path / "secret-key").read_text()) > 50
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


def test_a_database_of_a_later_release_is_left_alone(db):
    MigrationRecorder(connection).record_applied("annotate", "9999_later")
    with pytest.raises(InputError, match="newer regweb"):
        open_database()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REGWEB_URL", "regweb.example.org"),
        ("REGWEB_URL", "https://example.org/regweb"),
        ("DATABASE_URL", "regweb"),
        ("DATABASE_URL", "mysql://regweb@localhost/regweb"),
        ("DATABASE_URL", "postgres://regweb:pass/word@localhost/regweb"),
        ("REGWEB_STORAGE", "/srv/files"),
        ("REGWEB_STORAGE", json.dumps({"location": "/srv/files"})),
        ("REGWEB_REQUESTS_PER_MINUTE", "many"),
    ],
)
def test_a_mistyped_setting_is_named(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name):
        environment.public_url()
        environment.database(tmp_path)
        environment.storage(tmp_path)
        environment.whole_number("REGWEB_REQUESTS_PER_MINUTE", 1)


def test_a_command_reports_a_mistyped_setting_in_one_line(tmp_path):
    refused = Installation(tmp_path, REGWEB_URL="regweb.example.org").run("user", "ada")
    assert refused.returncode == 1
    assert re.fullmatch("regweb: REGWEB_URL must be like .*\n", refused.stderr)
