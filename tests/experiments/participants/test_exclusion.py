"""Checks, flags, exclusion and erasure."""

import random

import pytest

from annotate.base.reports.store import fresh_report
from experiments.models import Participant
from experiments.participants import exclusion
from experiments.participants.payments import ids_to_approve
from experiments.participants.simulation import fill, play
from experiments.results.report import StudySource
from experiments.studies import rules
from experiments.studies.services import close_study
from tests.support.studies import Visitor, opened_study, trials


def test_two_missed_instructed_choices_end_the_study_with_their_own_code(project, statuses):
    study = opened_study(
        project, attention_checks=3, on_completed="GOOD", on_failed_attention="MISSED", id_parameter="id"
    )
    assert "GOOD" in Visitor(study, "?id=a").start().answer(attentive=False).finish().page
    careless = Visitor(study, "?id=b").start().finish(attentive=False)
    assert "MISSED" in careless.page
    assert statuses(study) == {"counted": 3, "excluded": 2}
    assert list(ids_to_approve(study)) == ["a\n"]
    assert rules.flagged(study).count() == 2
    exclusion.reinstate(study.participants.get(platform_id="b"))
    assert list(ids_to_approve(study)) == ["a\n"]
    assert "Text 3 of 3" in careless.reload().page and "GOOD" in careless.answer().page
    exclusion.exclude(study.participants.get(platform_id="b"), "the undoing was a slip")
    assert list(ids_to_approve(study)) == ["a\n", "b\n"]


@pytest.mark.parametrize("excludes", [False, True])
def test_speeding_is_flagged_and_excludes_only_if_the_rule_says_so(project, excludes):
    study, dice = opened_study(project, min_seconds=10, exclude_speeding=excludes), random.Random(1)
    steady, quick, gone = play(study, dice), play(study, dice, seconds=2), play(study, dice, seconds=2, trials=1)
    close_study(study)
    assert set(rules.flagged(study)) == {quick, gone}
    reasons = dict(study.participants.values_list("pk", "exclusion"))
    assert reasons == {steady.pk: "", quick.pk: "speeding" * excludes, gone.pk: "speeding" * excludes}
    assert quick.outcome == "completed"


def test_the_quota_holds_through_an_exclusion_and_its_undoing(project, statuses):
    study, dice = opened_study(project, 3, per_item=1), random.Random(1)
    first = play(study, dice)
    exclusion.exclude(first, "asked a friend")
    assert fill(study, dice) == 1
    for table in fresh_report(StudySource(study)).tables[:4]:
        assert f"1 participant for a researcher’s decision: asked a friend ({first})" in " ".join(table.notes)
    exclusion.reinstate(first)
    assert statuses(study) == {"counted": 3, "surplus": 3}
    exclusion.exclude(study.participants.last(), "second thoughts")
    assert statuses(study) == {"counted": 3, "excluded": 3}
    assert play(study, dice) is None


def test_someone_excluded_in_mid_trial_is_stored_as_excluded_and_still_completes(project, statuses):
    study = opened_study(project)
    visitor = Visitor(study).start().answer()
    exclusion.exclude(study.participants.get(), "a duplicate")
    assert "Text 3 of 3" in visitor.answer().page and visitor.answer().outcome == "completed"
    assert statuses(study) == {"excluded": 3}
    assert set(study.pool.items.values_list("taken", flat=True)) == {0}


def test_erasing_leaves_nothing_but_a_count_and_frees_the_places(project):
    study = opened_study(project, 3, per_item=1, id_parameter="id")
    visitor = Visitor(study, "?id=secret").start().answer()
    exclusion.erase(study.participants.get())
    assert not (Participant.objects.exists() or trials().exists() or study.pool.places.exists())
    assert visitor.client.get(visitor.url).status_code == 404
    assert play(study, random.Random(1)).answered == 3
    study.refresh_from_db()
    assert "Left out: 1 participant whose data was erased." in fresh_report(StudySource(study)).tables[0].notes
