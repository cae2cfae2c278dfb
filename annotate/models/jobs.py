from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotate.models.projects import Project


class Job(models.Model):
    """Work for a worker, as its page shows it."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    label = models.TextField()
    function = models.TextField()  # the name given to `jobs.named`
    arguments = models.JSONField()
    queue = models.CharField(max_length=16)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=1)
    stop_requested = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True)  # its latest attempt
    heartbeat = models.DateTimeField(null=True)  # its last sign of life, or its end
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    curve = models.JSONField(default=list)  # a mapping of metrics for each epoch
    summary = models.TextField(blank=True)  # what came of it, or why it failed
    notes = models.JSONField(default=list)
    result_url = models.TextField(blank=True)
    result_action = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def jobs_ahead(self) -> int:
        """Of one that waits: those of its queue that are running, or will start before it."""
        before = Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, pk__lt=self.pk)
        return Job.objects.filter(before, queue=self.queue).count()

    @property
    def elapsed(self) -> str:
        """How long its latest attempt has run, such as "3 min 20 s"."""
        if not (self.started_at and self.heartbeat):
            return ""
        end = timezone.now() if self.is_active else self.heartbeat
        minutes, seconds = divmod(max(round((end - self.started_at).total_seconds()), 1), 60)
        if minutes >= 60:
            return f"{minutes // 60} h {minutes % 60} min"
        return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


class StoredReport(models.Model):
    """The latest tables of a project, a study or an uploaded file, so that page, API and downloads cannot disagree."""

    key = models.CharField(max_length=200, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")  # who uploaded it
    version = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    content = models.TextField(blank=True)  # a `Report` as JSON

    def __str__(self) -> str:
        return self.key
