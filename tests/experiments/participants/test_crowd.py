"""Many people at once, behaving as people do."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from annotate.base.reports.store import fresh_report
from experiments.models import Page
from experiments.participants import exclusion
from experiments.participants.simulation import fill, play
from experiments.results.report import StudySource
from experiments.studies.selectors import answered_trials, counted_trials
from experiments.studies.services import holds_answers
from tests.support.studies import PAIR, Visitor, opened_study, trials


def in_threads(work, tasks, threads):
    def run(task):
        try:
            return work(task)
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, tasks))


def assert_every_item_at_its_quota(study):
    counted = Counter(counted_trials(study).values_list("place__item", flat=True))
    assert counted == dict.fromkeys(study.pool.items.values_list("pk", flat=True), study.per_item)
    assert set(study.pool.items.values_list("taken", flat=True)) == {study.per_item}


@pytest.mark.parametrize("kind", [{}, PAIR], ids=["choice", "preference"])
def test_twenty_clients_at_once_leave_each_item_with_exactly_its_quota(transactional_db, project, kind):
    study, gate = opened_study(project, 4, per_item=3, per_participant=2, **kind), Barrier(20)

    def arrive(_):
        visitor = Visitor(study)
        gate.wait()
        return visitor.start().finish().outcome

    assert set(in_threads(arrive, range(20), 20)) == {"completed", "full"}
    assert_every_item_at_its_quota(study)
    assert answered_trials(study).count() == 12


def at_once(*acts):
    gate = Barrier(len(acts))

    def act_with_the_others(act):
        gate.wait()
        return act()

    return in_threads(act_with_the_others, acts, len(acts))


@pytest.mark.parametrize(
    "remove", [lambda who: exclusion.exclude(who, "a test"), exclusion.erase], ids=["exclude", "erase"]
)
def test_an_answer_that_races_a_researcher_keeps_no_place(transactional_db, project, remove):
    study = opened_study(project, 3, per_item=1)
    for _ in range(8):
        visitor, who = Visitor(study).start(), study.participants.latest("pk")
        answer = partial(visitor.client.post, visitor.url, visitor.filled())
        at_once(answer, answer, partial(remove, who))
        assert not study.pool.places.filter(state__in=["held", "counted"]).exists()
        assert set(study.pool.items.values_list("taken", flat=True)) == {0}


def test_two_deletes_and_an_answer_at_once_delete_the_study_once(transactional_db, project, researcher, client_for):
    visitor = Visitor(opened_study(project)).start()
    page = f"/p/{project.slug}/studies/pilot/delete/"
    deletes = [partial(client_for(researcher).post, page, {"name": "pilot"}) for _ in range(2)]
    responses = at_once(partial(visitor.client.post, visitor.url, visitor.filled()), *deletes)
    assert {response.status_code for response in responses} <= {302, 404}
    assert not project.studies.exists() or holds_answers(project.studies.get())
    assert Page.objects.exists() == project.studies.exists()


def test_a_crowd_of_200_with_drop_outs_fills_every_item_and_loses_no_answer(transactional_db, project, lapse):
    study = opened_study(
        project, 60, per_item=4, per_participant=2, recruitment="prolific", on_completed="PAID", allow_other=True
    )
    acknowledged, left_open = {}, []

    def answer(visitor, person, dice):
        signature = f"{person} on {visitor.hidden['page']}"
        form = visitor.filled() | {"slot-1": "other", "slot-1-other": signature}
        visitor.send(form)
        acknowledged[signature] = person
        if dice.random() < 0.2:
            visitor.send(form | {"slot-1-other": "a replay"})

    def take_part(person):
        dice, visitor = random.Random(person), Visitor(study, f"?PROLIFIC_PID=p{person}").start()
        stays_for = dice.choice([0, 0, 1]) if person % 10 < 3 else 2
        while visitor.step == "trial" and stays_for:
            if dice.random() < 0.2:
                visitor.reload()
            answer(visitor, person, dice)
            stays_for -= 1
        if visitor.step == "trial":
            left_open.append((visitor, person, dice))
        return visitor.outcome

    def come_back(late):
        visitor, person, dice = late
        while visitor.step == "trial":
            answer(visitor, person, dice)
        return visitor.outcome

    outcomes = Counter()
    for wave in range(10):
        outcomes.update(in_threads(take_part, range(20 * wave, 20 * wave + 20), 4))
        lapse()
        if wave in (0, 3, 6):
            returning, left_open[:] = left_open[::3], []
            assert set(in_threads(come_back, returning, 4)) <= {"completed", "late"}
    # Drop-outs may have held the last places until now, so the crowd ends with people who stay.
    outcomes.update(in_threads(take_part, range(203, 210), 4))

    assert outcomes[""] >= 40 and outcomes["full"]
    assert_every_item_at_its_quota(study)
    stored = list(answered_trials(study).values_list("answer__expressions__0", "participant__platform_id"))
    assert sorted(stored) == sorted((signature, f"p{person}") for signature, person in acknowledged.items())
    assert len(stored) > 240, "some late answers should be surplus"


def test_a_planted_preference_is_recovered_on_balanced_sides(project):
    systems = ["original", "onlyname", "frequent-s1"]
    study = opened_study(project, 32, kind="preference", systems=systems, sample=30, per_item=2, per_participant=15)
    dice, strength = random.Random(1), {"original": 16, "frequent-s1": 4, "onlyname": 1}
    fill(study, dice, decide=lambda *pair: dice.choices(pair, [strength[name] for name in pair])[0])

    report = fresh_report(StudySource(study))
    ranking = report.table("ranking").rows
    assert [row["name"] for row in ranking] == list(strength)
    assert ranking[0]["score"].low > ranking[2]["score"].high
    assert set(Counter(trials().values_list("stimulus", "order__0")).values()) == {1}


def test_a_participant_gets_an_even_mix_of_the_pairs(project):
    random.seed(1)  # the order of the items
    rows = [{"item": item, "system": system, "text": f"{system} on {item}"} for item in range(40) for system in "abc"]
    study = opened_study(project, kind="preference", passages=rows, per_participant=6)
    for _ in range(4):
        own = play(study, random.Random(1)).pages.filter(purpose="test")
        assert sorted(Counter(own.values_list("stimulus__condition")).values()) == [2, 2, 2]


def test_planted_cheaters_are_flagged_and_excluded_by_the_rules(project):
    rules = {"attention_checks": 2, "exclude_one_side": True, "one_side_items": 4, "min_seconds": 0}
    study = opened_study(project, 4, per_item=6, per_participant=4, id_parameter="id", **rules, **PAIR)

    def take_part(name, side, is_attentive=True):
        visitor = Visitor(study, f"?id={name}").start()
        while visitor.step == "trial":
            visitor.answer(side=side(), attentive=is_attentive)
        return visitor.outcome

    varied = iter(["left", "right", "tie"] * 9).__next__
    assert take_part("honest", varied) == take_part("lefty", lambda: "left") == "completed"
    assert take_part("careless", varied, is_attentive=False) == "failed_attention"
    assert dict(study.participants.values_list("platform_id", "exclusion")) == {
        "honest": "",
        "lefty": "one side only",
        "careless": "failed attention checks",
    }
    assert set(counted_trials(study).values_list("participant__platform_id", flat=True)) == {"honest"}
