import random
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_noop

from experiments.design.table import TEST, StimulusRow, parts_of, read_marks
from experiments.kinds.base.coding import MAX_LABELS, OFF, CodedKind, coders_setting, rule_setting
from experiments.kinds.base.kind import DefaultTexts, Rule
from experiments.kinds.base.material import Material, study_text
from experiments.kinds.base.sampling import draw_documents, slots_in_scope
from experiments.kinds.base.settings import Section, Setting
from experiments.models import Stimulus, Version
from experiments.models.design import number_field
from experiments.models.participants import pages_where
from reg_core.corpus import Mention, Text, outermost
from reg_core.tokens import opens_sentence, word_count
from reg_core.wording import count

NO_CHARACTER = ("both", "other", "unclear")  # the referents that every item has

_INSTRUCTIONS = gettext_noop("""\
Each page shows the beginning of a story. Write how it goes on, and finish the sentence.

Write the first natural continuation that comes to mind, in your own words. Treat each story by itself.

There are no right or wrong answers: we want to know what you would write.
""")
_EXAMPLE = """\
item,purpose,verb,connective,text,characters,pronouns
1,test,stimulus first,because,Ada amazed Tom because,Ada | Tom,she | he
1,test,stimulus first,so,"Ada amazed Tom, so",Ada | Tom,she | he
1,test,experiencer first,because,Ada admired Tom because,Ada | Tom,she | he
1,test,experiencer first,so,"Ada admired Tom, so",Ada | Tom,she | he
2,test,stimulus first,because,Ben frightened Mia because,Ben | Mia,he | she
2,test,stimulus first,so,"Ben frightened Mia, so",Ben | Mia,he | she
2,test,experiencer first,because,Ben feared Mia because,Ben | Mia,he | she
2,test,experiencer first,so,"Ben feared Mia, so",Ben | Mia,he | she
f1,filler,,,The train stopped just before,,
p1,practice,,,Eva opened the window and,,
"""


class Continuation(CodedKind):
    name = "continuation"
    question = "Whom do people mention next?"
    summary = (
        "People read the start of a story, and write how it goes on. "
        "Your annotators code whom each answer is about, and in what form."
    )
    default_texts = DefaultTexts(
        title=gettext_noop("Continuing a story"),
        task=gettext_noop("You will read the beginnings of short stories and write how they go on."),
        instructions=_INSTRUCTIONS,
        comprehension_question=gettext_noop(
            "What should you write on each page? | How the story goes on | A summary of the story"
            " | My opinion of the story"
        ),
    )
    items_label = "Prompts"
    example_table = _EXAMPLE
    has_criterion = False

    min_words = Setting[int](number_field("Fewest words in an answer", 1, 1, 100), Section.CHECKS)
    coders = coders_setting(2)
    coding_rule = rule_setting(OFF, "It codes an answer that begins with a character’s name or pronoun.")

    def suggestions(self, from_table: bool) -> dict[str, Any]:
        return {"per_participant": 10, "per_item": 10}

    def rules(self) -> list[Rule]:
        tallies = {"pasted": pages_where(answer__pasted=True)}
        return [Rule("pasted", "pasted text", Q(pasted__gt=0), False, "pasted text", tallies)]

    def task_sentence(self) -> str:
        prompt = "the start of a story" if self.study.has_table else "a text that was cut off before a reference"
        return f"People read {prompt}, and typed a continuation of at least {count(self.min_words, 'word')}"

    def from_row(self, row: StimulusRow) -> Stimulus:
        characters = parts_of(row["characters"])
        if read_marks(row).spans:
            raise row.error("a prompt has no double brackets; end the text where people are to go on")
        if row.purpose == TEST and not 0 < len(characters) <= MAX_LABELS:
            raise row.error(f"give 1 to {MAX_LABELS} characters to code for, as in Ada | Tom")
        if taken := [name for name in characters if name.casefold() in NO_CHARACTER]:
            raise row.error(f"“{taken[0]}” is a code of its own, so no character can have that name")
        return Stimulus(versions=[Version(system="", passage=row["text"], spans=[], source=row["source"])])

    def draw_corpus(self, material: Material) -> None:
        also = f"{self.entities_needed()} that follow an earlier mention"
        for document in draw_documents(self.study, self.usable_documents(), material.notes, also, self._cuts):
            text = document.as_text()
            cut = random.Random(f"{self.study.seed}:{text.id}").choice(self._cuts(text))
            prompt, names = text.body[: cut.start].strip(), _names(text)
            earlier = [names[each.entity] for each in text.mentions if each.end <= cut.start and each != cut]
            recent = list(dict.fromkeys([names[cut.entity], *reversed(earlier)]))[:MAX_LABELS]
            characters = [name for name in dict.fromkeys(earlier) if name in recent]
            material.texts.append(sampled := study_text(document.pk, text))
            material.stimuli.append(
                Stimulus(
                    text=sampled,
                    label=text.id,
                    words=word_count(prompt),
                    versions=[Version(system="", passage=prompt, spans=[], source="", language=text.language)],
                    cells={"characters": " | ".join(characters), "meant": names[cut.entity]},
                )
            )

    def _cuts(self, text: Text) -> list[Mention]:
        """The later mentions that open a sentence, or else any later mentions."""
        slots = outermost(text.mentions)
        ends = {each.entity: each.end for each in reversed(slots) if not each.is_empty}  # of first mentions
        later = [slots[index] for index in slots_in_scope(text, self.entities)]
        later = [each for each in later if not each.is_empty and ends[each.entity] <= each.start]
        return [each for each in later if opens_sentence(text.body[: each.start])] or later


def _names(text: Text) -> dict[str, str]:
    """By entity. Each is a label, so no two are alike and none holds a bar."""
    names, taken = dict[str, str](), set(NO_CHARACTER)
    for key, entity in text.entities_by_id().items():
        name = " ".join(entity.name.replace("|", "/").split())
        names[key] = f"{name} ({len(names) + 1})" if name.casefold() in taken else name
        taken.add(names[key].casefold())
    return names
