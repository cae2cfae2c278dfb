from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import models
from django.utils.translation import gettext_noop

from experiments.design.table import SYSTEM, TEST, StimulusTable
from experiments.kinds.base.kind import DefaultTexts
from experiments.kinds.base.material import Material
from experiments.kinds.base.settings import Section, Setting, SettingError
from experiments.kinds.base.systems import SystemsKind, Versions, against_setting, source_setting
from experiments.kinds.rating.scales import READY_MADE, Scale, Scales, as_shown
from experiments.models import Stimulus
from reg_core.tokens import word_count

_INSTRUCTIONS = gettext_noop("""\
Each page shows a short text. Read it with care, and then answer each question under it by choosing a point on its \
scale.

Judge every text on its own, and use the whole scale where you need it.

There are no right or wrong answers: we want to know how the texts read to you.
""")
_EXAMPLE = """\
item,purpose,form,antecedent,text,question,choices,correct
1,test,pronoun,subject,Ada thanked Tom. [[She]] left early.,,,
1,test,pronoun,object,Tom thanked Ada. [[She]] left early.,,,
1,test,name,subject,Ada thanked Tom. [[Ada]] left early.,,,
1,test,name,object,Tom thanked Ada. [[Ada]] left early.,,,
2,test,pronoun,subject,Ben called Mia. [[He]] was worried.,,,
2,test,pronoun,object,Mia called Ben. [[He]] was worried.,,,
2,test,name,subject,Ben called Mia. [[Ben]] was worried.,,,
2,test,name,object,Mia called Ben. [[Ben]] was worried.,,,
f1,filler,,,The bus was late. [[It]] had a flat tyre.,Was the bus on time?,Yes | No,No
p1,practice,,,Eva bought a lamp. [[It]] was green.,,,
"""


def _ready_made() -> list[Scale]:
    return list(READY_MADE)


class Rating(SystemsKind):
    name = "rating"
    question = "How good is each system’s text?"
    summary = (
        "One version at a time, rated for fluency, grammar, clarity or on scales of your own. "
        "Nobody sees a text twice, and everyone sees the systems equally often."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Rating short texts"),
        task=gettext_noop("You will read short texts and rate them."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "What should you do on each page? | Read the text, and then rate it | Correct the errors in the text"
            " | Give the same ratings as on the page before"
        ),
    )
    items_label = "Versions to rate"
    example_table = _EXAMPLE
    has_criterion = False
    learns_from_pilots = True

    scales = Scales(
        models.JSONField("Scales", default=_ready_made, help_text="Each text is rated on all that are ticked."),
        Section.WORDING,
    )
    show_source = source_setting()
    highlight = Setting[bool](models.BooleanField("Highlight the references", default=False), redraws=True)
    against = against_setting()

    def suggestions(self, from_table: bool) -> dict[str, Any]:
        return super().suggestions(from_table) | {"per_item": 5, "per_participant": 12}

    def adapt_builder(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        super().adapt_builder(fields, from_table)
        fields["per_item"].help_text = "An item is one system’s version of one text."
        fields["per_participant"].help_text = "With a multiple of the number of systems, each comes equally often."
        if from_table:
            fields["highlight"].help_text = "The table marks them with double brackets: [[She]] wrote it."
        self.offer_against(fields, from_table)

    def table_defaults(self, table: StimulusTable) -> dict[str, Any]:
        """An experiment marks words to have them seen, and a table of systems' outputs only to allow that."""
        is_experiment = self.study.has_lists or SYSTEM not in table.columns
        is_marked = all("[[" in row["text"] for row in table.tests)
        return super().table_defaults(table) | {"against": ""} | ({"highlight": is_marked} if is_experiment else {})

    def check_systems(self) -> None:
        super().check_systems()
        self.check_against(self.against)

    def draw(self, table: StimulusTable | None) -> Material:
        material = super().draw(table)
        versions = [each.versions[0] for each in material.stimuli if each.purpose == TEST]
        marked = {version["system"] for version in versions if version["spans"]}
        if self.highlight and (plain := [each["system"] for each in versions if each["system"] not in marked]):
            advice = "put double brackets round each, as in [[She]] wrote it"
            raise SettingError("highlight", f"the table marks no references for “{plain[0]}”; {advice}")
        return material

    def stimuli(self, versions: Versions) -> Iterator[Stimulus]:
        sampled, _, by_system = versions
        for system, version in by_system.items():
            yield Stimulus(
                text=sampled,
                label=f"{sampled.text_id}: {system}",
                words=word_count(version["passage"]),
                versions=[version],
                condition=system,
            )

    def task_sentence(self) -> str:
        highlighted = (
            f" with {'the critical words' if self.study.has_lists else 'its references'} highlighted"
            if self.highlight
            else ""
        )
        source = self.beside_source() if self.show_source else ""
        scales = "; ".join(map(_described, self.scales))
        return (
            f"{self.systems_sentence()}People saw one unlabelled version of a text at a time"
            f"{highlighted}{source}, and rated it for {scales}"
        )

    def decisions(self) -> float:
        return len(self.scales)


def _described(scale: Scale) -> str:
    low, high = (f" “{as_shown(scale['labels'][end])}”" if scale["labels"] else "" for end in (0, -1))
    return f"{scale['name']} (“{as_shown(scale['question'])}”, from 1{low} to {scale['points']}{high})"
