"""Participants and a researcher do anything in any order. Seeded, so that a failure repeats."""

import random
import re
from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from experiments.models import Page
from experiments.participants import exclusion
from experiments.participants.payments import payments_of
from experiments.studies import services
from tests.support.form_filler import Form, FormFiller
from tests.support.studies import experiment, factorial, send_draft

SHARED = {
    "recruitment": "prolific",
    "on_completed": "PAID",
    "attention_checks": 1,
    "exclude_failed_checks": 1,
    "questions": ["Age?"],
}
DESIGNS = {
    "lists": {"passages": factorial(items=2, fillers=1, practice=0), "participants": 4},
    "quotas": {
        "passages": [{"item": item, "system": name, "text": name} for item in range(3) for name in "ab"],
        "factors": [],
        "per_item": 2,
    },
}


class World:
    def __init__(self, study, rng):
        self.study, self.rng, self.tabs, self.acknowledged, self.seen = study, rng, [], {}, {}

    def arrive(self):
        name = f"p{self.rng.randrange(12)}"  # sometimes a second tab of someone who is here
        tab = FormFiller(f"/s/pilot/?PROLIFIC_PID={name}")
        tab.name, tab.history = name, []
        self.tabs.append(tab)
        self.send(tab, tab.filled()), self.send(tab, tab.filled())

    def answer(self):
        tab = self.tab()
        tab.pick = self.rng.randrange(7)
        self.send(tab, tab.filled(attentive=self.rng.random() < 0.9))

    def go_back_and_send(self):
        if (tab := self.tab()).history:
            tab.url, form = self.rng.choice(tab.history)
            self.send(tab, form | ({"scale-1": "7"} if "scale-1" in form else {}))

    def reload(self):
        self.check_page(self.tab().reload())

    def draft_or_close(self):
        tab, fields = self.tab(), self.rng.choice([{"closed": "1"}, {"scale-1": "3"}])
        if "page" in (values := Form(tab.page).values):
            assert send_draft(tab.url, values | fields) in (204, 409)

    def decline(self):
        self.tab().client.post(f"/s/pilot/?PROLIFIC_PID=p{self.rng.randrange(12)}", {"consent": "no"})

    def idle(self):
        pause = timedelta(minutes=self.rng.choice([10, 31]))
        self.study.pool.places.update(expires_at=F("expires_at") - pause)
        self.study.participants.update(seen_at=F("seen_at") - pause)

    def move(self):
        moves = [services.pause_study, services.close_study, *[services.open_study] * 3]
        self.rng.choice(moves)(self.study)

    def exclude_or_undo(self):
        if people := list(self.study.participants.order_by("pk")):
            who, before = self.rng.choice(people), self.approved()
            exclusion.reinstate(who) if who.exclusion else exclusion.exclude(who, "a test")
            assert before <= self.approved()

    def reword(self):
        services.change_study(self.study, {"instructions": f"Wording {self.study.wording + 1}."})

    def tab(self):
        if not self.tabs:
            self.arrive()
        return self.rng.choice(self.tabs[-5:])

    def send(self, tab, form):
        tab.history.append((tab.url, form))
        is_direct = self.rng.random() < 0.7  # as draft.js sends it
        tab.send(form | {"direct": "1"} if is_direct else form)
        if is_direct and "page" in form and "was not stored" not in tab.page and "notice error" not in tab.page:
            assert tab.page == tab.client.get(tab.url.removesuffix("?not-stored")).text
        if "scale-1" in form and "was not stored" not in tab.page:
            assert self.acknowledged.setdefault(int(form["page"]), int(form["scale-1"])) == int(form["scale-1"])
        self.check_page(tab)

    def approved(self):
        return {each.who.platform_id for each in payments_of(self.study) if each.decision == "approve"}

    def check_page(self, tab):
        """A page that has just been loaded agrees with Payments, and reads as it first did."""
        assert ("PAID" in tab.page) == (tab.outcome == "completed") == (tab.name in self.approved())
        if page := Form(tab.page).values.get("page"):
            wording = re.findall(r"Wording \d+", tab.page)
            assert self.seen.setdefault(page, wording) == wording

    def check_all(self):
        stored = Page.objects.filter(purpose__in=Page.TRIALS).exclude(answered_at=None)
        assert {page.pk: page.answer["ratings"]["Fluency"] for page in stored} == self.acknowledged
        places = self.study.pool.places
        taken = Counter(places.filter(state__in=["held", "counted"]).values_list("item", flat=True))
        assert all(item.taken == taken[item.pk] <= item.quota for item in self.study.pool.items.all())
        assert not Page.objects.filter(participant__platform_id__in=self.approved(), answered_at=None).exists()
        counted = Page.objects.filter(place__state="counted")
        assert not counted.filter(answered_at=None).exists() and not counted.exclude(participant__exclusion="").exists()


WEIGHTS = {
    World.answer: 16,
    World.arrive: 4,
    World.reload: 3,
    World.go_back_and_send: 2,
    World.draft_or_close: 2,
    World.idle: 2,
    World.move: 2,
    World.exclude_or_undo: 2,
    World.reword: 1,
    World.decline: 1,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("design", DESIGNS)
def test_no_answer_is_lost_no_quota_is_broken_and_no_page_contradicts_the_payments(project, design, seed):
    world = World(experiment(project, **SHARED, **DESIGNS[design]), random.Random(seed))
    for act in world.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=120):
        act(world)
        world.check_all()
    assert len(world.acknowledged) >= 5
