"""Storing a draft's material. It goes in a batch at a time, so that a large study holds up nobody else's writes.

Meanwhile the study's `drawing` holds a token. That keeps it from opening, and lets a later draw take over.
"""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from annotate.base import handout, jobs
from annotate.base.batching import batches
from annotate.corpus.selectors import gold_documents
from experiments.design.balancing import Opening, spread_places
from experiments.design.lists import ItemCell, latin_square
from experiments.design.table import TEST
from experiments.kinds import kind_of
from experiments.kinds.base.material import Material, locked_study
from experiments.kinds.base.sampling import sample_size
from experiments.kinds.base.settings import SettingError
from experiments.models import Stimulus, Study, StudyText
from experiments.studies.settings import table_of
from reg_core.errors import InputError
from reg_core.wording import count

# A study above any of these sizes takes seconds to draw, so a job draws it.
LARGE_SAMPLE = 200
LARGE_CORPUS = 5_000
LARGE_TABLE = 2_000
MAX_PLACES = 500_000  # that `participants` may ask for
_BATCH = 200
_OF_A_TEXT = ("text_id", "title", "subdomain", "slots", "record")
_OF_AN_ITEM = ("label", "words", "versions", "condition", "slot", "role")
# These are written only where they differ, so that the same material keeps the checksum that earlier zips gave it.
_UNLESS_DEFAULT: dict[str, Any] = {"purpose": "test", "cells": {}, "record": None}

Progress = Callable[[int, int], None]


def new_drawing() -> str:
    return secrets.token_hex(8)


def is_large(study: Study, table_rows: int) -> bool:
    if table_rows:
        return table_rows > LARGE_TABLE
    gold = gold_documents(study.project).count()
    return gold > LARGE_CORPUS or min(sample_size(study, len(study.texts) or gold), gold) > LARGE_SAMPLE


def draw_in_a_job(study: Study, copy_of: Study | None = None) -> None:
    """`copy_of` is the study whose material it takes, in place of drawing its own."""
    arguments = {"study": study.pk, "drawing": study.drawing, "copy_of": copy_of.pk if copy_of else None}
    job = jobs.start(drawing_job, f"Material of {study.slug}", study.project, None, "default", **arguments)
    Study.objects.filter(pk=study.pk, drawing=study.drawing).update(drawing_job=job)


@jobs.named("draw_study")
def drawing_job(attempt: jobs.Attempt, study: int, drawing: str, copy_of: int | None = None) -> jobs.Outcome:
    if not (draft := attempt.project.studies.filter(pk=study, drawing=drawing).first()):
        return jobs.Outcome("Nothing was drawn, because the study has been changed or deleted since.")
    if copy_of is None:
        material = kind_of(draft).draw(table_of(draft))
    elif original := attempt.project.studies.filter(pk=copy_of).first():
        material = copy_of_material(original)
    else:
        raise InputError("the study that it was to copy has been deleted")
    store_material(draft, material, attempt.progress)
    summary = f"The draft has {count(len(material.texts), 'text')}."
    return jobs.Outcome(summary, draft.get_absolute_url(), material.notes, action="Open the draft")


def store_material(study: Study, material: Material, progress: Progress = lambda done, total: None) -> None:
    """Replace the draft's material. A stimulus whose answer is known without asking gets no item."""
    lists = put_on_lists(study, material.stimuli)
    for old in batches(list(study.sampled.values_list("pk", flat=True)), _BATCH):
        with _still_drawing(study):
            study.pool.items.filter(stimulus__text__in=old).delete()
            study.sampled.filter(pk__in=old).delete()
    for texts in batches(material.texts, _BATCH):
        for text in texts:
            text.study = study
        with _still_drawing(study):
            StudyText.objects.bulk_create(texts)
    for number, stimuli in enumerate(batches(material.stimuli, _BATCH)):
        progress(number * _BATCH, len(material.stimuli))
        with _still_drawing(study):
            _store_stimuli(study, stimuli)
    with _still_drawing(study):
        study.notes, study.copied_from, study.drawing = material.notes, material.copied_from, ""
        study.pool.items.filter(stimulus=None).delete()
        handout.add_items(study.pool, map(str, range(1, lists + 1)), study.per_item)
        set_quotas(study)
        # A table may have named the systems.
        study.save(update_fields=["notes", "copied_from", "drawing", "kind_settings"])


def set_quotas(study: Study) -> None:
    """Give each item, or each list, its part of the sample. An opened study's can only rise. It needs the lock."""
    items, wanted = study.pool.items.order_by("pk"), study.wanted_participants
    rows = items.values_list("pk", "group", "stimulus__condition", "quota") if wanted or not study.is_draft else ()
    now = [
        Opening(pk, text, condition or "", 0 if study.is_draft else quota or 0) for pk, text, condition, quota in rows
    ]
    if wanted:
        each = 1 if study.has_lists else min(study.per_participant, len({item.text for item in now}))
        if wanted * each > MAX_PLACES:
            raise SettingError("participants", f"that makes more than {MAX_PLACES:,} answers, which is the limit")
        quotas = spread_places(now, wanted * each - sum(item.free for item in now))
    elif study.is_draft:
        items.update(quota=study.per_item)
        return
    else:
        quotas = [study.per_item] * len(now)
    if quotas == [item.free for item in now] or any(new < item.free for new, item in zip(quotas, now, strict=True)):
        cause = "an opened study’s sample can only be raised; to stop sooner, close the study"
        raise SettingError("participants" if wanted else "per_item", cause)
    by_quota = defaultdict(list)
    for item, quota in zip(now, quotas, strict=True):
        by_quota[quota].append(item.item)
    for quota, pks in by_quota.items():
        for batch in batches(pks):
            handout.set_quota(study.pool, items.filter(pk__in=batch), quota)


def copy_of_material(study: Study) -> Material:
    texts = {text.pk: text for text in study.sampled.order_by("pk")}
    stimuli = list(study.stimuli.order_by("pk"))
    if Study.objects.filter(pk=study.pk).exclude(drawing="").exists():
        raise InputError(f"the material of “{study.slug}” is not complete, so it cannot be copied yet")
    sources = [texts[stimulus.text_id] for stimulus in stimuli]
    for text in texts.values():
        text.pk = None
    for stimulus, text in zip(stimuli, sources, strict=True):
        stimulus.pk, stimulus.item, stimulus.text = None, None, text
    return Material(list(texts.values()), stimuli, study.notes, copied_from=study.slug)


def material_records(study: Study) -> list[dict[str, Any]]:
    """Its texts and stimuli as JSON, for a zip."""
    texts = {text.pop("pk"): text | {"items": []} for text in study.sampled.order_by("pk").values("pk", *_OF_A_TEXT)}
    for item in study.stimuli.order_by("pk").values("text", *_OF_AN_ITEM, *_UNLESS_DEFAULT).iterator(2000):
        own = {key: value for key, value in item.items() if (key, value) not in _UNLESS_DEFAULT.items()}
        texts[own.pop("text")]["items"].append(own)
    return list(texts.values())


def add_records(material: Material, texts: list[dict[str, Any]]) -> None:
    for text in texts:
        material.texts.append(sampled := StudyText(**{key: text[key] for key in _OF_A_TEXT}))
        for item in text["items"]:
            optional = {key: item.get(key, default) for key, default in _UNLESS_DEFAULT.items()}
            material.stimuli.append(Stimulus(text=sampled, **{key: item[key] for key in _OF_AN_ITEM}, **optional))


def material_checksum(study: Study) -> str:
    """Equal for two studies exactly if they show the same items."""
    return checksum_of(study.kind, material_records(study))


def checksum_of(kind: str, texts: object) -> str:
    return hashlib.sha256(json.dumps([kind, texts], sort_keys=True).encode()).hexdigest()


def put_on_lists(study: Study, stimuli: list[Stimulus]) -> int:
    """Say on each stimulus who is asked about it, and return the number of lists."""
    kind = kind_of(study)
    for stimulus in stimuli:
        stimulus.is_asked, stimulus.lists = kind.is_asked(stimulus), []
    if not study.has_lists:
        return 0
    tests = [stimulus for stimulus in stimuli if stimulus.purpose == TEST]
    lists = latin_square([ItemCell(each.text.text_id, each.cells) for each in tests], kind.trial_factors, study.between)
    for number, indices in enumerate(lists, 1):
        for index in indices:
            tests[index].lists.append(number)
    return len(lists)


def _store_stimuli(study: Study, stimuli: list[Stimulus]) -> None:
    asked = [each for each in stimuli if each.is_asked and each.purpose == TEST and not study.has_lists]
    items = handout.add_items(study.pool, (stimulus.text.text_id for stimulus in asked), study.per_item)
    for stimulus, item in zip(asked, items, strict=True):
        stimulus.item = item
    for stimulus in stimuli:
        stimulus.study = study
    Stimulus.objects.bulk_create(stimuli)


@contextmanager
def _still_drawing(study: Study) -> Iterator[None]:
    with locked_study(study) as stored:
        if stored.drawing != study.drawing:
            raise InputError("the study’s settings were changed meanwhile, and its material is being drawn from those")
        yield
