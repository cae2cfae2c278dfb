"""The codes of typed answers. The words stay on participants' pages alone, so erasing someone leaves none here."""

from django.conf import settings
from django.db import models

from annotate.models import Item
from experiments.models.studies import Stimulus, Study


class TypedAnswer(models.Model):
    """All the equal answers to one prompt. It is stored once it is handed out, or has a code."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="typed_answers")
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=16)
    item = models.OneToOneField(Item, models.SET_NULL, null=True, related_name="typed_answer")
    settled = models.JSONField(default=dict)  # a researcher's final labels, by code

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stimulus", "digest"], name="typed_answer_once")]

    def __str__(self) -> str:
        return self.digest


class Coding(models.Model):
    """What one person made of one answer."""

    answer = models.ForeignKey(TypedAnswer, models.CASCADE, related_name="codings", db_index=False)
    coder = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    labels = models.JSONField(default=dict)  # by code
    saw_rule = models.BooleanField(default=False)
    is_uploaded = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["answer", "coder"], name="coding_once")]

    def __str__(self) -> str:
        return str(self.labels)
