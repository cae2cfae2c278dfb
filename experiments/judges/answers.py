"""A judge's answers in long form: alone, and beside the people's."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotate.base.batching import batches
from experiments.design.table import TEST
from experiments.judges.prompts import judging_of
from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import Response, responses_of
from experiments.kinds.base.judging import Label
from experiments.models import Judge, JudgeAnswer, Stimulus
from experiments.studies.selectors import counted_trials

HEADER = ("rater", "kind", "text", *Label._fields)  # what `regweb judges` reads
OWN_HEADER = (*HEADER, "no_answer", "reply")


def own_rows(judge: Judge) -> Iterator[tuple[Any, ...]]:
    """Every reply, under `OWN_HEADER`."""
    return ((*row, answer.failure, answer.reply) for answer, row in _labelled(judge))


def rows_beside_people(judge: Judge) -> Iterator[tuple[Any, ...]]:
    """The people's answers that count, and then the judge's, under `HEADER`. No answer is an empty label."""
    judging, listed = judging_of(judge.study), analysis_of(judge.study).listed
    for each in responses_of(counted_trials(judge.study)):
        for position, given in enumerate(listed(each.answer)):
            label = judging.label(each.stimulus, each.order, position, given)
            yield each.participant, "human", each.stimulus.text.text_id, *label
    # A pair counts only if it was answered in both orders. One order alone would show the judge's position bias.
    failed = set(judge.answers.exclude(failure="").values_list("stimulus", "position"))
    for answer, row in _labelled(judge):
        if answer.failure or (answer.stimulus_id, answer.position) not in failed:
            yield row


def rows_as_a_participant(judge: Judge) -> Iterator[tuple[Any, ...]]:
    """Its answers to test items, under the header of the study's analysis and with no participant."""
    judging, analysis = judging_of(judge.study), analysis_of(judge.study)
    failed = set(judge.answers.exclude(failure="").values_list("stimulus", "position"))
    pages: dict[tuple[int, tuple[int, ...]], dict[int, str]] = defaultdict(dict)
    for pk, order, position, reply in judge.answers.values_list("stimulus", "order", "position", "answer"):
        if (pk, position) not in failed:
            pages[pk, tuple(order)][position] = reply
    stimuli = judge.study.stimuli.filter(purpose=TEST).select_related("text").in_bulk()
    for (pk, order), replies in pages.items():
        if stimulus := stimuli.get(pk):
            response = Response(stimulus, judging.answer(stimulus, order, replies), list(order), "counted")
            yield from (row for position, row in enumerate(analysis.rows([response])) if position in replies)


def _labelled(judge: Judge) -> Iterator[tuple[JudgeAnswer, tuple[Any, ...]]]:
    judging = judging_of(judge.study)
    for batch in batches(judge.answers.order_by("pk").iterator(2000)):
        stimuli = Stimulus.objects.select_related("text").in_bulk({each.stimulus_id for each in batch})
        for each in batch:
            stimulus = stimuli[each.stimulus_id]
            label = judging.label(stimulus, each.order, each.position, each.answer)
            shown = label._replace(label="") if each.failure else label
            yield each, (str(judge), "model", stimulus.text.text_id, *shown)
