"""A study's files, as streams. They name participants by pseudonym, unless the platform's IDs are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from experiments.models import Participant, Study
from experiments.participants.quality import flags_of
from experiments.results.answers import Choice, Judgement, choices_of, judgements_of
from experiments.studies.selectors import answered_texts, answered_trials, is_simulated
from experiments.studies.wording import parts_of
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import csv_lines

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


def answer_header(study: Study, with_ids: bool = False) -> Sequence[str]:
    return (Choice if study.is_choice else Judgement)._fields[: None if with_ids else -1]


def answer_rows(study: Study, with_ids: bool = False) -> Iterator[Sequence[Any]]:
    trials = answered_trials(study)
    rows = choices_of(study, trials) if study.is_choice else judgements_of(trials)
    return (row if with_ids else row[:-1] for row in rows)


def answers_csv(study: Study, with_ids: bool = False) -> Iterator[str]:
    return _versioned_csv(answer_header(study, with_ids), answer_rows(study, with_ids))


def participants_csv(study: Study, with_ids: bool = False) -> Iterator[str]:
    questions = [parts_of(question)[0] for question in study.questions]

    def row(each: Participant) -> list[Any]:
        flags = ", ".join(flag.reason for flag in flags_of(each, study))
        counts = (each.answered, each.seconds, each.checks, each.failed_checks)
        facts = [each.pseudonym, each.outcome or "unfinished", *counts, flags, each.exclusion, each.simulated]
        return facts + (each.replies or [""] * len(questions)) + [each.platform_id] * with_ids

    header = [*_PEOPLE, *questions, *["platform_id"] * with_ids]
    return _versioned_csv(header, map(row, study.participants.order_by("pk").iterator(2000)))


def ids_to_approve(study: Study) -> Iterator[str]:
    """A line for each person who completed. Being left out of the analysis does not cost them their pay."""
    completed = study.participants.filter(outcome=Participant.Outcome.COMPLETED).exclude(platform_id="")
    return (f"{each}\n" for each in completed.order_by("pk").values_list("platform_id", flat=True).iterator(2000))


def texts_with_answers(study: Study) -> Iterator[Text]:
    """The test set: each text, with several people's answers at each slot."""
    if not study.is_choice:
        raise InputError("only a choice study makes a test set; export this one as .csv")
    if not is_simulated(study):
        return answered_texts(study)
    return (replace(text, source=f"Simulated answers. {text.source[:1900]}".strip()) for text in answered_texts(study))


def _versioned_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    return csv_lines([*header, "version"], ([*row, _FORMAT_VERSION] for row in rows))
