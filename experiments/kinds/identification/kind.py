import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from django import forms
from django.db import models
from django.utils.translation import gettext_noop

from experiments.design.table import StimulusRow, parts_of
from experiments.kinds.base.kind import DefaultTexts
from experiments.kinds.base.sampling import has_entities, slots_in_scope
from experiments.kinds.base.settings import Setting
from experiments.kinds.base.systems import SystemsKind, Versions
from experiments.models import Stimulus
from experiments.models.design import number_field
from reg_core.corpus import Text, outermost
from reg_core.records import text_record
from reg_core.tokens import word_count
from reg_core.wording import count

CANNOT_TELL = "cannot tell"  # stored and exported where the other answers are entities' names

_INSTRUCTIONS = gettext_noop("""\
Each page shows a short text in which one reference is highlighted: a name, a word such as “she” or “it”, or a gap \
where the words are left out.

Read the text, and choose who or what is meant there. If the text leaves it open, choose that you cannot tell.

Go by the text alone, and answer as soon as you know.
""")
_EXAMPLE = """\
item,purpose,connective,text,characters,meant
1,test,because,Ada admired Mia because [[she]] was brave.,Ada | Mia,Mia
1,test,so,"Ada admired Mia, so [[she]] sent flowers.",Ada | Mia,Ada
2,test,because,Ben feared Tom because [[he]] was strict.,Ben | Tom,Tom
2,test,so,"Ben feared Tom, so [[he]] kept quiet.",Ben | Tom,Ben
f1,filler,,Eva waved to Sam as [[she]] left.,Eva | Sam,Eva
p1,practice,,Max met Ida before [[he]] moved.,Max | Ida,Max
"""


class Identification(SystemsKind):
    name = "identification"
    question = "Do readers know who is meant?"
    summary = (
        "One reference is highlighted in a system’s version of a text, and people pick the entity that it refers to. "
        "It needs a table, or texts in which several entities are marked."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Who or what is meant?"),
        task=gettext_noop("You will read short texts and say who or what some of their words refer to."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "What should you choose on each page? | Who or what is meant at the highlighted place"
            " | Who or what the text is mainly about | The first answer in the list"
        ),
    )
    items_label = "References to identify"
    example_table = _EXAMPLE
    has_criterion = False
    learns_from_pilots = True
    texts_need = "that has several entities, a reference to ask about, and output from all these systems"

    per_text = Setting[int](
        number_field("References per text", 2, 1, 100, "They are picked at random, and are the same for every system."),
        redraws=True,
    )
    first_mentions = Setting[bool](
        models.BooleanField("Ask about first mentions too", default=False, help_text="Most are names, and too easy."),
        redraws=True,
    )
    candidates = Setting[int](
        number_field("Most entities to pick from", 5, 2, 20, "The one that is meant, and those mentioned just before.")
    )

    def has_material(self) -> bool:
        return has_entities(self.study.project)

    def suggestions(self, from_table: bool) -> dict[str, Any]:
        return super().suggestions(from_table) | {"per_participant": 12, "min_seconds": 2}

    def adapt_builder(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        super().adapt_builder(fields, from_table)
        fields["per_item"].help_text = "An item is one reference in one system’s version of a text."
        if from_table:
            for key in ("per_text", "first_mentions", "candidates"):
                del fields[key]

    def text_filter(self) -> Callable[[Text], list[int]]:
        return lambda text: askable_slots(text, self.entities, self.first_mentions)

    def stimuli(self, versions: Versions) -> Iterator[Stimulus]:
        sampled, text, by_system = versions
        assert text, "a table's rows go through `from_row`"
        marks = tuple(replace(mention, options=(), answers=(), answer_forms=()) for mention in text.mentions)
        sampled.record = text_record(replace(text, mentions=marks))
        askable, slots = self.text_filter()(text), outermost(text.mentions)
        picked = random.Random(f"{self.study.seed}:{text.id}").sample(askable, min(self.per_text, len(askable)))
        for index in sorted(picked):
            for system, version in by_system.items():
                yield Stimulus(
                    text=sampled,
                    label=f"{text.id}, slot {index + 1}: {system}",
                    words=word_count(version["passage"]),
                    versions=[version],
                    condition=system,
                    slot=index + 1,
                    role=slots[index].role,
                )

    def from_row(self, row: StimulusRow) -> Stimulus:
        stimulus, characters = super().from_row(row), parts_of(row["characters"])
        if len(stimulus.versions[0]["spans"]) != 1:
            raise row.error("mark the one reference to ask about with double brackets, as in [[she]]")
        if len(characters) < 2 or CANNOT_TELL in map(str.casefold, characters):
            raise row.error("give two or more characters to pick from, as in Ada | Tom")
        stimulus.slot = 1
        return stimulus

    def task_sentence(self) -> str:
        if self.study.has_table:
            return (
                f"{self.systems_sentence()}People read a text with one reference highlighted, and chose who or what it "
                "meant from a list, or said that they could not tell"
            )
        references = self.study.stimuli.values("text", "slot").distinct().count()
        among = "all mentions" if self.first_mentions else "mentions after an entity’s first"
        return (
            f"{self.systems_sentence()}We picked {count(references, 'reference')} at random among "
            f"{among}. People read one unlabelled version of a text with one of them highlighted, and chose the entity "
            f"that it meant from a list of up to {self.candidates}, or said that they could not tell"
        )


def askable_slots(text: Text, scope: str, first_mentions: bool) -> list[int]:
    """Indices into the outermost references. Answers are names, so an entity with a namesake is not asked about."""
    chains = {entity: chain for entity, chain in text.chains().items() if chain}
    uses = Counter([CANNOT_TELL, *(entity.name.casefold() for entity in chains)])
    if len(uses.keys() - {CANNOT_TELL}) < 2:
        return []
    askable = {
        mention.key
        for entity, chain in chains.items()
        if uses[entity.name.casefold()] == 1
        for mention in (chain if first_mentions else chain[1:])
    }
    slots = outermost(text.mentions)
    return [index for index in slots_in_scope(text, scope) if slots[index].key in askable]
