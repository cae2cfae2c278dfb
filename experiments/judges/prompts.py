"""What a judge is sent: the participants' instructions, and one question from one of their pages."""

import json
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from django.db.models import QuerySet

from experiments.kinds import judging_for
from experiments.kinds.base.judging import Judging, Question
from experiments.models import Judge, Stimulus, Study
from experiments.phrases import speaking
from experiments.studies.wording import as_shown
from reg_core.chat import Request
from reg_core.chat.questions import choice_failure
from reg_core.errors import InputError

_PAGE = 200  # stimuli


class Prompt(NamedTuple):
    stimulus: Stimulus
    question: Question
    request: Request


def judging_of(study: Study) -> Judging[Any]:
    if not (judging := judging_for(study)):
        raise InputError(f"a language model cannot take {study.kind} studies")
    if study.is_draft:
        raise InputError("open the study first, which freezes the material that people and models will see")
    return judging


def asked_stimuli(study: Study) -> QuerySet[Stimulus]:
    return study.stimuli.filter(is_asked=True, purpose="test").select_related("text").order_by("pk")


def prompts_for(judge: Judge, most_items: int | None = None) -> Iterator[Prompt]:
    """It reads a page of stimuli at a time, so the caller may write in between."""
    study = as_shown(judge.study)  # so that it reads what the people read
    judging = judging_of(study)
    ids = list(asked_stimuli(study).values_list("pk", flat=True)[:most_items])
    for start in range(0, len(ids), _PAGE):
        for stimulus in asked_stimuli(study).filter(pk__in=ids[start : start + _PAGE]):
            with speaking(study.language, study.phrases):
                questions = list(judging.questions(stimulus))
            for question in questions:
                yield Prompt(stimulus, question, _request(judge, stimulus, question, _text(study, judging, question)))


def wording_digest(study: Study) -> str:
    """A digest of the wording that stays editable after opening, to detect that a judge read an older one."""
    study = as_shown(study)
    wording = [study.instructions, study.criterion, study.language, study.phrases]
    return sha256(json.dumps(wording, sort_keys=True).encode()).hexdigest()[:12]


def _text(study: Study, judging: Judging[Any], question: Question) -> str:
    options = "\n".join(f"{each.label}. {each.words}" if each.words else each.label for each in question.options)
    return "\n\n".join(filter(None, [study.instructions.strip(), *question.page, options, judging.reply_with]))


def labels_and_words(question: Question) -> tuple[list[str], list[str]]:
    return [option.label for option in question.options], [option.words for option in question.options]


def _request(judge: Judge, stimulus: Stimulus, question: Question, text: str) -> Request:
    return Request(
        judge.model,
        [{"role": "user", "content": text}],
        judge.temperature,
        judge.seed,
        judge.max_tokens,
        about=f"“{stimulus.label}”",
        failure_of=partial(choice_failure, *labels_and_words(question)),
    )
