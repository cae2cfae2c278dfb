"""The settings that every kind of study has. Each is a key of the TOML file, of the builder and of the API."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

_LONGEST_PROSE = 20_000


def number_field(label: str, default: int, least: int, most: int, hint: str = "") -> "models.IntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.IntegerField(label, default=default, validators=limits, help_text=hint)


def _prose(label: str, hint: str = "") -> "models.TextField[str, str]":
    return models.TextField(label, blank=True, max_length=_LONGEST_PROSE, help_text=hint)


def _ending(label: str, hint: str = "") -> "models.CharField[str, str]":
    return models.CharField(label, blank=True, max_length=1000, help_text=hint)


class Design(models.Model):
    class Recruitment(models.TextChoices):
        LINK = "link", "A link for anyone"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"

    kind = models.CharField(max_length=20)  # a name in `experiments.kinds.KINDS`
    title = models.CharField("Title", blank=True, max_length=200, help_text="Participants see it.")
    language = models.CharField(
        "Language",
        default="en",
        blank=True,
        max_length=35,
        help_text="Of participants’ pages. The wording that you have not edited follows it.",
    )
    phrases = models.JSONField(default=dict, blank=True)  # a researcher's own words, by the English that they replace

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
    seed = number_field("Seed", 1, 0, 2**31 - 1, "The same seed gives the same sample.")
    factors = models.JSONField(
        "Factors",
        default=list,
        blank=True,
        help_text="The columns that make up the conditions. Each person then gets one version of every item.",
    )
    between = models.JSONField(
        "Between participants", default=list, blank=True, help_text="Each person meets only one level of these."
    )
    wanted_participants = number_field(  # the setting `participants`
        "Participants", 0, 0, 100_000, "How many should finish. Or leave it empty, and give the number below."
    )
    per_item = number_field("Participants per item", 3, 1, 1000)
    per_participant = number_field("Items per participant", 3, 1, 1000)
    may_continue = models.BooleanField(
        "Volunteers may go on to more items", default=True, help_text="People from Prolific or SONA never do."
    )
    hold_minutes = number_field(
        "Minutes to hold a place", 30, 1, 1440, "Whoever does nothing for that long may lose their place."
    )

    consent = _prose("Consent", "Markdown. Add who runs the study and how to reach them.")
    instructions = _prose("Instructions", "Markdown.")
    criterion = models.CharField(
        "Criterion", default="readability, grammaticality and fluency", max_length=300, help_text="Follows “Consider”."
    )
    questions = models.JSONField(
        "Questions about the participant",
        default=list,
        blank=True,
        help_text="They come at the end, and may be left unanswered.",
    )
    debriefing = _prose("Debriefing", "Markdown, shown on the last page.")

    hypotheses = _prose("Hypotheses", "Markdown, for the preregistration. Participants never see it.")
    primary = models.JSONField("Primary comparison", default=dict, blank=True)  # the fields of a `Primary`

    screening = models.JSONField(
        "Screening questions", default=list, blank=True, help_text="They come after consent, before a place is held."
    )
    exclude_studies = models.JSONField(
        "Turn away those who took",
        default=list,
        blank=True,
        help_text="It goes by platform ID, so both studies need Prolific, SONA or an ID parameter.",
    )
    comprehension_check = models.BooleanField(
        "Check that the instructions were understood", default=False, help_text="Two tries, with them in view."
    )
    comprehension_question = _prose("Its question")
    attention_checks = number_field(
        "Attention checks per participant", 0, 0, 20, "Each is an extra question that says what to answer."
    )
    exclude_failed_checks = number_field("Exclude after this many failed checks", 2, 0, 20, "0 only flags them.")
    min_seconds = number_field("Fewest seconds per item", 5, 0, 3600, "Quicker on most items is flagged as speeding.")
    exclude_speeding = models.BooleanField("Exclude for speeding", default=False)
    min_accuracy = number_field(
        "Exclude below this accuracy, in percent", 0, 0, 100, "On the items’ own questions that have a right answer."
    )

    recruitment = models.CharField("Recruit through", max_length=8, choices=Recruitment, default=Recruitment.LINK)
    id_parameter = models.SlugField(
        "ID parameter",
        blank=True,
        db_index=False,
        help_text="For another platform: the part of the link that holds a participant’s ID.",
    )
    on_completed = _ending("Completed", "For SONA, paste its client-side completion URL.")
    on_no_consent = _ending("No consent")
    on_ineligible = _ending("Screened out", "If empty, they end like those who failed the comprehension check.")
    on_screened_out = _ending("Failed the comprehension check")
    on_failed_attention = _ending("Failed the attention checks", "They never get the completion code.")
    on_full = _ending("The study is full or closed")
    hourly_rate = models.FloatField(
        "Pay per hour",
        default=12,
        validators=[MinValueValidator(0), MaxValueValidator(10**6)],
        help_text="In any currency. It is used only to estimate the cost.",
    )

    class Meta:
        abstract = True
