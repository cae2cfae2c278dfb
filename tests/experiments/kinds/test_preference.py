import random

from experiments.kinds import kind_of
from experiments.models import TIE
from experiments.participants.simulation import fill
from experiments.studies.planning import plan_of
from tests.support.studies import PAIR, Visitor, listed, opened_study, trials

PASSAGES = [
    {"item": "1", "system": "a", "text": "She was born in 1815.", "source": "Ada | born | <1815>"},
    {"item": "1", "system": "b", "text": "Ada was born in 1815."},
]


def test_a_forced_choice_neither_offers_nor_takes_a_tie(project):
    study = opened_study(project, 2, forced_choice=True, per_item=6, attention_checks=2, **PAIR)
    assert "ties" not in plan_of(study).assumptions and "had to choose" in kind_of(study).task_sentence()
    visitor = Visitor(study).start()
    assert "equally good" not in visitor.page
    assert "Choose a version<" in visitor.answer(side=TIE).page and not trials().exclude(answered_at=None)
    assert visitor.finish(side="right").outcome == "completed"

    fill(study, random.Random(1), lambda first, second: TIE)
    assert {listed(trial)[0] for trial in trials()} <= {"original", "onlyname"}
    assert [trial.passed for trial in trials()] == [True] * 12


def test_the_source_is_shown_once_unless_it_is_turned_off(client_for, researcher, project):
    source = "<span>Ada</span> <i>born</i> <span>&lt;1815&gt;</span>"
    study = opened_study(project, kind="preference", passages=PASSAGES)
    assert Visitor(study).start().page.count(source) == 1 and "beside its source" in kind_of(study).task_sentence()
    assert source in client_for(researcher).get(f"{study.get_absolute_url()}texts/{study.sampled.get().pk}/").text

    hidden = opened_study(project, slug="hidden", kind="preference", passages=PASSAGES, show_source=False)
    assert source not in Visitor(hidden).start().page and "source" not in kind_of(hidden).task_sentence()
