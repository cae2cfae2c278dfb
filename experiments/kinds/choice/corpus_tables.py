"""Tables 3 and 4 of the corpus paper for a choice study. They are made on opening, so later edits leave them be."""

from collections.abc import Iterable

from experiments.models import Study
from experiments.versions.sources import examples_outside
from reg_core.corpus import Text
from reg_core.report import Report
from reg_core.slots import examples_of

_SOURCE = "The frequencies come from the project’s gold outside the study’s sample, as it was when the study opened."


def corpus_tables(study: Study, texts: Iterable[Text]) -> Report:
    from reg_core.evaluation import frequency_table, frequent_choice_table

    test = [example for text in texts for example in examples_of(text)]
    if not (train := examples_outside(study.project, {example.slot.text_id for example in test})):
        note = "These are the study’s own texts. No gold lay outside them, so there is no most frequent choice to test."
        return Report("", [frequency_table(test, data=study.slug)]).with_note(note)
    tables = [frequency_table(train, data=study.project.slug), frequent_choice_table(train, test, data=study.slug)]
    return Report("", tables).with_note(_SOURCE)
