"""Participants and the pages that they walk. Nothing here holds an address or anything else about a browser."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.db import models
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone

from annotate.models import Place
from experiments.models.studies import Stimulus, Study, Version


class Outcome(models.TextChoices):
    """How a study ended for someone. All but the first are a page's `ending`."""

    COMPLETED = "completed", "Completed"
    NO_CONSENT = "no_consent", "Withdrew consent"
    INELIGIBLE = "ineligible", "Screened out"
    SCREENED_OUT = "screened_out", "Failed the comprehension check"
    FAILED_ATTENTION = "failed_attention", "Failed the attention checks"
    FULL = "full", "Found the study full"
    CLOSED = "closed", "Found the study closed"
    LATE = "late", "Came back too late"


@lru_cache(typed=True)  # building one takes longer than storing an answer
def pages_where(*conditions: Q, **equal: Any) -> Coalesce:
    """The number of a participant's pages that match, as an annotation."""
    pages = Page.objects.filter(*conditions, participant=OuterRef("pk"), **equal).order_by()
    return Coalesce(Subquery(pages.values("participant").annotate(n=Count("pk")).values("n")), 0)


class Participants(QuerySet[Any]):
    """Its rows are `Any` to the type checker, which cannot follow annotations through these methods."""

    def with_outcome(self) -> "Participants":
        """Adds `outcome`, which is blank while they have pages to do."""
        own = Page.objects.filter(participant=OuterRef("pk"))
        has_more = Exists(own.filter(answered_at=None, is_extra=False))
        by_pages = Case(When(has_more, then=Value("")), default=Value(Outcome.COMPLETED.value))
        ending = Subquery(own.exclude(ending="").values("ending")[:1])
        return self.annotate(outcome=Coalesce(ending, by_pages, output_field=models.CharField()))

    def with_counts(self) -> "Participants":
        """Adds the trials that are `planned` and `answered`, and their `checks` and `failed_checks`."""
        is_trial, is_done = Q(purpose__in=Page.TRIALS), Q(answered_at__isnull=False)
        return self.annotate(
            planned=pages_where(is_trial, is_done | Q(is_extra=False)),
            answered=pages_where(is_trial, is_done),
            checks=pages_where(passed__isnull=False),
            failed_checks=pages_where(passed=False),
        )


class Participant(models.Model):
    """Someone who gave consent. Where they are, whether they completed and what they are owed follow from `pages`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants", db_index=False)
    token = models.CharField(max_length=22)  # the secret in the address of their pages
    pseudonym = models.CharField(max_length=12)
    platform_id = models.CharField(max_length=200, blank=True)
    simulated = models.BooleanField(default=False)
    wording = models.PositiveIntegerField(default=1)  # the version whose consent form they agreed to
    exclusion_cause = models.CharField(max_length=16, blank=True)  # a rule's name or "researcher"; blank if they count
    exclusion = models.CharField(max_length=300, blank=True)  # the reason in words, as the tables state it
    overruled = models.JSONField(default=list)  # the causes of exclusions that a researcher undid
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(null=True)  # from consent to the end
    was_cut_short = models.BooleanField(default=False)  # closing the study took pages from their sequence
    revision = models.PositiveIntegerField(default=0)  # rises with each step, exclusion and reinstatement

    objects = Participants.as_manager()

    # From `with_outcome` and `with_counts`.
    outcome: str
    planned: int
    answered: int
    checks: int
    failed_checks: int
    replies: list[str] | None  # from `selectors.with_replies`
    # From `participants.queries`.
    pages_in_view: Sequence["Page"] = ()
    has_places_due = False
    is_as_read = False

    class Meta:
        indexes = [models.Index(fields=["study"], condition=Q(simulated=True), name="participant_simulated")]
        constraints = [
            # The token comes first, so that a page can be found by it alone.
            models.UniqueConstraint(fields=["token", "study"], name="participant_token"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="participant_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "platform_id"], condition=~Q(platform_id=""), name="participant_once"
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("participant", args=[self.study.slug, self.token])

    @property
    def places(self) -> QuerySet[Place]:
        return Place.objects.filter(pool=self.study.pool_id, holder=self.pk)

    @property
    def outcome_label(self) -> str:
        return str(Outcome(self.outcome).label) if self.outcome else "Not finished"


class Page(models.Model):
    """One page of one participant's sequence. A *trial* is a page with a stimulus."""

    class Purpose(models.TextChoices):
        SCREENING = "screening"
        INSTRUCTIONS = "instructions"
        PRACTICE = "practice"
        TEST = "test"
        FILLER = "filler"
        CHECK = "check"  # release 0.1.0 gave an attention check a page of its own
        QUESTIONS = "questions"

    TRIALS = ("practice", "test", "filler")
    # Trials count from 1, and a volunteer may add more, so the other pages stand outside that range.
    NUMBERS = {"screening": -1, "instructions": 0, "questions": 1_000_000}

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="pages", db_index=False)
    number = models.IntegerField()
    purpose = models.CharField(max_length=12, choices=Purpose, default=Purpose.TEST)
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, null=True, related_name="pages")
    # Its state says whether the answer counts. All the trials of a list share one, and other fillers have none.
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="pages")
    has_check = models.BooleanField(default=False)
    is_extra = models.BooleanField(default=False)  # a volunteer asked for it after completing
    order = models.JSONField(default=list)  # indices of the stimulus's versions, from left to right
    wording = models.PositiveIntegerField(null=True)  # the version that it showed
    shown_at = models.DateTimeField(null=True)
    tabs = models.SmallIntegerField(default=0)  # that have it open; counted for a first trial only
    draft = models.JSONField(default=dict)  # the form, while it is incomplete
    answered_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    answer = models.JSONField(default=dict)
    passed = models.BooleanField(null=True)  # its attention check
    ending = models.CharField(max_length=16, choices=Outcome, blank=True)  # set if the sequence stopped here

    class Meta:
        indexes = [
            models.Index(fields=["participant", "number"], condition=Q(answered_at=None), name="page_to_do"),
            models.Index(fields=["participant"], condition=~Q(ending=""), name="page_ending"),
        ]
        constraints = [models.UniqueConstraint(fields=["participant", "number"], name="page_once")]

    def __str__(self) -> str:
        return f"page {self.number}: {self.purpose}"

    @property
    def is_trial(self) -> bool:
        return self.purpose in Page.TRIALS

    @property
    def is_open(self) -> bool:
        return not self.answered_at or bool(self.ending)

    @property
    def shown_versions(self) -> list[Version]:
        return [self.stimulus.versions[index] for index in self.order] if self.stimulus else []
