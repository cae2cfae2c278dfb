"""Whoever starts has their whole share reserved, however many come at once."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotate.models import Pool
from experiments.kinds import task_of
from experiments.models import Participant
from experiments.participants import admission, walking
from experiments.participants.simulation import fill
from experiments.studies.planning import plan_of
from experiments.studies.selectors import counted_trials, study_version
from experiments.studies.services import close_study, find_study, pause_study
from tests.support.studies import Visitor, opened_study, person, trials


def table(texts, systems):
    return [{"item": item, "system": name, "text": f"{name} on {item}"} for item in range(texts) for name in systems]


def arrive_together(study, people):
    """All consent, then all start, and then they answer by turns."""
    rng, crowd = (
        random.Random(1),
        [admission.enter(admission.arrive(study), admission.new_token()) for _ in range(people)],
    )
    for who in crowd:
        walking.begin(who)
    while pages := [(who, page) for who in crowd if (page := walking.current_page(who)) and not page.ending]:
        for who, page in pages:
            task = task_of(study, page, task_of(study, page, {}).simulated(rng))
            walking.submit(who, page, task.answer, task.passed)
    return study.participants.with_outcome().with_counts().order_by("pk")


def test_300_people_who_arrive_together_cost_no_more_than_the_plan_said(project):
    study = opened_study(project, 50, per_item=9, per_participant=3, attention_checks=2)
    assert plan_of(study).participants == 150
    ended = Counter((who.outcome, who.answered, who.checks) for who in arrive_together(study, 300))
    assert ended == {("completed", 3, 2): 150, ("full", 0, 0): 150}
    assert counted_trials(study).count() == 450


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({"per_item": 3, "per_participant": 3}, [3] * 10),
        ({"participants": 6, "per_participant": 5}, [5] * 6),
        ({"per_item": 3, "per_participant": 4}, [4] * 7 + [2]),
        ({"kind": "preference", "passages": table(5, "abc"), "per_item": 2, "per_participant": 3}, [3] * 10),
    ],
)
def test_exactly_the_plans_number_fills_the_study(project, settings, sizes):
    study = opened_study(project, 10, attention_checks=1, **settings)
    crowd = arrive_together(study, plan_of(study).participants)
    assert [(who.answered, who.checks) for who in crowd] == [(size, 1) for size in sizes]
    assert counted_trials(study).count() == 30


def test_a_study_larger_than_the_items_in_view_still_gives_whole_shares(project, monkeypatch):
    study = opened_study(project, kind="preference", passages=table(4, "abc"), per_item=1, per_participant=4)
    monkeypatch.setattr(admission, "_ITEMS_IN_VIEW", 2)
    monkeypatch.setattr(admission, "_next_openings", lambda *arguments: list(admission._openings(*arguments)[:2]))
    assert fill(study, random.Random(1)) == 3


def test_a_draft_takes_no_lock_and_keeps_the_share_of_a_slow_reader(project):
    study = opened_study(project, 3, per_item=1)
    visitor = Visitor(study).start()
    version = Pool.objects.get(slug="pilot").version
    draft = visitor.hidden | {"draft": "1", "slot-1": "1", "slot-2": "a\x00"}
    with CaptureQueriesContext(connection) as queries:
        assert Client().post(visitor.url, draft).status_code == 204
    assert len(queries) <= 10 and trials().get().draft == {"slot-1": "1"}

    study.participants.update(seen_at=timezone.now() - timedelta(minutes=29))
    study.pool.places.update(expires_at=timezone.now() + timedelta(minutes=1))
    Client().post(visitor.url, draft)
    assert study.pool.places.filter(expires_at__gt=timezone.now() + timedelta(minutes=29)).count() == 3
    assert Pool.objects.get(slug="pilot").version == version and Visitor(study).outcome == "full"

    visitor.answer()
    Client().post(visitor.url, draft)
    assert trials().get(number=1).draft == {}


def test_an_answer_in_time_takes_no_lock_and_still_dates_the_report(project):
    study = opened_study(project, 3, per_item=1)
    visitor = Visitor(study).start()
    locks, versions = Pool.objects.get(slug="pilot").version, {study_version(study)}
    while visitor.step == "trial":
        visitor.answer()
        versions.add(study_version(study))
    assert (visitor.outcome, len(versions), Pool.objects.get(slug="pilot").version) == ("completed", 4, locks)


@pytest.mark.parametrize("stop", [pause_study, close_study])
def test_nobody_enters_on_a_state_that_was_read_before_the_lock(project, stop):
    stale = opened_study(project)
    stop(find_study("pilot"))
    assert admission.enter(admission.arrive(stale), admission.new_token()) is None and not Participant.objects.exists()


def test_nobody_gets_an_item_of_a_study_that_closed_while_they_read(project):
    who = admission.enter(admission.arrive(study := opened_study(project)), admission.new_token())
    close_study(find_study("pilot"))
    walking.begin(who)
    assert person(study).outcome == "closed" and not trials().exists()
