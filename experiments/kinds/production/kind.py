from django.utils.translation import gettext_noop

from experiments.design.table import StimulusRow, read_marks
from experiments.kinds.base.coding import CODER, CodedKind, coders_setting, rule_setting
from experiments.kinds.base.kind import DefaultTexts
from experiments.kinds.base.material import Material
from experiments.kinds.base.slots import SlotsKind
from experiments.models import Stimulus
from reg_core.corpus import EMPTY
from reg_core.options import with_options

_INSTRUCTIONS = gettext_noop("""\
In each text, the words that refer to someone or something have been taken out. You are told who or what is meant.

In each gap, type the words that you would use, so that the whole text reads well. Tick **no words** where the \
sentence is best with nothing in the gap.

There are no right or wrong answers: we want to know what you would write.
""")
_EXAMPLE = """\
item,purpose,competitor,text
1,test,same gender,Ada met Mia at the station. [[Ada]] had missed the train.
1,test,other gender,Ada met Tom at the station. [[Ada]] had missed the train.
2,test,same gender,Ben phoned Tom from the hotel. [[Ben]] had lost the key.
2,test,other gender,Ben phoned Mia from the hotel. [[Ben]] had lost the key.
f1,filler,,The museum opened in May. [[The museum]] has four floors.
p1,practice,,Eva planted a tree. [[Eva]] waters it daily.
"""


class Production(SlotsKind, CodedKind):
    name = "production"
    question = "What would people write?"
    summary = (
        "Every reference becomes a box to type in. "
        "The result shows how much people vary, and is a test set with several human answers for each slot."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Filling in a text"),
        task=gettext_noop("You will read a few short texts and fill in their gaps."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "What should you type in each gap? | The words that I would use there"
            " | As many words as possible | The same words every time"
        ),
    )
    example_table = _EXAMPLE

    coders = coders_setting(1)
    coding_rule = rule_setting(CODER, "It gives every answer a form.")

    def draw_corpus(self, material: Material) -> None:
        """Participants see no options. They are kept for the systems that are scored on the answers."""
        for document_pk, gold in self.draw_texts(material.notes):
            self.add_text(material, document_pk, with_options(gold, self.study.project.pronouns))

    def from_row(self, row: StimulusRow) -> Stimulus:
        marked = read_marks(row)
        if not marked.options or any(len(options) > 1 or options == [EMPTY] for options in marked.options):
            raise row.error("a production item needs boxes that each name who or what is meant, as in [[Ada]]")
        ids = {name: f"e{index}" for index, (name,) in enumerate(marked.options, 1)}
        spans = zip(marked.spans, marked.options, strict=True)
        marks = [{"start": start, "end": end, "entity": ids[name]} for (start, end), (name,) in spans]
        return self.with_own_text(row, marked.text, marks, entities=[{"id": ids[name], "name": name} for name in ids])

    def task_sentence(self) -> str:
        replaced = "The critical references were" if self.study.has_table else "Every reference was"
        return f"{replaced} replaced by a box, in which participants, told what was meant, typed an expression"
