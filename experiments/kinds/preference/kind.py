import random
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_noop

from experiments.design.table import TEST, StimulusTable
from experiments.kinds.base.kind import DefaultTexts, Rule
from experiments.kinds.base.material import Material
from experiments.kinds.base.sampling import slots_in_scope
from experiments.kinds.base.settings import Section, Setting, SettingError
from experiments.kinds.base.systems import ComparingKind, Versions, against_setting, source_setting
from experiments.models import TIE, Stimulus
from experiments.models.design import number_field
from experiments.models.participants import pages_where
from reg_core.corpus import Text, outermost
from reg_core.errors import InputError
from reg_core.tokens import word_count

_CHANGES = {"passage": "Every reference in the passage", "slot": "One reference, picked at random"}
_INSTRUCTIONS = gettext_noop("""\
Each page shows two versions of one passage. They may differ in only a few words, so please read both with care.

Choose the version that reads better.

There are no right or wrong answers: we want to know what reads best to you.
""")
_EXAMPLE = """\
item,purpose,form,antecedent,text
1,test,pronoun,subject,Ada thanked Tom. [[She]] left early.
1,test,name,subject,Ada thanked Tom. [[Ada]] left early.
1,test,pronoun,object,Tom thanked Ada. [[She]] left early.
1,test,name,object,Tom thanked Ada. [[Ada]] left early.
2,test,pronoun,subject,Ben called Mia. [[He]] was worried.
2,test,name,subject,Ben called Mia. [[Ben]] was worried.
2,test,pronoun,object,Mia called Ben. [[He]] was worried.
2,test,name,object,Mia called Ben. [[Ben]] was worried.
f1,filler,,,The shop shuts at six.
f1,filler,,,The shop at six shuts.
p1,practice,,,It rained all day.
p1,practice,,,All day it was that it rained.
"""


class Preference(ComparingKind):
    name = "preference"
    question = "Which system do people prefer?"
    summary = (
        "Two versions of a passage, blind and on balanced sides: the original, a baseline, a system that you have run, "
        "or any generated passages from a spreadsheet."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Comparing two versions of a text"),
        task=gettext_noop("You will read pairs of short passages and say which one you prefer."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "Which version should you choose on each page? | The one that reads better"
            " | Always the first one | The shorter one"
        ),
    )
    items_label = "Pairs to judge"
    example_table = _EXAMPLE
    left_out_because = "they had no pair of systems to compare"

    against = against_setting()
    change = Setting[str](
        models.CharField("What the systems write", max_length=7, choices=_CHANGES, default="passage"), redraws=True
    )
    highlight = Setting[bool](models.BooleanField("Highlight the words that differ", default=False))
    show_source = source_setting()
    forced_choice = Setting[bool](
        models.BooleanField("Forced choice", default=False, help_text="People cannot call two versions equally good.")
    )
    show_identical = Setting[bool](
        models.BooleanField(
            "Ask about identical pairs too", default=False, help_text="Otherwise they go to nobody, and count as ties."
        ),
        redraws=True,
    )
    one_side_items = Setting[int](number_field("Flag one side only, from this many items", 6, 2, 1000), Section.CHECKS)
    exclude_one_side = Setting[bool](
        models.BooleanField("Exclude for picking one side only", default=False), Section.CHECKS
    )

    def adapt_builder(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        super().adapt_builder(fields, from_table)
        if from_table:
            del fields["change"]
        self.offer_against(fields, from_table)

    def table_defaults(self, table: StimulusTable) -> dict[str, Any]:
        return super().table_defaults(table) | {"against": ""}

    def rules(self) -> list[Rule]:
        sides = {"lefts": pages_where(answer__side="left"), "rights": pages_where(answer__side="right")}
        one_side = Q(answered__gte=self.one_side_items) & (Q(lefts=F("answered")) | Q(rights=F("answered")))
        description = f"picked the same side on all of {self.one_side_items} or more items"
        return [Rule("one_side", "one side only", one_side, self.exclude_one_side, description, sides)]

    def check_systems(self) -> None:
        super().check_systems()
        if TIE in self.systems:
            raise SettingError("systems", f"“{TIE}” is an answer, so it cannot name a system")
        self.check_against(self.against)

    def changed_slot(self, text: Text) -> int | None:
        if self.change != "slot":
            return None
        return random.Random(f"{self.study.seed}:{text.id}").choice(slots_in_scope(text, self.entities))

    def draw(self, table: StimulusTable | None) -> Material:
        if table and self.change == "slot":
            raise SettingError("change", "uploaded passages are shown whole, as they are")
        material = super().draw(table)
        if not any(self.is_asked(stimulus) for stimulus in material.stimuli if stimulus.purpose == TEST):
            raise InputError("the systems wrote the same passages for every text, so there is nothing to judge")
        return material

    def stimuli(self, versions: Versions) -> Iterator[Stimulus]:
        sampled, text, by_system = versions
        slot, role = None, ""
        if text and (changed := self.changed_slot(text)) is not None:
            slot, role = changed + 1, outermost(text.mentions)[changed].role
        pairs = self.pairs()
        for first, second in pairs:
            if first in by_system and second in by_system:
                pair, condition = [by_system[first], by_system[second]], f"{first} vs {second}"
                yield Stimulus(
                    text=sampled,
                    label=sampled.text_id if len(pairs) == 1 else f"{sampled.text_id}: {condition}",
                    words=sum(word_count(version["passage"]) for version in pair),
                    versions=pair,
                    condition=condition,
                    slot=slot,
                    role=role,
                )

    def is_asked(self, stimulus: Stimulus) -> bool:
        first, second = (version["passage"].split() for version in stimulus.versions)
        # Everyone does the whole of a list, and every filler.
        return first != second or self.show_identical or self.study.has_lists or stimulus.purpose != TEST

    def task_sentence(self) -> str:
        *others, last = self.systems
        pairs = f" ({self.against} against each other system)" if self.against else " (all pairs)"
        changed = " that differed in one reference" if self.change == "slot" else ""
        highlighted = " with the differences highlighted" if self.highlight else ""
        source = self.beside_source() if self.show_source else ""
        verdict = (
            "had to choose the better one" if self.forced_choice else "chose the better one or called them equally good"
        )
        return (
            f"We compared {', '.join(others)} and {last}{pairs if len(others) > 1 else ''}. People saw two unlabelled "
            f"versions of a passage{changed}{source}, on counterbalanced sides{highlighted}, and {verdict}"
        )
