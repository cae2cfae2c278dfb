import threading

import pytest

from annotate.base import turns


@pytest.fixture
def other_has_run():
    """Start another request, and say whether it got through within that many seconds."""
    done = threading.Event()

    def request():
        with turns.in_turn():
            done.set()

    thread = threading.Thread(target=request)

    def wait(seconds):
        if not thread.ident:
            thread.start()
        return done.wait(seconds)

    yield wait
    thread.join()


def test_a_request_waits_until_the_one_before_it_gives_way(other_has_run, monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_WAIT", 60)
    with turns.in_turn():
        assert not other_has_run(0.1)
        turns.give_way()
        assert other_has_run(30)


def test_a_request_that_is_stuck_stops_nobody(other_has_run):
    with turns.in_turn():
        assert other_has_run(30)
