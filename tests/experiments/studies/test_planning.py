import json
import random

import pytest

from experiments.participants.simulation import fill
from experiments.studies.planning import plan_of, proposal_for
from experiments.studies.services import change_study, create_study, open_study
from experiments.studies.settings import settings_of
from reg_core.errors import InputError
from tests.experiments.results.test_effects import experiment
from tests.support.commands import regweb
from tests.support.studies import PAIR, draft_study

PAGES = "/p/pilot-corpus/studies/pilot/"


def like_neuralreg(project, texts=90, **settings):
    rows = [
        {"item": f"t{n}", "system": system, "text": f"Text {n} by {system} has a few more words than this."}
        for n in range(texts)
        for system in "abcdef"
    ]
    sizes = {"sample": 24, "per_item": 10, "per_participant": 24}
    return create_study({"slug": "pilot", "kind": "rating", "passages": rows, **sizes, **settings}, project)


def planned(*flags):
    return json.loads(regweb("study", "plan", "pilot", "--json", *flags).stdout)


def test_the_command_proposes_three_fifths_of_neuralregs_ratings_and_changes_nothing(project):
    study = like_neuralreg(project, against="a")
    before, own, proposed = settings_of(study), planned(), planned("--difference", 0.67)
    assert [own[key] for key in ("texts", "per_item", "per_participant", "participants")] == [24, 10, 24, 60]
    assert proposed["answers"] == proposed["texts"] * 6 * proposed["per_item"] <= 0.6 * own["answers"]
    assert proposed["detectable"] <= 0.67 and proposed["per_item"] == 2 and proposed["cost"] < 0.65 * own["cost"]
    assert 45 < planned("--budget", 50)["cost"] <= 50
    assert "To use it, set sample = " in regweb("study", "plan", "pilot", "--participants", 30).stdout
    study.refresh_from_db()
    assert settings_of(study) == before


def test_a_proposal_that_is_used_becomes_the_plan(client_for, researcher, project):
    client, study = client_for(researcher), like_neuralreg(project)
    proposal = client.get(f"{PAGES}?goal=difference&amount=0.9").context["proposal"]
    assert plan_of(study, proposal.settings).to_record() == proposal.to_record() != plan_of(study).to_record()
    for _ in range(2):
        page = client.post(f"{PAGES}plan/", {"goal": "difference", "amount": 0.9}, follow=True)
        assert f"now for {proposal.participants} participants" in page.text
        assert page.context["plan"].to_record() == pytest.approx(proposal.to_record())
    assert "No number of people can detect" in client.get(f"{PAGES}?goal=difference&amount=0.01").text
    study.refresh_from_db()
    open_study(study)
    assert "was not changed" in client.post(f"{PAGES}plan/", {"goal": "budget", "amount": 500}, follow=True).text


def test_the_proposed_people_fill_the_study(project):
    study = draft_study(project, 12, sample=4, attention_checks=3, **PAIR)
    proposal = proposal_for(study, participants=8)
    change_study(study, proposal.settings)
    open_study(study)
    assert fill(study, random.Random(1)) == proposal.participants <= 8


def test_with_few_texts_it_says_what_more_would_save(project):
    proposal = proposal_for(like_neuralreg(project, 24), difference=0.8)
    assert proposal.texts <= 24 and "It has only 24 texts to draw on. With " in proposal.advice


def test_comparing_one_system_with_the_others_detects_more(project):
    study = like_neuralreg(project, 24)
    assert plan_of(study, {"against": "a"}).detectable < 0.95 * plan_of(study).detectable
    with pytest.raises(InputError, match="against: “z” is not one of"):
        change_study(study, {"against": "z"})


def test_an_experiment_is_planned_in_whole_lists_and_from_its_pilot(project):
    pilot, rng = experiment(project, scales=["Fluency"], participants=8), random.Random(1)
    fill(pilot, rng, lambda version, scale: rng.gauss(4, 0.4))
    study = experiment(project, slug="main", items=16, scales=["Fluency"], pilot="pilot")
    assert "a main effect of **0." in plan_of(study).finding
    typical, piloted = (proposal_for(study, {"pilot": name}, difference=1) for name in ("", "pilot"))
    assert (typical.texts, typical.participants % 4, typical.answers) == (16, 0, 16 * typical.participants)
    assert piloted.participants < typical.participants / 3
    assert typical.settings == {"participants": typical.participants}


def test_a_study_that_compares_nothing_is_planned_by_its_budget(project):
    study = draft_study(project, 30, sample=5, per_item=10)
    proposal = proposal_for(study, budget=2 * plan_of(study).cost)
    assert (proposal.per_item, proposal.detectable) == (10, None) and proposal.texts >= 10
    with pytest.raises(InputError, match="compares no systems"):
        proposal_for(study, difference=0.1)
