"""Finding a project's texts, by the query of the Texts page."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.db.models.functions import Length, Lower

from annotate.corpus.selectors import ArrayLength
from annotate.models import Document, Project
from reg_core.limits import MAX_NAME_LENGTH

_ORDERS: dict[str, tuple[str, Any]] = {
    "": ("As imported", "pk"),
    "newest": ("Newest first", "-pk"),
    "title": ("Title", Lower("title")),
    "marks": ("Most gold marks", ArrayLength("gold").desc()),
    "longest": ("Longest", Length("body").desc()),
    "shortest": ("Shortest", Length("body")),
}
_ALPHABETS_END = 0x2000  # Latin, Greek, Cyrillic and Arabic letters lie below it
_ACCENTS = "[\u0300-\u036f\u05b0-\u05bc\u064b-\u065f]*"  # also the vowel points of Hebrew and Arabic


class SearchForm(forms.Form):
    q = forms.CharField(label="Title or id", required=False)
    subdomain = forms.CharField(required=False)
    split = forms.CharField(required=False)
    gold = forms.NullBooleanField(
        label="Marks", widget=forms.Select(choices=[("", "Any"), ("true", "With gold"), ("false", "Without gold")])
    )
    sort = forms.ChoiceField(label="Order", required=False, choices={key: label for key, (label, _) in _ORDERS.items()})

    def offer(self, name: str, values: list[str]) -> None:
        """Make a field a list of the values that the project has, or drop it if there is nothing to choose."""
        if len(values) > 1 or self.data.get(name):
            choices = [("", "Any"), *((value, value) for value in values if value)]
            self.fields[name].widget = forms.Select(choices=choices)
        else:
            del self.fields[name]


def filter_of(query: Mapping[str, Any]) -> dict[str, Any]:
    """The parts of a query that narrow the texts down. One that cannot be read is passed over."""
    form = SearchForm(query)
    form.is_valid()
    return {name: value for name, value in form.cleaned_data.items() if name != "sort" and value not in ("", None)}


def documents_matching(project: Project, query: Mapping[str, Any]) -> QuerySet[Document]:
    """The texts that the Texts page lists for a query such as `request.GET`, in its order."""
    wanted = filter_of(query)
    documents = project.documents.filter(**{name: wanted[name] for name in ("subdomain", "split") if name in wanted})
    if "q" in wanted:
        documents = documents.filter(title_contains(wanted["q"]) | Q(text_id=wanted["q"]))
    if "gold" in wanted:
        documents = documents.filter(has_gold=wanted["gold"])
    order = _ORDERS.get(query.get("sort", ""), _ORDERS[""])[1]
    return documents.order_by(order, "pk")


def title_contains(words: str) -> Q:
    """So "ile" finds "Île", and "lodz" finds "Łódź". The databases differ on case and accents, but not on patterns."""
    letters = re.sub(_ACCENTS, "", unicodedata.normalize("NFC", " ".join(words.split())[:MAX_NAME_LENGTH]))
    spellings = (_spellings().get(_plain(letter)) or re.escape(letter) for letter in letters if letter != "\0")
    return Q(title__regex=_ACCENTS.join(spellings)) if letters else Q()


@cache
def _spellings() -> dict[str, str]:
    """For each plain letter, a character class of all its forms."""
    forms: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(_ALPHABETS_END))):
        forms[_plain(letter)] += letter
    return {plain: f"[{letters}]" for plain, letters in forms.items()}


def _plain(letter: str) -> str:
    if not letter.isalpha() or ord(letter) >= _ALPHABETS_END:
        return letter
    # No decomposition takes the stroke off ł or ø, but their names do.
    if stroked := re.fullmatch(r"(LATIN \w+ LETTER \w) WITH [A-Z ]*STROKE.*", unicodedata.name(letter, "")):
        letter = unicodedata.lookup(stroked[1])
    return unicodedata.normalize("NFD", letter)[0].upper().casefold()
