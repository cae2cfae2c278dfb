"""A study's files, as streams. They name participants by pseudonym, unless the platform's IDs are asked for."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from experiments.design.table import split_question
from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import Analysis, responses_of
from experiments.models import Participant, Study, Wording
from experiments.studies.rules import flags_of, has_right_answers, with_flags
from experiments.studies.selectors import answer_cautions, answered_texts, answered_trials, is_simulated, with_replies
from experiments.studies.wording import versions_shown
from reg_core.corpus import Text, outermost
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import csv_lines
from reg_core.positions import positions
from reg_core.report import with_cautions

_FORMAT_VERSION = 1
_PEOPLE = (
    "participant",
    "outcome",
    "answered",
    "seconds",
    "checks",
    "failed_checks",
    "flags",
    "exclusion",
    "simulated",
)
_POSITION = ("paragraph", "sentence", "word", "word_in_sentence", "recency_words", "recency_sentences")


def answer_header(study: Study, with_ids: bool = False) -> Sequence[str]:
    analysis = analysis_of(study)
    return [*analysis.header, *_slot_columns(analysis), *(["platform_id"] if with_ids else [])]


def answer_rows(study: Study, with_ids: bool = False) -> Iterator[Sequence[Any]]:
    """Every answer, whatever its status and purpose, and then the items whose answer is known without asking."""
    analysis = analysis_of(study)
    columns, slot_column = _slot_columns(analysis), analysis.header.index("slot")
    responses = chain(responses_of(answered_trials(study)), analysis.unasked())
    for sampled, on_text in groupby(responses, lambda response: response.stimulus.text):
        slots = _slot_cells(sampled.frozen, columns) if columns else {}
        for response in on_text:
            for row in analysis.rows([response]):
                yield [*row, *slots.get(row[slot_column], ()), *([response.platform_id] if with_ids else [])]


def answers_csv(study: Study, with_ids: bool = False) -> Iterator[str]:
    return _versioned_csv(
        *with_cautions(answer_header(study, with_ids), answer_rows(study, with_ids), answer_cautions(study))
    )


def participants_csv(study: Study, with_ids: bool = False, is_public: bool = False) -> Iterator[str]:
    """One that `is_public` lacks what people typed about themselves, which may identify them."""
    asked = list(enumerate(map(split_question, study.questions)))
    questions = {index: words for index, (words, choices) in asked if choices or not is_public}
    versions = versions_shown(study)
    scored = ("asked", "right") if has_right_answers(study) else ()

    def row(each: Participant) -> list[Any]:
        counts = (each.answered, each.seconds, each.checks, each.failed_checks, ", ".join(flags_of(each, study)))
        facts = [each.pseudonym, each.outcome or "unfinished", *counts, each.exclusion, each.simulated]
        facts += [getattr(each, tally) for tally in scored]
        facts.append(
            " ".join(str(seen.number) for seen in versions if each.pk in seen.consented or each.pk in seen.readers)
        )
        facts += [each.replies[index] if each.replies else "" for index in questions]
        return facts + ([each.platform_id] if with_ids else [])

    header = [
        *_PEOPLE,
        *(f"questions_{tally}" for tally in scored),
        "wording",
        *questions.values(),
        *(["platform_id"] if with_ids else []),
    ]
    people = with_replies(with_flags(study)).with_outcome().order_by("pk")
    return _versioned_csv(header, map(row, people.iterator(2000)))


def wordings_json(study: Study) -> str:
    """Every version that anyone saw, under the number that `participants_csv` gives it."""
    saved = dict(study.wordings.values_list("number", "saved_at"))
    records = [
        {"wording": each.number, "saved_at": saved[each.number], "participants": len(each.consented | each.readers)}
        | {key: getattr(each.study, key) for key in Wording.KEYS}
        for each in versions_shown(study)
    ]
    return json.dumps(records, ensure_ascii=False, indent=2, cls=DjangoJSONEncoder) + "\n"


def texts_with_answers(study: Study) -> Iterable[Text]:
    """The test set: each text, with several people's answers at each slot."""
    if not analysis_of(study).makes_test_set:
        raise InputError(f"a {study.kind} study makes no test set; export it as .csv")
    if not is_simulated(study):
        return answered_texts(study)
    return (replace(text, source=f"Simulated answers. {text.source[:1900]}".strip()) for text in answered_texts(study))


def _slot_columns(analysis: Analysis[Any]) -> list[str]:
    """The columns about a slot of a corpus's text, less those that the kind's own columns already include."""
    if not analysis.asks_about_slots or analysis.study.has_table:
        return []
    return [column for column in ("entity", "role", "mention", *_POSITION) if column not in analysis.header]


def _slot_cells(text: Text, columns: Sequence[str]) -> dict[int, list[Any]]:
    """By the slot's number. Positions are in the original text, so they are the same for every system's version."""
    entities = text.entities_by_id()
    placed = {mention.key: position for mention, position in zip(text.mentions, positions(text), strict=True)}
    cells = {}
    for number, slot in enumerate(outermost(text.mentions), 1):
        position = placed[slot.key]
        facts = position._asdict() | {"entity": entities[slot.entity].name, "role": slot.role}
        facts["mention"] = "first" if position.first_mention else "later"
        cells[number] = [facts[column] for column in columns]
    return cells


def _versioned_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    return csv_lines([*header, "version"], ([*row, _FORMAT_VERSION] for row in rows))
