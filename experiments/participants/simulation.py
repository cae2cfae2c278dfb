"""Participants played by code, for the sample project and for tests. They are flagged as simulated."""

import random
from collections.abc import Callable
from datetime import timedelta

from experiments.models import TIE, Participant, Study, Trial
from experiments.participants import path
from experiments.participants.sheets import ChoiceSheet
from experiments.studies.wording import parts_of
from reg_core.corpus import Mention, Text, outermost

Choose = Callable[[Text, Mention], str]  # the text of one of the mention's options
Prefer = Callable[[str, str], str]  # one of the two systems, or TIE


def play(
    study: Study,
    rng: random.Random,
    choose: Choose | None = None,
    prefer: Prefer | None = None,
    trials: int | None = None,
    seconds: float = 40,
) -> Participant | None:
    """One attentive person, who takes about `seconds` a trial and drops out after `trials`. None if it is full."""
    if not (participant := path.enter(study, path.new_token(), simulated=True)):
        return None
    path.begin(participant)
    while (trials is None or participant.answered < trials) and (trial := path.current_trial(participant)):
        spent = timedelta(seconds=seconds * rng.uniform(0.6, 1.4))
        participant.trials.filter(pk=trial.pk).update(shown_at=trial.shown_at - spent)
        study.participants.filter(pk=participant.pk).update(started_at=participant.started_at - spent)
        form = _choices(study, trial, rng, choose) if study.is_choice else _preference(trial, rng, prefer)
        path.submit(participant, trial.number, form)
    if participant.step == Participant.Step.QUESTIONS:
        path.reply(participant, [rng.choice(parts_of(question)[1] or [""]) for question in study.questions])
    return participant


def fill(study: Study, rng: random.Random, choose: Choose | None = None, prefer: Prefer | None = None) -> int:
    """Play participants until every item has its quota, and say how many that took."""
    people = 0
    while play(study, rng, choose, prefer):
        people += 1
    return people


def _choices(study: Study, trial: Trial, rng: random.Random, choose: Choose | None) -> dict[str, str]:
    text, sheet = trial.stimulus.text.frozen, ChoiceSheet(study, trial, {})
    form = {}
    for gap, mention in zip(sheet.gaps, outermost(text.mentions), strict=True):
        own = choose(text, mention) if choose else rng.choice([text.expression(mention), rng.choice(gap.options)])
        form[gap.name] = str([option.casefold() for option in gap.options].index(" ".join(own.casefold().split())))
    if sheet.check:
        form[sheet.check.name] = str(sheet.check.options.index(sheet.instructed))
    return form


def _preference(trial: Trial, rng: random.Random, prefer: Prefer | None) -> dict[str, str]:
    first, second = trial.stimulus.first, trial.stimulus.second
    winner = first if trial.has_check else prefer(first, second) if prefer else rng.choice([first, second, TIE])
    return {"choice": TIE if winner == TIE else "left" if (winner == first) != trial.flipped else "right"}
