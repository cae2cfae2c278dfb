import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from urllib.parse import urlencode

from annotate.models import Place
from tests.support.processes import GONE, Installation, request, wait_until
from tests.support.studies import opened_study, trials

TEXTS, PER_ITEM, PER_PARTICIPANT = 30, 4, 5
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_a_study_is_finished_exactly_when_one_of_two_servers_is_killed(postgresql, installation, project, tmp_path):
    study = opened_study(project, TEXTS, sample="100%", per_item=PER_ITEM, per_participant=PER_PARTICIPANT)
    elsewhere = Installation(tmp_path / "elsewhere", installation.environment["DATABASE_URL"])
    doomed, survivor = elsewhere.serve("--no-worker"), installation.serve("--no-worker")
    acknowledged, failures = [], []

    def participate():
        """Each request goes to the other server, and one that fails is sent again, as a load balancer would."""
        ports = cycle([doomed.port, survivor.port])

        def send(path, form=None):
            while True:
                try:
                    response = request(next(ports), "POST" if form else "GET", path, urlencode(form or {}), FORM)
                    assert response.status in (200, 302), response.text
                    return response
                except GONE as error:
                    failures.append(error)

        path = f"/s/{study.slug}/"
        while 'id="ended"' not in (page := send(path).text):
            form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.partition("</form>")[0]))
            sent = send(path, form | dict.fromkeys(re.findall(r'<select id="([\w-]+)"', page), "0"))
            if sent.status == 200:  # the study filled up meanwhile
                return False
            path = sent.headers["Location"]
            if form.get("step") == "trial":
                acknowledged.append((path.split("/")[-2], int(form["trial"])))
        return 'data-outcome="full"' not in page

    def one_after_another():
        deadline = time.monotonic() + 300
        while participate():
            assert time.monotonic() < deadline

    try:
        doomed.ready(), survivor.ready()
        with ThreadPoolExecutor(8) as pool:
            crowd = [pool.submit(one_after_another) for _ in range(8)]
            wait_until(lambda: len(acknowledged) >= 30 or any(each.done() for each in crowd))
            doomed.kill_all()
        for each in crowd:
            each.result()
    finally:
        elsewhere.close()

    stored = trials().exclude(answered_at=None).values_list("participant__token", "number")
    assert failures
    assert sorted(stored) == sorted(acknowledged)
    counted = study.pool.places.filter(state=Place.State.COUNTED).values_list("item", flat=True)
    assert list(Counter(counted).values()) == [PER_ITEM] * TEXTS
    assert len(acknowledged) == TEXTS * PER_ITEM
