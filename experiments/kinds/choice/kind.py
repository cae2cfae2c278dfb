from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import models
from django.utils.translation import gettext_noop
from rest_framework import serializers

from experiments.design.table import StimulusRow, read_marks
from experiments.kinds.base.kind import DefaultTexts
from experiments.kinds.base.material import Material, while_draft
from experiments.kinds.base.settings import Setting, SettingError
from experiments.kinds.base.slots import SlotsKind
from experiments.models import Stimulus, StudyText
from reg_core.corpus import MarkKey, Mention, Option, Text, outermost
from reg_core.errors import InputError
from reg_core.languages import PronounLists
from reg_core.options import original_option, shown_options
from reg_core.records import read_option, text_record
from reg_core.wording import count

_INSTRUCTIONS = gettext_noop("""\
In each text, words that refer to someone or something, such as a person, a city or a river, have been taken out.

At each gap, choose the words that fit best, so that the whole text reads well. Choose **(nothing)** where the \
sentence is best with no words in the gap.

There are no right or wrong answers: we want to know what reads best to you.
""")
_EXAMPLE = """\
item,purpose,distance,text
1,test,near,Ada opened the shop. [[She|Ada|The baker]] lit the oven.
1,test,far,Ada opened the shop. Snow was falling. The street was empty. [[She|Ada|The baker]] lit the oven.
2,test,near,Tom reached the pier. [[He|Tom|The sailor]] untied the boat.
2,test,far,Tom reached the pier. The tide was low. Gulls were circling. [[He|Tom|The sailor]] untied the boat.
f1,filler,,The bus was late. [[It|The bus]] had a flat tyre.
p1,practice,,Mia bought a lamp. [[It|The lamp]] was green.
"""


class OptionEditSerializer(serializers.Serializer[None]):
    text = serializers.CharField()
    slot = serializers.IntegerField(min_value=1)
    options = serializers.ListField(child=serializers.CharField(), required=False)


class OptionEdits(Setting[list[dict[str, Any]]]):
    def clean(self, value: Any) -> list[dict[str, Any]]:
        return [self._edit(edit) for edit in self.clean_list(value)]

    def api_field(self, **options: Any) -> OptionEditSerializer:
        return OptionEditSerializer(many=True, **options)

    def _edit(self, edit: object) -> dict[str, Any]:
        match edit:
            case {"text": str() | int() as text, "slot": int(slot), "options": list(options)}:
                return {"text": self.clean_string(str(text)), "slot": slot, "options": self.clean_lines(options)}
        raise SettingError(self.key, "each entry needs a text’s ID as `text`, a `slot` number and a list of `options`")


class Choice(SlotsKind):
    name = "choice"
    question = "Which words would people choose?"
    summary = (
        "Every reference becomes a drop-down in the running text. "
        "The result is a test set with several human answers for each slot."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Choosing words in a text"),
        task=gettext_noop("You will read a few short texts and fill in their gaps."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "What should you choose at each gap? | The words that make the text read best"
            " | The longest words in the list | The same words every time"
        ),
    )
    example_table = _EXAMPLE

    allow_other = Setting[bool](models.BooleanField("Allow “something else”, with typed text", default=False))
    options = OptionEdits(models.JSONField(default=list), section=None, redraws=True)

    def draw_corpus(self, material: Material) -> None:
        project = self.study.project
        edits: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for edit in self.options:
            edits[edit["text"]][edit["slot"]] = edit["options"]
        known = project.documents.filter(text_id__in=edits).values_list("text_id", flat=True)
        if unknown := edits.keys() - set(known):
            raise SettingError("options", f"the project has no text “{min(unknown)}”")
        without_choice = 0
        for document_pk, gold in self.draw_texts(material.notes):
            text = as_offered(gold, edits[gold.id], project.pronouns)
            without_choice += sum(len(slot.options) == 1 for slot in outermost(text.mentions))
            self.add_text(material, document_pk, text)
        if without_choice:
            material.notes.append(
                f"As the study was drawn, {count(without_choice, 'gap')} had only one option, which raises agreement. "
                "That is usual for an entity that is mentioned once."
            )

    def from_row(self, row: StimulusRow) -> Stimulus:
        """The options stand in the table's order, and the first counts as the original."""
        marked = read_marks(row)
        if not marked.options or any(len(set(map(str.casefold, each))) < max(len(each), 2) for each in marked.options):
            raise row.error("a choice needs drop-downs with two or more different options each, as in [[she|Ada]]")
        spans = zip(marked.spans, marked.options, strict=True)
        return self.with_own_text(row, marked.text, [{"start": s, "end": e, "options": each} for (s, e), each in spans])

    def edit_options(self, sampled: StudyText, edits: Mapping[int, Sequence[str]]) -> None:
        """Replace the options of some of a text's slots, from 1. The original stays among them whatever is given."""
        with while_draft(self.study):
            if not (stored := self.study.sampled.filter(pk=sampled.pk).first()):
                raise InputError("the material has been drawn again since; find the text in the list once more")
            self.study.refresh_from_db(fields=["kind_settings"])
            kept = [edit for edit in self.options if edit["text"] != sampled.text_id or edit["slot"] not in edits]
            made = [{"text": sampled.text_id, "slot": slot, "options": list(typed)} for slot, typed in edits.items()]
            self.options = Choice.options.clean(kept + made)
            self.study.save(update_fields=["kind_settings"])
            text = as_offered(stored.frozen, edits, self.study.project.pronouns)
            self.study.sampled.filter(pk=sampled.pk).update(record=text_record(text))

    def task_sentence(self) -> str:
        typed = " or typed their own" if self.allow_other else ""
        replaced = "The critical references were" if self.study.has_table else "Every reference was"
        return f"{replaced} replaced by a list, from which participants chose an expression{typed}"


def as_offered(text: Text, edits: Mapping[int, Sequence[str]], pronouns: PronounLists) -> Text:
    """The text with each slot's options as participants see them. `edits` replace those of some slots, from 1."""
    slots = outermost(text.mentions)
    if stray := [number for number in edits if not 1 <= number <= len(slots)]:
        raise SettingError("options", f"the text “{text.id}” has no slot {stray[0]}")
    edited = {slots[number - 1].key: _edited(text, slots[number - 1], typed) for number, typed in edits.items()}
    text = _with_options(text, edited)
    return _with_options(
        text, {slot.key: shown for slot, shown in zip(slots, shown_options(text, pronouns), strict=True)}
    )


def _edited(text: Text, slot: Mention, typed: Sequence[str]) -> tuple[Option, ...]:
    """An option that the slot had keeps its type, and a new one gets it from its words."""
    original = original_option(text, slot)
    known = {option.text.casefold(): option for option in (original, *slot.options)}
    options = [read_option(words, text.language) for words in typed]
    return tuple(replace(known.get(each.text.casefold(), each), text=each.text) for each in options) or (original,)


def _with_options(text: Text, options: Mapping[MarkKey, tuple[Option, ...]]) -> Text:
    marks = (replace(m, options=options.get(m.key, m.options)) for m in text.mentions)
    return replace(text, mentions=tuple(marks))
