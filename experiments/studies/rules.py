"""The flags and exclusion rules that a study fixed before it opened."""

from collections.abc import Sequence

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet

from annotate.base import handout
from annotate.models import Place
from experiments.kinds import kind_of
from experiments.kinds.base.kind import Rule
from experiments.models import Page, Participant, Study
from experiments.models.participants import Participants, pages_where

FAILED_CHECKS, RESEARCHER = "failed_checks", "researcher"  # causes of an exclusion


def rules_of(study: Study) -> list[Rule]:
    failed, most = "failed attention checks", study.exclude_failed_checks
    rules = [Rule(FAILED_CHECKS, failed, Q(failed_checks__gt=0), False, "")]
    if 0 < most <= study.attention_checks:
        rules.append(
            Rule(FAILED_CHECKS, failed, Q(failed_checks__gte=most), True, f"failed {most} of the attention checks")
        )
    hurried = {"hurried": pages_where(purpose__in=Page.TRIALS, seconds__lt=study.min_seconds)}
    speeding = f"took under {study.min_seconds} seconds on most items"
    rules.append(
        Rule("speeding", "speeding", Q(answered__lt=2 * F("hurried")), study.exclude_speeding, speeding, hurried)
    )
    if study.has_table:
        not_practice = ~Q(purpose=Page.Purpose.PRACTICE)
        tallies = {
            "asked": pages_where(not_practice, answer__has_key="question_correct"),
            "right": pages_where(not_practice, answer__question_correct=True),
            "hundredfold": 100 * F("right"),
        }
        is_low = Q(hundredfold__lt=study.min_accuracy * F("asked"))
        wrong = f"answered under {study.min_accuracy}% of the items’ questions correctly"
        rules.append(Rule("accuracy", "low accuracy", is_low, study.min_accuracy > 0, wrong, tallies))
    return rules + kind_of(study).rules()


def has_right_answers(study: Study) -> bool:
    """If so, `with_flags` gives the questions that each person was `asked`, and how many they got `right`."""
    return "correct" in study.columns


def with_flags(study: Study, rules: Sequence[Rule] = ()) -> Participants:
    """Its participants with their counts, as `flags_of` needs them."""
    people = study.participants.with_counts()
    for index, rule in enumerate(rules or rules_of(study)):
        is_broken = ExpressionWrapper(rule.condition, output_field=BooleanField())
        people = people.annotate(**rule.tallies).annotate(**{f"breaks_{index}": is_broken})
    return people


def flags_of(participant: Participant, study: Study) -> list[str]:
    return list(dict.fromkeys(rule.label for rule in _broken(participant, rules_of(study))))


def flagged(study: Study) -> Participants:
    flags = (Q(**{f"breaks_{index}": True}) for index in range(len(rules_of(study))))
    return with_flags(study).filter(Q(*flags, _connector=Q.OR))


def has_failed_checks(participant: Participant) -> bool:
    """Whether they have failed enough to end the study."""
    most = participant.study.exclude_failed_checks
    return FAILED_CHECKS not in participant.overruled and 0 < most <= participant.pages.filter(passed=False).count()


def apply_rules(participant: Participant, has_stopped: bool) -> None:
    """Exclude them, or lift an exclusion by a rule that they no longer break. It needs the pool's lock for either.

    Failed checks exclude at once. The other rules judge all of someone's answers, once they have stopped.
    """
    if participant.exclusion_cause == RESEARCHER:
        return
    study = participant.study
    binding = [rule for rule in rules_of(study) if rule.excludes and rule.cause not in participant.overruled]
    binding = [rule for rule in binding if has_stopped or rule.cause == FAILED_CHECKS]
    broken = _broken(with_flags(study, binding).get(pk=participant.pk), binding) if binding else []
    if (reason := ", ".join(rule.label for rule in broken)) == participant.exclusion:
        return
    if broken:
        store_exclusion(participant, broken[0].cause, reason)
    else:
        lift_exclusion(participant)


def judge_unfinished(study: Study, has_stopped: bool) -> None:
    """Closing a study stops those who have not finished, and opening it again takes that back."""
    people = flagged(study) if has_stopped else study.participants.exclude(exclusion="")
    for participant in people.filter(pk__in=_with_trials_to_do(study)):
        participant.study = study
        apply_rules(participant, has_stopped)


def lock_participants(participants: QuerySet[Participant]) -> None:
    """Wait for their answers that are being stored, and keep out any more. The pool's lock does neither."""
    list(participants.select_for_update().values_list("pk"))


def store_exclusion(participant: Participant, cause: str, reason: str) -> None:
    """They can go on to the end, but hold nothing."""
    _set_exclusion(participant, cause, reason)
    handout.expire(participant.study.pool_id)
    for place in participant.places.filter(state=Place.State.HELD):
        handout.release(place)
    handout.exclude(participant.places)


def lift_exclusion(participant: Participant) -> None:
    """Their answers count again where there is room, and are surplus where an item has filled since."""
    _set_exclusion(participant, "", "")
    handout.reinstate(participant.places)
    if not participant.was_cut_short:
        for place in participant.places.filter(state=Place.State.RELEASED):
            handout.retake(participant.study.pool, place)


def _set_exclusion(participant: Participant, cause: str, reason: str) -> None:
    """This update comes first, so that it waits for an answer that is being stored."""
    handout.require_lock(participant.study.pool_id)
    participant.exclusion_cause, participant.exclusion = cause, reason
    Participant.objects.filter(pk=participant.pk).update(
        exclusion_cause=cause, exclusion=reason, revision=F("revision") + 1
    )


def _broken(participant: Participant, rules: Sequence[Rule]) -> list[Rule]:
    return [rule for index, rule in enumerate(rules) if getattr(participant, f"breaks_{index}")]


def _with_trials_to_do(study: Study) -> QuerySet[Page, int]:
    undone = Page.objects.filter(participant__study=study, purpose__in=Page.TRIALS, answered_at=None, is_extra=False)
    return undone.values_list("participant", flat=True)
