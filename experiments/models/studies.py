"""A study, and the material that it keeps for itself so that later edits to the corpus cannot change it."""

import json
import secrets
from copy import copy
from datetime import timedelta
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, NotRequired, TypedDict

from django.db import models
from django.urls import reverse

from annotate.models import Document, Item, Job, Pool, Project
from experiments.models.design import Design
from reg_core.corpus import Text
from reg_core.records import read_text

TIE = "tie"  # an answer that stands where a system's name would
# A hold is renewed at most this often, and lasts this much longer, so that nobody gets less than they were told.
HOLD_MARGIN = timedelta(seconds=30)


def new_revision() -> str:
    return secrets.token_hex(8)


class Studies(models.QuerySet["Study"]):
    def update(self, **values: Any) -> int:
        return super().update(**values, revision=new_revision())


class Study(Design):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"  # nobody new comes in
        CLOSED = "closed"  # nor does anyone get another item

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    slug = models.SlugField(unique=True)
    pool = models.OneToOneField(Pool, models.PROTECT, related_name="study")
    coding_pool = models.OneToOneField(Pool, models.PROTECT, null=True, related_name="coded_study")  # for coders
    kind_settings = models.JSONField(default=dict)  # the values of those that its kind declares
    state = models.CharField(max_length=6, choices=State, default=State.DRAFT)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    drawing = models.CharField(max_length=16, blank=True)  # a token, until its material is complete
    drawing_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    erased = models.PositiveIntegerField(default=0)  # participants
    notes = models.JSONField(default=list)  # what a reader of its tables should know about the material
    copied_from = models.TextField(blank=True)  # the slug of the study whose material it took, here or elsewhere
    corpus_tables = models.JSONField(null=True)  # a report record, made on opening
    columns = models.JSONField(default=list)  # of its table of stimuli, if it has one
    wording = models.PositiveIntegerField(default=0)  # the number of its latest `Wording`; 0 for a draft
    top_ups = models.JSONField(default=list)  # each a `TopUp`
    preregistration = models.TextField(blank=True)  # Markdown, written on opening
    # Every write draws a new one, so a server can tell whether the copy in its memory still holds.
    revision = models.CharField(max_length=16, default=new_revision)

    objects = Studies.as_manager()

    def __str__(self) -> str:
        return self.slug

    def save(self, *arguments: Any, **options: Any) -> None:
        self.revision = new_revision()
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], "revision"]
        super().save(*arguments, **options)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.project.slug, self.slug])

    @property
    def is_draft(self) -> bool:
        return self.state == Study.State.DRAFT

    @property
    def hold(self) -> timedelta:
        return timedelta(minutes=self.hold_minutes)

    @property
    def has_table(self) -> bool:
        return bool(self.columns)

    @property
    def has_lists(self) -> bool:
        """Whether each person does a whole list. Otherwise each item has a quota of its own."""
        return bool(self.factors)

    @property
    def is_preregistered(self) -> bool:
        return bool(self.hypotheses or self.primary)

    def worded(self, version: int | None) -> "Study":
        """The study as it read in that version, for showing and describing. Never save it."""
        if not version or version == self.wording:
            return self
        earlier = copy(self)
        earlier.revision += f" in wording {version}"
        for key, words in self.wordings.get(number=version).texts.items():
            setattr(earlier, key, words)
        return earlier


class TopUp(TypedDict):
    """A raising of an opened study's sample."""

    at: str  # in ISO 8601
    answers: int  # to test items, that counted by then
    setting: str  # `participants` or `per_item`
    before: int
    after: int


class Wording(models.Model):
    """One version of the words that participants read. It never changes."""

    KEYS = ("title", "consent", "instructions", "debriefing", "phrases")  # all others are frozen on opening

    study = models.ForeignKey(Study, models.CASCADE, related_name="wordings", db_index=False)
    number = models.PositiveIntegerField()  # from 1
    texts = models.JSONField()  # by `KEYS`
    saved_at = models.DateTimeField(null=True)  # None: found at an upgrade, so earlier edits are not known

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="wording_once")]

    def __str__(self) -> str:
        return f"version {self.number}"


class DeletedStudy(models.Model):
    """Enough to tell someone who follows an old link, in their language, that the study is gone."""

    slug_digest = models.CharField(max_length=64, unique=True)  # so that not even its name is kept
    language = models.CharField(max_length=35)

    def __str__(self) -> str:
        return self.slug_digest

    @staticmethod
    def digest(slug: str) -> str:
        return sha256(slug.encode()).hexdigest()


class ImportedResults(models.Model):
    """The findings of a study that was run elsewhere, kept to compare this study with."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="imported_results", db_index=False)
    slug = models.SlugField(db_index=False)  # the other study's
    name = models.CharField(max_length=50, blank=True)  # what the researcher calls it, unless it came as a zip
    report = models.JSONField()  # a report record
    matched = models.JSONField(default=dict)  # this study's names for its scales and systems
    checksum = models.CharField(max_length=64, blank=True)  # of its material, if the zip held that
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "slug"], name="imported_results_once")]

    def __str__(self) -> str:
        return self.slug


class TableRow(models.Model):
    """A row of an uploaded table of stimuli. A study that has these takes nothing from the corpus."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="table_rows")
    where = models.TextField(default="")  # such as “row 12”, for messages
    cells = models.JSONField(default=dict)  # by column, without the empty ones

    def __str__(self) -> str:
        return self.where


class StudyText(models.Model):
    """A sampled text, or an item of a table."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sampled", db_index=False)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    text_id = models.TextField()
    title = models.TextField()
    subdomain = models.TextField(blank=True)
    slots = models.PositiveIntegerField(default=0)
    record = models.JSONField(null=True)  # the text with its marks and options, if the kind needs them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "text_id"], name="study_text_once")]

    def __str__(self) -> str:
        return self.title

    @cached_property
    def frozen(self) -> Text:
        return _text_of(json.dumps(self.record))


@lru_cache(maxsize=256)  # everyone in a crowd gets the same few texts, each for a page and for its answer
def _text_of(record: str) -> Text:
    return read_text(json.loads(record))


class Version(TypedDict):
    """A text as one system wrote it."""

    system: str
    passage: str
    spans: list[tuple[int, int]]  # of its outermost references, or of a table's highlights
    source: str  # what an uploaded passage was generated from
    language: NotRequired[str]  # of a project's text
    trained: NotRequired[bool]  # its system had learned from this text


class Stimulus(models.Model):
    """What one trial shows: a text in one condition, with any number of versions of it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    text = models.ForeignKey(StudyText, models.CASCADE, related_name="stimuli")
    purpose = models.CharField(max_length=8, default="test")  # or filler, or practice
    is_asked = models.BooleanField(default=True)  # false if its answer is known without asking
    item = models.OneToOneField(Item, models.CASCADE, null=True, related_name="stimulus")  # if it has its own quota
    lists = models.JSONField(default=list)  # the numbers of the lists that a test stimulus is on, if there are any
    label = models.TextField()  # the `item` of exports
    words = models.PositiveIntegerField()  # to be read
    versions = models.JSONField(default=list)  # each a `Version`
    condition = models.TextField(blank=True)  # such as a system, or a pair; each person gets an even mix of them
    slot = models.PositiveIntegerField(null=True)  # if it is about one slot, its number from 1
    role = models.TextField(blank=True)  # that slot's
    cells = models.JSONField(default=dict)  # of its row in a table: its levels, its question and so on
    record = models.JSONField(null=True)  # its own text with marks, where a table gives one for each condition

    def __str__(self) -> str:
        return self.label

    @cached_property
    def frozen(self) -> Text:
        return _text_of(json.dumps(self.record)) if self.record else self.text.frozen
