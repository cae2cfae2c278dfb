"""Handing answers out to coders, and storing what coders and researchers make of them."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotate.base import handout
from annotate.base.accounts.names import find_account, stand_ins
from annotate.base.batching import batches
from annotate.models import Item, Place, Pool
from experiments.coding.answers import coded_analysis, distinct_answers, typed_on
from experiments.kinds import analysis_of
from experiments.kinds.base.coding import Coded, CodedAnalysis, Labels
from experiments.kinds.base.material import locked_study
from experiments.models import Coding, Stimulus, Study, TypedAnswer

BATCH = 30  # answers that a coder holds at once, and so can code offline
_HOLD = timedelta(minutes=30)


class SavedCodes(NamedTuple):
    answer: int
    labels: Labels
    saw_rule: bool = False


@contextmanager
def locked_codes(study: Study) -> Iterator[tuple[CodedAnalysis[Any], Pool]]:
    """The study's lock dates its reports, and keeps out an erasure. Coders have a pool of their own."""
    with locked_study(study) as stored:
        if not stored.coding_pool:
            stored.coding_pool = handout.create_pool(f"coding-{uuid.uuid4().hex}", _HOLD, spread=False)
            stored.save(update_fields=["coding_pool"])
        with handout.locked(stored.coding_pool.pk):
            yield coded_analysis(stored), stored.coding_pool


def known_as(study: Study, user: User) -> User:
    """Whoever's codes were uploaded before they joined carries on under that name, and so is not a second coder."""
    coders = Coding.objects.filter(answer__study=study).values("coder")
    return find_account(user.username, stand_ins(study.project).filter(pk__in=coders)) or user


def next_answers(study: Study, coder: User, is_starting: bool = False) -> list[Coded]:
    """The answers that this person holds, and new ones up to a batch. Each has only their own coding."""
    with locked_codes(study) as (analysis, pool):
        done = _uploaded_for(analysis, coder)
        if is_starting or not (places := handout.take_several(pool, coder.pk, BATCH, done)):
            _update_pool(analysis, pool)
            places = handout.take_several(pool, coder.pk, BATCH, done)
        rows = study.typed_answers.filter(item__in=[place.item_id for place in places])
        return _with_own_coding(analysis, rows.order_by("item__rank"), coder)


def save_codes(study: Study, coder: User, saves: Sequence[SavedCodes]) -> None:
    """Replace their codes of answers that they were given. An answer that has been erased since is passed over."""
    given = {save.answer: save for save in saves}
    with locked_codes(study) as (analysis, pool):
        rows = list(study.typed_answers.filter(pk__in=given))
        places = {each.item_id: each for each in pool.places.filter(holder=coder.pk, item__typed_answer__in=rows)}
        for coded in _with_own_coding(analysis, rows, coder):
            assert coded.stored
            save, place = given[coded.stored.pk], places.get(coded.stored.item_id or 0)
            if not (place or coded.codings):
                continue
            labels = {name: save.labels[name] for name, known, _ in coded.codes if save.labels.get(name) in known}
            saw_rule = save.saw_rule or any(each.saw_rule for each in coded.codings)
            fields = {"labels": labels, "saw_rule": saw_rule, "is_uploaded": False}
            Coding.objects.update_or_create(answer=coded.stored, coder=coder, defaults=fields)
            if place and coded.is_complete(labels):
                handout.finish(place)
            elif coded.is_complete(labels) and coded.stored.item:  # they had undone it, which lost them their place
                handout.record(coded.stored.item, coder.pk)


def settle(study: Study, decisions: Mapping[str, Labels]) -> int:
    """Store a researcher's labels, by the answers' `id`, and say how many answers changed. "" takes one back."""
    with locked_codes(study) as (analysis, _pool):
        changed = []
        for coded in distinct_answers(analysis):
            wanted, before = decisions.get(coded.id, {}), coded.stored.settled if coded.stored else {}
            valid = {name: wanted[name] for name, labels, _ in coded.codes if wanted.get(name) in ("", *labels)}
            if (settled := {name: label for name, label in (before | valid).items() if label}) != before:
                changed.append((coded, settled))
        rows = store_answers(study, [coded for coded, _ in changed])
        for row, (_, settled) in zip(rows, changed, strict=True):
            row.settled = settled
        TypedAnswer.objects.bulk_update(rows, ["settled"], batch_size=500)
    return len(changed)


def store_answers(study: Study, answers: Sequence[Coded]) -> list[TypedAnswer]:
    """Their rows, which it makes where they are missing. It needs the lock."""
    new = []
    for coded in answers:
        if not coded.stored:
            coded.stored = TypedAnswer(study=study, stimulus=coded.typed.stimulus, digest=coded.typed.key[1])
            new.append(coded.stored)
    # In the table's order, the ids that coders are sent would tell the conditions apart.
    TypedAnswer.objects.bulk_create(sorted(new, key=lambda row: row.digest), batch_size=500)
    return [coded.stored for coded in answers if coded.stored]


def forget_erased(study: Study, stimuli: Sequence[int]) -> None:
    """Delete the codes of the answers to these stimuli that nobody has given any more. It needs the study's lock."""
    analysis = analysis_of(study)
    if not isinstance(analysis, CodedAnalysis):
        return
    kept = {group[0][0].key for group in typed_on(analysis, Stimulus.objects.filter(pk__in=stimuli))}
    gone = [
        row for row in study.typed_answers.filter(stimulus__in=stimuli) if (row.stimulus_id, row.digest) not in kept
    ]
    for batch in batches(gone):
        Item.objects.filter(typed_answer__in=batch).delete()
        TypedAnswer.objects.filter(pk__in=[row.pk for row in batch]).delete()


def _uploaded_for(analysis: CodedAnalysis[Any], coder: User) -> QuerySet[Item]:
    """The items for which a spreadsheet has given all of this person's codes."""
    own = Coding.objects.filter(coder=coder, is_uploaded=True, labels__has_keys=analysis.code_names)
    return Item.objects.filter(typed_answer__study=analysis.study, typed_answer__codings__in=own)


def _with_own_coding(analysis: CodedAnalysis[Any], answers: Iterable[TypedAnswer], coder: User) -> list[Coded]:
    rows = list(answers)
    stimuli = Stimulus.objects.filter(pk__in={row.stimulus_id for row in rows})
    typed = {group[0][0].key: group[0][0] for group in typed_on(analysis, stimuli)}
    own = {each.answer_id: [each] for each in Coding.objects.filter(answer__in=rows, coder=coder)}
    keys = ((row, (row.stimulus_id, row.digest)) for row in rows)
    return [analysis.coded(typed[key], (row, own.get(row.pk, []))) for row, key in keys if key in typed]


def _update_pool(analysis: CodedAnalysis[Any], pool: Pool) -> None:
    """Give each answer that counts a place for every person whom it still needs, and close the others."""
    answers = distinct_answers(analysis)
    wanted = [coded for coded in answers if coded.counted and coded.people_needed]
    new = [row for row in store_answers(analysis.study, wanted) if not row.item_id]
    for row, item in zip(new, handout.add_items(pool, (str(row.pk) for row in new), 0), strict=True):
        row.item = item
    TypedAnswer.objects.bulk_update(new, ["item"], batch_size=500)

    by_item = {coded.stored.item_id: coded for coded in wanted if coded.stored}
    counted = Counter[int]()
    for place in pool.places.filter(state__in=[Place.State.COUNTED, Place.State.SURPLUS]):
        if not (coded := by_item.get(place.item_id)):
            continue
        if any(each.coder_id == place.holder and coded.is_complete(each.labels) for each in coded.codings):
            counted[place.item_id] += 1
        else:
            place.refresh_from_db()  # forgetting another may have promoted it
            handout.forget(place)  # its codes were undone, or a code has been added since

    changes = defaultdict(list)
    for pk, quota, is_open in pool.items.values_list("pk", "quota", "open"):
        if pk in by_item and (quota, is_open) != (due := counted[pk] + by_item[pk].people_needed, True):
            changes[due].append(pk)
        elif pk not in by_item and is_open:
            changes[0].append(pk)
    for due, pks in changes.items():
        for batch in batches(pks):
            handout.set_quota(pool, Item.objects.filter(pk__in=batch), due)
            handout.set_open(pool, Item.objects.filter(pk__in=batch), bool(due))
