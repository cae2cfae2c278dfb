from django.conf import settings
from django.db import models
from django.urls import reverse

from annotate.models.handout import Item, Pool
from reg_core.corpus import Text
from reg_core.records import Record, read_entities, stored_mentions
from reg_core.roles import ROLES


class Project(models.Model):
    class Suggestions(models.TextChoices):
        RULES = "rules", "From rules"
        DETECTOR = "detector", "From the trained detector"
        OFF = "off", "None"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    pool = models.OneToOneField(Pool, models.PROTECT, related_name="project")
    per_text = models.PositiveSmallIntegerField(default=1)
    shared_size = models.PositiveIntegerField(default=0)  # the random subset that everyone does
    practice_size = models.PositiveSmallIntegerField(default=0)
    guidelines = models.TextField(blank=True)  # Markdown; blank means the default ones
    suggestions = models.CharField(max_length=8, choices=Suggestions, default=Suggestions.RULES)
    suggest_on_shared = models.BooleanField(default=False)
    detector = models.CharField(max_length=200, blank=True)  # a stored folder
    every_entity = models.BooleanField(default=False)  # whether annotators mark more than the main subject
    added_roles = models.JSONField(default=list, blank=True)  # checked by `reg_core.roles.read_added_roles`
    pronouns = models.JSONField(default=dict, blank=True)  # by language and role, where they are not the defaults
    simulated = models.BooleanField(default=False)  # the sample: model-labelled gold, simulated marks and answers
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def roles(self) -> tuple[str, ...]:
        """The grammatical roles that a mark may have here."""
        return (*ROLES, *self.added_roles)


class Member(models.Model):
    class Role(models.TextChoices):
        ANNOTATOR = "annotator"
        RESEARCHER = "researcher"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"

    @property
    def is_researcher(self) -> bool:
        return self.role == Member.Role.RESEARCHER


class Document(models.Model):
    """A stored `Text`. Its body changes only by `annotate.corpus.correcting`, which moves the marks with it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    item = models.OneToOneField(Item, models.CASCADE, related_name="document")
    text_id = models.TextField()
    title = models.TextField()
    subdomain = models.TextField(blank=True)
    split = models.TextField(blank=True)
    has_gold = models.BooleanField(default=False)
    disagreement = models.FloatField(null=True)  # set from the first finished annotation until the text has gold
    versions = models.PositiveIntegerField(default=0)  # counted annotations
    doubts = models.PositiveIntegerField(default=0)  # their marks that are unsure or have a comment
    reviewed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    source = models.TextField(blank=True)
    profile = models.TextField(blank=True)
    body = models.TextField()
    gold = models.JSONField(default=list)  # mention records
    language = models.TextField(blank=True)
    entities = models.JSONField(default=list)  # entity records: the gold's, or those that the text came with
    # What every annotator starts from. The entities are set apart here only once `entities` has been a gold's.
    given_marks = models.JSONField(default=list, db_default=[])
    given_entities = models.JSONField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "has_gold", "subdomain"], name="document_counts"),
            # Holds all that the review queue and progress count by, so that they need not read the texts.
            models.Index(
                fields=["project", "disagreement", "id", "versions", "doubts", "item", "subdomain"],
                name="document_review",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["project", "text_id"], name="document_once")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("text", args=[self.project.slug, self.pk])

    def as_text(
        self, mentions: list[Record] | None = None, annotator: str = "", entities: list[Record] | None = None
    ) -> Text:
        """With the gold's marks and entities, unless others are given."""
        listed = read_entities(self.entities if entities is None else entities, self.title)
        return Text(
            id=self.text_id,
            title=self.title,
            body=self.body,
            subdomain=self.subdomain,
            mentions=stored_mentions(self.gold if mentions is None else mentions, self.body, listed),
            source=self.source,
            split=self.split,
            profile=self.profile,
            annotator=annotator,
            language=self.language,
            entities=listed,
        )


class EarlierVersion(models.Model):
    """A text as it was before its body was corrected."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="earlier_versions")
    replaced_at = models.DateTimeField(auto_now_add=True)
    records = models.JSONField()  # text records: the gold, and then each annotator's marks

    def __str__(self) -> str:
        return f"{self.document} until {self.replaced_at}"
