"""`serve --share` against a stand-in for cloudflared, and the Caddyfile with the real Caddy, all on loopback."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from annotate.base.addresses import link_caution
from reg_core.errors import InputError
from regweb.tunnel import quick_tunnel
from tests.support.caddy import caddy, free_port
from tests.support.processes import request, wait_until
from tests.support.studies import Visitor, opened_study

PUBLIC = "quiet-river-stones.trycloudflare.com"


@pytest.fixture
def stand_in(tmp_path):
    """Puts a `cloudflared` in a folder. It notes how it was started, prints `log`, and opens no connection."""

    def install(log, seconds=300):
        program = tmp_path / "bin" / "cloudflared"
        program.parent.mkdir()
        program.write_text(
            f"#!{sys.executable}\nimport os, sys, time\n"
            "settings = [name for name in os.environ if name.startswith('TUNNEL_')]\n"
            f"open({str(tmp_path / 'started')!r}, 'w').write('|'.join([str(os.getpid()), *sys.argv[1:], *settings]))\n"
            f"print({log!r}, file=sys.stderr, flush=True)\ntime.sleep({seconds})\n"
        )
        program.chmod(0o755)
        return str(program.parent)

    return install


def has_ended(pid):
    status = Path(f"/proc/{pid}/status")
    return not status.exists() or "zombie" in status.read_text()


def test_a_shared_server_follows_its_public_address(installation, project, stand_in, tmp_path):
    opened_study(project)
    folder = stand_in(f"INF Requesting new quick Tunnel on trycloudflare.com...\nINF |  https://{PUBLIC}  |")
    installation.environment |= {"PATH": folder + os.pathsep + os.environ["PATH"], "REGWEB_REQUESTS_PER_MINUTE": "30"}
    installation.environment["TUNNEL_UNIX_SOCKET"] = str(tmp_path / "another-service")
    server = installation.serve("--share", "--no-worker", "--host", "localhost").ready()
    pid, *arguments = (tmp_path / "started").read_text().split("|")

    def visit(path, visitor="192.0.2.1", host=PUBLIC):
        headers = {"Host": host, "X-Forwarded-Proto": "https", "X-Forwarded-For": f"198.51.100.9, {visitor}"}
        return request(server.port, "GET", path, headers=headers)

    assert arguments == ["tunnel", "--config", "", "--no-autoupdate", "--url", f"http://127.0.0.1:{server.port}"]
    assert "suits a pilot" in server.log.read_text()
    (link,) = re.findall(rf"https://{PUBLIC}(/link/\S+)", server.log.read_text())
    assert "Secure" in visit(link).headers["Set-Cookie"]
    assert visit("/s/pilot/").status == 200
    assert visit("/s/pilot/", host="other.trycloudflare.com").status == 400
    assert installation.output("study", "open", "pilot").startswith(f"https://{PUBLIC}/s/pilot/")
    assert 429 in {visit("/healthz").status for _ in range(62)}  # the minute may turn over once
    assert visit("/healthz", visitor="192.0.2.2").status == 200

    server.kill_all()
    wait_until(lambda: has_ended(pid), seconds=30)


def test_without_cloudflared_it_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="brew install cloudflared"), quick_tunnel("http://127.0.0.1:8000"):
        pass


def test_a_tunnel_that_fails_gives_its_last_words(monkeypatch, stand_in):
    monkeypatch.setenv("PATH", stand_in('failed: Post "https://api.trycloudflare.com/tunnel": no route', seconds=0))
    with pytest.raises(InputError, match=r"could not open a tunnel.*no route"), quick_tunnel("http://127.0.0.1:8000"):
        pass


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not on PATH")
def test_the_caddyfile_serves_a_study_over_https_and_logs_no_visitor(installation, project, tmp_path):
    study = opened_study(project, 3, sample="100%")
    port, dead = free_port(), free_port()
    installation.environment["REGWEB_URL"] = origin = f"https://localhost:{port}"
    server = installation.serve("--no-worker").ready()

    with caddy(tmp_path / "caddy", port, [dead, server.port]) as proxy:
        (link,) = re.findall(rf"{origin}(/link/\S+)", server.log.read_text())
        page = proxy.request("GET", link)
        secret = re.search(r"csrftoken=(\w+)", page.headers["Set-Cookie"])[1]
        headers = {"Cookie": f"csrftoken={secret}", "X-CSRFToken": secret, "Origin": origin}
        signed_in = proxy.request("POST", link, "", headers)
        assert re.search("sessionid=.*Secure", str(signed_in.headers))
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert Visitor(study, client=proxy).start().finish().outcome == "completed"
    assert link not in proxy.log.read_text() and "remote_ip" not in proxy.log.read_text()


@pytest.mark.parametrize(
    ("link", "caution"),
    [
        ("http://127.0.0.1:8000/s/a/", "Nobody else"),
        ("http://localhost/s/a/", "Nobody else"),
        ("http://[::1]:8000/s/a/", "Nobody else"),
        ("http://192.168.1.20:8000/s/a/", "Only people on your own network"),
        ("http://laptop.local:8000/s/a/", "Only people on your own network"),
        (f"https://{PUBLIC}/s/a/", "This link suits a pilot"),
    ],
)
def test_a_link_that_not_everyone_can_open_says_so(link, caution):
    assert link_caution(link).startswith(caution)


def test_the_caution_stands_beside_a_studys_link_and_an_invitation(project, researcher, client_for, settings):
    opened_study(project)

    def pages():
        client = client_for(researcher)
        study = client.get(f"/p/{project.slug}/studies/pilot/")
        return [study.text, client.post(f"/p/{project.slug}/people/", {"role": "annotator"}).text]

    settings.PUBLIC_URL = "http://localhost:8000"
    assert all("Nobody else can open this link" in page for page in pages())
    settings.PUBLIC_URL = "https://regweb.example.org"
    assert not any("can open this link" in page for page in pages())
