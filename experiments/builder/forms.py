"""The builder. Its fields only read what was typed: each `Setting` checks its own value, as it does for a file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest

from annotate.base.forms import encoding_field, errors_on, posted, sentence
from annotate.corpus.selectors import gold_documents
from experiments.builder.uploads import TABLE_FILES, KeptFileField, content_of
from experiments.design.table import (
    MAX_FACTORS,
    OWN_COLUMNS,
    SYSTEM,
    StimulusTable,
    TableFile,
    levels_of,
    likely_factors,
)
from experiments.kinds import kind_of
from experiments.kinds.base.settings import Section, SettingError
from experiments.models import Study
from experiments.studies.preregistration import comparisons_of, primary_name
from experiments.studies.settings import ENDINGS, declared_for, read_passages, table_of

_Keys = tuple[str | Section, ...]  # a `Section` stands for the settings that the kind puts there


class Fold(NamedTuple):
    """Settings that most studies leave alone."""

    title: str
    keys: _Keys
    hint: str = ""


class Step(NamedTuple):
    name: str
    summary: str
    keys: _Keys
    folds: tuple[Fold, ...] = ()


_CODES = Fold(
    "Completion codes and IDs",
    (*ENDINGS, "id_parameter"),
    "For each way that the study can end, give a code to show, or an address to return to with {id} where the "
    "participant’s ID goes. A Prolific code leads back to Prolific by itself.",
)
_STEPS = (
    Step(
        "material",
        "What people are shown",
        ("passages", "factors", "between", "slug", Section.MATERIAL, "sample", "split", "language"),
        (Fold("More about the material", ("seed", "texts", "encoding")),),
    ),
    Step(
        "people",
        "How many, who, and from where",
        (
            *("participants", "per_item", "per_participant", Section.SIZE, "screening", "exclude_studies"),
            *("hourly_rate", "hold_minutes", "recruitment", "may_continue"),
        ),
        (_CODES,),
    ),
    Step(
        "wording",
        "Consent, instructions and questions",
        ("title", "consent", "instructions", "criterion", Section.WORDING, "questions", "debriefing"),
    ),
    Step(
        "checks",
        "Who is flagged, and who is excluded",
        (
            *("comprehension_check", "comprehension_question", "attention_checks", "exclude_failed_checks"),
            *("min_seconds", "exclude_speeding", "min_accuracy", Section.CHECKS),
        ),
    ),
    Step("coding", "How typed answers get their labels", (Section.CODING,)),
    Step("preregistration", "Optional: hypotheses and a primary comparison", ("hypotheses", "primary")),
)
_ROWS = {"consent": 9, "instructions": 7, "hypotheses": 5}
_SIZES = ("participants", "per_item")  # an opened study's are raised from its page
_MOST_LEVELS_SHOWN = 6


@dataclass
class Group:
    """A step or a fold, as the page shows it."""

    title: str
    hint: str
    fields: list[forms.BoundField]
    folds: list["Group"]
    is_open: bool
    following: str = ""  # the next step

    @property
    def has_errors(self) -> bool:
        return any(field.errors for field in self.fields) or any(fold.has_errors for fold in self.folds)


class BuilderForm(forms.Form):
    """A field for each setting that this study has and may still change. A new study has only its material."""

    def __init__(self, request: HttpRequest, study: Study, from_table: bool) -> None:
        self.study, self.kind, self.from_table, self.is_new = study, kind_of(study), from_table, not study.pk
        self.declared = {key: each for key, each in declared_for(study).items() if each.section and key != "kind"}
        # A form that was loaded before the study opened is read whole, so that its changes are refused and not lost.
        is_from_a_draft = any(key in request.POST for key, each in self.declared.items() if not each.stays_editable)
        self.is_draft = study.is_draft or is_from_a_draft
        initial = {key: each.to_form(each.read(study)) for key, each in self.declared.items()} | {"slug": study.slug}
        sent = posted(request)
        super().__init__(None if sent is None else sent.copy(), request.FILES or None, initial=initial)
        self.fields = {key: each.form_field() for key, each in self.declared.items()}
        for key, rows in _ROWS.items():
            self.fields[key].widget.attrs["rows"] = rows
        self.initial["hourly_rate"] = f"{study.hourly_rate:.15g}"
        self.fields["recruitment"] = forms.ChoiceField(
            label="Recruit through", choices=Study.Recruitment, widget=forms.RadioSelect
        )
        self.table: StimulusTable | None = None
        self.table_fault = ""
        if self.is_draft:
            self._offer_choices()
        self.fields = {key: field for key, field in self.fields.items() if self._is_offered(key)}
        for key, field in self.fields.items():
            field.show_hidden_initial = key in self.declared and not self.is_new

    def clean(self) -> None:
        if self.table_fault:
            self.add_error("passages", self.table_fault)
        for key in self.declared.keys() & self.cleaned_data.keys():
            if self.is_new or key in self.changed_data:
                with self.refusals():
                    self.cleaned_data[key] = self.declared[key].clean(
                        self.declared[key].from_form(self.cleaned_data[key])
                    )

    def settings(self) -> dict[str, Any]:
        """Of a stored study, only those that were changed on this page, which keeps what others changed meanwhile."""
        typed = self.cleaned_data if self.is_bound else {}
        settings = {key: value for key, value in typed.items() if self.is_new or key in self.changed_data}
        if settings.get("texts") and not self.initial["texts"] and typed.get("sample") == self.initial["sample"]:
            settings["sample"] = "100%"  # that size was meant for the whole corpus
        if typed.get("participants") and not self.is_new:
            settings.pop("per_item", None)
        settings.pop("encoding", None)
        if settings.pop("passages", None) and self.table:
            settings = {key: value for key, value in settings.items() if key not in ("systems", "against")}
            settings["passages"] = self._table_file
        return settings

    def fill(self, settings: Mapping[str, Any]) -> None:
        """Put these values into the fields of a form that was sent, in place of what was typed."""
        for key, value in settings.items():
            self.data[key] = self.declared[key].to_form(value)  # type: ignore[index]
        self.__dict__.pop("changed_data", None)
        self.full_clean()

    def steps(self, opened: str = "") -> list[Group]:
        """One is open: the first with an error, or else the one that is named, or else the first."""
        steps = []
        for step in _STEPS:
            folds = [fold for fold in map(self._fold, step.folds) if fold.fields]
            if fields := self._bound(step.keys):
                steps.append(Group(step.name, step.summary, fields, folds, False))
        min(steps, key=lambda group: (not group.has_errors, group.title != opened)).is_open = True
        for group, following in pairwise(steps):
            group.following = following.title
        return steps

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show a refusal beside the setting that it is about."""
        with errors_on(self):
            try:
                yield
            except SettingError as error:
                if error.key not in self.fields:
                    raise
                self.add_error(error.key, sentence(error.cause))

    def _is_offered(self, key: str) -> bool:
        if not (setting := self.declared.get(key)):
            return True
        if self.is_new and self.from_table:
            return key in ("factors", "between", "language")
        if self.is_new:
            return setting.redraws or key == "language"
        return self.is_draft or (setting.stays_editable and key not in _SIZES)

    def _fold(self, fold: Fold) -> Group:
        fields = self._bound(fold.keys)
        is_used = any(field.errors or (field.value() and field.name not in ("seed", "encoding")) for field in fields)
        has_platform = fold is _CODES and bool(fields) and self["recruitment"].value() != Study.Recruitment.LINK
        is_wanted = "encoding" in fold.keys and "UTF-8" in self.table_fault
        return Group(fold.title, fold.hint, fields, [], is_used or has_platform or is_wanted)

    def _bound(self, keys: _Keys) -> list[forms.BoundField]:
        own = self.kind.settings()
        names = (
            name
            for key in keys
            for name in ([key] if isinstance(key, str) else [each for each in own if own[each].section == key])
        )
        return [self[name] for name in names if name in self.fields]

    def _offer_choices(self) -> None:
        """Give a draft the fields that depend on its project and its material."""
        study = self.study
        if self.is_new:
            self.fields["slug"] = forms.SlugField(label="Short name", max_length=50, help_text="It ends the link.")
        self.kind.adapt_builder(self.fields, self.from_table)
        if self.from_table:
            self._offer_table()
        else:
            self._offer_corpus()
        opened = study.project.studies.exclude(state=Study.State.DRAFT).exclude(pk=study.pk).order_by("pk")
        slugs = (*opened.values_list("slug", flat=True), *study.exclude_studies)
        self._offer_ticks("exclude_studies", {slug: slug for slug in slugs})
        self._offer_comparisons()

    def _offer_ticks(self, key: str, choices: dict[str, str]) -> None:
        typed = self.fields.pop(key)
        if choices:
            self.fields[key] = forms.MultipleChoiceField(
                label=typed.label,
                help_text=typed.help_text,
                choices=choices,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )

    def _offer_comparisons(self) -> None:
        del self.fields["primary"]
        if self.is_new or self.study.drawing:
            return
        offered = comparisons_of(self.study)
        try:
            self.initial["primary"] = json.dumps(offered.get(primary_name(self.study), {}))
        except SettingError:
            offered["one that the study can no longer make"] = self.study.primary
            self.initial["primary"] = json.dumps(self.study.primary)
        if offered:
            self.fields["primary"] = forms.TypedChoiceField(
                label="Primary comparison",
                help_text="Results leads with it, and calls the others exploratory.",
                choices={"{}": "None"} | {json.dumps(each): name for name, each in offered.items()},
                coerce=json.loads,
                required=False,
                empty_value=None,
            )

    def _offer_corpus(self) -> None:
        for key in ("factors", "between", "min_accuracy"):
            del self.fields[key]
        self.fields["texts"].help_text += " A new list is used whole, unless you change the sample too."
        splits = gold_documents(self.study.project).exclude(split="").values_list("split", flat=True).distinct()
        del self.fields["split"]
        if choices := {split: f"The {split} split" for split in sorted({*splits, self.study.split}) if split}:
            choices = {"": "All gold texts"} | choices
            self.fields["split"] = forms.ChoiceField(label="Sample from", choices=choices, required=False)

    def _offer_table(self) -> None:
        del self.fields["split"]
        self.fields["sample"].label = "Test items to use"
        self.fields["sample"].help_text = "A number, or a share such as 50%."
        self.fields["passages"] = KeptFileField(
            "Table of stimuli" if self.is_new else "Replace the table of stimuli",
            "CSV or XLSX, with the columns item and text, and one for each factor. A row is one version of one item.",
            TABLE_FILES,
            required=self.is_new,
        )
        self.fields["encoding"] = encoding_field(required=False)
        try:
            self.table = read_passages(self._table_file) if self._table_file else table_of(self.study)
        except SettingError as error:
            self.table_fault = sentence(error.cause)
        columns = _possible_factors(self.table) if self.table else {}
        if self.is_bound and self.table:
            self._keep_ticks_possible(self.table, columns)
        if SYSTEM in columns:
            self.fields["factors"].help_text += " With none, the systems’ texts are shared out among people."
        self._offer_ticks("factors", columns)
        self._offer_ticks("between", {name: name for name in columns})
        if not (self.study.min_accuracy or (self.table and any(row["correct"] for row in self.table.rows))):
            del self.fields["min_accuracy"]

    def _keep_ticks_possible(self, table: StimulusTable, columns: Mapping[str, str]) -> None:
        """A new table keeps the ticks that fit it. Otherwise it gets those that tell its rows apart."""
        data: Any = self.data
        ticked = data.getlist("factors")
        is_first_look = "passages" in self.files or (self.is_new and "has-ticks" not in data)
        if (is_first_look and not ticked) or not set(ticked) <= set(columns):
            likely = likely_factors(table)[:MAX_FACTORS]
            data.setlist("factors", ticked := [] if likely == [SYSTEM] else likely)
        data.setlist("between", [name for name in data.getlist("between") if name in ticked])

    @cached_property
    def _table_file(self) -> TableFile | None:
        try:
            upload = self.fields["passages"].clean(self["passages"].data)
        except forms.ValidationError:
            return None
        return TableFile(content_of(upload), self["encoding"].data or "utf-8") if upload else None


def _possible_factors(table: StimulusTable) -> dict[str, str]:
    """The researcher's own columns, each labelled with its values."""
    labels = {}
    for name, levels in levels_of(table, [each for each in table.columns if each not in OWN_COLUMNS]).items():
        if filled := [level[:30] for level in levels if level]:
            more = f" and {len(filled) - _MOST_LEVELS_SHOWN:,} more" if len(filled) > _MOST_LEVELS_SHOWN else ""
            labels[name] = f"{name}: {', '.join(filled[:_MOST_LEVELS_SHOWN])}{more}"
    return labels


class StudyFileForm(forms.Form):
    file = KeptFileField(
        "Study file",
        "A TOML file, such as another study’s. It goes into this project.",
        ".toml",
        True,
    )
    slug = forms.SlugField(label="Short name", required=False, help_text="Leave it empty to keep the file’s own.")
    passages = KeptFileField("Table of stimuli", "Only if the study file names one.", TABLE_FILES)
    encoding = encoding_field(required=False)
