"""Participants played by code, for the sample project and for tests. They are flagged as simulated."""

import random
from datetime import timedelta

from experiments.design.table import split_question
from experiments.kinds.base.task import Decide
from experiments.models import Page, Participant, Study
from experiments.participants import admission, walking
from experiments.participants.pages import task_at


def play(
    study: Study, rng: random.Random, decide: Decide | None = None, trials: int | None = None, seconds: float = 40
) -> Participant | None:
    """One attentive person, who takes about `seconds` a trial and drops out after `trials`. None if it is full."""
    if not (participant := admission.enter(admission.arrive(study), admission.new_token(), simulated=True)):
        return None
    while (page := walking.current_page(participant)) and not page.ending:
        if page.purpose == Page.Purpose.SCREENING:
            walking.screen(participant, page, {"replies": [each["admit"][0] for each in study.screening]}, True)
        elif page.purpose == Page.Purpose.INSTRUCTIONS:
            walking.begin(participant)
        elif page.purpose == Page.Purpose.QUESTIONS:
            replies = [rng.choice(split_question(question)[1] or [""]) for question in study.questions]
            walking.submit(participant, page, {"replies": replies})
        elif trials is not None and page.number > trials:
            break
        else:
            _spend(participant, page, timedelta(seconds=seconds * rng.uniform(0.6, 1.4)))
            task = task_at(study, page, task_at(study, page, {}).simulated(rng, decide))
            walking.submit(participant, page, task.answer, task.passed)
    return study.participants.with_outcome().with_counts().get(pk=participant.pk)


def fill(study: Study, rng: random.Random, decide: Decide | None = None) -> int:
    """Play participants until every item has its quota, and say how many that took."""
    people = 0
    while play(study, rng, decide):
        people += 1
    return people


def _spend(participant: Participant, page: Page, time: timedelta) -> None:
    assert page.shown_at
    participant.started_at -= time
    page.shown_at -= time
    Page.objects.filter(pk=page.pk).update(shown_at=page.shown_at)
    Participant.objects.filter(pk=participant.pk).update(started_at=participant.started_at)
