"""Trained generators, and what they and other systems wrote for a project's texts."""

from collections.abc import Sequence

from django.db import models
from django.urls import reverse

from annotate.models import Document, Job, Project
from reg_core.corpus import SPLITS, Text, outermost
from reg_core.slots import Context

MAX_NAME_LENGTH = 60


class ReferenceSplit(models.Model):
    """Train, dev and test drawn over all the gold's references, so that one text may have some in each."""

    class By(models.TextChoices):
        ENTITY = "entity", "Entity-separated"
        RANDOM = "random", "Random"
        MIXED = "mixed", "Seen and unseen"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reference_splits", db_index=False)
    by = models.CharField(max_length=6, choices=By)
    seed = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "by", "seed"], name="reference_split_once")]

    def __str__(self) -> str:
        return f"{self.get_by_display()}, seed {self.seed}"

    @property
    def key(self) -> str:
        return f"{self.by}-{self.seed}"

    def documents(self, part: str = "") -> models.QuerySet[Document]:
        """The gold texts that it was drawn over, or those with a reference in that part."""
        rows = self.texts.filter(parts__contains=str(SPLITS.index(part))) if part else self.texts.all()
        return self.project.documents.filter(has_gold=True, text_id__in=rows.values("text_id"))

    def in_part(self, texts: Sequence[Text], part: str) -> dict[str, list[bool]]:
        """By text id, whether each slot is in it. A text that has since gained or lost a mark has none in any part."""
        drawn = dict(self.texts.filter(text_id__in=[text.id for text in texts]).values_list("text_id", "parts"))
        found = {}
        for text in texts:
            parts, slots = drawn.get(text.id, ""), len(outermost(text.mentions))
            found[text.id] = [SPLITS[int(each)] == part for each in parts] if len(parts) == slots else [False] * slots
        return found


class SplitText(models.Model):
    """It goes by the text's id, so that a text that is deleted and imported again keeps its parts."""

    split = models.ForeignKey(ReferenceSplit, models.CASCADE, related_name="texts", db_index=False)
    text_id = models.TextField()
    parts = models.TextField()  # a digit for each slot: 0 for train, 1 for dev and 2 for test

    class Meta:
        constraints = [models.UniqueConstraint(fields=["split", "text_id"], name="split_text_once")]

    def __str__(self) -> str:
        return self.text_id


class DeletedText(models.Model):
    """What is needed to know a text again if it is imported once more."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deleted_texts")
    text_id = models.TextField()
    words = models.CharField(max_length=16)  # a digest
    split = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text_id


class TrainedModel(models.Model):
    """It exists from the moment that its training or upload is asked for, and is ready once it has a `folder`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    system = models.CharField(max_length=100, blank=True)  # blank until an uploaded model has been read
    context = models.CharField(max_length=5, default="names")
    settings = models.JSONField(default=dict)
    source = models.TextField()  # where it came from, in words
    split = models.ForeignKey(ReferenceSplit, models.SET_NULL, null=True, related_name="trained_models")
    text_count = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # Stored folders. The last three are kept only until it is ready.
    folder = models.CharField(max_length=200, blank=True)
    upload = models.CharField(max_length=200, blank=True)
    embeddings = models.CharField(max_length=200, blank=True)
    checkpoint = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="model_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.project.slug, self.pk])

    @property
    def is_ready(self) -> bool:
        return bool(self.folder)

    @property
    def asks_server(self) -> bool:
        from reg_core.systems import SYSTEMS

        return self.system in SYSTEMS and SYSTEMS[self.system].asks_server

    @property
    def uses_chat(self) -> bool:
        from reg_core.systems import SYSTEMS

        return self.system in SYSTEMS and SYSTEMS[self.system].uses_chat

    @property
    def context_kind(self) -> Context:
        return "gold" if self.context == "gold" else "names"


class Run(models.Model):
    """One system's output under a name. It grows as the system is run on more texts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs", db_index=False)
    name = models.CharField(max_length=2 * MAX_NAME_LENGTH)
    model = models.ForeignKey(TrainedModel, models.CASCADE, null=True, related_name="runs")  # None: uploaded
    free = models.BooleanField(default=False)  # the model wrote its own words, and saw no options
    version = models.PositiveIntegerField(default=0)  # rises with every change, to expire cached scores
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="run_once")]

    def __str__(self) -> str:
        return self.name


class RunText(models.Model):
    """A run's output for one text. It answers the words, marks and options that the text had then, and no others."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="texts", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    # Digests, from experiments.versions.stored.slots_key
    words = models.CharField(max_length=16, default="")
    marks = models.CharField(max_length=16)
    options = models.CharField(max_length=16, blank=True)
    is_complete = models.BooleanField(default=True)  # false if it gave no answer at some slot
    had_profile = models.BooleanField(default=False)
    output = models.JSONField()  # an output record

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "document", "words", "marks", "options"], name="run_slots_once")
        ]

    def __str__(self) -> str:
        return f"{self.run} on {self.document}"


class SlotsDownload(models.Model):
    """What some texts' slots were when they were last downloaded, to check an output of bare lines against."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    texts = models.CharField(max_length=100)  # a selection's key
    with_options = models.BooleanField()
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "texts"], name="download_once")]

    def __str__(self) -> str:
        return self.texts
