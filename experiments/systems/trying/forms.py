"""What is typed to try a model."""

import re

from django import forms

from experiments.systems.trying.jobs import MAX_CONTEXT_LENGTH
from reg_core import limits
from reg_core.records import Record
from reg_core.roles import ROLES

NOT_KNOWN = "none"
_ROLES = {role[0]: role for role in ROLES}
_MARK = re.compile(r"\[([sop])(?: +([^\[\]\s][^\[\]]*)\]|\] ?)")


def _passage_field(label: str, help_text: str = "", rows: int = 2) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=MAX_CONTEXT_LENGTH, widget=widget
    )


def _language_field() -> forms.CharField:
    return forms.CharField(
        required=False, max_length=limits.MAX_NAME_LENGTH, help_text="Such as de. By default, English."
    )


def _gender_field(help_text: str) -> forms.TypedChoiceField:
    """No answer is ticked at first, and the browser asks for one."""
    return forms.TypedChoiceField(
        label="Pronouns",
        required=False,
        choices={"female": "she", "male": "he", "neuter": "it", "plural": "they", NOT_KNOWN: "Not known"},
        coerce=lambda value: None if value == NOT_KNOWN else value,
        empty_value=None,
        widget=forms.RadioSelect({"required": True}),
        help_text=help_text,
    )


class TryForm(forms.Form):
    name = forms.CharField(label="Entity’s name", max_length=limits.MAX_NAME_LENGTH)
    gender = _gender_field("If not known, none is used, unless the subdomain settles it.")
    profile = _passage_field("Profile", "A few sentences about it, such as the opening of its Wikipedia article.", 3)
    before = _passage_field("Text before the reference", "Write earlier references to it as its name.")
    after = _passage_field("Text after the reference")
    role = forms.ChoiceField(choices={role: role.capitalize() for role in ROLES})
    language = _language_field()
    subdomain = forms.CharField(required=False, max_length=limits.MAX_NAME_LENGTH, help_text="Optional, such as river.")


class RewriteForm(forms.Form):
    title = forms.CharField(label="Subject’s name", max_length=limits.MAX_NAME_LENGTH)
    gender = _gender_field("If not known, the name stays, unless a marked pronoun or the subdomain settles it.")
    body = forms.CharField(
        label="Text",
        widget=forms.Textarea({"rows": 8}),
        max_length=limits.MAX_TEXT_LENGTH,
        help_text="Just repeat the name. Or mark the references yourself, with s, o or p for subject, object or "
        "possessive: [s She] met [p her] aunt and [s] left.",
    )
    seed = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=2**32 - 1,
        help_text="With a number, it varies as people do. Leave it empty for the likeliest words.",
    )
    language = _language_field()
    subdomain = forms.CharField(required=False, max_length=limits.MAX_NAME_LENGTH, help_text="Optional, such as river.")


def read_markup(typed: str) -> Record:
    """The `body` and `mentions` of a text whose references are typed as in `[s She] met [p her] aunt`."""
    typed = typed.replace("\r\n", "\n")
    body, mentions, position = "", [], 0
    for mark in _MARK.finditer(typed):
        body += typed[position : mark.start()]
        words, position = (mark[2] or "").rstrip(), mark.end()
        mentions.append({"start": len(body), "end": len(body) + len(words), "role": _ROLES[mark[1]]})
        body += words
    return {"body": body + typed[position:], "mentions": mentions}


def write_markup(text: Record) -> str:
    body, pieces, position = text["body"], [], 0
    for mention in text["mentions"]:
        start, end, letter = mention["start"], mention["end"], mention["role"][0]
        if start >= position:
            pieces += [body[position:start], f"[{letter} {body[start:end]}]" if end > start else f"[{letter}] "]
            position = end
    return "".join([*pieces, body[position:]])
