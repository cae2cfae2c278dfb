"""A study's settings. Each field is a key of the TOML file, a field of the builder and a property in the API."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

_LONGEST_PROSE = 20_000


def _number(label: str, default: int, least: int, most: int, hint: str = "") -> "models.IntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.IntegerField(label, default=default, validators=limits, help_text=hint)


def _prose(label: str, hint: str = "") -> "models.TextField[str, str]":
    return models.TextField(label, blank=True, max_length=_LONGEST_PROSE, help_text=hint)


def _ending(label: str, hint: str = "") -> "models.CharField[str, str]":
    return models.CharField(label, blank=True, max_length=1000, help_text=hint)


class Design(models.Model):
    class Kind(models.TextChoices):
        CHOICE = "choice"
        PREFERENCE = "preference"

    class Change(models.TextChoices):
        PASSAGE = "passage", "Every reference in the passage"
        SLOT = "slot", "One reference, picked at random"

    class Recruitment(models.TextChoices):
        LINK = "link", "A link for anyone"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"

    kind = models.CharField(max_length=10, choices=Kind)
    title = models.CharField("Title", blank=True, max_length=200, help_text="Participants see it.")

    sample = models.CharField(
        "Texts to sample",
        default="100%",
        max_length=10,
        help_text="A number, or a share such as 10%. The sample is balanced over subdomains and annotators.",
    )
    split = models.CharField("Sample from", blank=True, max_length=300)
    texts = models.JSONField(
        "Only these texts", default=list, blank=True, help_text="Text IDs, one a line. Leave it empty for all."
    )
    seed = _number("Seed", 1, 0, 2**31 - 1, "The same seed gives the same sample.")
    per_item = _number("Participants per item", 3, 1, 1000)
    per_participant = _number("Items per participant", 3, 1, 1000)
    may_continue = models.BooleanField(
        "Volunteers may go on to more items", default=True, help_text="People from Prolific or SONA never do."
    )
    hold_minutes = _number("Minutes to hold a place", 30, 1, 1440, "After that, an unanswered item goes to others.")

    allow_other = models.BooleanField("Allow “something else”, with typed text", default=False)
    options = models.JSONField(default=list, blank=True)  # edits: {"text": id, "slot": number, "options": [...]}

    systems = models.JSONField("Systems", default=list, blank=True)
    against = models.CharField("Pairs", blank=True, max_length=120)  # one system against the rest; blank: all pairs
    change = models.CharField("What the systems write", max_length=7, choices=Change, default=Change.PASSAGE)
    highlight = models.BooleanField("Highlight the words that differ", default=False)

    consent = _prose("Consent", "Markdown. Add who runs the study and how to reach them.")
    instructions = _prose("Instructions", "Markdown.")
    criterion = models.CharField(
        "Criterion", default="readability, grammaticality and fluency", max_length=300, help_text="Follows “Consider”."
    )
    questions = models.JSONField(
        "Questions about the participant",
        default=list,
        blank=True,
        help_text="One a line, asked at the end. Put any choices after bars: Is English your own language? | Yes | No",
    )
    debriefing = _prose("Debriefing", "Markdown, shown on the last page.")

    comprehension_check = models.BooleanField(
        "Check that the instructions were understood", default=False, help_text="Two tries, with them in view."
    )
    comprehension_question = _prose("Its question", "Question | the right answer | a wrong one | another")
    attention_checks = _number("Attention checks per participant", 0, 0, 20, "They are made from the study’s texts.")
    exclude_failed_checks = _number("Exclude after this many failed checks", 2, 0, 20, "0 only flags them.")
    min_seconds = _number("Fewest seconds per item", 5, 0, 3600, "Quicker on most items is flagged as speeding.")
    exclude_speeding = models.BooleanField("Exclude for speeding", default=False)
    one_side_items = _number("Flag one side only, from this many items", 6, 2, 1000)
    exclude_one_side = models.BooleanField("Exclude for picking one side only", default=False)

    recruitment = models.CharField("Recruit through", max_length=8, choices=Recruitment, default=Recruitment.LINK)
    id_parameter = models.SlugField(
        "ID parameter",
        blank=True,
        db_index=False,
        help_text="The part of the link that holds a participant’s ID. Prolific and SONA need none set.",
    )
    on_completed = _ending("Completed", "For SONA, paste its client-side completion URL.")
    on_no_consent = _ending("No consent")
    on_screened_out = _ending("Failed the comprehension check")
    on_failed_attention = _ending("Failed the attention checks", "If empty, they end like those who completed.")
    on_full = _ending("The study is full")
    hourly_rate = models.FloatField(
        "Pay per hour",
        default=12,
        validators=[MinValueValidator(0), MaxValueValidator(10**6)],
        help_text="In any currency. It is used only to estimate the cost.",
    )

    class Meta:
        abstract = True

    @property
    def is_choice(self) -> bool:
        return self.kind == Design.Kind.CHOICE
