"""What each participant is owed. It follows from their pages, so no exclusion can change it."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import models
from django.utils import timezone

from experiments.models import Outcome, Participant, Study
from reg_core.formats.spreadsheet import csv_lines
from reg_core.wording import count


class Decision(models.TextChoices):
    APPROVE = "approve", "To approve"
    REVIEW = "review", "For you to decide"
    PART = "part", "Did part"
    NONE = "none", "Answered no item"


class Payment(NamedTuple):
    who: Participant  # with their outcome and counts
    decision: str
    reason: str


def payments_of(study: Study) -> Iterator[Payment]:
    """In order of arrival, without simulated people."""
    active_since = timezone.now() - study.hold
    for who in study.participants.filter(simulated=False).with_outcome().with_counts().order_by("pk").iterator(2000):
        yield Payment(who, *_decide(who, is_active=who.seen_at > active_since))


def payments_csv(study: Study) -> Iterator[str]:
    rows = (
        (who.platform_id, decision, who.answered, who.planned, reason)
        for who, decision, reason in payments_of(study)
        if who.platform_id
    )
    return csv_lines(["platform_id", "decision", "done", "planned", "reason"], rows)


def ids_to_approve(study: Study) -> Iterator[str]:
    approved = (each.who for each in payments_of(study) if each.decision == Decision.APPROVE)
    return (f"{who.platform_id}\n" for who in approved if who.platform_id)


def _decide(who: Participant, is_active: bool) -> tuple[str, str]:
    failed = f"failed {who.failed_checks} of {count(who.checks, 'attention check')}"
    if who.outcome == Outcome.COMPLETED:
        remarks = ["completed", *["the study closed before the rest of their items"] * who.was_cut_short]
        return Decision.APPROVE.value, "; ".join([*remarks, *[failed] * bool(who.failed_checks)])
    if who.outcome == Outcome.FAILED_ATTENTION:
        return Decision.REVIEW.value, failed
    by_work = Decision.PART.value if who.answered else Decision.NONE.value
    if who.outcome:
        return by_work, who.outcome_label.lower()
    if is_active:
        return by_work, "may still be under way"
    if who.answered and who.answered == who.planned:
        return Decision.REVIEW.value, "answered every item, but not the closing questions"
    return by_work, "stopped"
