"""The builder, and the other forms of a study's pages. Their values are validated by the services."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest

from annotate.base.forms import SmallFileField, encoding_field, errors_on, posted, sentence
from annotate.corpus.selectors import gold_documents
from experiments.design.table import TableFile
from experiments.kinds import kind_of
from experiments.kinds.base.settings import Section, SettingError
from experiments.models import Study
from experiments.studies.settings import ENDINGS, declared_for

_TABLE = ".csv,.tsv,.txt,.xlsx"
_ROWS = {"consent": 9, "instructions": 7}
_QUALITY = ("comprehension_check", "comprehension_question", "attention_checks", "exclude_failed_checks")
# Each has a title, a hint and its keys. A `Section` among those stands for the settings that the kind puts there.
_SECTIONS: tuple[tuple[str, str, tuple[str | Section, ...]], ...] = (
    ("Name and language", "", ("slug", "title", "language")),
    ("Material", "", ("passages", "encoding", "factors", "between", Section.MATERIAL, "sample", "split")),
    ("Size", "", ("participants", "per_item", "per_participant", "may_continue", Section.SIZE)),
    (
        "Recruitment",
        "For each way that the study can end, give a code to show, or an address to return to with {id} where the "
        "participant’s ID goes. A Prolific code leads back to Prolific by itself.",
        ("recruitment", "hourly_rate", *ENDINGS, "id_parameter"),
    ),
    (
        "What participants read",
        "",
        ("consent", "instructions", "criterion", Section.WORDING, "questions", "debriefing", "hypotheses"),
    ),
    (
        "Checks and exclusion rules",
        "They are frozen when the study opens. Whoever matches a rule is flagged, even if it does not exclude.",
        (*_QUALITY, "min_seconds", "exclude_speeding", "min_accuracy", Section.CHECKS, "exclude_studies"),
    ),
    ("Coding", "These can change while answers are being coded.", (Section.CODING,)),
    ("Seed, text list and holding time", "", ("seed", "texts", "hold_minutes")),
)
_UNFOLDED = 3


class Fieldset(NamedTuple):
    title: str
    hint: str
    fields: list[forms.BoundField]
    is_open: bool


class BuilderForm(forms.Form):
    """A field for each setting that this study has and may still change."""

    def __init__(self, request: HttpRequest, study: Study, from_table: bool) -> None:
        declared = {key: each for key, each in declared_for(study).items() if each.section and key != "kind"}
        # A form that was loaded before the study opened is read whole, so that its changes are refused and not lost.
        is_from_a_draft = any(key in request.POST for key, each in declared.items() if not each.stays_editable)
        self.kind, self.is_draft, self.is_new = kind_of(study), study.is_draft or is_from_a_draft, not study.pk
        initial = {key: setting.read(study) for key, setting in declared.items()} | {"slug": study.slug}
        super().__init__(posted(request), request.FILES or None, initial=initial)
        self.fields = {key: each.form_field() for key, each in declared.items() if self.is_draft or each.stays_editable}
        for key, rows in _ROWS.items():
            self.fields[key].widget.attrs["rows"] = rows
        if self.is_new:
            self.fields["slug"] = forms.SlugField(label="Short name", max_length=50, help_text="It ends the link.")
        if self.is_draft and from_table:
            self._offer_table(study)
        elif self.is_draft:
            self._offer_corpus(study)
        if self.is_draft:
            self.kind.adapt_builder(self.fields, from_table)
        for key, field in self.fields.items():
            field.show_hidden_initial = key in declared and not self.is_new

    def settings(self) -> dict[str, Any]:
        """Of a stored study, only those that were changed on this page, which keeps what others changed meanwhile."""
        settings = {key: value for key, value in self.cleaned_data.items() if self.is_new or key in self.changed_data}
        if (
            settings.get("texts")
            and not self.initial["texts"]
            and self.cleaned_data["sample"] == self.initial["sample"]
        ):
            settings["sample"] = "100%"  # that size was meant for the whole corpus
        table, encoding = settings.pop("passages", None), settings.pop("encoding", "")
        if table:
            settings["passages"] = TableFile(table.read(), encoding or "utf-8")
            settings = {key: value for key, value in settings.items() if key not in ("systems", "against")}
        return settings

    def sections(self) -> Iterator[Fieldset]:
        for index, (title, hint, keys) in enumerate(_SECTIONS):
            if fields := [self[key] for key in self._spelled_out(keys) if key in self.fields]:
                is_open = index < _UNFOLDED or not self.is_draft or any(field.errors for field in fields)
                yield Fieldset(title, hint, fields, is_open)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show a service's refusal beside the setting that it is about."""
        with errors_on(self):
            try:
                yield
            except SettingError as error:
                if error.key not in self.fields:
                    raise
                self.add_error(error.key, sentence(error.cause))

    def _spelled_out(self, keys: tuple[str | Section, ...]) -> Iterator[str]:
        for key in keys:
            if isinstance(key, Section):
                yield from (name for name, setting in self.kind.settings().items() if setting.section == key)
            else:
                yield key

    def _offer_corpus(self, study: Study) -> None:
        for key in ("factors", "between", "min_accuracy"):
            del self.fields[key]
        self.fields["texts"].help_text += " A new list is used whole, unless you change the sample too."
        splits = gold_documents(study.project).exclude(split="").values_list("split", flat=True).distinct()
        choices = {"": "All gold texts"} | {
            split: f"The {split} split" for split in sorted({*splits, study.split}) if split
        }
        self.fields["split"] = forms.ChoiceField(label="Sample from", choices=choices, required=False)

    def _offer_table(self, study: Study) -> None:
        del self.fields["split"]
        self.fields["sample"].help_text = "A number of the table’s items, or a share such as 50%."
        self.fields["passages"] = SmallFileField(
            label="Replace the table of passages" if study.pk else "Table of passages",
            required=not study.pk,
            help_text="CSV or XLSX with the columns item and text, and one for each factor: a row for each version.",
            widget=forms.FileInput({"accept": _TABLE}),
        )
        self.fields["encoding"] = encoding_field(required=False)


class StudyFileForm(forms.Form):
    file = SmallFileField(
        label="Study file",
        help_text="A TOML file, such as one downloaded from another study. It goes into this project.",
        widget=forms.FileInput({"accept": ".toml"}),
    )
    slug = forms.SlugField(label="Short name", required=False, help_text="Leave it empty to keep the file’s own.")
    passages = SmallFileField(
        label="Table of passages",
        required=False,
        help_text="Only if the study file names one.",
        widget=forms.FileInput({"accept": _TABLE}),
    )
    encoding = encoding_field(required=False)
