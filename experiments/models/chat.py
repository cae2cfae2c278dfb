from django.db import models

from annotate.models import Project


class ChatReply(models.Model):
    """A language model's reply, kept so that the project never pays for an answer twice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)  # a digest of the server's address and the request
    content = models.TextField()  # a `Reply` as JSON

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="reply_once")]

    def __str__(self) -> str:
        return self.key
