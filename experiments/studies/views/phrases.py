"""The page on which a researcher rewords a study's buttons, headings and messages."""

from collections.abc import Iterator
from hashlib import sha256

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.base.forms import errors_on, posted, sentence
from experiments.kinds.base.settings import SettingError
from experiments.models import Study
from experiments.phrases import has_catalogue, translated
from experiments.phrases.languages import direction, language_name
from experiments.studies import services
from experiments.studies.language import MAX_PHRASE_LENGTH, phrases_of
from experiments.studies.settings import PHRASES
from experiments.studies.views.access import study_page, study_view

# In the participant's order. A phrase goes under the first of these that is in the name of a file that says it.
_GROUPS = {
    "Consent": ("participants/consent",),
    "Screening": ("participants/screening",),
    "Instructions": ("participants/instructions",),
    "The task": ("participants/trial", "kinds/"),
    "Questions about the participant": ("participants/questions",),
    "Endings": ("participants/end",),
    "Forms and errors": ("",),
}


class PhrasesForm(forms.Form):
    def __init__(self, request: HttpRequest, study: Study) -> None:
        super().__init__(posted(request))
        self.group_of: dict[str, str] = {}
        for english, files in phrases_of(study).items():
            name = sha256(english.encode()).hexdigest()[:8]  # an open page outlives an upgrade that adds phrases
            self.group_of[name] = _group(files)
            self.fields[name] = _field(english, study)

    def groups(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        return ((title, [field for field in self if self.group_of[field.name] == title]) for title in _GROUPS)

    def clean(self) -> None:
        for name, words in list(self.cleaned_data.items()):
            try:
                PHRASES.clean_words(str(self.fields[name].label), words)
            except SettingError as error:
                self.add_error(name, sentence(error.cause))

    def changes(self) -> dict[str, str]:
        """Only what was changed on this page, which keeps what others changed meanwhile."""
        return {str(self.fields[name].label): self.cleaned_data[name] for name in self.changed_data}


@study_view
def phrases(request: HttpRequest, study: Study) -> HttpResponse:
    form = PhrasesForm(request, study)
    if form.is_valid():
        with errors_on(form):
            has_changed = services.change_study(study, {"phrases": study.phrases | form.changes()})
            messages.success(request, "The phrases are saved." if has_changed else "No phrase was changed.")
            return redirect(request.path)
    about = {"language": language_name(study.language), "is_translated": has_catalogue(study.language)}
    return study_page(request, study, "studies/phrases.html", "Settings", form=form, **about)


def _group(files: list[str]) -> str:
    return next(title for title, parts in _GROUPS.items() if any(part in file for part in parts for file in files))


def _field(english: str, study: Study) -> forms.CharField:
    usual = translated(english, study.language)
    attributes = {"rows": 1, "placeholder": usual, "lang": study.language, "dir": direction(study.language)}
    return forms.CharField(
        label=english,
        initial=study.phrases.get(english, ""),
        required=False,
        max_length=MAX_PHRASE_LENGTH,
        show_hidden_initial=True,
        widget=forms.Textarea(attributes),
    )
