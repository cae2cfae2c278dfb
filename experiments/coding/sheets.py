"""Codes as a spreadsheet: a row for each answer and coder, and a column for each code."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotate.base.accounts.names import display_name, find_account, name_key, stand_in, stand_ins
from experiments.coding.answers import distinct_answers
from experiments.coding.services import locked_codes, settle, store_answers
from experiments.kinds.base.coding import SHEET_COLUMNS, Code, Coded, CodedAnalysis, Labels
from experiments.models import Coding, Study
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import MissingColumnsError, Row, csv_lines, read_rows
from reg_core.records import clean_string
from reg_core.wording import in_prose

RULE, SETTLED = "(rule)", "(settled)"  # in place of a coder's name
_MAX_ROWS = 100_000
_MAX_CODERS = 50


class Uploaded(NamedTuple):
    answers: int  # that got codes
    unmatched: list[str]  # the places of rows whose answer the study lacks


def coder_names(study: Study) -> dict[int, str]:
    return {pk: display_name(name) for pk, name in _coders(study).values_list("pk", "username")}


def blank_sheet(analysis: CodedAnalysis[Any]) -> Iterator[str]:
    """The answers that count, in an order that hides their conditions, for someone to code elsewhere."""
    answers = sorted((each for each in distinct_answers(analysis) if each.counted), key=lambda each: each.typed.key[1])
    return _sheet(analysis, [(coded, "", {}) for coded in answers])


def full_sheet(analysis: CodedAnalysis[Any]) -> Iterator[str]:
    names, rows = coder_names(analysis.study), []
    for coded in distinct_answers(analysis):
        given = [(names[each.coder_id], each.labels) for each in coded.codings]
        given += [(RULE, coded.by_rule), (SETTLED, coded.stored.settled if coded.stored else {})]
        rows += [(coded, coder, labels) for coder, labels in given if labels] or [(coded, "", {})]
    return _sheet(analysis, rows)


def upload_codes(study: Study, content: bytes, coder: str = "", encoding: str = "utf-8") -> Uploaded:
    """Store all of a spreadsheet's codes, or none. `coder` is for rows that name none. Empty cells change nothing."""
    with locked_codes(study) as (analysis, _):
        rows = _rows(content, analysis.code_names, encoding)
        answers = {coded.id: coded for coded in distinct_answers(analysis)}
        given, unmatched = _read(rows, analysis, answers, coder)
        settled = given.pop(SETTLED, {})
        if len(given) > _MAX_CODERS:
            raise InputError(f"the file names {len(given):,} coders, and the limit is {_MAX_CODERS}")
        for name, by_answer in given.items():
            _store(study, _account(study, name), [(answers[key], own) for key, own in by_answer.items()])
        if settled:
            settle(study, settled)
    return Uploaded(len(set(settled).union(*given.values())), unmatched)


def _sheet(analysis: CodedAnalysis[Any], rows: list[tuple[Coded, str, Labels]]) -> Iterator[str]:
    names = analysis.code_names
    return csv_lines(
        [*SHEET_COLUMNS, *names],
        (
            [_sheet_id(coded), analysis.prompt(coded.typed), coded.typed.words, coder, *map(labels.get, names)]
            for coded, coder, labels in rows
        ),
    )


def _sheet_id(coded: Coded) -> str:
    """Unlike its `id`, this has no number that follows the order of the conditions."""
    return f"a{sha256(coded.id.encode()).hexdigest()[:12]}"


def _plain(words: str) -> str:
    return " ".join(unicodedata.normalize("NFC", words).lower().split())


def _rows(content: bytes, names: list[str], encoding: str) -> list[Row]:
    aliases = {"continuation": "answer"} | {f"code_{name}": name for name in names}
    for required in (["prompt", "answer"], ["id"]):
        optional = [column for column in (*SHEET_COLUMNS, *names) if column not in required]
        with suppress(MissingColumnsError):
            return read_rows(content, required, optional, aliases=aliases, encoding=encoding, max_rows=_MAX_ROWS)
    raise InputError("the file needs a column id, or the two columns prompt and answer")


def _read(
    rows: list[Row], analysis: CodedAnalysis[Any], answers: dict[str, Coded], usual_coder: str
) -> tuple[dict[str, dict[str, Labels]], list[str]]:
    """Labels by coder and answer, and the rows that match no answer."""
    found: dict[object, list[Coded]] = defaultdict(list)
    for coded in answers.values():
        found[_sheet_id(coded)].append(coded)
        found[_plain(analysis.prompt(coded.typed)), _plain(coded.typed.words)].append(coded)
    given: dict[str, dict[str, Labels]] = defaultdict(lambda: defaultdict(dict))
    spellings, unmatched = {SETTLED: SETTLED}, []
    for row in rows:
        cells = defaultdict(str, row.cells)
        coder = " ".join(clean_string(cells["coder"] or usual_coder, f"{row.place}: the coder", 100).split())
        if name_key(coder) == RULE or not any(cells[name] for name in analysis.code_names):
            continue
        if not coder:
            raise InputError(f"{row.place}: no coder is named; fill in the column coder, or give a name for the file")
        matches = found.get(cells["id"].lower()) or found.get((_plain(cells["prompt"]), _plain(cells["answer"])), [])
        unmatched += [] if matches else [row.place]
        for coded in matches:
            labels = given[spellings.setdefault(name_key(coder), coder)][coded.id]
            for code in coded.codes:
                label = _label(row, code, cells[code.name])
                if label and labels.setdefault(code.name, label) != label:
                    raise InputError(f"{row.place}: {coder} gave the same answer another {code.name} in an earlier row")
    if not given and unmatched:
        raise InputError("no row matches an answer of this study; check that the file is for this one")
    if not given:
        raise InputError(f"the file has no person’s codes under {in_prose(analysis.code_names, 8)}")
    return given, unmatched


def _label(row: Row, code: Code, cell: str) -> str:
    """In any letter case. A character may also go by its number, as 1 or NP1."""
    known = {code.category(label): label for label in code.labels} | {_plain(label): label for label in code.labels}
    label = known.get(_plain(cell)) or known.get(re.sub(r"^np ?(?=\d$)", "", _plain(cell)), "")
    if cell and not label:
        raise InputError(f"{row.place}: the {code.name} is “{cell[:40]}”; use one of {', '.join(code.labels)}")
    return label


def _account(study: Study, name: str) -> User:
    """A member's own, so that nobody counts as two coders."""
    members = User.objects.filter(memberships__project=study.project)
    known = (find_account(name, among) for among in (_coders(study), members, stand_ins(study.project)))
    return next(filter(None, known), None) or stand_in(study.project, name)


def _coders(study: Study) -> QuerySet[User]:
    return User.objects.filter(pk__in=Coding.objects.filter(answer__study=study).values("coder"))


def _store(study: Study, coder: User, given: list[tuple[Coded, Labels]]) -> None:
    store_answers(study, [coded for coded, _ in given])
    changed = []
    for coded, labels in given:
        before: Labels = next((each.labels for each in coded.codings if each.coder_id == coder.pk), {})
        if before | labels != before:
            changed.append(Coding(answer=coded.stored, coder=coder, labels=before | labels, is_uploaded=True))
    on_conflict: dict[str, Any] = {"unique_fields": ["answer", "coder"], "update_fields": ["labels", "is_uploaded"]}
    Coding.objects.bulk_create(changed, batch_size=500, update_conflicts=True, **on_conflict)
